//! An agent's turns: when one is queued, and what its end means for the task.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PlanState, Task};
use crate::actor::{PERSON, SYSTEM};
use crate::history::Happening;
use crate::lifecycle::Status;
use crate::{Problem, Refusal, Timestamp, budget, runner};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "sqlx", derive(sqlx::Type), sqlx(rename_all = "camelCase"))]
pub enum TurnState {
    #[default]
    Idle,
    Queued,
    Running,
    /// By the person.
    Stopped,
    /// The engine ended during its turn.
    Interrupted,
    /// Its turn ended and the task is not completed.
    Unfinished,
    Failed,
}

impl TurnState {
    pub fn is_busy(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

/// Where the turn of an owner, a reviewer or a desk stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnStatus {
    pub state: TurnState,
    pub problem: Option<Problem>,
    /// When the rate limit ends that holds a queued turn back.
    pub resume_at: Option<Timestamp>,
    /// How many turns in a row have met a rate limit.
    pub pauses: u32,
}

impl TurnStatus {
    pub fn is_ready(&self, now: Timestamp) -> bool {
        self.state == TurnState::Queued && self.resume_at.is_none_or(|resume_at| resume_at <= now)
    }

    pub fn waits_for_its_runner(&self) -> bool {
        self.resume_at.is_some() && self.problem.as_ref().is_some_and(|problem| problem.code == runner::LOST)
    }

    pub fn is_over_budget(&self) -> bool {
        self.state == TurnState::Failed
            && self.problem.as_ref().is_some_and(|problem| problem.code == budget::SPENT)
    }

    /// Queues a turn to read a message. Only the person wakes an agent that they have stopped.
    pub fn wake_for_message(&mut self, sender: &str) {
        let stays_stopped = self.state == TurnState::Stopped && sender != PERSON;
        if !self.state.is_busy() && !stays_stopped {
            *self = TurnState::Queued.into();
        }
    }

    /// The count of pauses is kept, since it spans turns.
    pub(super) fn set(&mut self, state: TurnState) {
        *self = Self { pauses: self.pauses, ..state.into() };
    }
}

impl From<TurnState> for TurnStatus {
    fn from(state: TurnState) -> Self {
        Self { state, ..Self::default() }
    }
}

/// How a turn of the owner's ended.
#[derive(Clone, Debug)]
pub enum TurnOutcome {
    /// The agent ended it, and more prompts wait.
    MoreToRead,
    /// The agent ended it. `if_unfinished` is what the card says if the task is still in progress; it is `None`
    /// for a slash command, which isn't meant to complete the task.
    Finished { if_unfinished: Option<Problem> },
    /// The person stopped it.
    Stopped,
    /// The engine stopped.
    Interrupted,
    /// `resume_at` is set if the cause is a rate limit or a lost runner that is worth waiting for.
    Failed { problem: Problem, resume_at: Option<Timestamp> },
}

impl Task {
    /// Queues a turn. One that is running looks for waiting prompts as it ends. If the owner has left the team, the task
    /// fails, so that it is given another.
    pub fn wake(&mut self) {
        if self.is_owner_running() {
            return;
        }
        if self.is_delegated() {
            self.record.turn.set(TurnState::Queued);
        } else if let Some(name) = self.assignment.former_owner.clone().filter(|_| self.is_in_progress()) {
            self.fail(Refusal::OwnerRemoved(name).into());
        }
    }

    /// The person has raised a budget, so the agents that it stopped go on.
    pub fn budget_raised(&mut self) {
        if self.turn.is_over_budget() {
            self.go_on_after_failure();
        }
        for review in self.record.teamwork.reviews.iter_mut().filter(|review| review.status.is_over_budget())
        {
            review.status = TurnState::Queued.into();
        }
    }

    pub fn tell_owner(&mut self, prompt: String) {
        self.outbox.prompts.push(prompt);
        self.wake();
    }

    pub fn permit_follow_up(&self) -> Result<(), Refusal> {
        self.require_person("write to a task's agent")?;
        self.require_started()
    }

    /// The person writes to the agent, which reopens a completed task.
    pub fn receive_follow_up(&mut self, prompt: String) {
        self.record.assignment.manual = false;
        self.reset_attempts();
        self.reopen_if_completed();
        self.record.teamwork.reopens = true;
        if self.assignment.plan == Some(PlanState::Proposed) {
            self.record.assignment.plan = Some(PlanState::Asked);
        }
        self.tell_owner(prompt);
    }

