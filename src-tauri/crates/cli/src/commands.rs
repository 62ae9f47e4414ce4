//! The commands. Their doc comments are the `--help` text and `docs/cli.md`.

mod action;
mod agent;
mod attach;
mod attempt;
mod audit;
pub(crate) mod backup;
mod budget;
mod comment;
mod config;
mod conflict;
mod diff;
mod doctor;
mod engine;
mod evidence;
mod forge;
mod goal;
mod hunk;
mod inbox;
mod job;
mod log;
mod mcp;
mod member;
mod merge;
mod message;
mod name;
mod open;
mod package;
mod permission;
mod project;
mod remote;
mod review;
mod revision;
mod rule;
mod runner;
mod sandbox;
mod serve;
mod task;
mod team;
mod usage;
mod watch;
mod worker;
mod workflow;

use std::process::ExitCode;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::output::{Output, print_bytes, print_json};
use crate::scope::TaskId;
use crate::{Assets, Result};

/// A kanban for teams of coding agents, reviewed hunk by hunk
#[derive(Parser)]
#[command(name = "muster", bin_name = "muster", version, max_term_width = crate::help::WIDTH)]
pub struct Cli {
    /// Print one JSON object, for a failure too
    // Declared for help and completions only: it is taken out before parsing.
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the window, or print the address for a browser if there is no display
    Open(open::Open),
    /// Add a sample project with a scripted agent, which uses no model, and open it
    Demo(open::Destination),
    /// Add, list, relocate and remove repositories
    #[command(subcommand)]
    Project(project::Command),
    /// Show and change this project's muster.toml
    #[command(subcommand)]
    Config(config::Command),
    /// Say what happened while you were away, and list all that needs you, in every project
    Inbox(inbox::Inbox),
    /// Print what happens as it happens; with --json, one object on each line
    Watch(watch::Watch),
    /// Give the lead a goal, to plan and hand out
    Ask(goal::Ask),
    /// List, read, start, stop and revert goals
    #[command(subcommand)]
    Goal(goal::Command),
    /// Read and write the team's messages
    #[command(subcommand)]
    Message(message::Command),
    /// Add, start, follow and end tasks
    #[command(subcommand)]
    Task(task::Command),
    /// Try several agents on one task, compare their work, and pick one
    #[command(subcommand)]
    Attempt(attempt::Command),
    /// Search the titles, descriptions, labels, comments and reasons of this project's tasks
    Search(task::Search),
    /// Answer an agent that asks to use a tool
    #[command(subcommand)]
    Permission(permission::Command),
    /// Show a task's changes, with each hunk's id and decision
    Diff(diff::Show),
    /// Accept, reject and edit hunks
    #[command(subcommand)]
    Hunk(hunk::Command),
    /// Find where a name is defined and used, and the callers that a task has not touched
    #[command(subcommand)]
    Name(name::Command),
    /// List and reject the packages that a task changes
    #[command(subcommand)]
    Package(package::Command),
    /// Comment on a task, a file or some lines, or ask the owner about them
    Comment(comment::Add),
    /// Resolve and reopen comment threads, and apply their suggestions
    #[command(subcommand)]
    Thread(comment::Thread),
    /// Review a task hunk by hunk, ask for a review, or give a verdict
    Review(review::Review),
    /// Say once what every task has to keep to
    #[command(subcommand)]
    Rule(rule::Command),
    /// Run the review workflows, and read and answer their runs
    #[command(subcommand)]
    Workflow(workflow::Command),
    /// Undo your last decision or verdict on a task
    Undo(TaskId),
    /// Redo what you last undid on a task
    Redo(TaskId),
    /// List and restore the snapshots of a task's worktree
    #[command(subcommand)]
    Revision(revision::Command),
    /// Run the project's checks on a task's files
    Check(job::Check),
    /// Show which hunks the tests would miss, and whether the new tests fail without the change
    Evidence(evidence::Show),
    /// Start and stop the project's run commands in a task's worktree
    #[command(subcommand)]
    Run(job::Run),
    /// List, read and stop the commands that Muster has run for a task
    #[command(subcommand)]
    Job(job::Command),
    /// Look for secrets, markers and other trouble in a task's diff; exits 1 on warnings, 2 on failures
    Audit(audit::Show),
    /// List, read and resolve the conflicts that an update has left in a task
    #[command(subcommand)]
    Conflict(conflict::Command),
    /// Check an approved task on top of its target branch, and merge it
    Merge(merge::Merge),
    /// Compare the target branch with its remote, sync it, or push it
    #[command(subcommand)]
    Remote(remote::Command),
    /// List the forge's issues, and make a task of one
    #[command(subcommand)]
    Issue(forge::Issue),
    /// Review anyone's pull or merge request, and pass the forge's threads and logs to an agent
    #[command(subcommand)]
    Pr(forge::Request),
    /// Add and list the programs that work on tasks
    #[command(subcommand)]
    Agent(agent::Command),
    /// Add a whole team at once, and read its prompts
    #[command(subcommand)]
    Team(team::Command),
    /// Add, change and steer the members of this project's team
    #[command(subcommand)]
    Member(member::Command),
    /// Run agents and commands elsewhere: on an SSH host, in a container or on Kubernetes
    #[command(subcommand)]
    Runner(runner::Command),
    /// Show the turns and the cost that agents have reported, by day and member
    Usage,
    /// Show and raise the budgets that are spent
    #[command(subcommand)]
    Budget(budget::Command),
    /// Say whether git, the sandbox, each agent and runner and the projects' programs are ready, and what to do if not
    Doctor,
    /// Show what is open in the sandbox, or say whether it is required
    #[command(subcommand)]
    Sandbox(sandbox::Command),
    /// Serve this project's board over MCP on standard input and output
    Mcp(mcp::Bridge),
    /// Run the engine in the foreground
    Serve(serve::Serve),
    /// Stop the engine and its agents
    Stop,
    /// Say whether the engine is running, without starting it
    Status,
    /// List the daily backups of the database, or go back to one
    #[command(subcommand)]
    Backup(backup::Command),
    /// Print a completion script for a shell, to load with `source <(muster completions bash)`
    Completions {
        /// The shell that will load it
        shell: Shell,
    },
    /// The demo's scripted ACP agent
    #[command(hide = true)]
    DemoAgent,
    /// End the processes that a killed engine has left
    #[command(hide = true)]
    Sweep { lineage: String, roll: std::path::PathBuf },
}

