//! Changing what a task says, whom it is for, and its place on the board.

use muster_api::{Push, Task, TaskEdit, TurnState};
use muster_domain::blockers::require_no_circle;
use muster_domain::history::Happening;
use muster_domain::task::TaskKey;
use muster_domain::{ProjectId, TaskNumber};

use super::cards;
use crate::base::clash;
use crate::exec::workers;
use crate::project::lookup;
use crate::review::snapshot;
use crate::task::LockedTask;
use crate::{Caller, Engine, Result, TaskAddress, task};

/// The lead may change a task's owner and its blockers.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn edit_task(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    edit: TaskEdit,
) -> Result<Task> {
    let assignment_only =
        TaskEdit { owner: edit.owner.clone(), blocked_by: edit.blocked_by.clone(), ..TaskEdit::default() };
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
        keys.push(lookup::task(engine, project, &number.to_string()).await?.key);
    }
    Ok(keys)
}

pub(super) async fn apply(
    task: &mut LockedTask<'_>,
    TaskEdit { title, description, owner, worker, blocked_by, labels, target, before: _ }: TaskEdit,
) -> Result<()> {
    let engine = task.engine;
    let project = task.project.id;
    let before = task.record().clone();
    before.state.require_open()?;
    if let Some(target) = target.filter(|target| *target != before.target) {
        task.git(|git| git.tip(&target))?;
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
    let mut assignment = task.assignment.clone();
    workers::reassign(engine, project, &mut assignment, owner, worker).await?;
    // A task that has failed for want of an owner goes on as soon as it has one.
    if before.turn.state == TurnState::Failed {
        task.require_goals_leave().await?;
    }
    task.reassign(assignment)?;
    let blockers = match blocked_by {
        Some(numbers) => Some(keys_of(engine, project, &numbers).await?),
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
