//! Updating a task that conflicts with its target, so that its owner resolves that before the person has to ask.

use muster_api::CommentKind;
use muster_domain::goal::GoalState;
use muster_domain::task::{TaskKey, is_in_the_persons_hands};

use crate::merge::update;
use crate::task::LockedTask;
use crate::turns::spending;
use crate::{Engine, Result, task};

/// Does nothing unless the task conflicts with its target now, and the rules allow an update.
pub(crate) async fn update_if_in_conflict(engine: &Engine, key: TaskKey) -> Result<()> {
    let mut task = task::lock_own(engine, key).await?;
    if !task.may_be_updated_automatically() || is_left_to_the_person(&task).await? {
        return Ok(());
    }
    // An earlier forecast may be out of date, and a needless update would void the agents' approvals.
    let repo = task.repo()?;
    repo.forecast().await?;
    if !repo.forecaster.in_conflict_with_target().contains(&task.number)
        || !spending::spent_for_task(&task).await?.is_empty()
    {
        return Ok(());
    }

    // Counted first, so that an update which crashes the engine is not tried for ever.
    task.count_automatic_update();
    task.save().await?;
    let Err(error) = update::from_target(&mut task).await else { return Ok(()) };
    drop(task);
    let mut task = task::lock_own(engine, key).await?;
    task.automatic_update_failed(&error.to_string());
    task.save().await
}

/// Whether the person is reviewing the task, or has stopped it or its goal.
async fn is_left_to_the_person(task: &LockedTask<'_>) -> Result<bool> {
    let (store, project) = (&task.engine.store, task.project.id);
    if let Some(id) = task.goal
        && store.goal(project, id).await?.is_some_and(|goal| goal.record.state == GoalState::Stopped)
    {
        return Ok(true);
    }
    // A comment that they are still typing.
    if !store.drafts(task.key).await?.is_empty() {
        return Ok(true);
    }
    let comments = store.comments(task.key).await?;
    let timeline = store.timeline(project, task.number).await?;
    Ok(is_in_the_persons_hands(timeline.iter().map(|event| (event.actor.as_str(), &event.what)), |id| {
        comments.iter().any(|(other, comment)| *other == id && comment.kind == CommentKind::Comment)
    }))
}
