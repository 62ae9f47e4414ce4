//! Adding, editing and removing the members of a project's team.

use muster_api::{Member, MemberEdit, NewMember};
use muster_domain::actor::{PERSON, Role};
use muster_domain::history::Happening;
use muster_domain::runner::LOCAL;
use muster_domain::task::TaskKey;
use muster_domain::workflow::{Outcome, RunEnding};
use muster_domain::{ProjectId, naming};

use super::desk;
use crate::base::clash;
use crate::exec::{agents, runners};
use crate::ledger::progress;
use crate::live::slot::AgentSlot;
use crate::project::{lookup, roster};
use crate::{Caller, Engine, Error, Result, task};

#[tracing::instrument(skip_all)]
pub async fn add(engine: &Engine, caller: &Caller, project: ProjectId, new: NewMember) -> Result<Member> {
    caller.require_person("change the team")?;
    lookup::project(engine, caller, project).await?;
    if new.settings.agent.is_none() {
        return Err(Error::invalid("the member has no agent", "`muster agent list` shows the agents."));
    }
    let member = edited(
        engine,
        project,
        Member { name: naming::name(&new.name)?, max_tasks: 1, ..Member::default() },
        new.settings,
    )
    .await?;

    let mut tx = engine.store.begin().await?;
    if !tx.add_member(project, &member).await? {
        return Err(Error::NameTaken(member.name));
    }
    tx.record(Some(project), None, PERSON, &Happening::MembersChanged).await?;
    tx.commit().await?;
    Ok(member)
}

#[tracing::instrument(skip_all)]
pub async fn edit(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    name: &str,
    edit: MemberEdit,
) -> Result<Member> {
    // The lead chooses the board's reviewers, and nothing else.
    if edit == (MemberEdit { reviews: edit.reviews, ..MemberEdit::default() }) {
        caller.require_lead("choose the board's reviewers")?;
    } else {
        caller.require_person("change the team")?;
    }
    lookup::project(engine, caller, project).await?;
    let before = roster::member(engine, project, name).await?;
    let member = edited(engine, project, before.clone(), edit).await?;
    let (was_lead, is_lead) = (before.role == Role::Lead, member.role == Role::Lead);
    let mut tx = engine.store.begin().await?;
    tx.save_member(project, &member).await?;
    if was_lead && !is_lead {
        tx.withdraw_goal_mail(project, &member.name).await?;
    }
    if was_lead != is_lead {
        // Its conversation began with the briefing of its old role.
        tx.change_desk(project, &member.name, |desk| desk.conversation = None).await?;
    }
    tx.record(Some(project), None, caller.name(), &Happening::MembersChanged).await?;
    tx.commit().await?;
    if was_lead && !is_lead {
        engine.tokens.revoke(|grant| grant.project == project && grant.name == member.name && grant.lead);
        desk::call_off_turn(engine, project, &member.name).await?;
    }
    Ok(member)
}

/// Removes a member, and stops its turns and the workflows on its tasks. Its tasks keep their files, and wait for another owner.
#[tracing::instrument(skip_all)]
pub async fn remove(engine: &Engine, caller: &Caller, project: ProjectId, name: &str) -> Result<()> {
    caller.require_person("change the team")?;
    let name = roster::member(engine, project, name).await?.name;
    let mut tx = engine.store.begin().await?;
    tx.remove_member(project, &name).await?;
    tx.record(Some(project), None, PERSON, &Happening::MembersChanged).await?;
    tx.commit().await?;
    engine.tokens.revoke(|grant| grant.project == project && grant.name == name);
    for run in engine.turns.of_member(project, &name) {
        run.stop().await;
    }
    for record in engine.store.tasks(project).await? {
        let is_involved =
            record.assignment.owner.iter().chain(&record.state.reviewers).any(|other| *other == name);
        if is_involved && record.state.ending.is_none() {
            if record.assignment.owner.as_ref() == Some(&name) {
                stop_workflow(engine, record.key).await?;
            }
            let mut task = task::lock_own(engine, record.key).await?;
            task.member_left(&name);
            task.save().await?;
        }
    }
    Ok(())
}

async fn stop_workflow(engine: &Engine, key: TaskKey) -> Result<()> {
    loop {
        let mut task = task::lock_own(engine, key).await?;
        if !task.workflows.is_running() {
            return Ok(());
        }
        let Some(driver) = engine.turns.get(&AgentSlot::Workflow(key)) else {
            return progress::end_latest_run(&mut task, RunEnding::new(Outcome::Stopped, progress::STOPPED))
                .await;
        };
        // The driver needs the task's lock in order to end the run.
        drop(task);
        driver.stop().await;
    }
}

async fn edited(engine: &Engine, project: ProjectId, mut member: Member, edit: MemberEdit) -> Result<Member> {
    let MemberEdit {
        agent,
        model,
        effort,
        runner,
        role,
        rubric,
        instructions,
        permissions,
        max_tasks,
        reviews,
        before,
    } = edit;
    clash::require_unchanged(&member, &before)?;
    if let Some(name) = agent {
        let agent = agents::find(engine, &name).await?.name;
        // One agent's model and effort mean nothing to another.
        if agent != member.agent {
            member = Member { agent, model: None, effort: None, ..member };
        }
    }
    naming::edit_text("the model", &mut member.model, model.as_deref())?;
    naming::edit_text("the effort", &mut member.effort, effort.as_deref())?;
    if let Some(name) = runner {
        member.runner = runners::choose(engine, &name).await?.filter(|name| name != LOCAL);
    }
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
        engine.store.members(project).await?.into_iter().filter(|other| other.name != member.name);
    if let Some(lead) = others.find(|other| other.role == Role::Lead && member.role == Role::Lead) {
        let problem = format!("the team already has a lead, {}", lead.name);
        return Err(Error::invalid(problem, "Change that member's role first, or choose another role."));
    }
    Ok(member)
}
