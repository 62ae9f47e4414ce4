//! When a task's evidence is gathered, and when it stops counting.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{CheckState, Policy, RevisionRecord, Task};
use crate::evidence::{EvidenceCounts, EvidenceGlance, EvidenceState};
use crate::lifecycle::{Changeset, Status};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EvidenceRun {
    pub id: u32,
    pub content: Changeset,
    pub glance: EvidenceGlance,
    /// How much of the budget it has used. Giving way to a check, or a restart, doesn't renew that.
    pub spent: Duration,
    /// The project requires evidence, so a merge waits for it.
    pub is_required: bool,
}

impl CheckState {
    /// The run that is queued or under way.
    pub fn active_evidence(&self) -> Option<&EvidenceRun> {
        self.evidence.as_ref().filter(|run| run.glance.state.is_active())
    }

    /// The newest run, unless the files have changed since.
    pub fn current_evidence(&self) -> Option<&EvidenceRun> {
        self.evidence.as_ref().filter(|run| !run.glance.stale)
    }

    /// What keeps `content` from satisfying a project that requires evidence. A part of the change has none, since the
    /// tests that pin it may be in the rest.
    pub fn evidence_shortfalls(&self, content: &Changeset) -> Vec<String> {
        match self.evidence.as_ref().filter(|run| run.content == *content) {
            Some(run) if run.glance.state == EvidenceState::Finished => run.glance.counts.shortfalls(),
            _ => vec!["no finished evidence for exactly what would land".to_owned()],
        }
    }
}

impl Task {
    /// Queues a run with a full budget, unless one on the same files is under way.
    pub fn queue_evidence(&mut self, revision: &RevisionRecord, policy: &Policy) {
        if self.checks.active_evidence().is_some_and(|run| run.content == revision.content) {
            return;
        }
        let glance = EvidenceGlance {
            state: EvidenceState::Queued,
            revision: revision.number,
            stale: false,
            counts: EvidenceCounts::default(),
        };
        self.record.checks.evidence = Some(EvidenceRun {
            id: self.next_id(),
            content: revision.content.clone(),
            glance,
            spent: Duration::ZERO,
            is_required: policy.requires_evidence,
        });
    }

    /// `revision` has passed the checks, or there are none. If the task is completed, its evidence is gathered, once.
    pub fn renew_evidence(&mut self, revision: &RevisionRecord, policy: &Policy) {
        let has_had_its_turn = (self.checks.evidence.as_ref())
            .is_some_and(|run| run.content == revision.content && run.glance.state != EvidenceState::Stopped);
        let is_completed = self.state.is_open() && self.state.status() == Status::Completed;
        if policy.gathers_evidence && is_completed && !has_had_its_turn {
            self.queue_evidence(revision, policy);
        }
    }

    /// Records how far run `id` has got, unless it is no longer wanted. Says whether it did.
    pub fn follow_evidence(
        &mut self,
        id: u32,
        state: EvidenceState,
        counts: EvidenceCounts,
        spent: Duration,
    ) -> bool {
        let Some(run) = self.active_evidence_mut().filter(|run| run.id == id) else { return false };
        run.glance.state = state;
        run.glance.counts = counts;
        run.spent = spent;
        true
    }

    pub fn call_off_evidence(&mut self) {
        if let Some(run) = self.active_evidence_mut() {
            run.glance.state = EvidenceState::Stopped;
        }
    }

    /// Results for other files than `content` are out of date, and no more time is spent on them.
    pub(super) fn age_evidence(&mut self, content: &Changeset) {
        let Some(run) = &mut self.record.checks.evidence else { return };
        run.glance.stale = run.content != *content;
        if run.glance.stale {
            self.call_off_evidence();
        }
    }

    fn active_evidence_mut(&mut self) -> Option<&mut EvidenceRun> {
        self.record.checks.evidence.as_mut().filter(|run| run.glance.state.is_active())
    }
}
