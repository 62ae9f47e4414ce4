//! Tokens, and who each one stands for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use muster_domain::actor::{Actor, PERSON};
use muster_domain::task::{TaskKey, TaskRecord};
use muster_domain::workflow::{Access, Report, Step};
use muster_domain::{GoalId, ProjectId, RunId};
use tokio::sync::SetOnce;

use super::slot::AgentSlot;
use crate::base::home::new_token;
use crate::base::locked;
use crate::{Error, Result};

/// Who is at the other end of a connection.
#[derive(Clone, Debug)]
pub enum Caller {
    Person,
    Agent(Grant),
}

/// The identity and rights that an agent's token gives it, within one project.
#[derive(Clone, Debug)]
pub struct Grant {
    pub name: String,
    pub project: ProjectId,
    pub lead: bool,
    /// What Muster started the agent for. `None` for a program that connected by itself.
    pub(crate) slot: Option<AgentSlot>,
    /// The goal that the lead's turn is about.
    pub(crate) goal: Option<GoalId>,
    pub(crate) duty: Option<Arc<Duty>>,
}

impl Grant {
    /// A grant for a program that Muster didn't start.
    pub(crate) fn new(name: String, project: ProjectId, lead: bool) -> Self {
        Self { name, project, lead, slot: None, goal: None, duty: None }
    }

    /// For a step of a workflow, the only tools that it has.
    pub fn step_tools(&self) -> Option<&'static [&'static str]> {
        self.duty.as_ref().map(|duty| duty.tools())
    }

    /// Whether the agent is limited to its step's tools, so that it judges without seeing anyone else's opinion.
    pub fn is_isolated(&self) -> bool {
        self.duty.as_ref().is_some_and(|duty| !duty.writes())
    }

    /// An agent that was started to do a task reviews none, unless it is the lead.
    pub fn may_review(&self) -> bool {
        self.lead || !matches!(self.slot, Some(AgentSlot::Owner(_)))
    }

    /// Whether it was started only to review.
    pub fn is_reviewing(&self) -> bool {
        matches!(self.slot, Some(AgentSlot::Reviewer(..)))
    }
}

impl Caller {
    pub fn name(&self) -> &str {
        match self {
            Self::Person => PERSON,
            Self::Agent(grant) => &grant.name,
        }
    }

    /// `what` completes "only the person may …".
    pub fn require_person(&self, what: &'static str) -> Result<()> {
        match self {
            Self::Person => Ok(()),
            Self::Agent(_) => Err(muster_domain::Refusal::PersonOnly(what).into()),
        }
    }

    pub fn require_lead(&self, what: &'static str) -> Result<()> {
        match self {
            Self::Agent(Grant { lead: false, .. }) => Err(Error::LeadOnly(what)),
            _ => Ok(()),
        }
    }

    pub(crate) fn grant(&self) -> Option<&Grant> {
        match self {
            Self::Person => None,
            Self::Agent(grant) => Some(grant),
        }
    }

    /// Refuses a workflow step that reaches for any task but its own.
    pub(crate) fn require_in_reach(&self, task: TaskKey) -> Result<()> {
        match self.grant().and_then(|grant| grant.slot.as_ref()) {
            Some(AgentSlot::Step(own, _)) if *own != task => {
                Err(Error::invalid("that is not your task", "Your prompt names it."))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn may_see(&self, project: ProjectId) -> bool {
        !matches!(self, Self::Agent(grant) if grant.project != project)
    }

    pub(crate) fn actor_on(&self, task: &TaskRecord) -> Actor {
        let Self::Agent(grant) = self else { return Actor::Person };
        let owner = grant.slot == Some(AgentSlot::Owner(task.key))
            || task.assignment.owner.as_ref() == Some(&grant.name);
        Actor::Agent { name: grant.name.clone(), lead: grant.lead, owner }
    }
}

/// Maps each token to its caller, and to whether it has been used.
pub(crate) struct Tokens(Mutex<HashMap<String, (Caller, bool)>>);

impl Tokens {
    pub fn new(persons: String) -> Self {
        Self(Mutex::new(HashMap::from([(persons, (Caller::Person, false))])))
    }

    pub fn authenticate(&self, token: &str) -> Option<Caller> {
        let mut tokens = locked(&self.0);
        let (caller, was_used) = tokens.get_mut(token)?;
        *was_used = true;
        Some(caller.clone())
    }

    pub fn issue(&self, grant: Grant) -> String {
        let token = new_token();
        locked(&self.0).insert(token.clone(), (Caller::Agent(grant), false));
        token
    }

    /// Removes the token, and returns whether it was ever used. An unknown token counts as used.
    pub fn withdraw(&self, token: &str) -> bool {
        locked(&self.0).remove(token).is_none_or(|(_, was_used)| was_used)
    }

    pub fn revoke(&self, expired: impl Fn(&Grant) -> bool) {
        locked(&self.0).retain(|_, (caller, _)| !matches!(caller, Caller::Agent(grant) if expired(grant)));
    }
}

/// The workflow step that a token was issued for, and the report that the step submits.
#[derive(Debug)]
pub(crate) struct Duty {
    pub run: RunId,
    pub key: String,
    pub step: Step,
    pub report: SetOnce<Report>,
}

impl Duty {
    pub fn tools(&self) -> &'static [&'static str] {
        match self.step.access {
            Access::Worktree => &[
                "report_submit",
                "task_diff",
                "task_evidence",
                "task_get",
                "task_add_comment",
                "result_page",
            ],
            Access::Copy(_) => &["report_submit", "task_diff", "result_page"],
            Access::Sealed { .. } => &["report_submit"],
        }
    }

    pub fn writes(&self) -> bool {
        self.step.access == Access::Worktree
    }
}
