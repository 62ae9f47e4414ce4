//! Teams that are made in one step.

use muster_api::{Member, NewTeam};
use muster_domain::ProjectId;
use muster_domain::actor::{PERSON, Role};
use muster_domain::history::Happening;

use crate::{Caller, Engine, Error, Result};

impl Engine {
    /// Returns the whole team.
    pub async fn add_team(&self, caller: &Caller, project: ProjectId, team: NewTeam) -> Result<Vec<Member>> {
        caller.require_person("change the team")?;
        let has_lead = self.members(caller, project).await?.iter().any(|member| member.role == Role::Lead);
        let newcomers = match team {
            NewTeam::Solo { agent } => vec![self.recruit("dev", Role::Developer, &agent).await?],
            NewTeam::Trio { agent } => self.trio(&agent).await?,
            NewTeam::CrossReview { agent, reviewer_agent } => {
                if agent.eq_ignore_ascii_case(&reviewer_agent) {
                    return Err(Error::invalid(
                        "the reviewer has the developers' agent",
                        "Choose another for it, or another template.",
                    ));
                }
                [
                    self.trio(&agent).await?,
                    vec![self.recruit("reviewer", Role::Reviewer, &reviewer_agent).await?],
                ]
                .concat()
            }
            NewTeam::Copy { from } => self.members(caller, from).await?,
        };
        let mut tx = self.store.begin().await?;
        for member in newcomers.iter().filter(|member| !(has_lead && member.role == Role::Lead)) {
            tx.add_member(project, member).await?;
        }
        tx.record(Some(project), None, PERSON, &Happening::MembersChanged).await?;
        tx.commit().await?;
        self.members(caller, project).await
    }

    async fn trio(&self, agent: &str) -> Result<Vec<Member>> {
        let lead = self.recruit("lead", Role::Lead, agent).await?;
        let developer = |name: &str| Member { name: name.to_owned(), role: Role::Developer, ..lead.clone() };
        Ok(vec![lead.clone(), developer("dev-1"), developer("dev-2")])
    }

    async fn recruit(&self, name: &str, role: Role, agent: &str) -> Result<Member> {
        let agent = self.agent(agent).await?.name;
        Ok(Member {
            name: name.to_owned(),
            agent,
            role,
            max_tasks: 1,
            reviews: role == Role::Reviewer,
            ..Member::default()
        })
    }
}
