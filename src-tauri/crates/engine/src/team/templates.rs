//! Teams that are made in one step.

use muster_api::{Member, NewTeam};
use muster_domain::ProjectId;
use muster_domain::actor::{PERSON, Role};
use muster_domain::history::Happening;

use crate::exec::agents;
use crate::project::roster;
use crate::{Caller, Engine, Error, Result};

/// Adds a template's members, and returns the whole team.
#[tracing::instrument(skip_all)]
pub async fn add_team(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    team: NewTeam,
) -> Result<Vec<Member>> {
    caller.require_person("change the team")?;
    let has_lead =
        roster::with_desks(engine, caller, project).await?.iter().any(|member| member.role == Role::Lead);
    let newcomers = match team {
        NewTeam::Solo { agent } => vec![recruit(engine, "dev", Role::Developer, &agent).await?],
        NewTeam::Trio { agent } => trio(engine, &agent).await?,
        NewTeam::CrossReview { agent, reviewer_agent } => {
            if agent.eq_ignore_ascii_case(&reviewer_agent) {
                return Err(Error::invalid(
                    "the reviewer has the developers' agent",
                    "Choose another for it, or another template.",
                ));
            }
            [
                trio(engine, &agent).await?,
                vec![recruit(engine, "reviewer", Role::Reviewer, &reviewer_agent).await?],
            ]
            .concat()
        }
        NewTeam::Copy { from } => roster::with_desks(engine, caller, from).await?,
    };
    let mut tx = engine.store.begin().await?;
    for member in newcomers.iter().filter(|member| !(has_lead && member.role == Role::Lead)) {
        tx.add_member(project, member).await?;
    }
    tx.record(Some(project), None, PERSON, &Happening::MembersChanged).await?;
    tx.commit().await?;
    roster::with_desks(engine, caller, project).await
}

async fn trio(engine: &Engine, agent: &str) -> Result<Vec<Member>> {
    let lead = recruit(engine, "lead", Role::Lead, agent).await?;
    let developer = |name: &str| Member { name: name.to_owned(), role: Role::Developer, ..lead.clone() };
    Ok(vec![lead.clone(), developer("dev-1"), developer("dev-2")])
}

async fn recruit(engine: &Engine, name: &str, role: Role, agent: &str) -> Result<Member> {
    let agent = agents::find(engine, agent).await?.name;
    Ok(Member {
        name: name.to_owned(),
        agent,
        role,
        max_tasks: 1,
        reviews: role == Role::Reviewer,
        ..Member::default()
    })
}
