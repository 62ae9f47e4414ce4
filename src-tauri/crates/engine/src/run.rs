//! Agents at work. A run is one process and one turn; the conversation outlives it.

mod live;
mod log;
mod owner;
mod permission;
pub(crate) mod prompts;
mod session;
mod spending;
mod turn;

use muster_store::TaskRecord;

pub(crate) use self::live::{LiveRun, LiveRuns};
use crate::Engine;

impl Engine {
    /// Does nothing if the task's agent is running.
    pub(crate) fn launch(&self, record: &TaskRecord) {
        let key = record.key;
        let Some(run) = self.runs.begin(record.project, key, self.stopping.child_token()) else { return };
        self.spawn(|engine| async move {
            let _ending = engine.runs.end_on_drop(key);
            if let Err(error) = engine.run(key, &run).await {
                tracing::error!(task = ?key, %error, "could not record an agent's run");
                // The task may still be queued, and trying again at once would only fail again.
                run.stop_asked().await;
            }
        });
    }
}
