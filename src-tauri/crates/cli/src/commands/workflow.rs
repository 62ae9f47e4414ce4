//! `muster workflow`.

mod follow;

use std::num::NonZeroU32;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use muster_api::{LogQuery, NewRun, RunCommand, RunSummary, Waive, WorkflowInfo, WorkflowRun};
use muster_domain::workflow::{self, Choice, FindingId, Impact, MaxRounds, RunDecision, Share};
use muster_domain::{RunId, TaskNumber};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::follow::Follow;
use super::worker::{Program, Worker};
use super::{log, one_of};
use crate::client::Client;
use crate::output::Output;
use crate::page::{Page, plain};
use crate::scope::TaskId;
use crate::{Result, scope, view};

#[derive(Subcommand)]
pub enum Command {
    /// List the workflows, and how many agent runs each can take
    List {
        /// Also say how this task stands with those that the project requires
        #[arg(long, value_name = "ID")]
        task: Option<TaskNumber>,
    },
    /// Run a workflow on a task
    Run(Start),
    /// List this project's runs
    Runs {
        /// Print them as LEDGER.md
        #[arg(long)]
        markdown: bool,
    },
    /// Show a run's steps and findings
    Show {
        #[command(flatten)]
        run: Which,
        #[command(flatten)]
        follow: Follow,
    },
    /// Print a run's report, as Markdown
    Report(Which),
    /// Print the log of one step's agent
    Log {
        #[command(flatten)]
        run: Which,
        /// The step, as `muster workflow show` names it
        step: String,
    },
    /// Answer a run that is blocked
    Answer {
        #[command(flatten)]
        run: Which,
        /// Retry from the stage that failed, from design or from research; override the verdict; accept a change to the interface; dismiss the finding; or give up
        #[arg(value_parser = one_of::<Choice>(&["retry", "redesign", "research", "override", "accept", "dismiss", "abandon"]))]
        choice: Choice,
        /// Why, which an override needs. With a retry, the next agent is told it
        #[arg(short = 'm', long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: Option<String>,
        #[command(flatten)]
        follow: Follow,
    },
    /// Stop a run and its agents
    Stop(Which),
    /// Go on with a run that was stopped or has failed
    Resume {
        #[command(flatten)]
        run: Which,
        #[command(flatten)]
        follow: Follow,
    },
    /// Dismiss a finding, for later rounds and runs too
    Dismiss {
        #[command(flatten)]
        finding: WhichFinding,
        /// Why
        #[arg(short = 'm', long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: Option<String>,
    },
    /// Take a dismissal back
    Undismiss(WhichFinding),
    /// Make a task of a finding
    File(WhichFinding),
    /// Excuse a fix of under 5 lines from the workflows that the project requires
    Waive {
        #[command(flatten)]
        id: TaskId,
        /// Why
        #[arg(short = 'm', long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: String,
    },
}

#[derive(Args)]
pub struct Start {
    /// The workflow
    #[arg(value_parser = workflow::ALL.map(|workflow| workflow.name))]
    name: String,
    #[command(flatten)]
    id: TaskId,
    #[command(flatten)]
    worker: Worker,
    /// For code-production: it is a bug in production, so skip research and design if the fix is small
    #[arg(long)]
    hotfix: bool,
    /// For fresh-eyes: review the whole project, and not only the task's diff
    #[arg(long)]
    whole_project: bool,
    /// For fresh-eyes: the most rounds
    #[arg(long, value_name = "N", value_parser = parse_rounds)]
    max_rounds: Option<MaxRounds>,
    /// For iterative-review: the most rounds
    #[arg(long, value_name = "N")]
    max_iterations: Option<NonZeroU32>,
    /// For iterative-review: how sure a finding must be, from 0 to 1
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    confidence_threshold: Option<Share>,
    /// For iterative-review: how far a fix may reach
    #[arg(long, value_name = "IMPACT", value_parser = one_of::<Impact>(&["low", "medium", "high"]))]
    fix_impact_limit: Option<Impact>,
    #[command(flatten)]
    follow: Follow,
}

