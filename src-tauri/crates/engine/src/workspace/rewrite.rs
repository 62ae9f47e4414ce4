//! The one way in which Muster itself changes a worktree's files: for a verdict, an undo, a restore or an update.

use std::collections::HashSet;

use muster_domain::lifecycle::Changeset;
use muster_domain::takeout::TreeEdit;
use muster_domain::task::RevisionRecord;
use muster_domain::{ObjectId, RepoPath, RevisionNumber};
use muster_git::{Rewritten, Snapshot, Worktree};
use muster_store::{Intent, Tx};

use super::revisions::TaskSnapshot;
use super::{branch, revisions, salvage, worktrees};
use crate::task::LockedTask;
use crate::{Error, Result};

/// Makes the worktree hold `tree`, and returns the new revision. Unless the transaction from [`conclude`] is committed,
/// the next start-up puts the files back.
pub(crate) async fn to_tree(
    task: &mut LockedTask<'_>,
    now: &TaskSnapshot,
    tree: ObjectId,
    message: &str,
) -> Result<RevisionRecord> {
    let content = Changeset { base: now.revision.content.base.clone(), tree };
    let author = task.actor().name().to_owned();
    to_changeset(task, &author, now, content, message).await
}

/// Like [`to_tree`], on any base. On a new base the task's branch starts over, as one commit.
pub(crate) async fn to_changeset(
    task: &mut LockedTask<'_>,
    author: &str,
    now: &TaskSnapshot,
    content: Changeset,
    message: &str,
) -> Result<RevisionRecord> {
    let (from, tree) = (&now.revision, content.tree.clone());
    if content == from.content {
        return Ok(from.clone());
    }
    task.git(|_| now.worktree.require_settled())?;
    let parent = branch::parent_for_rewrite(task, from, &content.base)?;
    task.intend(&Intent::Rewrite { from: from.number, to: tree.clone() }).await?;

    match write_files(task, &now.worktree, &now.snapshot, &tree, &parent, message) {
        Ok(head) => revisions::add(task, content, head, author.to_owned(), None),
        Err(error) => {
            put_files_back(task, from.number, &tree).await?;
            Err(error)
        }
    }
}

/// Begins the transaction that records a rewrite. If the reader had seen the files before the rewrite, the result
/// counts as seen too.
pub(crate) async fn conclude<'e>(
    task: &LockedTask<'e>,
    from: &RevisionRecord,
    to: &RevisionRecord,
) -> Result<Tx<'e>> {
    let has_read = revisions::last_shown(task).await?.is_some_and(|shown| shown.content == from.content);
    let mut tx = task.engine.store.begin().await?;
    tx.clear_intent(task.key).await?;
    if has_read {
        tx.set_last_shown(task.key, task.reader(), to.number).await?;
    }
    Ok(tx)
}

pub(crate) async fn roll_back(task: &mut LockedTask<'_>, from: RevisionNumber, to: &ObjectId) -> Result<()> {
    put_files_back(task, from, to).await?;
    task.notice("Muster stopped in the middle of changing the worktree, and has put it back.".into());
    task.save().await
}

/// Reverts only the paths that still hold exactly what the rewrite wrote, so an edit made since is kept.
async fn put_files_back(task: &mut LockedTask<'_>, from: RevisionNumber, to: &ObjectId) -> Result<()> {
    let from = task.stored_revision(from).await?;
    if let Some(worktree) = worktrees::recorded(task)?.filter(Worktree::exists) {
        let changes = task.git(|git| git.compare_paths(&from.content.tree, to, &[]))?;
        let mut snapshot = snapshot_within_limits(task, &worktree)?;
        if changes.iter().any(|change| change.path.file_name() == b".gitignore") {
            // A file that neither tree has may be one that the rewrite exposed.
            let strangers = task.git(|git| git.compare_paths(to, &snapshot.tree, &[]))?.into_iter();
            let strangers =
                strangers.filter(|it| it.old.is_none() && changes.iter().all(|own| own.path != it.path));
            task.workspace_mut().withheld.extend(strangers.map(|it| it.path));
            snapshot = task.git(|_| worktree.snapshot(&task.workspace.withheld))?;
        }
        let tree = task.git(|git| {
            let unwritten = git.compare_paths(to, &snapshot.tree, &[])?;
            let unwritten: HashSet<_> = unwritten.into_iter().map(|change| change.path).collect();
            let written = changes.into_iter().filter(|change| !unwritten.contains(&change.path));
            git.edit_tree(&snapshot.tree, written.map(|it| TreeEdit::set(it.path, it.old)).collect())
        })?;
        if tree != snapshot.tree || snapshot.head.as_ref() != Some(&from.head) {
            write_files(task, &worktree, &snapshot, &tree, &from.head, "Roll back an interrupted change")?;
        }
    }
    task.save_without_intent().await
}

/// The rewrite may have exposed more files than a diff can hold, by taking a line out of `.gitignore`.
fn snapshot_within_limits(task: &mut LockedTask<'_>, worktree: &Worktree) -> Result<Snapshot> {
    loop {
        match task.git(|_| worktree.snapshot(&task.workspace.withheld)) {
            Err(error) if error.excess().is_some_and(|excess| task.withhold(excess)) => {}
            outcome => return outcome,
        }
    }
}

fn write_files(
    task: &mut LockedTask<'_>,
    worktree: &Worktree,
    snapshot: &Snapshot,
    tree: &ObjectId,
    parent: &ObjectId,
    message: &str,
) -> Result<ObjectId> {
    let trash = salvage::free_trash_place(task);
    if task.git(|_| worktree.archive_staged(snapshot, &trash))? {
        salvage::note_archive(task, &trash);
    }
    let branch = task.workspace.branch.as_deref().ok_or(Error::NoDiff)?;
    let Rewritten { head, exposed, set_aside } =
        task.git(|_| worktree.rewrite(snapshot, tree, (branch, parent), message, &trash))?;
    for path in set_aside {
        task.notice(format!("The ignored file {path} was in the way, and is now in {}", trash.display()));
    }
    withhold_exposed(task, exposed);
    Ok(head)
}

pub(super) fn withhold_exposed(task: &mut LockedTask<'_>, exposed: Vec<RepoPath>) {
    for path in exposed {
        if !task.workspace.withheld.iter().any(|root| path.is_within(root)) {
            task.notice(format!(
                "{path} is no longer ignored. It stays out of the diff unless you include it."
            ));
            task.workspace_mut().withheld.push(path);
        }
    }
}
