//! The tools with which an owner resolves the conflicts of an update.

use muster_api::TaskCommand;
use muster_domain::conflict::Resolution;
use muster_engine::actions::tasks;
use muster_engine::review::conflict_view;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tool::{Audience, Board, Entry, Id, Outcome, Tool};

pub fn tools() -> Vec<Entry> {
    vec![Entry::of::<List>(), Entry::of::<Resolve>()]
}

/// List the open conflicts that an update has left in a task. With a path, read both sides and the base of one.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct List {
    task_id: Id,
    path: Option<String>,
}

impl Tool for List {
    const NAME: &str = "conflict_list";
    const READ_ONLY: bool = true;
    const AUDIENCE: Audience = Audience::Workers;

    async fn call(self, board: &Board) -> Outcome {
        let task = board.address(self.task_id);
        Ok(match self.path {
            Some(path) => json!(conflict_view::show(&board.engine, &board.caller, &task, &path).await?),
            None => json!({ "conflicts": conflict_view::list(&board.engine, &board.caller, &task).await? }),
        })
    }
}

/// Resolve a conflict in your own task. The result lists those that are still open.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Resolve {
    task_id: Id,
    path: String,
    /// Leave it out to keep the file as it stands. Only text can take both
    take: Option<Side>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Side {
    Mine,
    Target,
    Both,
}

impl Tool for Resolve {
    const NAME: &str = "conflict_resolve";
    const AUDIENCE: Audience = Audience::Workers;

    async fn call(self, board: &Board) -> Outcome {
        let resolution = match self.take {
            Some(Side::Mine) => Resolution::Mine,
            Some(Side::Target) => Resolution::Target,
            Some(Side::Both) => Resolution::Both,
            None => Resolution::AsItStands,
        };
        let command = TaskCommand::ResolveConflict { path: self.path, resolution };
        let task = tasks::act(&board.engine, &board.caller, &board.address(self.task_id), command).await?;
        Ok(json!({ "conflicts": task.open_conflicts }))
    }
}
