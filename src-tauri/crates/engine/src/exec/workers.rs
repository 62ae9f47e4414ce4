//! Who works on a task.

use muster_api::{Agent, Member, Permissions, PlanState, Runner, WorkerChoice};
use muster_domain::actor::{Actor, Role};
use muster_domain::runner::LOCAL;
use muster_domain::task::Assignment;
use muster_domain::{ProjectId, naming};

use super::{agents, runners};
use crate::project::roster;
use crate::task::TaskHandle;
use crate::{Engine, Error, Result};

/// The agent that a turn runs, and the member that it acts as.
pub(crate) struct Worker {
    /// If the task has no owner, this is a stand-in with the agent's name.
    pub member: Member,
    pub agent: Agent,
}

pub(crate) async fn of_member(engine: &Engine, project: ProjectId, name: &str) -> Result<Worker> {
    let member = roster::member(engine, project, name).await?;
    Ok(Worker { agent: agents::find(engine, &member.agent).await?, member })
}

/// Applies a choice of owner and worker to `assignment`. `None` leaves a field as it is, and blank text clears it.
pub(crate) async fn reassign(
    engine: &Engine,
    project: ProjectId,
    assignment: &mut Assignment,
    owner: Option<String>,
    WorkerChoice { agent, model, effort, runner, permissions, plan_first }: WorkerChoice,
) -> Result<()> {
    match owner.as_deref().map(str::trim) {
        Some("") => assignment.owner = None,
        Some(name) => assignment.owner = Some(roster::member(engine, project, name).await?.name),
        None => {}
    }
    if let Some(name) = agent.as_deref().map(str::trim) {
        let agent = if name.is_empty() { None } else { Some(agents::find(engine, name).await?.name) };
        // One agent's model and effort mean nothing to another.
        if agent != assignment.agent {
            assignment.agent = agent;
            assignment.model = None;
            assignment.effort = None;
        }
    }
    naming::edit_text("the model", &mut assignment.model, model.as_deref())?;
    naming::edit_text("the effort", &mut assignment.effort, effort.as_deref())?;
    if let Some(name) = runner {
        assignment.runner = runners::choose(engine, &name).await?;
    }
    if let Some(choice) = permissions {
        assignment.permissions = choice.own();
    }
    if let Some(is_wanted) = plan_first {
        assignment.plan = is_wanted.then(|| assignment.plan.unwrap_or(PlanState::Asked));
    }
    Ok(())
}

/// The task's owner, overridden by the task's own settings. `agent` is empty if neither names one.
pub(crate) fn as_member(assignment: &Assignment, members: &[Member]) -> Member {
    let owner = members.iter().find(|member| Some(&member.name) == assignment.owner.as_ref());
    let mut member = owner.cloned().unwrap_or_default();
    if let Some(agent) = assignment.agent.clone().filter(|agent| *agent != member.agent) {
        member = Member { agent, model: None, effort: None, ..member };
    }
    Member {
        model: assignment.model.clone().or(member.model),
        effort: assignment.effort.clone().or(member.effort),
        runner: assignment.runner.clone().or(member.runner).filter(|name| name != LOCAL),
        permissions: assignment.permissions.unwrap_or(member.permissions),
        ..member
    }
}

impl Worker {
    pub fn name(&self) -> &str {
        &self.member.name
    }

    /// `None` for this machine.
    pub async fn runner(&self, engine: &Engine) -> Result<Option<Runner>> {
        match &self.member.runner {
            Some(name) => runners::find(engine, name).await.map(Some),
            None => Ok(None),
        }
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

pub(crate) async fn of_task(task: &TaskHandle<'_>) -> Result<Worker> {
    task.permit_running_code()?;
    let members = task.engine.store.members(task.project.id).await?;
    let mut member = as_member(&task.assignment, &members);
    if member.agent.is_empty() {
        return Err(Error::NoAgent);
    }
    let agent = agents::find(task.engine, &member.agent).await?;
    if member.name.is_empty() {
        // The agent must not be mistaken for a member who happens to have the same name.
        let is_taken = members.iter().any(|other| other.name.eq_ignore_ascii_case(&agent.name));
        member.name = if is_taken { format!("{}#{}", agent.name, task.number) } else { agent.name.clone() };
    }
    Ok(Worker { member, agent })
}
