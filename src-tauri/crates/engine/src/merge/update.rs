//! Moving a task's work onto the tip of its target, and sending it back when that needs its owner.

use muster_api::{CommentKind, Place};
use muster_domain::actor::{PERSON, SYSTEM};
use muster_domain::conflict::Conflict;
use muster_domain::history::Happening;
use muster_domain::lifecycle::Changeset;
use muster_domain::naming;
use muster_store::{CommentRecord, UndoEffect};

use crate::base::prompts;
use crate::review::{conflicts, marks, snapshot};
use crate::task::LockedTask;
use crate::workspace::lockfiles::Regenerated;
use crate::workspace::rebase::{self, Settled};
use crate::{Error, Result};

pub(crate) async fn from_target(task: &mut LockedTask<'_>) -> Result<()> {
    task.permit_update()?;
    task.state.require_open()?;
    task.require_idle()?;
    move_onto_target(task).await
}

pub(crate) async fn hand_conflicts_to_owner(
    task: &mut LockedTask<'_>,
    conflicts: Vec<Conflict>,
) -> Result<()> {
    let target = &task.target;
    let name = |conflict: &Conflict| {
        if conflict.is_only_in_lines() {
            conflict.path.to_string()
        } else {
            format!("{} ({})", conflict.path, conflict.describe(target))
        }
    };
    let names: Vec<_> = conflicts.iter().map(name).collect();
    let message = format!("Resolve the conflicts with {target} in {}.", names.join(", "));
    let prompt = prompts::conflicts(target, &names);
    task.call_off_checks();
    task.record_conflicts(conflicts);
    send_back(task, message, prompt).await
}

/// Sends the task back. An agent's worktree is updated first, since the failure needs the target's changes to show.
pub(super) async fn send_back_to_catch_up(
    task: &mut LockedTask<'_>,
    failure: &str,
    prompt: String,
) -> Result<()> {
    if task.is_delegated() {
        let conflicts = catch_up(task).await?;
        if !conflicts.is_empty() {
            return hand_conflicts_to_owner(task, conflicts).await;
        }
        task.call_off_checks();
    }
    send_back(task, format!("The merge was stopped: {failure}."), prompt).await
}

/// This ends an approval. Nobody is woken unless a conflict is left.
pub(super) async fn move_onto_target(task: &mut LockedTask<'_>) -> Result<()> {
    let conflicts = catch_up(task).await?;
    if conflicts.is_empty() { Ok(()) } else { hand_conflicts_to_owner(task, conflicts).await }
}

/// Returns the files that are left with conflicts.
async fn catch_up(task: &mut LockedTask<'_>) -> Result<Vec<Conflict>> {
    let now = snapshot::take(task).await?;
    let target = task.target.clone();
    let tip = task.git(|git| git.tip(&target))?;
    if tip == now.revision.content.base {
        return Ok(Vec::new());
    }
    conflicts::require_resolved(task, &now.revision.content).await?;
    let Settled { work, conflicts, failure } =
        rebase::settled(task, &now.revision.content, &tip, Place::Checks).await?;
    let content = Changeset { base: tip.clone(), tree: work.tree.clone() };
    // A decision doesn't carry across a conflict, and if a rejection were lost, its hunk would be merged.
    if marks::review_of(task, &content).await?.counts().rejected < now.review.counts().rejected {
        return Err(Error::invalid(
            format!("{target} has changed at a hunk that is rejected"),
            "Request changes first, which takes rejected hunks out. Then update.",
        ));
    }
    let earlier = task.merge.conflicts.clone();
    task.updated_from_target(conflicts.clone());
    let settling = settling_notice(&work, failure.as_ref());
    if let Err(error) = snapshot::move_regenerated_work(task, &now, tip.clone(), work).await {
        // Rolling the files back saved the task with the new conflicts, so restore the earlier ones.
        if task.revision == Some(now.revision.number) {
            task.record_conflicts(earlier);
            task.save().await?;
        }
        return Err(error);
    }
    settling.into_iter().for_each(|notice| task.notice(notice));
    let gained = task.git(|git| git.compare_paths(&now.revision.content.base, &tip, &[]))?;
    // A setup would only fail on a manifest that has conflict markers.
    if gained.iter().any(|it| it.path.lists_dependencies())
        && !conflicts.iter().any(|it| it.path.lists_dependencies())
    {
        task.set_up_again();
    }
    task.save().await?;
    Ok(conflicts)
}

fn settling_notice(work: &Regenerated, failure: Option<&Error>) -> Option<String> {
    let files = naming::list(&work.paths);
    match failure {
        Some(failure) => Some(format!("A lockfile's conflict could not be settled: {failure}.")),
        None if work.paths.is_empty() => None,
        None if work.differences.is_empty() => {
            Some(format!("Settled the conflicts in {files}. The packages are those of the two sides."))
        }
        None => Some(format!(
            "Settled the conflicts in {files}, but {}.",
            Error::LockfileDiffers(work.differences.clone())
        )),
    }
}

/// Muster's own request for changes. It takes no hunk out, and the person can undo it.
async fn send_back(task: &mut LockedTask<'_>, message: String, prompt: String) -> Result<()> {
    let key = task.key;
    let revision = task.newest_revision().await?;
    let mut tx = task.engine.store.begin().await?;
    let mut step = None;
    if let Some(before) = task.send_back_for_muster(&revision) {
        let effect = UndoEffect::SentBack { before: before.into(), after: task.state.clone().into() };
        step = Some(tx.add_step(key, PERSON, "sending it back", &effect, &[]).await?);
    }
    let comment = CommentRecord::new(CommentKind::ChangesRequested, SYSTEM, message, Some(revision.number));
    task.note_by(SYSTEM, Happening::Commented { comment: tx.add_comment(key, &comment).await? });
    tx.add_prompt(key, step, &prompt).await?;
    task.wake();
    task.commit(tx).await
}