impl Command {
    pub fn run(self, output: Output, assets: Assets) -> Result<ExitCode> {
        let done = match self {
            Self::Open(command) => command.run(output),
            Self::Demo(destination) => open::demo(&destination, output),
            Self::Project(command) => command.run(output),
            Self::Config(command) => command.run(output),
            Self::Inbox(command) => command.run(output),
            Self::Watch(command) => command.run(output),
            Self::Ask(command) => command.run(output),
            Self::Goal(command) => command.run(output),
            Self::Message(command) => command.run(output),
            Self::Team(command) => command.run(output),
            Self::Task(command) => return command.run(output),
            Self::Attempt(command) => command.run(output),
            Self::Search(command) => command.run(output),
            Self::Permission(command) => command.run(output),
            Self::Diff(command) => command.run(output),
            Self::Hunk(command) => command.run(output),
            Self::Name(command) => command.run(output),
            Self::Package(command) => command.run(output),
            Self::Comment(command) => command.run(output),
            Self::Thread(command) => command.run(output),
            Self::Review(command) => command.run(output),
            Self::Rule(command) => command.run(output),
            Self::Workflow(command) => return command.run(output),
            Self::Undo(id) => action::undo(&id, output),
            Self::Redo(id) => action::redo(&id, output),
            Self::Revision(command) => command.run(output),
            Self::Check(command) => command.run(output),
            Self::Evidence(command) => command.run(output),
            Self::Run(command) => command.run(output),
            Self::Job(command) => command.run(output),
            Self::Audit(command) => return command.run(output),
            Self::Conflict(command) => command.run(output),
            Self::Merge(command) => command.run(output),
            Self::Remote(command) => command.run(output),
            Self::Issue(command) => command.run(output),
            Self::Pr(command) => command.run(output),
            Self::Agent(command) => command.run(output),
            Self::Member(command) => command.run(output),
            Self::Usage => usage::run(output),
            Self::Budget(command) => command.run(output),
            Self::Doctor => doctor::run(output),
            Self::Runner(command) => command.run(output),
            Self::Sandbox(command) => command.run(output),
            Self::Mcp(command) => command.run(),
            Self::Serve(command) => command.run(output, assets),
            Self::Stop => engine::stop(output),
            Self::Status => engine::status(output),
            Self::Backup(command) => command.run(output),
            Self::Completions { shell } => completions(shell, output),
            Self::DemoAgent => serve::demo_agent(),
            Self::Sweep { lineage, roll } => {
                muster_engine::sweep(&lineage, &roll);
                Ok(())
            }
        };
        done.map(|()| ExitCode::SUCCESS)
    }
}

fn completions(shell: Shell, output: Output) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "muster", &mut script);
    match output {
        Output::People => print_bytes(&script),
        Output::Json => print_json(&json!({ "script": String::from_utf8_lossy(&script) })),
    }
}

/// A parser for one of the API's enums, which accepts the variants' JSON names.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    let squeezed = |name: &str| name.replace('-', "").to_lowercase();
    let spellings = names.iter().map(|name| match *name {
        "inProgress" => PossibleValue::new(*name).alias("in-progress"),
        "needsFix" => PossibleValue::new(*name).alias("needs-fix"),
        name => PossibleValue::new(name),
    });
    PossibleValuesParser::new(spellings).try_map(move |typed| {
        serde_json::from_value(names.iter().copied().find(|name| squeezed(name) == squeezed(&typed)).into())
    })
}
