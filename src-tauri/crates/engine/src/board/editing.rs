//! Changing what a task says, whom it is for, and its place on the board.

use muster_api::{Push, Task, TaskEdit, TurnState};
use muster_domain::blockers::require_no_circle;
use muster_domain::history::Happening;
use muster_domain::task::{TaskKey, TaskRecord};
use muster_domain::{ProjectId, TaskNumber};

use super::cards;
use crate::base::clash;
use crate::exec::workers;
use crate::project::{lookup, stacks};
use crate::review::snapshot;
use crate::task::LockedTask;
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

/// The lead may change a task's owner, its blockers and what it is built on.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn edit_task(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    edit: TaskEdit,
) -> Result<Task> {
    let assignment_only = TaskEdit {
        owner: edit.owner.clone(),
        blocked_by: edit.blocked_by.clone(),
        on: edit.on,
        unstack: edit.unstack,
        ..TaskEdit::default()
    };
    if edit == assignment_only {
        caller.require_lead("assign a task")?;
    } else {
        caller.require_person("edit a task")?;
    }
    let mut task = task::lock(engine, caller, address).await?;
    if !edit.before.is_empty() {
        clash::require_unchanged(&cards::of(&task, caller).await?, &edit.before)?;
    }
    apply(&mut task, edit).await?;
    cards::of(&task, caller).await
}

pub(super) async fn keys_of(
    engine: &Engine,
    project: ProjectId,
    numbers: &[TaskNumber],
) -> Result<Vec<TaskKey>> {
    let mut keys = Vec::new();
    for number in numbers {
        keys.push(card(engine, project, *number).await?.key);
    }
    Ok(keys)
}

pub(super) async fn lower_task(
    engine: &Engine,
    project: ProjectId,
    on: Option<TaskNumber>,
) -> Result<Option<TaskRecord>> {
    match on {
        Some(number) => card(engine, project, number).await.map(Some),
        None => Ok(None),
    }
}

/// An attempt's own number goes to another attempt at a pick, so nothing may be tied to it.
async fn card(engine: &Engine, project: ProjectId, number: TaskNumber) -> Result<TaskRecord> {
    let task = lookup::task(engine, project, &number.to_string()).await?;
    if task.is_card() {
        return Ok(task);
    }
    Err(Error::invalid(
        format!("#{number} is an attempt at #{}", task.card_number()),
        "Name that task instead.",
    ))
}

pub(super) async fn apply(
    task: &mut LockedTask<'_>,
    TaskEdit { title, description, owner, worker, blocked_by, on, unstack, labels, target, before: _ }: TaskEdit,
) -> Result<()> {
    let engine = task.engine;
    let project = task.project.id;
    let before = task.record().clone();
    before.state.require_open()?;
    if let Some(target) = target.filter(|target| *target != before.target) {
        task.git(|git| git.tip(&target))?;
        if stacks::around(engine, task).await?.line_through(task).len() > 1 {
            return Err(Error::invalid(
                "the task is part of a stack, which has one target",
                "Take it out of the stack first, with `--unstack`.",
            ));
        }
        task.set_target(target)?;
    }
    if let Some(title) = title {
        task.set_title(&title)?;
    }
    if let Some(labels) = labels {
        task.set_labels(&labels)?;
    }
    if let Some(description) = description {
        task.set_description(&description)?;
    }
    if worker.runner.is_some() {
        task.require_person("choose where a task runs")?;
    }
    let mut assignment = task.assignment.clone();
    workers::reassign(engine, project, &mut assignment, owner, worker).await?;
    // A task that has failed for want of an owner goes on as soon as it has one.
    if before.turn.state == TurnState::Failed {
        task.require_goals_leave().await?;
    }
    task.reassign(assignment)?;
    let is_restacked = on.is_some() || unstack;
    if is_restacked {
        task.build_on(lower_task(engine, project, on).await?.as_ref())?;
    }
    let blockers = match blocked_by {
        None if is_restacked => Some(own_blockers(task, &before).await?),
        given => given,
    };
    // A task is linked to those that it is built on too, so that no circle can pass through them.
    let blockers = match blockers {
        Some(numbers) => Some(
            keys_of(engine, project, &Vec::from_iter(numbers.into_iter().chain(task.stack.lowers()))).await?,
        ),
        None => None,
    };

    let mut tx = engine.store.begin().await?;
    if let Some(blockers) = blockers {
        tx.set_blockers(before.key, &blockers).await?;
        require_no_circle(before.number, &tx.blocker_links(project).await?)?;
    }
    task.note(Happening::Edited);
    task.commit(tx).await?;
    if task.target != before.target {
        snapshot::take_if_started(task).await?;
    }
    Ok(())
}

/// Its blockers, less those that it was built on `before`.
async fn own_blockers(task: &LockedTask<'_>, before: &TaskRecord) -> Result<Vec<TaskNumber>> {
    let links = task.dependencies().await?.into_iter().filter(|link| link.task == task.number);
    Ok(links
        .map(|link| link.blocker)
        .filter(|blocker| !before.stack.lowers().any(|it| it == *blocker))
        .collect())
}

pub(crate) async fn move_before(task: &mut LockedTask<'_>, other: Option<TaskNumber>) -> Result<()> {
    task.require_person("order the board")?;
    let before = keys_of(task.engine, task.project.id, other.as_slice()).await?.pop();
    let mut tx = task.engine.store.begin().await?;
    tx.move_task(task.project.id, task.key, before).await?;
    tx.commit().await?;
    let position = task.engine.store.task(task.key).await?.position;
    task.set_position(position);
    // Making room may have moved every other task too.
    task.engine.push(Push::Project { project: task.project.id });
    Ok(())
}
