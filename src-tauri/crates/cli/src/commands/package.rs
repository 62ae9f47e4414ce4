//! `muster package`.

use clap::Subcommand;
use muster_api::{Diff, DiffQuery, TaskCommand};
use serde_json::json;

use super::action::act;
use crate::output::Output;
use crate::page::{Page, plain};
use crate::scope::TaskId;
use crate::{Result, view};

#[derive(Subcommand)]
pub enum Command {
    /// List the packages that a task adds, removes and moves, with those that they bring
    List(TaskId),
    /// Take a package's change out of the manifest and the lockfile, at once. `muster undo` puts it back
    Reject {
        #[command(flatten)]
        id: TaskId,
        /// The package, as `muster diff` names it
        name: String,
        /// Why; the owner is told in its next turn
        #[arg(short = 'm', long = "message", value_name = "REASON", allow_hyphen_values = true)]
        reason: Option<String>,
    },
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        match self {
            Self::List(id) => {
                let diff: Diff =
                    id.routes()?.query("/diff", &DiffQuery { glance: true, ..DiffQuery::default() })?;
                let page = if diff.dependencies.is_empty() {
                    Page::of([plain("No package changes.")])
                } else {
                    view::packages::in_full(&diff.dependencies)
                };
                output.show_long(&json!({ "dependencies": diff.dependencies }), &page)
            }
            Self::Reject { id, name, reason } => {
                act(&id, &TaskCommand::RejectPackage { name, reason }, output)
            }
        }
    }
}
