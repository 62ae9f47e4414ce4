//! What happens to a task as its goal is started and stopped.

use super::{PlanState, Policy, Task, TurnState};
use crate::lifecycle::Status;
use crate::workflow::Outcome;

impl Task {
    /// The goal is under way, so a pending task will start itself, under `spare_owner` if it has none. One that has
    /// failed, or that the person has held, is left as it is. Says whether anything has changed.
    pub fn join_started_goal(&mut self, spare_owner: Option<String>) -> bool {
        let is_new = self.state.status() == Status::Pending && self.turn.state == TurnState::Idle;
        if is_new {
            if !self.is_delegated() {
                self.record.assignment.owner = spare_owner;
            }
            self.record.teamwork.starts_itself = true;
        }
        is_new
    }

    /// The person has stopped the goal, and the task's agents have ended. Only the person may wake them now.
    pub fn rest_with_goal(&mut self) {
        self.mark_checks_reported();
        let is_between_turns = matches!(self.turn.state, TurnState::Idle | TurnState::Unfinished);
        let has_its_own_next_step =
            self.assignment.plan == Some(PlanState::Proposed) || self.workflows.unfinished_run().is_some();
        if self.state.status() == Status::InProgress
            && self.is_delegated()
            && is_between_turns
            && !has_its_own_next_step
        {
            self.record.turn.set(TurnState::Stopped);
        }
    }

    /// The person has started the goal, so all that was cut short goes on. A stopped workflow run must have been resumed
    /// first. `owner_has_asked`: the owner has an open question, and so goes back to waiting for its answer.
    pub fn go_on_with_goal(&mut self, owner_has_asked: bool) {
        match self.state.status() {
            Status::Pending => self.record.turn.set(TurnState::Idle),
            Status::InProgress if self.workflows.is_running() => {}
            Status::InProgress if self.is_stopped() && owner_has_asked => {
                self.record.turn.set(TurnState::Idle);
            }
            Status::InProgress if self.is_stopped() || self.turn.state == TurnState::Interrupted => {
                self.wake();
            }
            Status::Completed if self.awaits_reviewers() => self.summon_reviewers(),
            _ => {}
        }
    }

    /// For a goal that was stopped, which may have called off a completed task's required workflows and its way to review.
    pub fn pass_on_again(&mut self, policy: &Policy) {
        // A run that asks or has fallen short is the person's to deal with, and a new one would replace it.
        let has_no_other_run = self
            .workflows
            .unfinished_run()
            .is_none_or(|run| run.can_resume() && run.outcome == Some(Outcome::Stopped));
        if self.state.is_handed_in() && has_no_other_run {
            self.expect_announcement(policy);
        }
    }
}
