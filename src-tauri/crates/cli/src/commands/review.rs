//! `muster review`.

mod prompt;
mod verdict;
mod walk;

use clap::{Args, Subcommand};
use muster_api::{ApprovalQuery, Problem, TaskCommand, Verdict};
use muster_domain::RevisionNumber;
use muster_domain::approval::ApprovalEffect;

use super::action::Wait;
use crate::Result;
use crate::output::Output;
use crate::scope::{self, TaskId};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, arg_required_else_help = true)]
pub struct Review {
    /// Go through this task's undecided hunks with the window's keys, and then give a verdict
    #[arg(value_name = "ID", value_parser = scope::parse_task_id)]
    task: Option<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Send a completed task to review
    Request {
        #[command(flatten)]
        id: TaskId,
        /// Who reviews it, if not the board's reviewers; may be repeated
        #[arg(long = "reviewer", value_name = "MEMBER")]
        reviewers: Vec<String>,
        #[command(flatten)]
        wait: Wait,
    },
    /// Approve a task: rejected hunks are taken out, and undecided ones go in
    Approve {
        #[command(flatten)]
        verdict: VerdictOptions,
        /// Approve although a submodule holds work that won't be merged
        #[arg(long)]
        force: bool,
        /// Say what approving would do, and change nothing
        #[arg(long, conflicts_with_all = ["force", "message", "wait"])]
        preview: bool,
    },
    /// Take rejected hunks out, and send the task back to its owner with your reasons
    RequestChanges(VerdictOptions),
}

#[derive(Args)]
struct VerdictOptions {
    #[command(flatten)]
    id: TaskId,
    /// A message for the owner
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// The revision that you read; by default the last one completed, sent to review or shown to you
    #[arg(long, value_name = "N")]
    revision: Option<RevisionNumber>,
    #[command(flatten)]
    wait: Wait,
}

impl Review {
    pub fn run(self, output: Output) -> Result {
        if let Some(command) = self.command {
            return command.run(output);
        }
        scope::require_person("review at a prompt")?;
        if output == Output::Json {
            let hint = "In a script, use `muster diff`, `muster hunk` and `muster review approve`.";
            return Err(Problem::new("invalid_input", "a review at a prompt has no JSON", hint));
        }
        walk::run(scope::project()?.under("tasks", self.task.unwrap_or_default()))
    }
}

impl Command {
    fn run(self, output: Output) -> Result {
        match self {
            Self::Request { id, reviewers, wait } => {
                wait.after(&id.routes()?, &TaskCommand::RequestReview { reviewers }, output)
            }
            Self::Approve { verdict, preview: true, .. } => verdict.preview(output),
            Self::Approve { verdict, force, .. } => verdict.give(TaskCommand::Approve, force, output),
            Self::RequestChanges(verdict) => verdict.give(TaskCommand::RequestChanges, false, output),
        }
    }
}

impl VerdictOptions {
    fn give(self, command: fn(Verdict) -> TaskCommand, force: bool, output: Output) -> Result {
        let Self { id, message, revision, wait } = self;
        let routes = id.routes()?;
        wait.after(&routes, &command(Verdict { message, revision, force }), output)?;
        if output == Output::People && scope::agent_run()?.is_none() {
            output.progress(&verdict::unsent_drafts(&routes)?)?;
        }
        Ok(())
    }

    fn preview(self, output: Output) -> Result {
        let query = ApprovalQuery { revision: self.revision, merge: false };
        let effect: ApprovalEffect = self.id.routes()?.query("/approval", &query)?;
        output.show(&effect, &verdict::effect_page(&effect))
    }
}
