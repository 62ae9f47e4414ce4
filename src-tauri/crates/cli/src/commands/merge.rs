//! `muster merge`.

use clap::{Args, ValueEnum};
use muster_api::{MergeOptions, Task, TaskCommand};
use muster_domain::config::MergeMethod;

use super::action::act;
use crate::output::Output;
use crate::scope::TaskId;
use crate::{Result, progress, view};

#[derive(Args)]
pub struct Merge {
    #[command(flatten)]
    id: TaskId,
    /// The commit message; by default the task's title
    #[arg(short, long, allow_hyphen_values = true)]
    message: Option<String>,
    /// How, if not as muster.toml says
    #[arg(long)]
    method: Option<Method>,
    /// Merge without the checks, the commit hooks and the audit, and record why
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    r#override: Option<String>,
    /// Merge only the hunks that you have accepted, and leave the rest in the task
    #[arg(long)]
    accepted: bool,
    /// Return once the task is in the queue
    #[arg(long)]
    no_wait: bool,
    /// Take the task out of the queue
    #[arg(long, conflicts_with_all = ["message", "method", "override", "accepted", "no_wait"])]
    cancel: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    Squash,
    Merge,
    PullRequest,
}

impl Merge {
    pub fn run(self, output: Output) -> Result {
        let Self { id, message, method, r#override, accepted: accepted_only, no_wait, cancel } = self;
        if cancel {
            return act(&id, &TaskCommand::CancelMerge, output);
        }
        let method = method.map(|method| match method {
            Method::Squash => MergeMethod::Squash,
            Method::Merge => MergeMethod::Merge,
            Method::PullRequest => MergeMethod::PullRequest,
        });
        let (routes, options) =
            (id.routes()?, MergeOptions { message, method, r#override, accepted_only, no_wait });
        let task: Task =
            progress::during(&routes, output, || routes.post("/actions", &TaskCommand::Merge(options)))?;
        output.show(&task, &view::task::summary(&task))
    }
}
