//! Start-up: finishes or rolls back whatever the last engine was in the middle of.

use muster_api::RunState;
use muster_store::{Intent, TaskKey};

use crate::{Engine, Result};

impl Engine {
    /// One task's trouble is logged and keeps no other from opening.
    pub(crate) async fn recover(&self) -> Result<()> {
        tokio::task::block_in_place(|| self.machine.watchdog.sweep());
        // There is none unless an engine was killed.
        let _ = std::fs::remove_dir_all(self.home.copies());
        let mut tx = self.store.begin().await?;
        tx.stop_unended_jobs().await?;
        tx.commit().await?;
        for project in self.store.projects().await? {
            if let Err(error) = self.watch_branches(&project) {
                tracing::warn!(project = project.name, %error, "could not open a project");
            }
        }
        for (key, intent) in self.store.intents().await? {
            let mut task = self.lock_own(key).await?;
            let outcome = match intent {
                Intent::Rewrite { from, to } => task.roll_back_rewrite(from, &to).await,
                Intent::Merge { commit } => task.recover_merge(commit).await,
            };
            report(key, outcome);
        }
        for record in self.store.tasks_in(RunState::Running).await? {
            report(record.key, self.lock_own(record.key).await?.recover_run().await);
        }
        for record in self.store.due_tasks().await?.iter().filter(|record| record.teamwork.is_under_review())
        {
            report(record.key, self.lock_own(record.key).await?.recover_reviews().await);
        }
        self.recover_desks().await?;
        for record in self.store.tasks_with_a_worktree().await? {
            let mut task = self.lock_own(record.key).await?;
            if record.state.is_open() {
                self.ports.provide(&mut task.record.workspace.ports, &[]);
                task.watch();
            } else {
                report(record.key, task.release_worktree().await);
            }
        }
        Ok(())
    }
}

fn report(task: TaskKey, outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::error!(?task, %error, "could not recover a task");
    }
}
