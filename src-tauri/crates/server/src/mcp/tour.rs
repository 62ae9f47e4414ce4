//! The tool with which an owner guides the person through its change.

use muster_api::NewChapter;
use muster_engine::review::tours;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tool::{Audience, Board, Entry, Id, Outcome, Tool};

pub fn tools() -> Vec<Entry> {
    vec![Entry::of::<GiveTour>()]
}

/// Guide the person through your own task's change, in chapters. Call it after your last edit: a hunk that is
/// edited later leaves its chapter. It replaces your earlier tour. The result lists the hunks that you left out.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct GiveTour {
    task_id: Id,
    /// In the order in which to read them
    chapters: Vec<NewChapter>,
}

impl Tool for GiveTour {
    const NAME: &str = "task_tour";
    const AUDIENCE: Audience = Audience::Workers;

    async fn call(self, board: &Board) -> Outcome {
        let tour =
            tours::give(&board.engine, &board.caller, &board.address(self.task_id), self.chapters).await?;
        Ok(json!({ "chapters": tour.chapters.len(), "notMentioned": tour.not_mentioned }))
    }
}
