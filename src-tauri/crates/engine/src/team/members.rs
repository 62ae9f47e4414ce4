//! A project's team.

use muster_api::{Member, MemberEdit, NewMember, Run};
use muster_domain::actor::LEAD_ALIASES;
use muster_domain::actor::{PERSON, Role};
use muster_domain::history::Happening;
use muster_domain::{ProjectId, naming};

use crate::run::Seat;
use crate::{Caller, Engine, Error, Result};

impl Engine {
    pub async fn members(&self, caller: &Caller, project: ProjectId) -> Result<Vec<Member>> {
        self.project(caller, project).await?;
        let mut members = self.store.members(project).await?;
        for Member { name, run, .. } in &mut members {
            let live = self.runs.report(&Seat::Desk(project, name.clone()));
            *run = Run { state: run.state, problem: run.problem.take(), resume_at: run.resume_at, ..live };
        }
        Ok(members)
    }

    pub async fn add_member(&self, caller: &Caller, project: ProjectId, new: NewMember) -> Result<Member> {
        caller.require_person("change the team")?;
        self.project(caller, project).await?;
        if new.settings.agent.is_none() {
            return Err(Error::invalid("the member has no agent", "`muster agent list` shows the agents."));
        }
        let member = self
            .edited(
                project,
                Member { name: naming::name(&new.name)?, max_tasks: 1, ..Member::default() },
                new.settings,
            )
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
        // The lead chooses the board's reviewers, and nothing else.
        match edit == (MemberEdit { reviews: edit.reviews, ..MemberEdit::default() }) {
            true => caller.require_lead("choose the board's reviewers")?,
            false => caller.require_person("change the team")?,
        }
        self.project(caller, project).await?;
        let member = self.edited(project, self.member(project, name).await?, edit).await?;
        let mut tx = self.store.begin().await?;
        tx.save_member(project, &member).await?;
        tx.record(Some(project), None, caller.name(), &Happening::MembersChanged).await?;
        tx.commit().await?;
        if member.role != Role::Lead {
            self.tokens.revoke(|grant| grant.project == project && grant.name == member.name && grant.lead);
            self.rest_unled_goals(project).await?;
        }
        Ok(member)
    }

    /// Stops whatever it is doing. Its tasks keep their files, and wait for another owner.
    pub async fn remove_member(&self, caller: &Caller, project: ProjectId, name: &str) -> Result<()> {
        caller.require_person("change the team")?;
        let name = self.member(project, name).await?.name;
        let mut tx = self.store.begin().await?;
        tx.remove_member(project, &name).await?;
        tx.record(Some(project), None, PERSON, &Happening::MembersChanged).await?;
        tx.commit().await?;
        self.tokens.revoke(|grant| grant.project == project && grant.name == name);
        for run in self.runs.of_member(project, &name) {
            run.stop().await;
        }
        for record in self.store.tasks(project).await? {
            let is_involved =
                record.assignment.owner.iter().chain(&record.state.reviewers).any(|other| *other == name);
            if is_involved && record.state.ending.is_none() {
                self.lock_own(record.key).await?.lose_member(&name).await?;
            }
        }
        self.rest_unled_goals(project).await
    }

    async fn edited(&self, project: ProjectId, mut member: Member, edit: MemberEdit) -> Result<Member> {
        let MemberEdit { agent, model, effort, role, rubric, instructions, permissions, max_tasks, reviews } =
            edit;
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
        naming::edit_text("the instructions", &mut member.instructions, instructions.as_deref())?;
        if max_tasks == Some(0) {
            return Err(Error::invalid(
                "a member works on at least one task at a time",
                "Remove the member instead.",
            ));
        }
        member.max_tasks = max_tasks.unwrap_or(member.max_tasks);
        let by_new_role = role.filter(|role| *role != member.role).map(|role| role == Role::Reviewer);
        member.reviews = reviews.or(by_new_role).unwrap_or(member.reviews);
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

    /// Names ignore case, and the lead also answers to `lead` and `team-lead`.
    pub(crate) async fn member(&self, project: ProjectId, name: &str) -> Result<Member> {
        let (members, name) = (self.store.members(project).await?, name.trim_start_matches('@'));
        let is_alias = LEAD_ALIASES.iter().any(|alias| name.eq_ignore_ascii_case(alias));
        let named = members.iter().find(|member| member.name.eq_ignore_ascii_case(name));
        let found = named.or_else(|| members.iter().find(|member| is_alias && member.role == Role::Lead));
        found.cloned().ok_or_else(|| Error::UnknownMember(name.to_owned()))
    }

    pub(crate) async fn lead(&self, project: ProjectId) -> Result<Option<Member>> {
        Ok(self.store.members(project).await?.into_iter().find(|member| member.role == Role::Lead))
    }
}
