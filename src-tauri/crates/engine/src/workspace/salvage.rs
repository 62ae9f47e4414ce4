//! Moving what a removed worktree leaves behind to the trash, and putting it back when the worktree is recreated.

use std::fs;
use std::path::{Path, PathBuf};

use muster_domain::ObjectId;
use muster_domain::config::InnerPath;
use muster_domain::layout::Layout;
use muster_domain::naming::list;
use muster_domain::task::RevisionRecord;
use muster_git::{Snapshot, Worktree, archive_beside};
use tokio::task::block_in_place;

use super::worktrees;
use crate::Result;
use crate::project::folders;
use crate::task::{LockedTask, TaskHandle};

/// A folder with more files than this is listed by its own name, and not file by file.
const MOST_NAMED: usize = 10;
const ARCHIVE: &str = "the staged versions, stashes and side commits";

/// Removes a worktree whose `snapshot` was that of `newest`.
pub(super) async fn remove_worktree(
    task: &mut LockedTask<'_>,
    worktree: &Worktree,
    snapshot: &Snapshot,
    newest: &RevisionRecord,
) -> Result<()> {
    let seeded = task.config().unwrap_or_default().worktree.seed;
    let seeded: Vec<_> = seeded.iter().map(InnerPath::path).collect();
    let (trash, layout) = begin_salvage(task, worktree, newest).await?;
    task.git(|_| worktree.remove(snapshot, &layout, &newest.head, &seeded, &trash))?;
    note_salvage(task, &trash);
    Ok(())
}

/// Removes a worktree that has lost its folder or its git directory, perhaps to a removal that was interrupted.
pub(super) async fn remove_remains(
    task: &mut LockedTask<'_>,
    remains: &Worktree,
    newest: &RevisionRecord,
) -> Result<()> {
    let workspace = &task.workspace;
    let begun = workspace.salvaged.clone().zip(workspace.layout.clone());
    let (trash, layout) = match begun.filter(|_| !remains.path().exists()) {
        Some(begun) => begun,
        None => begin_salvage(task, remains, newest).await?,
    };
    task.git(|_| remains.remove_remains(&layout, &newest.head, &trash))?;
    note_salvage(task, &trash);
    Ok(())
}

/// Moves the salvaged files into a fresh checkout of `tree`. What can't be put back is only reported.
pub(super) fn put_back(task: &mut LockedTask<'_>, worktree: &Worktree, tree: &ObjectId) {
    let workspace = task.workspace_mut();
    let mut missing = std::mem::take(&mut workspace.salvaged_names);
    let Some(trash) = workspace.salvaged.take() else { return };
    let is_same_tree = workspace.layout.as_ref().is_some_and(|layout| layout.tree == *tree);

    if missing.is_empty() && !is_taken(&trash) {
        missing.push(format!("the files that were in {}", trash.display()));
    } else {
        let present = block_in_place(|| names_in(&trash));
        missing.retain(|name| !present.contains(name) && trash.join(name).symlink_metadata().is_err());
    }
    if !missing.is_empty() {
        task.notice(format!("These were no longer in the trash, and are missing: {}", list(&missing)));
    }
    task.workspace_mut().missing = missing;

    if let Err(error) = task.git(|_| worktree.put_back(&trash, is_same_tree)) {
        task.notice(error.to_string());
    }
    for place in [archive_beside(&trash), trash].iter().filter(|place| place.exists()) {
        task.notice(format!("What could not be put back is still in {}", place.display()));
    }
}

pub(super) fn restore_layout(task: &mut LockedTask<'_>, worktree: &Worktree, tree: &ObjectId) {
    let Some(mut layout) = task.workspace_mut().layout.take() else { return };
    // The branch has new commits, which restoring the old index would undo.
    if layout.tree != *tree {
        layout = Layout { staged: Vec::new(), untracked: Vec::new(), intended: Vec::new(), ..layout };
    }
    match task.git(|_| worktree.apply_layout(&layout)) {
        Ok(lost) if lost.is_empty() => {}
        Ok(lost) => task.notice(format!("The staged versions of these are missing: {}", list(&lost))),
        Err(error) => task.notice(format!("The index and the file modes were not all restored: {error}")),
    }
}

/// Stores where the files will go before they move, so that they are found again after a crash.
async fn begin_salvage(
    task: &mut LockedTask<'_>,
    worktree: &Worktree,
    newest: &RevisionRecord,
) -> Result<(PathBuf, Layout)> {
    let trash = free_trash_place(task);
    let layout = task.git(|_| worktree.layout(&newest.content.tree))?;
    task.workspace_mut().salvaged = Some(trash.clone());
    task.workspace_mut().layout = Some(layout.clone());
    task.save().await?;
    Ok((trash, layout))
}

pub(super) fn note_archive(task: &mut LockedTask<'_>, trash: &Path) {
    task.notice(format!(
        "Staged versions, stashes or commits that no revision holds are branches of the repository {}",
        archive_beside(trash).display()
    ));
}

fn note_salvage(task: &mut LockedTask<'_>, trash: &Path) {
    if trash.exists() {
        task.notice(format!("Files that no revision holds were moved to {}", trash.display()));
    }
    if archive_beside(trash).exists() {
        note_archive(task, trash);
    }
    task.workspace_mut().salvaged = is_taken(trash).then(|| trash.to_owned());
    task.workspace_mut().salvaged_names = block_in_place(|| names_in(trash));
}

/// The first unused path of `name`, `name-2`, `name-3` and so on in `folder`.
fn free_place(folder: &Path, name: &str) -> PathBuf {
    let names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}-{number}")));
    names.map(|name| folder.join(name)).find(|place| !is_taken(place)).expect("the names never run out")
}

/// What a place in the trash holds, for the person to read.
pub(crate) fn names_in(trash: &Path) -> Vec<String> {
    let mut names = files_within(trash, "");
    names.sort();
    if archive_beside(trash).exists() {
        names.push(ARCHIVE.to_owned());
    }
    names
}

fn files_within(folder: &Path, prefix: &str) -> Vec<String> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            names.extend(files_within(&entry.path(), &format!("{name}/")));
        } else {
            names.push(name);
        }
        if !prefix.is_empty() && (names.len() > MOST_NAMED || prefix.ends_with(".git/")) {
            return vec![prefix.to_owned()];
        }
    }
    names
}

fn is_taken(place: &Path) -> bool {
    place.symlink_metadata().is_ok() || archive_beside(place).exists()
}

/// An unused path in the project's trash.
pub(crate) fn free_trash_place(task: &TaskHandle<'_>) -> PathBuf {
    free_place(&folders::trash(task.engine, &task.project), &worktrees::slug(task))
}
