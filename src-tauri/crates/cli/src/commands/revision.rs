//! `muster revision`.

use clap::Subcommand;
use muster_api::{Revision, TaskCommand};
use muster_domain::RevisionNumber;
use serde_json::json;

use super::action::act;
use crate::output::Output;
use crate::page::{Page, accent, dim, plain};
use crate::scope::TaskId;
use crate::{Result, view};

#[derive(Subcommand)]
pub enum Command {
    /// List a task's revisions, oldest first
    List(TaskId),
    /// Make the worktree what it was in a revision; `muster undo` takes that back
    Restore {
        #[command(flatten)]
        id: TaskId,
        /// The revision's number
        #[arg(value_name = "N")]
        revision: RevisionNumber,
    },
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        match self {
            Self::List(id) => {
                let revisions: Vec<Revision> = id.routes()?.list("/revisions", "revisions")?;
                output.show(&json!({ "revisions": revisions }), &table(&revisions))
            }
            Self::Restore { id, revision } => act(&id, &TaskCommand::RestoreRevision { revision }, output),
        }
    }
}

fn table(revisions: &[Revision]) -> Page {
    let rows = revisions.iter().map(|revision| {
        [
            accent(revision.number),
            plain(view::time(revision.created_at)),
            dim(revision.base.short()),
            plain(&revision.author),
            plain(revision.turn.map(|turn| turn.to_string()).unwrap_or_default()),
        ]
    });
    Page::table(["REVISION", "TAKEN", "BASE", "AUTHOR", "TURN"], rows, "No revisions yet.")
}
