//! What a task's branch holds: all of its work once it is finished, and never what was rejected.
//!
//! `git push --all` sends the branch with its history. So a rejection starts it over from the base, as one commit
//! without the rejected hunks. The worktree stays as it is, with its `HEAD` detached, until the verdict.

use muster_api::TurnState;
use muster_domain::edit::digest;
use muster_domain::lifecycle::{Changeset, ReviewState};
use muster_domain::mark::Decision;
use muster_domain::review::Review;
use muster_domain::task::{RevisionRecord, Span};
use muster_domain::{ObjectId, takeout};
use muster_git::{Repository, Worktree};

use super::{revisions, worktrees};
use crate::Result;
use crate::task::{LockedTask, TaskHandle};

/// Moves the branch to what it should hold. A git failure is only logged, and the next snapshot tries again.
pub(crate) async fn align(task: &mut LockedTask<'_>, content: &Changeset, review: &Review) -> Result<()> {
    let revision = task.newest_revision().await?;
    if revision.content == *content
        && task.state.is_open()
        && let Err(error) = try_to_align(task, revision, review)
    {
        tracing::warn!(task = %task.number, %error, "could not move a task's branch");
    }
    Ok(())
}

/// The parent for the commit that Muster makes when it rewrites `from` into work on `base`.
pub(super) fn parent_for_rewrite(
    task: &mut LockedTask<'_>,
    from: &RevisionRecord,
    base: &ObjectId,
) -> Result<ObjectId> {
    let history = task.history_mut();
    if *base != from.content.base && from.head != from.content.base {
        history.before_updates.push(Span { base: from.content.base.clone(), head: from.head.clone() });
    }
    if *base != from.content.base || history.must_start_over {
        return Ok(base.clone());
    }
    task.git(|git| without_own_tip(git, &from.head, base))
}

fn try_to_align(task: &mut LockedTask<'_>, mut revision: RevisionRecord, review: &Review) -> Result<()> {
    let has_rejections = review.counts().rejected > 0;
    let is_finished = task.state.is_handed_in() || task.state.review == ReviewState::Approved;
    let history = task.history_mut();
    if has_rejections {
        if !history.has_rejection {
            history.before_rejection = Some((revision.content.clone(), revision.head.clone()));
        }
        history.has_rejection = true;
        history.must_start_over = true;
    }
    let is_due = is_finished || history.must_start_over || restorable_head(task, &revision).is_some();
    // While an agent is at work, only the branch may be moved, and not the worktree's `HEAD`.
    let is_being_written =
        task.turn.state == TurnState::Running || task.engine.turns.step_writing(task.key).is_some();
    if !is_due || (is_being_written && !has_rejections) {
        return Ok(());
    }
    let worktree = worktrees::recorded(task)?.filter(Worktree::exists);
    let Some((worktree, branch)) = worktree.zip(task.workspace.branch.clone()) else {
        return Ok(());
    };
    let tip = task.git(|git| git.optional_tip(&branch))?;
    let found = tip.map(|tip| (fingerprint(&revision, review), tip));
    if (found.is_some() && found == task.history.aligned)
        || !task.git(|_| worktree.can_move_branch(&branch, &revision.head))?
    {
        return Ok(());
    }

    let tip = if has_rejections {
        leave_rejected_out(task, &worktree, &branch, &revision, review)?
    } else {
        revision.head = commit_work(task, &worktree, &branch, &revision, is_finished)?;
        revision.head.clone()
    };
    task.history_mut().aligned =
        (is_finished || has_rejections).then(|| (fingerprint(&revision, review), tip));
    Ok(())
}

