//! A task's setup and checks: when they are queued, and who hears of the result.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EvidenceRun, InheritedFailure, Policy, RevisionRecord, Task};
use crate::actor::SYSTEM;
use crate::history::Happening;
use crate::packages::changes::DependencyGlance;
use crate::{ObjectId, Problem, Refusal, RevisionNumber};

/// Each result wakes the owner, so one that did nothing but ask would never stop.
const MOST_OWNERS_RUNS: u32 = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckState {
    pub setup: Option<Setup>,
    /// The newest.
    #[serde(rename = "checks")]
    pub run: Option<CheckRun>,
    /// How often in a row failed checks have woken the owner.
    pub fix_attempts: u32,
    /// How often the owner has asked for checks since the person last had a say.
    pub owners_runs: u32,
    /// Derived from the diff, and kept so that the board needs no git.
    pub audit: AuditCounts,
    /// Derived from the diff too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dependencies: Option<DependencyGlance>,
    /// The checks that fail on the target, and that this task was added to fix.
    #[serde(rename = "checks_to_fix")]
    pub to_fix: Vec<String>,
    /// The newest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<EvidenceRun>,
}

impl CheckState {
    pub fn is_setting_up(&self) -> bool {
        self.setup.as_ref().is_some_and(|setup| setup.state.is_active())
    }

    /// Whether checks are queued or running.
    pub fn is_running(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.result.state.is_active())
    }

    /// The run with this id, unless it has ended or been replaced.
    pub fn active_run(&self, id: u32) -> Option<&CheckRun> {
        self.run.as_ref().filter(|run| run.id == id && run.result.state.is_active())
    }

    /// The newest run, if it is of `tree`.
    pub fn run_on(&self, tree: &ObjectId) -> Option<&CheckRun> {
        self.run.as_ref().filter(|run| run.result.tree == *tree)
    }

    pub(super) fn active_run_mut(&mut self) -> Option<&mut CheckRun> {
        self.run.as_mut().filter(|run| run.result.state.is_active())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckRun {
    pub id: u32,
    pub result: Checks,
    /// Runs even the checks that this tree has passed.
    pub afresh: bool,
    /// The owner asked for it, and so hears of a pass too.
    pub for_owner: bool,
    pub is_reported: bool,
    pub failed_jobs: Vec<u32>,
    /// Those of the failures that the target has too.
    #[serde(default)]
    pub inherited: Vec<InheritedFailure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "sqlx", derive(sqlx::Type), sqlx(rename_all = "camelCase"))]
pub enum JobState {
    Queued,
    Running,
    Passed,
    Failed,
    Stopped,
    /// Not run, because the person has not trusted the project's commands.
    Untrusted,
    /// A check that was not run, because nothing in its `paths` has changed. For a run of checks: they all were.
    Skipped,
}

impl JobState {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

/// The setup command in a task's worktree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    pub state: JobState,
    pub problem: Option<Problem>,
}

/// The newest run of the project's checks on a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Checks {
    pub state: JobState,
    pub revision: RevisionNumber,
    pub tree: ObjectId,
    /// The files have changed since, so it says nothing about them.
    pub stale: bool,
    /// Why they failed or could not run.
    pub problem: Option<Problem>,
    /// Some have failed, and are now being tried on the target.
    #[serde(default)]
    pub on_target: bool,
}

/// Of the findings that are not waived.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditCounts {
    pub failures: u32,
    pub warnings: u32,
}

impl Task {
    /// `None` if the worktree needs no setup, or has been removed.
    pub fn set_setup(&mut self, setup: Option<Setup>) {
        self.record.checks.setup = setup;
    }

    /// An update has changed the project's dependencies. A worktree with no setup, or one under way, is left alone.
    pub fn set_up_again(&mut self) {
        if self.checks.setup.is_some() && !self.checks.is_setting_up() {
            self.set_setup(Some(Setup { state: JobState::Queued, problem: None }));
        }
    }

    pub fn follow_dependencies(&mut self, dependencies: Option<DependencyGlance>) {
        self.record.checks.dependencies = dependencies;
    }

    /// Tells the person that their checkout needs `commands`, now that the work is on the target.
    pub fn note_install_needed(&mut self, commands: Vec<String>) {
        if !commands.is_empty() {
            self.note_by(SYSTEM, Happening::InstallNeeded { commands });
        }
    }

    pub(super) fn note_dependencies_landed(&mut self) {
        self.note_install_needed(self.checks.dependencies.clone().map(|it| it.install).unwrap_or_default());
    }

