//! A project's team.

use muster_api::{Member, NewMember};
use muster_domain::actor::{PERSON, Role};
use muster_domain::history::Happening;
use muster_domain::{ProjectId, naming};

use crate::{Caller, Engine, Error, Result};

impl Engine {
    pub async fn members(&self, caller: &Caller, project: ProjectId) -> Result<Vec<Member>> {
        self.project(caller, project).await?;
        Ok(self.store.members(project).await?)
    }

    pub async fn add_member(&self, caller: &Caller, project: ProjectId, new: NewMember) -> Result<Member> {
        caller.require_person("change the team")?;
        let member = Member {
            name: naming::name(&new.name)?,
            agent: self.agent(&new.agent).await?.name,
            model: naming::optional_text("the model", new.model.as_deref())?,
            role: new.role.unwrap_or_default(),
            rubric: naming::optional_text("the rubric", new.rubric.as_deref())?,
        };
        let lead = self.members(caller, project).await?.into_iter().find(|other| other.role == Role::Lead);
        if let Some(lead) = lead.filter(|_| member.role == Role::Lead) {
            let problem = format!("the team already has a lead, {}", lead.name);
            return Err(Error::invalid(problem, "Remove that member first, or choose another role."));
        }

        let mut tx = self.store.begin().await?;
        if !tx.add_member(project, &member).await? {
            return Err(Error::NameTaken(member.name));
        }
        tx.record(Some(project), None, PERSON, &Happening::MembersChanged).await?;
        tx.commit().await?;
        Ok(member)
    }

    pub async fn remove_member(&self, caller: &Caller, project: ProjectId, name: &str) -> Result<()> {
        caller.require_person("change the team")?;
        let name = self.member(project, name).await?.name;
        let tasks = self.store.tasks(project).await?;
        let mut open = tasks.iter().filter(|task| task.state.is_open());
        if let Some(task) = open.find(|task| task.assignment.owner.as_ref() == Some(&name)) {
            return Err(Error::InUse { name, user: format!("task #{}", task.number) });
        }

        let mut tx = self.store.begin().await?;
        tx.remove_member(project, &name).await?;
        tx.record(Some(project), None, PERSON, &Happening::MembersChanged).await?;
        tx.commit().await?;
        self.tokens.revoke(|grant| grant.project == project && grant.name == name);
        Ok(())
    }

    /// Names ignore case.
    pub(crate) async fn member(&self, project: ProjectId, name: &str) -> Result<Member> {
        let members = self.store.members(project).await?;
        let found = members.into_iter().find(|member| member.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::UnknownMember(name.to_owned()))
    }
}
