//! `muster review`.

use clap::{Args, Subcommand};
use muster_api::{TaskCommand, Verdict};
use muster_domain::RevisionNumber;

use super::action::Wait;
use crate::Result;
use crate::output::Output;
use crate::scope::TaskId;

#[derive(Subcommand)]
pub enum Command {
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
    },
    /// Take rejected hunks out, and send the task back to its owner with your reasons
    RequestChanges(VerdictOptions),
}

#[derive(Args)]
pub struct VerdictOptions {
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

impl Command {
    pub fn run(self, output: Output) -> Result {
        match self {
            Self::Request { id, reviewers, wait } => {
                wait.after(&id.routes()?, &TaskCommand::RequestReview { reviewers }, output)
            }
            Self::Approve { verdict, force } => verdict.give(TaskCommand::Approve, force, output),
            Self::RequestChanges(verdict) => verdict.give(TaskCommand::RequestChanges, false, output),
        }
    }
}

impl VerdictOptions {
    fn give(self, command: fn(Verdict) -> TaskCommand, force: bool, output: Output) -> Result {
        let Self { id, message, revision, wait } = self;
        wait.after(&id.routes()?, &command(Verdict { message, revision, force }), output)
    }
}
