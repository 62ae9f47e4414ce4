//! Who works on a task.

use muster_api::{Agent, Member};
use muster_domain::actor::Role;
use muster_domain::{ProjectId, naming};
use muster_store::Assignment;

use super::TaskHandle;
use crate::{Engine, Error, Result};

/// The agent that a task's next turn would run.
pub(crate) struct Worker {
    /// The owner's name, or else the agent's.
    pub name: String,
    pub lead: bool,
    pub agent: Agent,
    pub model: Option<String>,
}

/// A change of assignment. `None` leaves a part as it is, and blank text clears it.
#[derive(Default)]
pub(super) struct Reassignment {
    pub owner: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
}

impl Engine {
    pub(super) async fn reassign(
        &self,
        project: ProjectId,
        assignment: &mut Assignment,
        Reassignment { owner, agent, model }: Reassignment,
    ) -> Result<()> {
        match owner.as_deref().map(str::trim) {
            Some("") => assignment.owner = None,
            Some(name) => assignment.owner = Some(self.member(project, name).await?.name),
            None => {}
        }
        if let Some(name) = agent.as_deref().map(str::trim) {
            let agent = if name.is_empty() { None } else { Some(self.agent(name).await?.name) };
            // One agent's models mean nothing to another.
            assignment.model.take_if(|_| agent != assignment.agent);
            assignment.agent = agent;
        }
        if model.is_some() {
            assignment.model = naming::optional_text("the model", model.as_deref())?;
        }
        Ok(())
    }
}

/// The task's own agent and model, or else its owner's.
pub(super) fn agent_and_model(
    assignment: &Assignment,
    members: &[Member],
) -> (Option<String>, Option<String>) {
    let owner = members.iter().find(|member| Some(&member.name) == assignment.owner.as_ref());
    let agent = assignment.agent.clone().or_else(|| Some(owner?.agent.clone()));
    let owners_model =
        owner.filter(|owner| Some(&owner.agent) == agent.as_ref()).and_then(|it| it.model.clone());
    (agent, assignment.model.clone().or(owners_model))
}

impl<Hold> TaskHandle<'_, Hold> {
    /// Whether feedback wakes an agent.
    pub fn is_delegated(&self) -> bool {
        self.record.assignment.is_delegated()
    }

    pub async fn worker(&self) -> Result<Worker> {
        let members = self.engine.store.members(self.project.id).await?;
        let (agent, model) = agent_and_model(&self.record.assignment, &members);
        let agent = self.engine.agent(&agent.ok_or(Error::NoAgent)?).await?;
        let member = |name: &str| members.iter().find(|member| member.name == name);
        let name = match &self.record.assignment.owner {
            Some(owner) => owner.clone(),
            // It must not pass for a member who happens to have its name.
            None if member(&agent.name).is_some() => format!("{}#{}", agent.name, self.record.number),
            None => agent.name.clone(),
        };
        Ok(Worker { lead: member(&name).is_some_and(|it| it.role == Role::Lead), name, agent, model })
    }
}
