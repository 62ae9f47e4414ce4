//! Who works on a task, what they may do, and their plan.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Task, TurnState};
use crate::Refusal;
use crate::history::Happening;
use crate::lifecycle::Status;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Assignment {
    pub owner: Option<String>,
    /// This and the next four override the owner's settings.
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub permissions: Option<Permissions>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runner: Option<String>,
    pub plan: Option<PlanState>,
    /// Started by hand: no agent is woken until one is asked for.
    pub manual: bool,
    pub conversation: Option<Conversation>,
    /// The owner who has left the team, until the task has another or is started by hand.
    pub former_owner: Option<String>,
}

impl Assignment {
    pub fn is_delegated(&self) -> bool {
        !self.manual && (self.owner.is_some() || self.agent.is_some())
    }

    pub fn is_planning(&self) -> bool {
        self.is_delegated() && matches!(self.plan, Some(PlanState::Asked | PlanState::Proposed))
    }
}

/// An ACP session that a later process of the same agent can resume.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub agent: String,
    pub session: String,
}

/// What an agent may do without asking. The board's tools never ask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "sqlx", derive(sqlx::Type), sqlx(rename_all = "camelCase"))]
pub enum Permissions {
    Ask,
    /// Edits in its worktree, which are reviewed anyway, and commands inside the sandbox.
    #[default]
    Edits,
    /// Anything, inside the sandbox. Where there is none, this is `edits`.
    All,
}

/// How far "plan first" has come. Until the plan is approved, the agent can't edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum PlanState {
    Asked,
    /// It is the newest comment of kind `plan`. A follow-up asks for another.
    Proposed,
    Approved,
}

impl Task {
    /// For an edit of the task. Nothing changes under an agent at work.
    pub fn reassign(&mut self, assignment: Assignment) -> Result<(), Refusal> {
        if assignment == self.assignment {
            return Ok(());
        }
        self.require_idle()?;
        let lacked_a_worker = !self.is_delegated() && self.turn.state == TurnState::Failed;
        if assignment.owner == self.assignment.owner {
            self.record.assignment = assignment;
        } else {
            // If finished work changed hands, its author could then review it.
            if self.revision.is_some() && (self.actor.is_owner() || self.state.status() == Status::Completed)
            {
                self.require_person("give this task another owner")?;
            }
            self.record.teamwork.was_nudged = false;
            self.give_to(Assignment { conversation: None, ..assignment });
        }
        if lacked_a_worker && self.is_delegated() {
            self.record.assignment.former_owner = None;
            self.record.teamwork.has_new_owner = true;
            self.go_on_after_failure();
        }
        Ok(())
    }

    pub fn permit_handing_over(&self) -> Result<(), Refusal> {
        self.require_person("hand a task over")?;
        self.require_started()
    }

    /// Another agent goes on with the same files. It starts with all of its attempts.
    pub fn hand_over_to(&mut self, assignment: Assignment) -> Result<(), Refusal> {
        self.permit_handing_over()?;
        self.record.turn.resume_at = None;
        self.record.turn.pauses = 0;
        self.reopen_if_completed();
        self.reset_attempts();
        self.give_to(assignment);
        Ok(())
    }

    /// For a task that a workflow builds, so that feedback on the result wakes an agent. `agent` is used only if
    /// the task has no owner or agent of its own.
    pub fn delegate(&mut self, agent: Option<String>) {
        let assignment = &mut self.record.assignment;
        assignment.manual = false;
        if !assignment.is_delegated() {
            assignment.agent = agent;
        }
    }

    /// Sets the conversation that the owner's next turn resumes.
    pub fn set_conversation(&mut self, conversation: Option<Conversation>) {
        self.record.assignment.conversation = conversation;
    }

    pub fn propose_plan(&mut self) {
        self.record.assignment.plan = Some(PlanState::Proposed);
    }

    /// `prompt` tells the owner to carry the plan out.
    pub fn accept_plan(&mut self, prompt: String) -> Result<(), Refusal> {
        self.require_person("approve a plan")?;
        self.state.require_open()?;
        if self.assignment.plan != Some(PlanState::Proposed) {
            return Err(Refusal::invalid(
                "no plan is waiting for approval",
                "Start the task with `--plan-first`, and wait for its agent.",
            ));
        }
        self.require_idle()?;
        self.record.assignment.plan = Some(PlanState::Approved);
        self.note_move(Happening::PlanApproved);
        self.tell_owner(prompt);
        Ok(())
    }

    /// An owner can't review its own task, so the person takes its place among the reviewers.
    fn give_to(&mut self, assignment: Assignment) {
        if let Some(owner) = &assignment.owner {
            self.record.state.lose_reviewer(owner);
        }
        let former_owner = assignment.former_owner.clone().filter(|_| assignment.owner.is_none());
        self.record.assignment = Assignment { former_owner, ..assignment };
    }
}
