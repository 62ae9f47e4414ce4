//! A project's team.

use muster_api::{Member, MemberEdit, NewMember};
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
        self.project(caller, project).await?;
        if new.settings.agent.is_none() {
            return Err(Error::invalid("the member has no agent", "`muster agent list` shows the agents."));
        }
        let member = self
            .edited(project, Member { name: naming::name(&new.name)?, ..Member::default() }, new.settings)
            .await?;

        let mut tx = self.store.begin().await?;
        if !tx.add_member(project, &member).await? {
            return Err(Error::NameTaken(member.name));
        }
        tx.record(Some(project), None, PERSON, &Happening::MembersChanged).await?;
        tx.commit().await?;
        Ok(member)
    }

    pub async fn edit_member(
        &self,
        caller: &Caller,
        project: ProjectId,
        name: &str,
        edit: MemberEdit,
    ) -> Result<Member> {
        caller.require_person("change the team")?;
        let member = self.edited(project, self.member(project, name).await?, edit).await?;
        let mut tx = self.store.begin().await?;
        tx.save_member(project, &member).await?;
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

    async fn edited(&self, project: ProjectId, mut member: Member, edit: MemberEdit) -> Result<Member> {
        let MemberEdit { agent, model, effort, role, rubric, permissions } = edit;
        if let Some(name) = agent {
            let agent = self.agent(&name).await?.name;
            // One agent's choices mean nothing to another.
            if agent != member.agent {
                member = Member { agent, model: None, effort: None, ..member };
            }
        }
        naming::edit_text("the model", &mut member.model, model.as_deref())?;
        naming::edit_text("the effort", &mut member.effort, effort.as_deref())?;
        naming::edit_text("the rubric", &mut member.rubric, rubric.as_deref())?;
        member.role = role.unwrap_or(member.role);
        member.permissions = permissions.unwrap_or(member.permissions);

        let mut others =
            self.store.members(project).await?.into_iter().filter(|other| other.name != member.name);
        if let Some(lead) = others.find(|other| other.role == Role::Lead && member.role == Role::Lead) {
            let problem = format!("the team already has a lead, {}", lead.name);
            return Err(Error::invalid(problem, "Change that member's role first, or choose another role."));
        }
        Ok(member)
    }

    /// Names ignore case.
    pub(crate) async fn member(&self, project: ProjectId, name: &str) -> Result<Member> {
        let members = self.store.members(project).await?;
        let found = members.into_iter().find(|member| member.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::UnknownMember(name.to_owned()))
    }
}
