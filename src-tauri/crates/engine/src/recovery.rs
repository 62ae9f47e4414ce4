//! Finishes or rolls back what was cut short: by the last engine's end, or by a result that could not be stored.

use std::time::Duration;

use muster_api::RunState;
use muster_store::{Intent, TaskKey};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::run::Seat;
use crate::task::LockedTask;
use crate::{Engine, Result};

const RETRY_PAUSE: Duration = Duration::from_secs(2);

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
        for (key, _) in self.store.intents().await? {
            report(key, self.settle_intent(key).await);
        }
        for record in self.store.tasks_in(RunState::Running).await? {
            report(record.key, self.lock_own(record.key).await?.recover_run().await);
        }
        for record in self.store.due_tasks().await?.iter().filter(|record| record.teamwork.is_under_review())
        {
            report(record.key, self.lock_own(record.key).await?.recover_reviews().await);
        }
        self.recover_desks(|_, _| true).await?;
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

    /// For a run whose end could not be stored, as on a full disk. It keeps trying until it has been, or `stop`.
    pub(crate) async fn recover_seat(&self, seat: &Seat, stop: &CancellationToken) {
        let attempt = async || match seat {
            Seat::Owner(key) => {
                let mut task = self.lock_own(*key).await?;
                if task.record.run_state == RunState::Running { task.recover_run().await } else { Ok(()) }
            }
            Seat::Reviewer(key, _) => self.lock_own(*key).await?.recover_reviews().await,
            Seat::Desk(project, name) => self.recover_desks(|at, of| (at, of) == (*project, name)).await,
            // Its journal has all that it needs.
            Seat::Workflow(_) | Seat::Step(..) => Ok(()),
        };
        while stop.run_until_cancelled(sleep(RETRY_PAUSE)).await.is_some() && attempt().await.is_err() {}
    }

    /// The same for a merge or other work on a task, which the scheduler then starts again.
    pub(crate) async fn recover_chore(&self, task: TaskKey, stop: &CancellationToken) {
        while stop.run_until_cancelled(sleep(RETRY_PAUSE)).await.is_some()
            && self.settle_intent(task).await.is_err()
        {}
    }

    async fn settle_intent(&self, key: TaskKey) -> Result<()> {
        let mut task = self.lock_own(key).await?;
        match self.store.intents().await?.into_iter().find(|(of, _)| *of == key) {
            Some((_, Intent::Rewrite { from, to })) => task.roll_back_rewrite(from, &to).await,
            Some((_, Intent::Checkout { path, branch, head })) => {
                task.roll_back_checkout(&path, &branch, &head).await
            }
            Some((_, Intent::Merge { commit })) => task.recover_merge(commit).await,
            // That it can be stored shows that the trouble is over.
            None => task.save().await,
        }
    }
}

impl LockedTask<'_> {
    /// Stores what git is about to do, and nothing of the task, so that it can be settled if it is cut short.
    pub async fn intend(&self, intent: &Intent) -> Result<()> {
        let mut tx = self.engine.store.begin().await?;
        tx.set_intent(self.record.key, intent).await?;
        Ok(tx.commit().await?)
    }

    pub async fn save_without_intent(&mut self) -> Result<()> {
        let mut tx = self.engine.store.begin().await?;
        tx.clear_intent(self.record.key).await?;
        self.commit(tx).await
    }
}

fn report(task: TaskKey, outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::error!(?task, %error, "could not recover a task");
    }
}
