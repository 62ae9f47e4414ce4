//! Making a task's worktree, making it again when it has gone, and removing it.

use std::path::{Path, PathBuf};

use muster_domain::actor::SYSTEM;
use muster_domain::lifecycle::Changeset;
use muster_domain::task::{Location, RevisionRecord};
use muster_domain::{ObjectId, RevisionNumber, naming};
use muster_git::{Repository, Worktree};
use muster_store::Intent;

use super::spare::Reserved;
use super::{branch, remote, revisions, salvage, spare, supplies};
use crate::base::home::free_path;
use crate::exec::runners;
use crate::project::{config, folders};
use crate::task::{LockedTask, TaskHandle};
use crate::{Error, Result};

const HOOK_SKIPPED: &str = "The post-checkout hook was not run, because it would run outside the sandbox on files \
                            that may be unreviewed. Put what the worktree needs in `worktree.setup`.";

/// Where a worktree's branch stands, and the files that it is given.
struct Checkout {
    branch: String,
    head: ObjectId,
    tree: ObjectId,
}

/// The worktree on record, which may have been deleted by hand.
pub(crate) fn recorded(task: &TaskHandle<'_>) -> Result<Option<Worktree>> {
    let Some(Location { path, git_dir }) = task.workspace.worktree.clone() else {
        return Ok(None);
    };
    task.git(|git| Ok(Some(git.worktree(path, git_dir))))
}

pub(super) fn slug(task: &TaskHandle<'_>) -> String {
    let slug = naming::slug(task.card_number().0, &task.title);
    match &task.attempt {
        Some(attempt) => format!("{slug}-attempt-{}", attempt.number),
        None => slug,
    }
}

/// Whether the project's target or the user's checkout has `commit`. A task's own target may be any branch.
fn is_users_own(task: &TaskHandle<'_>, commit: &ObjectId) -> bool {
    let target = config::usual_target(task.engine, &task.project);
    task.git(|git| git.is_ancestor(commit, &git.tip(&target)?)).unwrap_or(false)
        || task.git(|git| git.is_ancestor(commit, &git.resolve("HEAD")?)).unwrap_or(false)
}

/// Chooses the newest revision, or the branch's tip if that descends from it. A branch that has diverged is left as it
/// is, and a new one is used.
fn choose_checkout(
    task: &TaskHandle<'_>,
    git: &Repository,
    newest: &RevisionRecord,
) -> muster_git::Result<Checkout> {
    let of_newest =
        |branch| Checkout { branch, head: newest.head.clone(), tree: newest.content.tree.clone() };
    if let Some(branch) = task.workspace.branch.clone() {
        match git.optional_tip(&branch)? {
            Some(tip) if branch::is_held_by(task, git, &tip, newest)? => return Ok(of_newest(branch)),
            Some(tip) if git.is_ancestor(&newest.head, &tip)? => {
                return Ok(Checkout { branch, tree: git.tree_of(&tip)?, head: tip });
            }
            _ => {}
        }
    }
    Ok(of_newest(git.free_branch_name(&slug(task))?))
}

/// Creates a task's first worktree, at `head`, and saves the task.
pub(crate) async fn begin_work_at(task: &mut LockedTask<'_>, head: ObjectId, base: ObjectId) -> Result<()> {
    let start = RevisionRecord {
        number: RevisionNumber::START,
        content: Changeset { tree: task.git(|git| git.tree_of(&head))?, base },
        head,
        author: SYSTEM.to_owned(),
        turn: None,
        created_at: muster_store::now(),
    };
    revisions::keep(task, &start)?;
    make(task, &start).await.map(drop)
}

/// The worktree, made again from `newest` if it is not there.
pub(crate) async fn ensure(task: &mut LockedTask<'_>, newest: &RevisionRecord) -> Result<Worktree> {
    match recorded(task)? {
        Some(worktree) if worktree.exists() => return Ok(worktree),
        Some(remains) if task.git(|git| git.tree_of(&newest.content.tree)).is_err() => {
            return Err(Error::HistoryGone(remains.path().to_owned()));
        }
        Some(remains) => {
            task.notice("The worktree was gone, and has been made again from the newest revision.".into());
            salvage::remove_remains(task, &remains, newest).await?;
        }
        None => {}
    }
    make(task, newest).await
}