#[derive(Args)]
pub struct Which {
    /// The run's number
    run: RunId,
}

#[derive(Args)]
pub struct WhichFinding {
    #[command(flatten)]
    run: Which,
    /// The finding's number
    finding: FindingId,
}

#[derive(Serialize, Deserialize)]
struct Workflows {
    workflows: Vec<WorkflowInfo>,
}

impl Command {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let project = scope::project()?;
        let routes = |which: &Which| project.under("runs", which.run);
        let act = |which: &Which, command: RunCommand, follow: Follow| {
            follow.show(&project, routes(which).post("/actions", &command)?, output)
        };
        let show_list = |list: Workflows| output.show(&list, &view::workflow::list(&list.workflows));
        match self {
            Self::Run(start) => return start.run(&project, output),
            Self::Show { run, follow } => return follow.show_whole(&project, routes(&run).get("")?, output),
            Self::Answer { run, choice, reason, follow } => {
                return act(&run, RunCommand::Answer(RunDecision { choice, reason }), follow);
            }
            Self::Stop(run) => return act(&run, RunCommand::Stop, Follow::NO),
            Self::Resume { run, follow } => return act(&run, RunCommand::Resume, follow),
            Self::Dismiss { finding: WhichFinding { run, finding }, reason } => {
                return act(&run, RunCommand::Dismiss { finding, reason }, Follow::NO);
            }
            Self::Undismiss(WhichFinding { run, finding }) => {
                return act(&run, RunCommand::Undismiss { finding }, Follow::NO);
            }
            Self::File(WhichFinding { run, finding }) => {
                return act(&run, RunCommand::File { finding }, Follow::NO);
            }
            Self::List { task: None } => show_list(project.get("/workflows")?),
            Self::List { task: Some(task) } => show_list(project.under("tasks", task).get("/workflows")?),
            Self::Waive { id, reason } => {
                show_list(id.routes()?.put("/workflows/waiver", &Waive { reason })?)
            }
            Self::Runs { markdown: true } => print_markdown(&project, "/ledger", output),
            Self::Runs { markdown: false } => {
                let runs: Vec<RunSummary> = project.list("/runs", "runs")?;
                output.show(&json!({ "runs": runs }), &view::workflow::ledger(&runs))
            }
            Self::Report(run) => print_markdown(&routes(&run), "/report", output),
            Self::Log { run, step } => {
                log::print(routes(&run).under("steps", step), LogQuery::default(), output)
            }
        }
        .map(|()| ExitCode::SUCCESS)
    }
}

impl Start {
    fn run(self, project: &Client, output: Output) -> Result<ExitCode> {
        let permissions = self.worker.permissions();
        let Program { agent, model, effort } = self.worker.program;
        let new = NewRun {
            workflow: self.name,
            agent,
            model,
            effort,
            permissions,
            hotfix: self.hotfix,
            whole_project: self.whole_project,
            max_rounds: self.max_rounds,
            max_iterations: self.max_iterations,
            confidence_threshold: self.confidence_threshold,
            fix_impact_limit: self.fix_impact_limit,
        };
        let run: WorkflowRun = self.id.routes()?.post("/runs", &new)?;
        self.follow.show(project, run, output)
    }
}

fn print_markdown(routes: &Client, route: &str, output: Output) -> Result {
    let document: serde_json::Value = routes.get(route)?;
    let mut page = Page::default();
    page.quote(0, plain, document["markdown"].as_str().unwrap_or_default());
    output.show(&document, &page)
}

fn parse_rounds(text: &str) -> std::result::Result<MaxRounds, String> {
    text.parse::<u32>().map_err(|error| error.to_string())?.try_into()
}

fn parse_share(text: &str) -> std::result::Result<Share, String> {
    text.parse::<f64>().map_err(|error| error.to_string())?.try_into()
}
