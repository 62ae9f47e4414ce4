//! Folders in which `git init` was run. git leaves their files out, so a merge waits until the person has chosen.

use muster_domain::RepoPath;
use muster_domain::edit::Mode;
use muster_domain::mark::Decision;
use muster_git::Uncaptured;

use super::revisions::TaskSnapshot;
use crate::task::{LockedTask, TaskHandle};
use crate::{Error, Result};

pub(crate) fn nested_repositories(now: &TaskSnapshot) -> impl Iterator<Item = &RepoPath> {
    now.snapshot.uncaptured.iter().filter_map(|uncaptured| match uncaptured {
        Uncaptured::NestedRepository(path) => Some(path),
        Uncaptured::SubmoduleWork(_) | Uncaptured::Withheld(_) => None,
    })
}

/// Once taken out of the diff, a new submodule's folder is a nested repository.
pub(crate) fn rejected_submodules(now: &TaskSnapshot) -> impl Iterator<Item = &RepoPath> {
    let rejected = now.review.hunks().filter(|hunk| hunk.decision() == Decision::Rejected);
    rejected
        .map(|hunk| &hunk.file.entries)
        .filter(|change| change.new.as_ref().is_some_and(|new| new.mode == Mode::Submodule))
        .map(|change| &change.path)
}

pub(crate) fn require_no_folder_left_out(task: &TaskHandle<'_>, now: &TaskSnapshot) -> Result<()> {
    match nested_repositories(now).find(|path| !task.workspace.left_out.contains(path)) {
        Some(path) => Err(Error::NestedRepository(path.clone())),
        None => Ok(()),
    }
}

/// Lets the task merge without these folders.
pub(crate) fn leave_out<'a>(task: &mut LockedTask<'_>, folders: impl Iterator<Item = &'a RepoPath>) {
    let left_out = &mut task.workspace_mut().left_out;
    left_out.extend(folders.cloned());
    left_out.sort();
    left_out.dedup();
}
