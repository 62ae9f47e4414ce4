//! Repairs revisions that have lost objects to `git prune`, and so can't be read or compared with.

use muster_domain::task::RevisionRecord;

use super::revisions;
use crate::Result;
use crate::task::LockedTask;

/// Drops the files whose objects are lost from the task's revisions. A failure is only logged.
pub(crate) async fn lost_objects(task: &mut LockedTask<'_>) {
    if let Err(error) = drop_lost_files(task).await {
        tracing::warn!(%error, "could not mend a task's revisions");
    }
}

async fn drop_lost_files(task: &mut LockedTask<'_>) -> Result<()> {
    let revisions = task.engine.store.revisions(task.key).await?;
    if are_whole(task, &revisions)? {
        return Ok(());
    }

    for mut revision in revisions {
        if are_whole(task, std::slice::from_ref(&revision))? {
            continue;
        }
        let content = &revision.content;
        let (tree, lost) = task.git(|git| git.without_lost_files(&content.tree, &content.base))?;
        revision.content.tree = tree;
        revisions::keep(task, &revision)?;

        let lost: Vec<_> = lost.iter().map(ToString::to_string).collect();
        let what = if lost.is_empty() { "all of its changes".to_owned() } else { lost.join(", ") };
        task.notice(format!("Revision {} has lost {what} to git's garbage collection.", revision.number));
    }
    task.save().await
}

fn are_whole(task: &LockedTask<'_>, revisions: &[RevisionRecord]) -> Result<bool> {
    let (trees, bases): (Vec<_>, Vec<_>) =
        revisions.iter().map(|revision| (&revision.content.tree, &revision.content.base)).unzip();
    task.git(|git| git.has_objects_of(&trees, &bases))
}
