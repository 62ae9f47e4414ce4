//! A task's checks: when they run, and how its owner hears of the result.

use muster_api::{Checks, Job, JobState, Place, Problem, RunState};
use muster_domain::actor::SYSTEM;
use muster_domain::history::Happening;
use muster_store::{CheckRun, RevisionRecord, TaskKey};
use tokio_util::sync::CancellationToken;

use super::Trial;
use crate::run::prompts;
use crate::task::{LockedTask, TaskHandle};
use crate::{Engine, Error, Result};

/// Each of these wakes the owner, so one that only ever asks would never stop.
const MOST_OWNERS_RUNS: u32 = 10;

impl Engine {
    pub(crate) async fn check(&self, key: TaskKey, id: u32, cancel: &CancellationToken) -> Result<()> {
        let outcome = self.load_own(key).await?.try_checks(id, cancel).await;
        let mut task = self.lock_own(key).await?;
        let Some(run) = task.active_checks(id).filter(|_| !cancel.is_cancelled()) else { return Ok(()) };
        let (state, revision) = (Error::job_state(&outcome), run.result.revision);
        (run.result.state, run.result.problem) = (state, outcome.as_ref().err().map(Problem::of));
        if let Err(Error::JobsFailed(jobs)) = &outcome {
            run.failed_jobs = jobs.iter().map(|job| job.id).collect();
        }
        if matches!(state, JobState::Passed | JobState::Failed) {
            let failure = outcome.err().map(|error| error.to_string());
            task.record.gates.fix_attempts *= u32::from(failure.is_some());
            task.note_by(SYSTEM, Happening::ChecksEnded { revision, failure });
        }
        task.report_checks().await?;
        task.save().await
    }

    /// What `jobs` printed last, for an agent.
    pub(crate) fn quote_jobs(&self, jobs: &[Job]) -> String {
        prompts::jobs(jobs.iter().map(|job| (job, self.output_of(job.id, 0).text)))
    }
}

impl TaskHandle<'_> {
    async fn try_checks(&self, id: u32, cancel: &CancellationToken) -> Result<()> {
        let run =
            self.record.gates.checks.as_ref().filter(|run| run.id == id && run.result.state.is_active());
        let run = run.ok_or(Error::Stopping)?;
        let content = self.revision(run.result.revision).await?.content;
        let trusted = self.engine.trusted(&self.project, self.gate_config()?).await?;
        let mut trial = Trial::new(self, Place::Checks, &content, &trusted, cancel);
        trial.afresh = run.afresh;
        let due = trial.due_checks().await?;
        if !due.is_empty() {
            trial.wait_for_a_bench().await?;
            let mut task = self.engine.lock_own(self.record.key).await?;
            task.active_checks(id).ok_or(Error::Stopping)?.result.state = JobState::Running;
            task.save().await?;
        }
        trial.run_checks(due).await
    }
}

impl LockedTask<'_> {
    /// On request, of the worktree as it is now.
    pub async fn run_checks(&mut self) -> Result<()> {
        self.record.state.require_open()?;
        if self.engine.trusted(&self.project, self.gate_config()?).await?.config.checks.is_empty() {
            return Err(Error::NoChecks);
        }
        let revision = self.capture().await?.revision;
        let for_owner = self.actor.is_owner() && self.is_delegated();
        self.record.gates.owners_runs += u32::from(for_owner);
        if for_owner && self.record.gates.owners_runs > MOST_OWNERS_RUNS {
            let problem = format!("you have asked for the checks {MOST_OWNERS_RUNS} times");
            return Err(Error::invalid(
                problem,
                "Run them yourself. Muster runs them when you complete the task.",
            ));
        }
        let afresh = self.actor.is_person();
        if let Some(run) = self.queue_checks(&revision) {
            run.afresh |= afresh;
            run.for_owner |= for_owner;
        }
        self.save().await
    }

    pub async fn stop_checks(&mut self) -> Result<()> {
        self.require_person("stop the checks")?;
        self.call_off_checks();
        self.save().await
    }

    /// Joins a run on the same tree that is under way. A file that can't be read may have checks, so it fails them.
    pub fn queue_checks(&mut self, revision: &RevisionRecord) -> Option<&mut CheckRun> {
        let has_none = self.gate_config().is_ok_and(|config| config.checks.is_empty());
        let (gates, tree) = (&mut self.record.gates, revision.content.tree.clone());
        if has_none {
            gates.checks = None;
        } else if !gates
            .checks
            .as_ref()
            .is_some_and(|run| run.result.state.is_active() && run.result.tree == tree)
        {
            let result = Checks {
                state: JobState::Queued,
                revision: revision.number,
                tree,
                stale: false,
                problem: None,
            };
            gates.checks = Some(CheckRun::new(gates.next_id(), result));
        }
        gates.checks.as_mut()
    }

    /// For finished work whose files have just changed.
    pub fn renew_checks(&mut self, revision: &RevisionRecord) {
        if self.record.gates.checks.as_ref().is_none_or(|run| run.result.tree != revision.content.tree) {
            self.queue_checks(revision);
        }
    }

    pub fn call_off_checks(&mut self) {
        if let Some(run) = self.record.gates.checks.as_mut().filter(|run| run.result.state.is_active()) {
            run.result.state = JobState::Stopped;
        }
    }

    /// Wakes an idle owner with a result that it should hear of. No state changes.
    pub async fn report_checks(&mut self) -> Result<()> {
        let is_free = self.is_delegated() && self.record.run_state != RunState::Running;
        let is_due = |run: &&mut CheckRun| {
            !run.is_reported && matches!(run.result.state, JobState::Passed | JobState::Failed)
        };
        let Some(run) = self.record.gates.checks.as_mut().filter(is_due).filter(|_| is_free) else {
            return Ok(());
        };
        run.is_reported = true;
        let CheckRun { result, for_owner, failed_jobs, .. } = run.clone();

        let attempts = self.gate_config().map_or(0, |config| config.limits.fix_attempts);
        let wants_a_fix = !failed_jobs.is_empty() && !result.stale && self.record.state.is_handed_in();
        if wants_a_fix && self.record.gates.fix_attempts < attempts {
            self.record.gates.fix_attempts += 1;
        } else if !for_owner {
            return Ok(());
        }
        self.tell_owner(prompts::checks_ended(&result, &self.quote_failed(&failed_jobs).await?));
        Ok(())
    }

    pub async fn quote_failed(&self, jobs: &[u32]) -> Result<String> {
        let mut failed = Vec::new();
        for id in jobs {
            failed.extend(self.engine.store.job(self.record.key, *id).await?);
        }
        Ok(self.engine.quote_jobs(&failed))
    }

    fn active_checks(&mut self, id: u32) -> Option<&mut CheckRun> {
        self.record.gates.checks.as_mut().filter(|run| run.id == id && run.result.state.is_active())
    }
}
