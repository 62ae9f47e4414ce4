//! Agents at work. A run is one process and one turn; the conversation outlives it.

mod live;
mod log;
pub(crate) mod prompts;
mod session;
mod turn;

use std::sync::Arc;

use muster_api::{Push, RunState, Task};
use muster_store::TaskRecord;

pub(crate) use self::live::{LiveRun, LiveRuns};
use crate::{Caller, Engine, Result, TaskAddress};

/// Starts a run for each queued task. It works from the database, so a restart loses no wake-up.
pub(crate) async fn schedule(engine: Arc<Engine>) {
    let mut commits = engine.store.commits();
    while !engine.stopping.is_cancelled() {
        match engine.store.tasks_in(RunState::Queued).await {
            Ok(queued) => queued.iter().for_each(|record| engine.launch(record)),
            Err(error) => tracing::error!(%error, "could not read the queue"),
        }
        tokio::select! {
            _ = commits.changed() => {}
            () = engine.runs.one_ended() => {}
            () = engine.stopping.cancelled() => {}
        }
    }
}

impl Engine {
    /// The task, once its agent has nothing left to do or needs the person.
    pub async fn wait(&self, caller: &Caller, address: &TaskAddress) -> Result<Task> {
        let (mut commits, mut pushes) = (self.store.commits(), self.pushes.subscribe());
        loop {
            let task = self.task(caller, address).await?;
            if !task.run.state.is_busy() || !task.run.permissions.is_empty() || self.stopping.is_cancelled() {
                return Ok(task);
            }
            let own = Push::Run { project: task.project, task: task.id };
            tokio::select! {
                _ = commits.changed() => {}
                () = async { while pushes.recv().await.is_ok_and(|push| push != own) {} } => {}
                () = self.stopping.cancelled() => {}
            }
        }
    }

    fn launch(&self, record: &TaskRecord) {
        let key = record.key;
        let Some(run) = self.runs.begin(key, self.stopping.child_token()) else { return };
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