/// Moves the branch to a commit without the rejected hunks. The worktree stays at its commit, so git works there as
/// before, and the rejection can be taken back.
fn leave_rejected_out(
    task: &LockedTask<'_>,
    worktree: &Worktree,
    branch: &str,
    RevisionRecord { content, head, .. }: &RevisionRecord,
    review: &Review,
) -> Result<ObjectId> {
    task.git(|git| {
        let tree = git.edit_known_paths(&content.tree, takeout::tree_edits(review))?;
        let kept = Changeset { base: content.base.clone(), tree };
        let tip = commit_on(git, &content.base, &kept, &task.title)?;
        worktree.move_branch_away(branch, head, &tip)?;
        Ok(tip)
    })
}

/// For work with no rejected hunk in it. Returns the commit that the worktree and its branch are then at.
fn commit_work(
    task: &mut LockedTask<'_>,
    worktree: &Worktree,
    branch: &str,
    revision: &RevisionRecord,
    is_finished: bool,
) -> Result<ObjectId> {
    let RevisionRecord { content, head: from, .. } = revision;
    let has_no_later_commits = task.git(|git| without_own_tip(git, from, &content.base))? == content.base;
    let restored = restorable_head(task, revision).filter(|head| has_no_later_commits || head == from);
    let start = match &restored {
        Some(head) => head,
        None if task.history.must_start_over => &content.base,
        None => from,
    };
    let head = if is_finished || (restored.is_none() && start != from) {
        task.git(|git| commit_on(git, start, content, &task.title))?
    } else {
        start.clone()
    };
    if head != *from || task.git(|git| git.optional_tip(branch))?.as_ref() != Some(&head) {
        task.git(|_| worktree.move_with_branch(branch, from, &head, &content.tree))?;
        revisions::keep(task, &RevisionRecord { head: head.clone(), ..revision.clone() })?;
    }
    let history = task.history_mut();
    history.must_start_over = false;
    if restored.is_some() {
        history.has_rejection = false;
        history.before_rejection = None;
    }
    Ok(head)
}

/// The commit from before the first rejection, if the work is as it was then.
fn restorable_head(task: &LockedTask<'_>, revision: &RevisionRecord) -> Option<ObjectId> {
    let (content, head) = task.history.before_rejection.as_ref()?;
    (*content == revision.content).then(|| head.clone())
}

/// Whether a branch at `tip` has nothing that `newest` lacks.
pub(super) fn is_held_by(
    task: &TaskHandle<'_>,
    git: &Repository,
    tip: &ObjectId,
    newest: &RevisionRecord,
) -> muster_git::Result<bool> {
    let is_own = task.history.aligned.as_ref().is_some_and(|(_, own)| own == tip);
    Ok(is_own || git.is_ancestor(tip, &newest.head)?)
}

/// A commit that holds `content`, and that goes on from `head`.
fn commit_on(
    git: &Repository,
    head: &ObjectId,
    content: &Changeset,
    title: &str,
) -> muster_git::Result<ObjectId> {
    if git.tree_of(head)? == content.tree {
        return Ok(head.clone());
    }
    let parent = without_own_tip(git, head, &content.base)?;
    if git.tree_of(&parent)? == content.tree {
        return Ok(parent);
    }
    git.private_commit(&content.tree, &[&parent], title)
}

/// `head`, or its parent if Muster made it. Muster replaces its own last commit, so that the branch keeps only what
/// someone chose to commit.
fn without_own_tip(git: &Repository, head: &ObjectId, base: &ObjectId) -> muster_git::Result<ObjectId> {
    if head == base {
        return Ok(base.clone());
    }
    let tip = git.read_commit(head)?;
    match &tip.parents[..] {
        [parent] if tip.is_private() => Ok(parent.clone()),
        _ => Ok(head.clone()),
    }
}

/// A digest that changes whenever the branch may need different content.
fn fingerprint(revision: &RevisionRecord, review: &Review) -> String {
    let rejected = review.hunks().filter(|reviewed| reviewed.decision() == Decision::Rejected);
    let rejected = Vec::from_iter(rejected.map(|it| (&it.hunk.id, it.mark.map(|mark| &mark.lines))));
    digest(&serde_json::to_vec(&(&revision.content, &revision.head, rejected)).expect("marks are plain data"))
}
