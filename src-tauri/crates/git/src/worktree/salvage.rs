//! Removes a worktree without losing what no snapshot holds, and puts that back.
//!
//! The whole folder moves to the trash first. Then only what is known to be safe is deleted from it,
//! so anything unforeseen is kept.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use muster_domain::RepoPath;
use muster_domain::edit::Mode;

use super::{Snapshot, Worktree, submodules};
use crate::command::os_path;
use crate::{Error, Result};

/// Folders that a build or a package manager makes again. They are dropped only when untracked.
const BUILD_OUTPUT: [&str; 10] = [
    "node_modules",
    ".venv",
    "target",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".next",
    ".turbo",
    ".gradle",
];

/// In the trash, the place for the git directories of submodules that were kept outside the worktree.
const MODULES: &str = ".git";

impl Worktree {
    /// Removes the worktree, whose files `snapshot` holds. The rest is left in `trash`, which
    /// must not exist yet. `built` names more folders of build output.
    pub fn remove(&self, snapshot: &Snapshot, built: &[RepoPath], trash: &Path) -> Result<()> {
        let mut safe_folders = self.ignored(snapshot)?;
        safe_folders.retain(|path| {
            built.contains(path) || BUILD_OUTPUT.iter().any(|name| name.as_bytes() == path.file_name())
        });
        let mut safe_files = Vec::new();
        let mut keeps_a_submodule = false;
        for (path, entry) in self.repository.entries(&snapshot.tree)? {
            if entry.mode != Mode::Submodule {
                safe_files.push(path);
            } else if submodules::holds_work(&self.repository.root().join(os_path(&path)), &self.file(&path))
            {
                keeps_a_submodule = true;
            } else {
                safe_folders.push(path);
            }
        }

        move_path(&self.path, trash)?;
        // Whatever resists deletion stays in the trash, which is the safe side.
        let _ = fs::remove_file(trash.join(".git"));
        for path in &safe_files {
            let _ = fs::remove_file(trash.join(os_path(path)));
        }
        for path in &safe_folders {
            let _ = fs::remove_dir_all(trash.join(os_path(path)));
        }
        let modules = self.git_dir.join("modules");
        if keeps_a_submodule && modules.exists() {
            move_path(&modules, &trash.join(MODULES))?;
        }
        self.unregister()?;
        prune_empty_folders(trash);
        Ok(())
    }

    /// Clears away a worktree that has lost its folder or its git directory. Files that are still there
    /// move to `trash`.
    pub fn remove_remains(&self, trash: &Path) -> Result<()> {
        if self.path.symlink_metadata().is_ok() {
            let _ = fs::remove_file(self.path.join(".git"));
            move_path(&self.path, trash)?;
        }
        self.unregister()
    }

    /// Moves back what [`Worktree::remove`] left in `trash`. Nothing in the worktree is overwritten.
    pub fn put_back(&self, trash: &Path) -> Result<()> {
        if trash.join(MODULES).is_dir() {
            move_path(&trash.join(MODULES), &self.git_dir.join("modules"))?;
        }
        if trash.exists() {
            merge_folder(trash, &self.path).map_err(Error::at(trash))?;
            prune_empty_folders(trash);
        }
        Ok(())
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

fn merge_folder(from: &Path, into: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let destination = into.join(entry.file_name());
        match destination.symlink_metadata() {
            Err(_) => fs::rename(entry.path(), destination)?,
            Ok(there) if there.is_dir() && entry.file_type()?.is_dir() => {
                merge_folder(&entry.path(), &destination)?;
            }
            Ok(_) => {}
        }
    }
    Ok(())
}

fn prune_empty_folders(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        // A repository needs its empty folders.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) && entry.file_name() != ".git" {
            prune_empty_folders(&entry.path());
        }
    }
    // This fails on a folder that still holds something, as it should.
    let _ = fs::remove_dir(folder);
}
