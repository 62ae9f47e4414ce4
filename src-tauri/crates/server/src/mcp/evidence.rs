//! The tool that reads a task's evidence.

use muster_engine::evidence::showing;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tool::{Board, Entry, Id, Outcome, Tool};

pub fn tools() -> Vec<Entry> {
    vec![Entry::of::<ReadEvidence>()]
}

/// Read which of a task's hunks its tests would miss. Muster takes each hunk out and runs the tests, once the task is
/// completed and its checks pass. `pinned` means that a test then fails, `unpinned` that none does, and `structural` that
/// the code doesn't build. Each new or changed test says whether it fails on the old source.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ReadEvidence {
    task_id: Id,
    /// An `experiment` of the result, to read its command and output instead
    experiment: Option<u32>,
}

impl Tool for ReadEvidence {
    const NAME: &str = "task_evidence";
    const READ_ONLY: bool = true;

    async fn call(self, board: &Board) -> Outcome {
        let (engine, caller, task) = (&board.engine, &board.caller, board.address(self.task_id));
        Ok(match self.experiment {
            Some(id) => json!(showing::experiment(engine, caller, &task, id).await?),
            None => json!(showing::show(engine, caller, &task).await?),
        })
    }
}
