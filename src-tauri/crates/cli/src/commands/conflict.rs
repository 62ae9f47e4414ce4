//! `muster conflict`.

use clap::{Args, Subcommand};
use muster_api::{ConflictDetail, OpenConflict, TaskCommand, TaskDetail};
use muster_domain::conflict::Resolution;
use serde_json::json;

use super::action::act;
use crate::Result;
use crate::output::Output;
use crate::page::{Page, accent, bad, bold, dim, plain};
use crate::scope::{self, TaskId};

#[derive(Subcommand)]
pub enum Command {
    /// List the conflicts that an update has left open
    List(TaskId),
    /// Show both sides of a conflict, and the base
    Show(Place),
    /// Resolve a conflict; with no flag, with the file as it stands in the worktree
    Resolve {
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        side: Side,
    },
}

#[derive(Args)]
pub struct Place {
    #[command(flatten)]
    id: TaskId,
    /// The path, as `muster conflict list` shows it
    #[arg(value_name = "PATH", value_parser = scope::repository_path)]
    path: String,
}

#[derive(Args)]
#[group(multiple = false)]
pub struct Side {
    /// Take the task's side; in text, only where the two conflict
    #[arg(long)]
    mine: bool,
    /// Take the target's side; in text, only where the two conflict
    #[arg(long)]
    target: bool,
    /// In text, take the task's lines and then the target's
    #[arg(long)]
    both: bool,
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        match self {
            Self::List(id) => {
                let routes = id.routes()?;
                let conflicts: Vec<OpenConflict> = routes.list("/conflicts", "conflicts")?;
                let TaskDetail { task, .. } = routes.get("")?;
                let rows =
                    conflicts.iter().map(|it| [accent(&it.path), plain(it.kind.describe(&task.target))]);
                let page = Page::table(["PATH", "CONFLICT"], rows, "No update has left a conflict open.");
                output.show(&json!({ "conflicts": conflicts }), &page)
            }
            Self::Show(Place { id, path }) => {
                let conflict: ConflictDetail = id.routes()?.query("/conflict", &json!({ "path": path }))?;
                output.show_long(&conflict, &sides(&conflict))
            }
            Self::Resolve { place: Place { id, path }, side } => {
                let resolution = match side {
                    Side { mine: true, .. } => Resolution::Mine,
                    Side { target: true, .. } => Resolution::Target,
                    Side { both: true, .. } => Resolution::Both,
                    Side { .. } => Resolution::AsItStands,
                };
                act(&id, &TaskCommand::ResolveConflict { path, resolution }, output)
            }
        }
    }
}

fn sides(conflict: &ConflictDetail) -> Page {
    let mut page = Page::of([bold(&conflict.path), plain(format!(": {}", conflict.description))]);
    if !conflict.resolved_with.is_empty() {
        page.line([dim(format!("It is resolved together with {}.", conflict.resolved_with.join(", ")))]);
    }
    if let Some(line) = conflict.marker_line {
        page.line([bad(format!("The file has a marker at line {line}."))]);
    }
    for (name, side) in [("Mine", &conflict.mine), ("Base", &conflict.base), ("Target", &conflict.target)] {
        page.gap();
        page.line([accent(name), dim(format!(" ({})", side.summary))]);
        for excerpt in &side.excerpts {
            page.line([dim(format!("  from line {}", excerpt.line))]);
            page.quote(4, plain, &excerpt.text);
            if excerpt.omitted > 0 {
                page.line([dim(format!("  and {} more lines", excerpt.omitted))]);
            }
        }
    }
    page
}
