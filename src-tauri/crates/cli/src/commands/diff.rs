//! `muster diff`.

use clap::Args;
use muster_api::{Diff, DiffQuery};
use muster_domain::RevisionNumber;

use crate::output::Output;
use crate::scope::TaskId;
use crate::{Result, view};

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    id: TaskId,
    /// Show only what has changed since your last verdict
    #[arg(long, conflicts_with = "from")]
    since_review: bool,
    /// Start from this revision, not the base
    #[arg(long, value_name = "N")]
    from: Option<RevisionNumber>,
    /// End at this revision, not the worktree as it is now
    #[arg(long, value_name = "N")]
    to: Option<RevisionNumber>,
}

impl Show {
    pub fn run(self, output: Output) -> Result {
        let Self { id, since_review, from, to } = self;
        let diff: Diff = id.routes()?.query("/diff", &DiffQuery { since_review, from, to })?;
        output.show_long(&diff, &view::diff::page(&diff))
    }
}
