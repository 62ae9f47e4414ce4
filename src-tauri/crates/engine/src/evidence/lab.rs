//! Stands between the inquiry and the worktree: it recalls stored experiments, keeps to the budget, and shows progress.

use std::future::pending;
use std::time::{Duration, Instant};

use muster_api::EvidenceState;
use muster_domain::config::Check;
use muster_domain::edit::digest;
use muster_domain::evidence::EvidenceResults;
use muster_domain::lifecycle::Changeset;
use muster_domain::task::EvidenceRun;
use muster_domain::{ObjectId, RepoPath};
use muster_evidence::{Lab, Observation, Trial};
use serde_json::json;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::workbench::Workbench;
use crate::checks::session::CheckSession;
use crate::project::config::Trusted;
use crate::project::folders;
use crate::task::TaskHandle;
use crate::{Error, Result, task};

/// Why an inquiry has ended early.
pub(super) enum Halt {
    OutOfTime,
    /// It was stopped, or has to give way.
    Interrupted,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// How far a run has got.
pub(super) struct Progress<'a> {
    task: &'a TaskHandle<'a>,
    run: &'a EvidenceRun,
    spent: Duration,
}

impl<'a> Progress<'a> {
    pub fn of(task: &'a TaskHandle<'a>, run: &'a EvidenceRun) -> Self {
        Self { task, run, spent: run.spent }
    }

    /// Does nothing if the run has been stopped or replaced.
    pub async fn record(&self, state: EvidenceState, results: &EvidenceResults) -> Result<()> {
        let mut task = task::lock_own(self.task.engine, self.task.key).await?;
        if !task.follow_evidence(self.run.id, state, results.counts(), self.spent) {
            return Ok(());
        }
        let mut tx = task.engine.store.begin().await?;
        tx.set_evidence(task.key, self.run.glance.revision, results).await?;
        task.commit(tx).await
    }
}

pub(super) struct TaskLab<'a, 'p> {
    pub task: &'a TaskHandle<'a>,
    pub content: &'a Changeset,
    /// Every path that a trial may edit.
    pub changed: &'a [RepoPath],
    pub trusted: &'a Trusted,
    pub check: &'a Check,
    pub interrupt: &'a CancellationToken,
    pub progress: &'a mut Progress<'p>,
    /// Taken only once there is something to run.
    pub workbench: Option<Workbench<'a>>,
}

impl Lab for TaskLab<'_, '_> {
    type Error = Halt;

    async fn run(&mut self, trial: &Trial, so_far: &EvidenceResults) -> Result<Observation, Halt> {
        let tree = self.task.git(|git| git.edit_known_paths(&self.content.tree, trial.edits.clone()))?;
        let key = self.key_of(trial, &tree);
        if let Some(known) =
            self.recall(&key).await?.filter(|known| known.has_details || !trial.wants_details)
        {
            return Ok(known);
        }
        let observation = self.run_within_budget(trial, tree, so_far).await?;
        Ok(self.remember(&key, observation).await?)
    }
}

impl<'a> TaskLab<'a, '_> {
    async fn run_within_budget(
        &mut self,
        trial: &Trial,
        tree: ObjectId,
        so_far: &EvidenceResults,
    ) -> Result<Observation, Halt> {
        let budget = Duration::from_secs(self.trusted.config.evidence.seconds.get().into());
        let left = budget.checked_sub(self.progress.spent).ok_or(Halt::OutOfTime)?;
        let workbench = match self.workbench.take() {
            Some(workbench) => workbench,
            None => {
                self.progress.record(EvidenceState::Queued, so_far).await?;
                self.wait_for_a_workbench().await?
            }
        };
        let workbench = self.workbench.insert(workbench);
        self.progress.record(EvidenceState::Running, so_far).await?;

        let began = Instant::now();
        // Cancelling, unlike dropping, waits for the processes to end.
        let alarm = async {
            sleep(left).await;
            self.interrupt.cancel();
            pending().await
        };
        let outcome = tokio::select! {
            outcome = workbench.observe(trial, tree) => outcome,
            never = alarm => never,
        };
        self.progress.spent += began.elapsed();
        match outcome {
            Err(_) if self.progress.spent >= budget => Err(Halt::OutOfTime),
            Err(_) if self.interrupt.is_cancelled() => Err(Halt::Interrupted),
            outcome => Ok(outcome?),
        }
    }

    async fn wait_for_a_workbench(&self) -> Result<Workbench<'a>, Halt> {
        let Self { task, content, changed, trusted, check, interrupt, .. } = *self;
        let (repo, folder) = (task.repo()?, folders::checks(task.engine, &task.project));
        let idle = repo.check_worktrees.lease_while_idle(&folder, interrupt);
        let lease = interrupt.run_until_cancelled(idle).await.ok_or(Halt::Interrupted)?;
        let session = CheckSession::for_experiments(task, lease, content, trusted, interrupt);
        Ok(Workbench {
            task,
            content,
            changed,
            settings: &trusted.config.evidence,
            check,
            session,
            warm: None,
        })
    }

    fn key_of(&self, trial: &Trial, tree: &ObjectId) -> String {
        let Trusted { config, digest: commands } = self.trusted;
        let reports = (&config.evidence.junit, &config.evidence.coverage);
        digest(json!([tree, trial.command, trial.is_repeat, commands, reports]).to_string().as_bytes())
    }

    async fn recall(&self, key: &str) -> Result<Option<Observation>> {
        let mut tx = self.task.engine.store.begin().await?;
        let known = tx.reuse_experiment(self.task.key, self.progress.run.glance.revision, key).await?;
        tx.commit().await?;
        Ok(known.map(|(id, observation)| Observation { id, ..observation }))
    }

    async fn remember(&self, key: &str, observation: Observation) -> Result<Observation> {
        let mut tx = self.task.engine.store.begin().await?;
        let id =
            tx.add_experiment(self.task.key, self.progress.run.glance.revision, key, &observation).await?;
        tx.commit().await?;
        Ok(Observation { id, ..observation })
    }
}
