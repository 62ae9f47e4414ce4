//! Finding a project's members.

use muster_api::{Member, Message, TurnView};
use muster_domain::ProjectId;
use muster_domain::actor::{LEAD_ALIASES, Role};
use muster_domain::team::{Desk, Question, Team};

use super::lookup;
use crate::live::slot::AgentSlot;
use crate::{Caller, Engine, Error, Result};

#[tracing::instrument(skip_all)]
pub async fn with_desks(engine: &Engine, caller: &Caller, project: ProjectId) -> Result<Vec<Member>> {
    lookup::project(engine, caller, project).await?;
    let mut members = engine.store.members(project).await?;
    for Member { name, run, .. } in &mut members {
        let live = engine.turns.report(&AgentSlot::Desk(project, name.clone()));
        *run = TurnView { state: run.state, problem: run.problem.take(), resume_at: run.resume_at, ..live };
    }
    Ok(members)
}

/// Names ignore case, and the lead also answers to `lead` and `team-lead`.
pub(crate) async fn member(engine: &Engine, project: ProjectId, name: &str) -> Result<Member> {
    let members = engine.store.members(project).await?;
    let name = name.trim_start_matches('@');
    let is_alias = LEAD_ALIASES.iter().any(|alias| name.eq_ignore_ascii_case(alias));
    let named = members.iter().find(|member| member.name.eq_ignore_ascii_case(name));
    let found = named.or_else(|| members.iter().find(|member| is_alias && member.role == Role::Lead));
    found.cloned().ok_or_else(|| Error::UnknownMember(name.to_owned()))
}

pub(crate) async fn lead(engine: &Engine, project: ProjectId) -> Result<Option<Member>> {
    Ok(engine.store.members(project).await?.into_iter().find(|member| member.role == Role::Lead))
}

/// The team as it is now, for working out what a task or a goal waits for.
pub(crate) async fn team(engine: &Engine, project: ProjectId) -> Result<Team> {
    team_of(engine, project, &engine.store.members(project).await?).await
}

/// The same, for a caller that has the members already.
pub(crate) async fn team_of(engine: &Engine, project: ProjectId, members: &[Member]) -> Result<Team> {
    let desk = |Member { name, role, run, .. }: &Member| Desk {
        member: name.clone(),
        is_lead: *role == Role::Lead,
        state: run.state,
        is_rate_limited: run.resume_at.is_some(),
    };
    let question = |Message { from, to, task, goal, .. }| Question { from, to, task, goal };
    Ok(Team {
        desks: members.iter().map(desk).collect(),
        mail: if members.is_empty() { Vec::new() } else { engine.store.summonses(project).await? },
        questions: engine.store.open_questions(project).await?.into_iter().map(question).collect(),
    })
}
