//! Who works on a task.

use muster_api::{Agent, Member, Permissions, PlanState, WorkerChoice};
use muster_domain::actor::{Actor, Role};
use muster_domain::{ProjectId, naming};
use muster_store::Assignment;

use super::TaskHandle;
use crate::{Engine, Error, Result};

/// The agent that a turn runs, and as whom.
pub(crate) struct Worker {
    /// With no member behind it, it has the agent's name.
    pub member: Member,
    pub agent: Agent,
}

impl Engine {
    pub(crate) async fn worker_for(&self, project: ProjectId, name: &str) -> Result<Worker> {
        let member = self.member(project, name).await?;
        Ok(Worker { agent: self.agent(&member.agent).await?, member })
    }

    /// `owner` is like the text in `choice`: absent leaves it as it is, and blank clears it.
    pub(super) async fn reassign(
        &self,
        project: ProjectId,
        assignment: &mut Assignment,
        owner: Option<String>,
        WorkerChoice { agent, model, effort, permissions, plan_first }: WorkerChoice,
    ) -> Result<()> {
        match owner.as_deref().map(str::trim) {
            Some("") => assignment.owner = None,
            Some(name) => assignment.owner = Some(self.member(project, name).await?.name),
            None => {}
        }
        if let Some(name) = agent.as_deref().map(str::trim) {
            let agent = if name.is_empty() { None } else { Some(self.agent(name).await?.name) };
            // One agent's choices mean nothing to another.
            if agent != assignment.agent {
                (assignment.agent, assignment.model, assignment.effort) = (agent, None, None);
            }
        }
        naming::edit_text("the model", &mut assignment.model, model.as_deref())?;
        naming::edit_text("the effort", &mut assignment.effort, effort.as_deref())?;
        assignment.permissions = permissions.or(assignment.permissions);
        if let Some(is_wanted) = plan_first {
            assignment.plan = is_wanted.then(|| assignment.plan.unwrap_or(PlanState::Asked));
        }
        Ok(())
    }
}

/// The task's owner, with the task's own settings laid over. `agent` is empty if neither names one.
pub(super) fn as_member(assignment: &Assignment, members: &[Member]) -> Member {
    let owner = members.iter().find(|member| Some(&member.name) == assignment.owner.as_ref());
    let mut member = owner.cloned().unwrap_or_default();
    if let Some(agent) = assignment.agent.clone().filter(|agent| *agent != member.agent) {
        member = Member { agent, model: None, effort: None, ..member };
    }
    Member {
        model: assignment.model.clone().or(member.model),
        effort: assignment.effort.clone().or(member.effort),
        permissions: assignment.permissions.unwrap_or(member.permissions),
        ..member
    }
}

impl Worker {
    pub fn name(&self) -> &str {
        &self.member.name
    }

    pub fn is_lead(&self) -> bool {
        self.member.role == Role::Lead
    }

    pub fn as_reviewer(&self) -> Actor {
        Actor::Agent { name: self.name().to_owned(), lead: self.is_lead(), owner: false }
    }

    pub fn permissions(&self, is_sandboxed: bool) -> Permissions {
        match self.member.permissions {
            Permissions::All if !is_sandboxed => Permissions::Edits,
            permissions => permissions,
        }
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    /// Whether feedback wakes an agent.
    pub fn is_delegated(&self) -> bool {
        self.record.assignment.is_delegated()
    }

    pub async fn worker(&self) -> Result<Worker> {
        let members = self.engine.store.members(self.project.id).await?;
        let mut member = as_member(&self.record.assignment, &members);
        if member.agent.is_empty() {
            return Err(Error::NoAgent);
        }
        let agent = self.engine.agent(&member.agent).await?;
        if member.name.is_empty() {
            // It must not pass for a member who happens to have its name.
            let is_taken = members.iter().any(|other| other.name.eq_ignore_ascii_case(&agent.name));
            member.name =
                if is_taken { format!("{}#{}", agent.name, self.record.number) } else { agent.name.clone() };
        }
        Ok(Worker { member, agent })
    }
}
