//! Undo, redo, and going back to an earlier revision, which can itself be undone.

use muster_domain::RevisionNumber;
use muster_domain::history::Happening;
use muster_domain::lifecycle::State;
use muster_domain::task::RevisionRecord;
use muster_git::Merge;
use muster_store::{UndoEffect, UndoStep};

use super::cleanup;
use crate::review::{marks, snapshot};
use crate::task::{LockedTask, TaskHandle};
use crate::workspace::revisions::TaskSnapshot;
use crate::workspace::{rebase, rewrite};
use crate::{Error, Result};

pub(crate) async fn undo_and_redo_labels(task: &TaskHandle<'_>) -> Result<(Option<String>, Option<String>)> {
    let (store, key, actor) = (&task.engine.store, task.key, task.actor().name());
    let label =
        |step: Option<UndoStep>| step.filter(|step| permit_toggle(task, step).is_ok()).map(|it| it.label);
    Ok((label(store.step_to_undo(key, actor).await?), label(store.step_to_redo(key, actor).await?)))
}

fn permit_toggle(task: &TaskHandle<'_>, step: &UndoStep) -> Result<()> {
    task.require_person("undo and redo")?;
    match &step.effect {
        UndoEffect::Landed => {
            Err(Error::invalid("merged hunks can't be undone", "`muster task revert` takes them back."))
        }
        // This approval of an empty diff may be what closed the task, so it can be undone on a closed one.
        UndoEffect::Verdict { after, .. } if **after == task.state => Ok(()),
        _ => Ok(task.state.require_open()?),
    }
}

pub(crate) async fn undo(task: &mut LockedTask<'_>) -> Result<()> {
    task.require_person("undo")?;
    let step = task.engine.store.step_to_undo(task.key, task.actor().name()).await?;
    let step = step.ok_or(Error::NoStep("undo"))?;
    let (files, state) = match &step.effect {
        UndoEffect::Decision | UndoEffect::Disapproval { .. } | UndoEffect::Landed => (None, None),
        UndoEffect::Restore { from, to } | UndoEffect::Resolved { from, to, .. } => {
            (Some((*to, *from)), None)
        }
        UndoEffect::Verdict { from, to, before, .. } => (Some((*to, *from)), Some(&**before)),
        UndoEffect::SentBack { before, .. } => (None, Some(&**before)),
    };
    toggle(task, &step, files, state, Happening::Undone { what: step.label.clone() }).await
}

pub(crate) async fn redo(task: &mut LockedTask<'_>) -> Result<()> {
    task.require_person("redo")?;
    let step = task.engine.store.step_to_redo(task.key, task.actor().name()).await?;
    let step = step.ok_or(Error::NoStep("redo"))?;
    let (files, state) = match &step.effect {
        UndoEffect::Decision | UndoEffect::Disapproval { .. } | UndoEffect::Landed => (None, None),
        UndoEffect::Restore { from, to } | UndoEffect::Resolved { from, to, .. } => {
            (Some((*from, *to)), None)
        }
        UndoEffect::Verdict { from, to, after, .. } => (Some((*from, *to)), Some(&**after)),
        UndoEffect::SentBack { after, .. } => (None, Some(&**after)),
    };
    toggle(task, &step, files, state, Happening::Redone { what: step.label.clone() }).await
}

pub(crate) async fn restore_revision(task: &mut LockedTask<'_>, number: RevisionNumber) -> Result<()> {
    task.require_person("restore a revision")?;
    task.state.require_open()?;
    task.require_idle()?;
    let wanted = task.stored_revision(number).await?.content;
    let now = snapshot::take(task).await?;
    // Rebase it onto the current base, or restoring it would also revert what the target has gained since.
    let tree = rebase::onto(task, &wanted, &now.revision.content.base)?.tree;
    if tree == now.revision.content.tree {
        return Ok(());
    }
    let result = rewrite::to_tree(task, &now, tree, &format!("Restore revision {number}")).await?;
    task.note_edit();
    task.note(Happening::RevisionRestored { revision: number });
    let review = marks::review_of(task, &result.content).await?;
    snapshot::refresh_derived(task, &result.content, &review).await?;

    // Unlike a verdict, this brings in content that the person may never have read, so it isn't marked as shown.
    let mut tx = task.engine.store.begin().await?;
    tx.clear_intent(task.key).await?;
    let label = format!("restoring revision {number}");
    let effect = UndoEffect::Restore { from: now.revision.number, to: result.number };
    tx.add_step(task.key, task.actor().name(), &label, &effect, &[]).await?;
    task.commit(tx).await
}

/// Undoes or redoes `step`. `files` is the pair of revisions whose difference is applied to the worktree, and `state`
/// is the state to leave the task in.
async fn toggle(
    task: &mut LockedTask<'_>,
    step: &UndoStep,
    files: Option<(RevisionNumber, RevisionNumber)>,
    state: Option<&State>,
    event: Happening,
) -> Result<()> {
    permit_toggle(task, step)?;
    if files.is_some() || state.is_some() {
        task.require_idle()?;
    }
    let now = snapshot::take(task).await?;
    let result = match files {
        Some((from, to)) => replay(task, &now, from, to, &step.label).await?,
        None => now.revision.clone(),
    };
    let is_undo = matches!(event, Happening::Undone { .. });
    if let UndoEffect::Resolved { merged_tree, group, resolution, .. } = &step.effect {
        task.set_group_resolution(merged_tree, group, if is_undo { None } else { Some(*resolution) });
    }
    match state {
        Some(state) => task.return_to_state(state, &result.content, event),
        None => task.note(event),
    }
    let marks = task.engine.store.marks_if(task.key, Some(step.id)).await?;
    let review = marks::review_with(task, &result.content, &marks)?;
    if is_undo && let UndoEffect::Disapproval { before } = &step.effect {
        task.resume_approval(before, &result.content);
    }
    snapshot::refresh_derived(task, &result.content, &review).await?;

    let mut tx = rewrite::conclude(task, &now.revision, &result).await?;
    tx.toggle_step(step.id).await?;
    task.commit(tx).await?;
    if task.state.is_open() { Ok(()) } else { cleanup::tidy_up(task).await }
}

/// Makes the change between two revisions on top of whatever has been edited since.
async fn replay(
    task: &mut LockedTask<'_>,
    now: &TaskSnapshot,
    from: RevisionNumber,
    to: RevisionNumber,
    label: &str,
) -> Result<RevisionRecord> {
    let (from, to) =
        (task.stored_revision(from).await?.content.tree, task.stored_revision(to).await?.content.tree);
    match task.git(|git| git.merge_trees(&from, &now.revision.content.tree, &to))? {
        Merge::Clean(tree) => rewrite::to_tree(task, now, tree, &format!("Undo or redo {label}")).await,
        Merge::Conflicts(files) => Err(Error::Overlap(files)),
    }
}
