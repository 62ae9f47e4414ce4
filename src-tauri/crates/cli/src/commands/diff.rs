//! `muster diff`.

use clap::Args;
use muster_api::{Diff, DiffQuery};
use muster_domain::RevisionNumber;

use crate::output::{Output, print_json_text};
use crate::scope::{self, TaskId};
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
    /// List the files, with their sizes and how many hunks are decided
    #[arg(long)]
    stat: bool,
    /// Only this file or folder
    #[arg(value_name = "PATH", value_parser = scope::repository_path)]
    path: Option<String>,
}

impl Show {
    pub fn run(self, output: Output) -> Result {
        let Self { id, since_review, from, to, stat, path } = self;
        let query = DiffQuery { since_review, from, to, path, glance: stat };
        if output == Output::Json {
            return print_json_text(id.routes()?.query_text("/diff", &query)?);
        }
        let diff: Diff = id.routes()?.query("/diff", &query)?;
        output.show_long(&diff, &if stat { view::diff::stat(&diff) } else { view::diff::page(&diff) })
    }
}
