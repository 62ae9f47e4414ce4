//! Tokens, and who each one stands for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use muster_api::{Connection, NewMcpToken};
use muster_domain::actor::{Actor, OUTSIDE, PERSON, Role};
use muster_domain::{GoalId, ProjectId};
use muster_store::{TaskKey, TaskRecord};
use uuid::Uuid;

use crate::run::{Duty, Seat};
use crate::{Engine, Error, Result, locked};

/// Who is at the other end of a connection.
#[derive(Clone, Debug)]
pub enum Caller {
    Person,
    Agent(Grant),
}

/// What an agent's token lets it be, within one project.
#[derive(Clone, Debug)]
pub struct Grant {
    pub name: String,
    pub project: ProjectId,
    pub lead: bool,
    /// What Muster started it for. `None` for a program that connected by itself.
    pub(crate) seat: Option<Seat>,
    /// The goal that the lead's turn is about.
    pub(crate) goal: Option<GoalId>,
    pub(crate) duty: Option<Arc<Duty>>,
}

impl Grant {
    /// Of a program that Muster didn't start.
    pub(crate) fn new(name: String, project: ProjectId, lead: bool) -> Self {
        Self { name, project, lead, seat: None, goal: None, duty: None }
    }

    /// For a step of a workflow, the only tools that it has.
    pub fn step_tools(&self) -> Option<&'static [&'static str]> {
        self.duty.as_ref().map(|duty| duty.tools())
    }

    /// Whether it is kept from all but those tools, so that it judges with nobody else's words before it.
    pub fn is_isolated(&self) -> bool {
        self.duty.as_ref().is_some_and(|duty| !duty.writes())
    }

    /// An agent that was started to do a task reviews none, unless it is the lead.
    pub fn may_review(&self) -> bool {
        self.lead || !matches!(self.seat, Some(Seat::Owner(_)))
    }

    /// Whether it was started only to review.
    pub fn is_reviewing(&self) -> bool {
        matches!(self.seat, Some(Seat::Reviewer(..)))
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
            Self::Agent(_) => Err(Error::PersonOnly(what)),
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

    /// A step of a workflow has to do with its own task alone.
    pub(crate) fn require_in_reach(&self, task: TaskKey) -> Result<()> {
        match self.grant().and_then(|grant| grant.seat.as_ref()) {
            Some(Seat::Step(own, _)) if *own != task => {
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
        let owner =
            grant.seat == Some(Seat::Owner(task.key)) || task.assignment.owner.as_ref() == Some(&grant.name);
        Actor::Agent { name: grant.name.clone(), lead: grant.lead, owner }
    }
}

/// Each with whether it has been used.
pub(crate) struct Tokens(Mutex<HashMap<String, (Caller, bool)>>);

impl Tokens {
    pub fn new(persons: String) -> Self {
        Self(Mutex::new(HashMap::from([(persons, (Caller::Person, false))])))
    }

    pub fn issue(&self, grant: Grant) -> String {
        let token = new_token();
        locked(&self.0).insert(token.clone(), (Caller::Agent(grant), false));
        token
    }

    /// Says whether it was ever used.
    pub fn withdraw(&self, token: &str) -> bool {
        locked(&self.0).remove(token).is_none_or(|(_, was_used)| was_used)
    }

    pub fn revoke(&self, expired: impl Fn(&Grant) -> bool) {
        locked(&self.0).retain(|_, (caller, _)| !matches!(caller, Caller::Agent(grant) if expired(grant)));
    }
}

pub(crate) fn new_token() -> String {
    format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple())
}

impl Engine {
    pub fn authenticate(&self, token: &str) -> Option<Caller> {
        let mut tokens = locked(&self.tokens.0);
        let (caller, was_used) = tokens.get_mut(token)?;
        *was_used = true;
        Some(caller.clone())
    }

    /// Lets a program that Muster didn't start use the board, until the engine stops.
    pub async fn admit(
        &self,
        caller: &Caller,
        project: ProjectId,
        request: NewMcpToken,
    ) -> Result<Connection> {
        caller.require_person("let another agent in")?;
        self.project(caller, project).await?;
        let (name, lead) = match request.member {
            Some(name) => self.member(project, &name).await.map(|it| (it.name, it.role == Role::Lead))?,
            None => (OUTSIDE.to_owned(), true),
        };
        let token = self.tokens.issue(Grant::new(name, project, lead));
        Ok(Connection { url: self.mcp_url(), token })
    }

    pub(crate) fn mcp_url(&self) -> String {
        format!("{}/mcp", self.url)
    }
}
