//! Finds out whether a task's failed checks fail on its target too.
//!
//! The runs are stored as checks of the target, so their results serve every task, also after a restart.

use muster_api::{Job, JobKind, JobState};
use muster_domain::ObjectId;
use muster_domain::lifecycle::Changeset;
use muster_domain::task::InheritedFailure;
use muster_store::TargetCheckRecord;
use tokio_util::sync::CancellationToken;

use super::scope;
use super::session::CheckSession;
use crate::project::config::Trusted;
use crate::task::TaskHandle;
use crate::{Error, Result};

/// The comparison of one change's failed checks with the target.
pub(crate) struct Baseline<'a> {
    pub task: &'a TaskHandle<'a>,
    /// What the checks failed on.
    pub content: &'a Changeset,
    pub tip: &'a ObjectId,
    pub trusted: &'a Trusted,
    pub cancel: &'a CancellationToken,
}

impl Baseline<'_> {
    /// Those of the `failed` jobs that the target accounts for. If the target can't be checked, there are none.
    /// The caller must hold no check worktree, since this may need the only one.
    pub async fn inherited(&self, failed: &[Job]) -> Vec<InheritedFailure> {
        self.compare(failed).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "could not compare failed checks with the target");
            Vec::new()
        })
    }

    async fn compare(&self, failed: &[Job]) -> Result<Vec<InheritedFailure>> {
        let may_be_inherited =
            |job: &&Job| job.kind == JobKind::Check && !self.task.is_meant_to_fix(&job.name);
        let failed = Vec::from_iter(failed.iter().filter(may_be_inherited));
        if self.needs_a_run(&failed).await? {
            let repo = self.task.repo()?;
            let turn = self.cancel.run_until_cancelled(repo.running_baseline.lock());
            let _running = turn.await.ok_or(Error::Stopping)?;
            // The run that this one has waited for may have had the answer.
            if self.needs_a_run(&failed).await? {
                self.run().await?;
            }
        }

        let mut inherited = Vec::new();
        for job in failed {
            // A task that began on a broken commit still fails after the target has been fixed.
            for commit in [self.tip, &self.content.base] {
                let result = self.result_on(commit, JobKind::Check, &job.name).await?;
                if let Some(on_target) = result.filter(|it| it.state == JobState::Failed) {
                    let (check, commit) = (job.name.clone(), commit.clone());
                    inherited.push(InheritedFailure { check, job: job.id, commit, target_job: on_target.id });
                    break;
                }
            }
        }
        Ok(inherited)
    }

    /// Whether one of these checks has no result on the tip. None can have one where the setup has failed.
    async fn needs_a_run(&self, checks: &[&Job]) -> Result<bool> {
        for check in checks {
            if self.result_on(self.tip, JobKind::Check, &check.name).await?.is_none() {
                let setup = self.result_on(self.tip, JobKind::Setup, "setup").await?;
                return Ok(setup.is_none_or(|setup| setup.state == JobState::Passed));
            }
        }
        Ok(false)
    }

    async fn result_on(&self, commit: &ObjectId, kind: JobKind, name: &str) -> Result<Option<Job>> {
        let (store, project) = (&self.task.engine.store, self.task.project.id);
        Ok(store.result_on_target(project, commit, &self.trusted.digest, kind, name).await?)
    }

    /// Runs all the checks that ran for the task, since one may need what an earlier one builds.
    async fn run(&self) -> Result<()> {
        let Self { task, content, tip, trusted, cancel } = *self;
        let skipped = scope::skipped(task, &trusted.config, content)?;
        let untouched = Changeset { tree: task.git(|git| git.tree_of(tip))?, base: tip.clone() };
        let mut record = TargetCheckRecord {
            is_baseline: true,
            suggested: false,
            commands: trusted.digest.clone(),
            target: task.target.clone(),
            commit: tip.clone(),
            checks: trusted.config.checks.keys().filter(|name| !skipped.contains(name)).cloned().collect(),
            outcome: None,
            problem: None,
            unignored: Vec::new(),
        };
        let mut tx = task.engine.store.begin().await?;
        let id = tx.add_target_check(task.project.id, &record).await?;
        tx.commit().await?;

        let mut session =
            CheckSession::on_target(task.engine, &task.project, id, &untouched, trusted, cancel);
        session.runs_beside = Some(task);
        let mut checks = session.due_checks().await?;
        checks.retain(|check| record.checks.contains(&check.name));
        let outcome = session.run_checks(checks).await;

        record.outcome = Some(Error::job_state(&outcome));
        let mut tx = task.engine.store.begin().await?;
        tx.save_target_check(id, &record).await?;
        tx.commit().await?;
        match outcome {
            Err(Error::JobsFailed(_)) => Ok(()),
            other => other,
        }
    }
}