    /// The person sends one of the agent's own commands, which reopens nothing.
    pub fn receive_slash_command(&mut self) {
        self.record.assignment.manual = false;
        self.reset_attempts();
        self.wake();
    }

    /// `leaves_prompts`: some of the waiting prompts are for a later turn.
    pub fn turn_started(&mut self, worker: &str, turn: u32, leaves_prompts: bool) {
        self.record.turn.set(TurnState::Running);
        if !leaves_prompts {
            self.record.teamwork.reopens = false;
        }
        self.record.teamwork.shifts.note_turn(worker, turn);
        let own_turn = Some(self.teamwork.shifts.own_turn(turn));
        self.note_by(worker, Happening::TurnStarted { turn, own_turn });
    }

    pub fn turn_ended(&mut self, worker: &str, turn: u32, outcome: TurnOutcome) {
        let own_turn = Some(self.teamwork.shifts.own_turn(turn));
        self.note_by(worker, Happening::TurnEnded { turn, own_turn });
        self.record.teamwork.has_new_owner = false;
        let pauses = std::mem::take(&mut self.record.turn.pauses);
        let reopens = std::mem::take(&mut self.record.teamwork.reopens);
        match outcome {
            TurnOutcome::MoreToRead => {
                if reopens && self.record.state.reopen_for_message().is_ok() {
                    self.note_move(Happening::Reopened);
                }
                self.record.turn.set(TurnState::Queued);
            }
            TurnOutcome::Finished { if_unfinished } => {
                let has_proposed_plan = self.assignment.plan == Some(PlanState::Proposed);
                match if_unfinished {
                    Some(problem) if self.is_in_progress() && !has_proposed_plan => {
                        self.record.turn.set(TurnState::Unfinished);
                        self.record.turn.problem = Some(problem);
                    }
                    _ => self.record.turn.set(TurnState::Idle),
                }
            }
            TurnOutcome::Stopped => {
                self.note_by(PERSON, Happening::AgentStopped);
                // A result that is still to come must not start the agent again.
                self.mark_checks_reported();
                self.come_to_rest(TurnState::Stopped);
            }
            TurnOutcome::Interrupted => self.interrupt_turn(),
            TurnOutcome::Failed { problem, resume_at: Some(resume_at) } if self.is_in_progress() => {
                let message = problem.message.clone();
                if problem.code == runner::LOST {
                    self.notice(format!("The turn will be tried again, since {message}"));
                } else {
                    self.note_by(SYSTEM, Happening::RateLimited { message });
                }
                self.record.turn = TurnStatus {
                    state: TurnState::Queued,
                    problem: Some(problem),
                    resume_at: Some(resume_at),
                    pauses: pauses + 1,
                };
            }
            TurnOutcome::Failed { problem, .. } => self.fail(problem),
        }
    }

    /// The engine ended during the turn. A goal's task goes on with the next engine, since the person has asked
    /// for the whole goal and may be away.
    pub fn interrupt_turn(&mut self) {
        self.come_to_rest(TurnState::Interrupted);
        if self.goal.is_some() && self.turn.state == TurnState::Interrupted {
            self.wake();
        }
    }

    /// The owner's turn has failed, or could not begin.
    pub fn fail(&mut self, problem: Problem) {
        self.note_by(SYSTEM, Happening::AgentFailed { message: problem.message.clone() });
        // The lead can do nothing about a spent budget.
        let wakes_lead = self.goal.is_some() && problem.code != budget::SPENT;
        self.tell_lead(&format!("has failed: {}", problem.message), wakes_lead);
        self.record.turn.set(TurnState::Failed);
        self.record.turn.problem = Some(problem);
        self.record.teamwork.starts_itself = false;
    }

    /// The cause of the owner's failure is gone.
    pub(super) fn go_on_after_failure(&mut self) {
        if self.state.status() == Status::Pending {
            self.record.turn.set(TurnState::Idle);
            self.record.teamwork.starts_itself = true;
        } else {
            self.wake();
        }
    }

    /// How a turn ended matters only while the task is in progress.
    fn come_to_rest(&mut self, state: TurnState) {
        let state = if self.is_in_progress() { state } else { TurnState::Idle };
        self.record.turn.set(state);
    }

    fn is_in_progress(&self) -> bool {
        self.state.status() == Status::InProgress
    }
}