/// Removes the worktree and its branch, if the newest revision holds all that they do.
pub(crate) async fn release(task: &mut LockedTask<'_>) -> Result<()> {
    let Some(worktree) = recorded(task)? else { return Ok(()) };
    let newest = task.newest_revision().await?;
    task.engine.watches.end_at(worktree.path());
    task.repo()?.forecaster.note(task.record(), None);
    task.set_setup(None);
    task.engine.jobs.stop_in_worktree_of(task.key).await;
    remote::retire_sites(task, &worktree).await;
    if worktree.exists() {
        let snapshot = task.git(|_| worktree.snapshot(&task.workspace.withheld))?;
        if snapshot.tree != newest.content.tree {
            task.notice(format!(
                "The worktree is kept, because it has new edits: {}",
                worktree.path().display()
            ));
            if task.state.ending.is_some() {
                task.workspace_mut().worktree = None;
            }
            return task.save().await;
        }
        supplies::tear_down(task, &worktree).await;
        salvage::remove_worktree(task, &worktree, &snapshot, &newest).await?;
    } else {
        salvage::remove_remains(task, &worktree, &newest).await?;
    }
    task.workspace_mut().worktree = None;
    let engine = task.engine;
    engine.ports.release(&mut task.workspace_mut().ports);
    if task.state.merged_commit().is_some() {
        task.workspace_mut().layout = None;
    }

    if let Some(branch) = task.workspace.branch.clone() {
        let is_held = |git: &Repository| branch::is_held_by(task, git, &git.tip(&branch)?, &newest);
        // git refuses if the user has checked the branch out, and then it is theirs.
        if task.git(is_held).unwrap_or(false) && task.git(|git| git.delete_branch(&branch)).is_ok() {
            task.workspace_mut().branch = None;
        }
    }
    task.save().await
}

async fn make(task: &mut LockedTask<'_>, from: &RevisionRecord) -> Result<Worktree> {
    let Checkout { branch, head, tree } = task.git(|git| choose_checkout(task, git, from))?;
    let is_first = from.number == RevisionNumber::START && task.workspace.salvaged.is_none();
    let is_reviewed_code = is_first && head == from.content.base && is_users_own(task, &head);
    // A spare is set up on this machine, which is no use to a runner.
    task.workspace_mut().runner = runners::name_for_task(task).await?;
    let uses_spare = is_reviewed_code && task.workspace.runner.is_none();
    let spare = if uses_spare { spare::reserve(task) } else { None };
    let named = || free_path(&folders::worktrees(task.engine, &task.project).join(slug(task)));
    let path = spare.as_ref().and_then(Reserved::fixed_path).unwrap_or_else(named);

    task.intend(&Intent::Checkout { path: path.clone(), branch: branch.clone(), head: head.clone() }).await?;
    let handed_over = spare.map(|spare| spare.hand_over(task, &path, (&branch, &head))).transpose()?;
    let (worktree, head_start) = match handed_over.flatten() {
        Some((worktree, head_start)) => (worktree, Some(head_start)),
        None => (task.git(|git| git.add_worktree(&path, &branch, &head, &tree))?, None),
    };
    task.workspace_mut().branch = Some(branch);
    task.workspace_mut().worktree = Some(Location { path, git_dir: worktree.git_dir().to_owned() });

    // Clear the intent before the salvaged files move in, since a roll-back would delete them.
    if task.workspace.salvaged.is_some() {
        task.save_without_intent().await?;
    }
    // The hook runs outside the sandbox, and may be one of these files or run one.
    let runs_hook = is_reviewed_code;
    if is_first
        && !runs_hook
        && task.git(|git| git.hooked(&["post-checkout"], &from.content.base)).is_ok_and(|it| !it.is_empty())
    {
        task.notice(HOOK_SKIPPED.to_owned());
    }
    salvage::put_back(task, &worktree, &tree);
    let prepared = task.git(|_| worktree.prepare(runs_hook.then_some(&head)));
    for warning in prepared.unwrap_or_else(|error| vec![error.to_string()]) {
        task.notice(warning);
    }
    // Submodules are filled in from the index, so the index is restored only after that.
    salvage::restore_layout(task, &worktree, &tree);
    supplies::supply(task, &worktree);
    if let Some(head_start) = head_start {
        head_start.credit(task, &head).await?;
    }
    task.save_without_intent().await?;
    watch(task);
    if uses_spare {
        // The watch's first look at the worktree leads to a push, on which the next spare is made.
        task.repo()?.spare.note_start();
    }
    Ok(worktree)
}

pub(crate) async fn roll_back_checkout(
    task: &mut LockedTask<'_>,
    path: &Path,
    branch: &str,
    head: &ObjectId,
) -> Result<()> {
    task.git(|git| git.abandon_worktree(path))?;
    let is_new = task.workspace.branch.as_deref() != Some(branch);
    if is_new && task.git(|git| git.optional_tip(branch))?.as_ref() == Some(head) {
        // git refuses if the user has checked the branch out, and then it is theirs.
        let _ = task.git(|git| git.delete_branch(branch));
    }
    task.save_without_intent().await
}

pub(crate) fn conversation_folder(task: &TaskHandle<'_>) -> PathBuf {
    task.engine.home.conversations().join(task.file_name())
}

/// Watches the worktree, so that the card follows its files from now on.
pub(crate) fn watch(task: &LockedTask<'_>) {
    if let Some(location) = &task.workspace.worktree {
        task.engine.watches.begin_on_worktree(task.key, &location.path, task.engine.stopping.child_token());
    }
}