    /// The actor asks for the checks.
    pub fn request_checks(&mut self, revision: &RevisionRecord, policy: &Policy) -> Result<(), Refusal> {
        let for_owner = self.actor.is_owner() && self.is_delegated();
        if for_owner {
            if self.checks.owners_runs >= MOST_OWNERS_RUNS {
                return Err(Refusal::invalid(
                    format!("you have asked for the checks {MOST_OWNERS_RUNS} times"),
                    "Run them yourself. Muster runs them when you complete the task.",
                ));
            }
            self.record.checks.owners_runs += 1;
        }
        self.queue_checks(revision, policy);
        if let Some(run) = &mut self.record.checks.run {
            run.afresh |= self.actor.is_person();
            run.for_owner |= for_owner;
        }
        Ok(())
    }

    /// Queues a run, unless one on the same tree is under way.
    pub fn queue_checks(&mut self, revision: &RevisionRecord, policy: &Policy) {
        let tree = &revision.content.tree;
        if !policy.has_checks {
            self.record.checks.run = None;
            self.renew_evidence(revision, policy);
        } else if !(self.checks.is_running() && self.checks.run_on(tree).is_some()) {
            let result = Checks {
                state: JobState::Queued,
                revision: revision.number,
                tree: tree.clone(),
                stale: false,
                problem: None,
                on_target: false,
            };
            self.record.checks.run = Some(CheckRun {
                id: self.next_id(),
                result,
                afresh: false,
                for_owner: false,
                is_reported: false,
                failed_jobs: Vec::new(),
                inherited: Vec::new(),
            });
        }
    }

    /// Queues a run, unless the newest one is of the same tree.
    pub fn renew_checks(&mut self, revision: &RevisionRecord, policy: &Policy) {
        if self.checks.run_on(&revision.content.tree).is_none() {
            self.queue_checks(revision, policy);
        }
    }

    pub fn call_off_checks(&mut self) {
        if let Some(run) = self.record.checks.active_run_mut() {
            run.result.state = JobState::Stopped;
            run.result.on_target = false;
        }
    }

    /// Forgets the results, because the project's commands have changed. Says whether there were any.
    pub fn discard_checks(&mut self) -> bool {
        let had_evidence = self.record.checks.evidence.take().is_some();
        self.record.checks.run.take().is_some() || had_evidence
    }

    /// The person has trusted the commands, so whatever waited for that is queued again.
    pub fn requeue_untrusted(&mut self) {
        let CheckState { setup, run, .. } = &mut self.record.checks;
        if let Some(setup) = setup.as_mut().filter(|setup| setup.state == JobState::Untrusted) {
            *setup = Setup { state: JobState::Queued, problem: None };
        }
        if let Some(run) = run.as_mut().filter(|run| run.result.state == JobState::Untrusted) {
            run.result.state = JobState::Queued;
            run.result.problem = None;
        }
    }

    /// Says whether run `id` is still wanted.
    pub fn checks_started(&mut self, id: u32) -> bool {
        let Some(run) = self.record.checks.active_run_mut().filter(|run| run.id == id) else { return false };
        run.result.state = JobState::Running;
        run.result.on_target = false;
        true
    }

    /// Records the result of run `id`, unless it is no longer wanted. Says whether it did.
    pub fn checks_finished(
        &mut self,
        id: u32,
        state: JobState,
        problem: Option<Problem>,
        failed_jobs: Vec<u32>,
        inherited: Vec<InheritedFailure>,
    ) -> bool {
        let Some(run) = self.record.checks.active_run_mut().filter(|run| run.id == id) else { return false };
        let revision = run.result.revision;
        let failure = problem.as_ref().map(|problem| problem.message.clone());
        run.result.state = state;
        run.result.problem = problem;
        run.result.on_target = false;
        run.failed_jobs = failed_jobs;
        run.inherited = inherited;
        let are_all_inherited = !run.inherited.is_empty() && run.own_failed_jobs().is_empty();
        if matches!(state, JobState::Passed | JobState::Skipped) || are_all_inherited {
            self.record.checks.fix_attempts = 0;
        }
        if matches!(state, JobState::Passed | JobState::Failed) {
            self.note_by(SYSTEM, Happening::ChecksEnded { revision, failure });
        }
        true
    }

    /// The result that the owner should be woken with now, if there is one. Each is given out only once.
    pub fn take_checks_to_report(&mut self, policy: &Policy) -> Option<CheckRun> {
        if !self.is_delegated() || self.is_owner_running() {
            return None;
        }
        let run = self.checks.run.clone()?;
        if run.is_reported
            || !matches!(run.result.state, JobState::Passed | JobState::Failed | JobState::Skipped)
        {
            return None;
        }
        self.mark_checks_reported();
        let needs_a_fix = !run.own_failed_jobs().is_empty() && !run.result.stale && self.state.is_handed_in();
        if needs_a_fix && self.checks.fix_attempts < policy.fix_attempts {
            self.record.checks.fix_attempts += 1;
            return Some(run);
        }
        run.for_owner.then_some(run)
    }

    /// The owner will not be woken with the newest run's result.
    pub(super) fn mark_checks_reported(&mut self) {
        if let Some(run) = &mut self.record.checks.run {
            run.is_reported = true;
        }
    }
}
