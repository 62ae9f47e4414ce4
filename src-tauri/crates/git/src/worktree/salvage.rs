//! Removes a worktree without losing what no snapshot holds, and puts that back.
//!
//! The whole folder is first moved to the trash, where no editor saves to it. Then only files that can provably be
//! recreated are deleted, so anything unexpected is kept.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use muster_domain::edit::{Entry, Mode};
use muster_domain::layout::Layout;
use muster_domain::{ObjectId, RepoPath};

use super::rebuildable::Search;
use super::{Snapshot, Worktree, submodules};
use crate::command::os_path;
use crate::{Error, Result};

/// In the trash, the place for the git directories of submodules that were kept outside the worktree.
const MODULES: &str = ".git";

impl Worktree {
    /// Removes the worktree. Whatever the revision (`snapshot`, taken at `head`) lacks is left in `trash` and in the
    /// archive beside it, which must not exist yet. `seeded` lists the folders cloned from the user's checkout.
    pub fn remove(
        &self,
        snapshot: &Snapshot,
        layout: &Layout,
        head: &ObjectId,
        seeded: &[RepoPath],
        trash: &Path,
    ) -> Result<()> {
        let entries = self.repository.entries(&snapshot.tree)?;
        let links = entries.iter().filter(|(_, entry)| entry.mode == Mode::Submodule).map(|(path, _)| path);
        let (with_work, without_work): (Vec<_>, Vec<_>) = links.partition(|path| {
            !self.has_room_for(path)
                || submodules::holds_work(&self.repository.root().join(os_path(path)), &self.file(path))
        });

        move_path(&self.path, trash)?;
        // Errors are ignored: whatever can't be deleted stays in the trash, which is safe.
        let _ = fs::remove_file(trash.join(".git"));
        for path in without_work {
            let _ = fs::remove_dir_all(trash.join(os_path(path)));
        }
        let moved = self.repository.worktree(trash.to_owned(), self.git_dir.clone());
        moved.remove_what_can_return(snapshot, &entries, seeded);
        if !with_work.is_empty() {
            self.keep_modules(trash)?;
        }
        if !holds_a_file(trash) {
            let _ = fs::remove_dir_all(trash);
        }
        self.archive(layout, head, trash)?;
        self.unregister()
    }

    /// Clears away a worktree that has lost its folder or its git directory. What is still there moves to `trash`.
    pub fn remove_remains(&self, layout: &Layout, head: &ObjectId, trash: &Path) -> Result<()> {
        if self.path.symlink_metadata().is_ok() {
            let _ = fs::remove_file(self.path.join(".git"));
            move_path(&self.path, trash)?;
        }
        if self.is_registered() {
            self.keep_modules(trash)?;
            self.archive(layout, head, trash)?;
        }
        self.unregister()
    }

    /// Moves back what [`Worktree::remove`] left in `trash`. Existing files are overwritten only if `replaces` is set,
    /// which is meant for a fresh checkout of the revision that was removed.
    pub fn put_back(&self, trash: &Path, replaces: bool) -> Result<()> {
        let modules = trash.join(MODULES);
        // If the folder has a `HEAD`, it comes from a `git init` at the top of the worktree and not from submodules.
        if modules.is_dir() && !modules.join("HEAD").exists() {
            move_path(&modules, &self.git_dir.join("modules"))?;
        }
        if trash.exists() {
            merge_folder(trash, &self.path, replaces).map_err(Error::at(trash))?;
        }
        self.unarchive(trash)
    }

    /// Makes a nested repository a plain folder, by moving its `.git` to the same path in `trash`.
    pub fn unnest(&self, folder: &RepoPath, trash: &Path) -> Result<()> {
        self.require_settled()?;
        self.git().args(["update-index", "--force-remove"]).paths([folder]).run()?;
        move_path(&self.file(folder).join(".git"), &trash.join(os_path(folder)).join(".git"))
    }

    fn remove_what_can_return(
        &self,
        snapshot: &Snapshot,
        entries: &[(RepoPath, Entry)],
        seeded: &[RepoPath],
    ) {
        let folders: BTreeSet<_> = entries.iter().flat_map(|(path, _)| path.ancestors()).collect();
        let tracked = entries.iter().map(|(path, _)| path).chain(&folders);
        let tracked: HashSet<_> = tracked.map(|path| self.file(path)).collect();
        let original = |path: &RepoPath| (self.file(path), self.repository.root().join(os_path(path)));
        let seeded: HashMap<_, _> = seeded.iter().map(original).collect();

        for path in (Search { tracked: &tracked, seeded: &seeded }).within(&self.path) {
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            // This fails on a folder that still holds something, as it should.
            let _ = path.parent().map(fs::remove_dir);
        }
        for file in self.unchanged_files(snapshot, entries) {
            self.remove_unchanged(&file);
        }
        for folder in folders.iter().rev().filter(|folder| self.has_room_for(folder)) {
            let _ = fs::remove_dir(self.file(folder));
        }
    }

    fn keep_modules(&self, trash: &Path) -> Result<()> {
        let modules = self.git_dir.join("modules");
        if modules.exists() { move_path(&modules, &trash.join(MODULES)) } else { Ok(()) }
    }
}

pub(super) fn move_path(from: &Path, to: &Path) -> Result<()> {
    let moved = to.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            let status = std::process::Command::new("mv").arg("--").arg(from).arg(to).status()?;
            if status.success() { Ok(()) } else { Err(error) }
        }
        other => other,
    });
    moved.map_err(Error::at(from))
}

fn merge_folder(from: &Path, into: &Path, replaces: bool) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let destination = into.join(entry.file_name());
        match destination.symlink_metadata() {
            Err(_) => fs::rename(entry.path(), destination)?,
            Ok(there) if there.is_dir() && entry.file_type()?.is_dir() => {
                merge_folder(&entry.path(), &destination, replaces)?;
            }
            Ok(there) if replaces && !there.is_dir() && entry.file_name() != ".git" => {
                fs::remove_file(&destination)?;
                fs::rename(entry.path(), destination)?;
            }
            Ok(_) => {}
        }
    }
    // The folder stays if something in it could not be moved.
    let _ = fs::remove_dir(from);
    Ok(())
}

/// An unreadable folder counts as holding a file.
fn holds_a_file(folder: &Path) -> bool {
    let Ok(entries) = fs::read_dir(folder) else { return true };
    entries
        .flatten()
        .any(|entry| !entry.file_type().is_ok_and(|kind| kind.is_dir()) || holds_a_file(&entry.path()))
}
