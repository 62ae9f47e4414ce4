//! Approving and requesting changes, and undoing either.
//!
//! A verdict takes three steps, since git works between the rules: judge it, take the rejected hunks out, record it.

use super::{Policy, RevisionRecord, Task};
use crate::history::Happening;
use crate::lifecycle::{Changeset, ReviewState, State};
use crate::{Refusal, Timestamp};

/// A verdict that the rules allow, and that is not recorded yet.
#[derive(Clone, Debug)]
pub struct PendingVerdict {
    state: State,
}

impl PendingVerdict {
    /// Whether it is an approval, and no other is needed.
    pub fn is_last_approval(&self) -> bool {
        self.state.review == ReviewState::Approved
    }

    /// A last approval is of what is left once the rejected hunks are out. If nothing is, the task closes.
    pub fn approve_what_is_left(&mut self, content: Changeset, is_empty: bool) {
        self.state.settle_approval(content, is_empty);
    }
}

impl Task {
    /// `has_feedback`: there is a message, a rejected hunk or an open thread.
    pub fn judge_request_for_changes(&mut self, has_feedback: bool) -> Result<PendingVerdict, Refusal> {
        self.require_idle()?;
        let mut state = self.state.clone();
        state.request_changes(&self.actor, has_feedback)?;
        self.count_verdict(true)?;
        Ok(PendingVerdict { state })
    }

    /// `reason_to_wait` is why only the person can give the last approval, if that is so.
    pub fn judge_approval(
        &mut self,
        content: Changeset,
        reason_to_wait: Option<String>,
    ) -> Result<PendingVerdict, Refusal> {
        self.require_idle()?;
        let mut state = self.state.clone();
        state.approve(&self.actor, content, reason_to_wait)?;
        self.count_verdict(false)?;
        Ok(PendingVerdict { state })
    }

    /// `revision` is the work with the rejected hunks taken out. Returns the states before and after, for undo.
    /// [`Self::act_on_verdict`] follows, once the task has followed its files.
    pub fn apply_verdict(
        &mut self,
        verdict: PendingVerdict,
        revision: &RevisionRecord,
        event: Happening,
    ) -> (State, State) {
        let before = std::mem::replace(&mut self.record.state, verdict.state);
        self.record.state.submitted = Some(revision.number);
        if let Happening::ChangesRequested { taken_out, .. } = event {
            self.record.sent_back = taken_out;
        }
        self.note_move(event);
        (before, self.state.clone())
    }

    /// Wakes the owner after a request for changes. After an approval, checks the work and perhaps merges it.
    pub fn act_on_verdict(
        &mut self,
        revision: &RevisionRecord,
        policy: &Policy,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        if self.state.review == ReviewState::NeedsFix {
            self.call_off_checks();
            self.wake();
        } else if self.state.is_open() {
            self.renew_checks(revision, policy);
            self.queue_merge_if_automatic(policy, now)?;
        }
        Ok(())
    }

    /// For undoing or redoing a verdict: the task returns to `state`, with `content` in its worktree.
    pub fn return_to_state(&mut self, state: &State, content: &Changeset, event: Happening) {
        let is_redo = matches!(event, Happening::Redone { .. });
        self.record.state = state.clone();
        // An approval closes a task only for as long as its diff is empty.
        if state.approved.as_ref() != Some(content) {
            self.record.state.ending = None;
        }
        self.note_move(event);
        if is_redo && state.review == ReviewState::NeedsFix {
            self.wake();
        }
    }

    /// For undoing a rejection that voided the approval in `earlier`.
    pub fn resume_approval(&mut self, earlier: &State, content: &Changeset) {
        self.record.state.resume_approval(earlier, content);
    }
}
