//! The commands that find tasks.

use clap::Args;
use muster_api::SearchQuery;
use muster_api::{SearchHit, Task};
use muster_domain::lifecycle::Column;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::commands::one_of;
use crate::output::Output;
use crate::page::{Page, accent, bold, dim, plain};
use crate::{Result, scope, view};

#[derive(Args)]
pub struct List {
    /// List the deleted ones in their place
    #[arg(long)]
    deleted: bool,
    /// Leave out those that are merged or closed
    #[arg(long, conflicts_with = "deleted")]
    open: bool,
    /// Only those in this column
    #[arg(long, value_parser = one_of::<Column>(&["todo", "inProgress", "completed", "review", "needsFix", "approved"]))]
    column: Option<Column>,
    /// Only those of this member or agent
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// Only those with this label; may be repeated
    #[arg(long = "label", value_name = "LABEL")]
    labels: Vec<String>,
}

#[derive(Args)]
pub struct Search {
    /// All of them must be there, in any case, with or without accents
    #[arg(required = true)]
    words: Vec<String>,
    /// Search deleted tasks too
    #[arg(long)]
    deleted: bool,
}

impl List {
    pub fn run(self, output: Output) -> Result {
        let route = if self.deleted { "/tasks?deleted=true" } else { "/tasks?fresh=true" };
        let mut tasks: Vec<Task> = scope::project()?.list(route, "tasks")?;
        let has_any = !tasks.is_empty();
        tasks.retain(|task| self.lets_through(task));
        let page = if tasks.is_empty() && has_any {
            Page::of([plain("No task matches.")])
        } else {
            view::task::list(&tasks, self.deleted)
        };
        output.show(&json!({ "tasks": tasks }), &page)
    }

    fn lets_through(&self, task: &Task) -> bool {
        let is_same = |ours: &String, theirs: &String| ours.to_lowercase() == theirs.to_lowercase();
        let worker = task.owner.as_ref().or(task.agent.as_ref());
        !(self.open && (task.closed || task.merged_commit.is_some()))
            && self.column.is_none_or(|column| column == task.column)
            && self.owner.as_ref().is_none_or(|name| worker.is_some_and(|worker| is_same(name, worker)))
            && self.labels.iter().all(|label| task.labels.iter().any(|own| is_same(label, own)))
    }
}

impl Search {
    pub fn run(self, output: Output) -> Result {
        #[derive(Serialize, Deserialize)]
        struct Found {
            hits: Vec<SearchHit>,
        }

        let found: Found = scope::project()?
            .query("/search", &SearchQuery { q: self.words.join(" "), deleted: self.deleted })?;
        let mut page =
            if found.hits.is_empty() { Page::of([plain("Nothing matches.")]) } else { Page::default() };
        for SearchHit { task, title, deleted, comment, is_reason, excerpt } in &found.hits {
            let place = comment.map(|id| format!("  comment {id}")).unwrap_or_default();
            page.line([
                accent(format!("#{task} ")),
                bold(title),
                dim(if *deleted { "  deleted" } else { "" }),
                dim(place),
                dim(if *is_reason { "  reason for a rejection" } else { "" }),
            ]);
            page.quote(2, plain, excerpt);
        }
        output.show_long(&found, &page)
    }
}
