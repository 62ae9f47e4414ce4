//! Follows open tasks' worktrees, so that cards and open diffs keep up with the files.

use std::sync::Arc;

use muster_api::Push;
use muster_domain::RevisionNumber;
use muster_domain::lifecycle::Changeset;
use muster_domain::task::TaskKey;
use tokio::task::block_in_place;

use super::{marks, oversize, snapshot};
use crate::live::watch::Watch;
use crate::workspace::{revisions, worktrees};
use crate::{Engine, Error, Result, task};

const UNWATCHED: &str = "The system has no more file watches to give, so this task's card may lag until its diff is \
                         read. Raise fs.inotify.max_user_watches or max_user_instances, and run `muster stop`.";

/// Runs until the engine stops.
pub(crate) async fn follow_worktrees(engine: Arc<Engine>) {
    while let Some(new) = engine.stopping.run_until_cancelled(engine.watches.take_new_worktrees()).await {
        for (key, watch) in new {
            engine.spawn(|engine| async move { follow(&engine, key, &watch).await });
        }
    }
}

async fn follow(engine: &Engine, key: TaskKey, watch: &Watch) {
    let mut seen = None;
    let mut was_covered = true;
    while watch.settled().await {
        let is_covered = block_in_place(|| engine.watches.cover_worktree(watch));
        if was_covered
            && !is_covered
            && let Ok(mut task) = task::lock_own(engine, key).await
        {
            task.notice(UNWATCHED.to_owned());
            // If this fails, the engine's log still has the warning.
            let _ = task.save().await;
        }
        was_covered = is_covered;
        engine.sites.kept_for(key).iter().for_each(|site| site.note_change_here());
        let mut outcome = refresh(engine, key, &mut seen).await;
        if let Some(excess) = outcome.as_ref().err().and_then(Error::excess) {
            seen = None;
            outcome = oversize::show_on_card(engine, key, excess.summary()).await;
        }
        if let Err(error) = outcome {
            tracing::debug!(%error, task = ?key, "could not read a changing worktree");
        }
        watch.stirred().await;
    }
}

/// Updates the card. It takes no revision, unless there is an approval that the edit may void.
async fn refresh(
    engine: &Engine,
    key: TaskKey,
    seen: &mut Option<(Changeset, Option<RevisionNumber>)>,
) -> Result<()> {
    // Wait for the lock first, since whoever holds it may be reading the same files.
    let before = task::lock_own(engine, key).await?.unlock();
    let content = revisions::glance(&before).await?;
    // The same files count as a change again if Muster has rewritten them in between.
    if seen.as_ref().is_some_and(|seen| seen.0 == content && seen.1 == before.revision) {
        return Ok(());
    }
    let mut task = task::lock_own(engine, key).await?;
    let is_there = worktrees::recorded(&task)?.is_some_and(|worktree| worktree.exists());
    // A revision taken meanwhile is newer than `content`.
    if is_there && task.state.is_open() && task.revision == before.revision {
        if task.state.approved.is_some() {
            snapshot::take(&mut task).await?;
        } else {
            let before = task.derived_facts();
            let review = marks::review_of(&task, &content).await?;
            snapshot::refresh_derived(&mut task, &content, &review).await?;
            task.workspace_mut().too_large = None;
            if before != task.derived_facts() {
                task.save().await?;
            }
        }
        *seen = Some((content, task.revision));
    }
    engine.push(Push::Worktree { project: task.project.id, task: task.number });
    Ok(())
}
