//! Puts the person's hooks in the check worktree, at the paths that they have in the checkout.
//!
//! Many hooks locate the project from their own path, so a hook that ran from the checkout would check the checkout.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use muster_domain::RepoPath;

use super::{CommitPlan, PendingCommit};
use crate::command::os_path;
use crate::{COMMIT_HOOKS, Error, Result};

/// husky points git at `.husky/_`, whose scripts run those of the same name in `.husky`.
const HUSKY_SHIMS: &str = "_";

impl PendingCommit {
    /// Installs the hooks. Returns the value for `core.hooksPath`, or `None` if they are in the default folder.
    pub(super) fn bring_hooks(&mut self, plan: &CommitPlan) -> Result<Option<PathBuf>> {
        let repository = self.worktree().repository.clone();
        let folder = repository.hooks_folder()?;
        let usual = repository.common_dir.join("hooks");
        // Always copy the default folder, since a hook that is kept elsewhere may call the hooks in it.
        self.copy_folder(&usual, &self.git_dir().join("hooks"), plan)?;
        if folder == usual {
            return Ok(None);
        }
        let first = repository.path_in_checkout(&folder.join(COMMIT_HOOKS[0]));
        let inner = repository.path_in_checkout(&folder);
        let Some(inner) = inner.filter(|_| first.is_some_and(|it| self.worktree().has_room_for(&it))) else {
            self.needed.extend(COMMIT_HOOKS.map(|hook| folder.join(hook)));
            self.needed.push(folder.clone());
            return Ok(Some(folder));
        };

        let scripts = folder.parent().filter(|_| folder.ends_with(HUSKY_SHIMS));
        for folder in [folder.as_path()].into_iter().chain(scripts) {
            for file in COMMIT_HOOKS.map(|hook| folder.join(hook)) {
                // For a symlink, handle both its target and the link itself.
                for file in [file.canonicalize().ok(), Some(file)].into_iter().flatten() {
                    match repository.path_in_checkout(&file) {
                        Some(path) => _ = self.use_persons_version(&path, plan)?,
                        None => self.needed.push(file),
                    }
                }
            }
        }
        if inner.as_bytes().is_empty() {
            return Ok(Some(".".into()));
        }
        self.copied = self.worktree().copy_in(&inner)?;
        Ok(Some(os_path(&inner).to_owned()))
    }

    /// Copies instead of linking, because hook managers reinstall themselves as they run.
    fn copy_folder(&mut self, from: &Path, to: &Path, plan: &CommitPlan) -> Result<()> {
        fs::create_dir_all(to).map_err(Error::at(to))?;
        let names = fs::read_dir(from).into_iter().flatten().flatten().map(|entry| entry.file_name());
        for name in names.filter(|name| !name.as_bytes().ends_with(b".sample")) {
            let (from, to) = (from.join(&name), to.join(&name));
            if from.is_symlink() {
                let Ok(real) = from.canonicalize() else { continue };
                symlink(self.counterpart(real, plan)?, &to).map_err(Error::at(&to))?;
            } else if from.is_dir() {
                self.copy_folder(&from, &to, plan)?;
            } else if from.is_file() {
                fs::copy(&from, &to).map_err(Error::at(&from))?;
            }
        }
        Ok(())
    }

    /// Where a link to `real` should point: at the check worktree's copy of a tracked file, or else at `real`.
    fn counterpart(&mut self, real: PathBuf, plan: &CommitPlan) -> Result<PathBuf> {
        match self.worktree().repository.path_in_checkout(&real) {
            Some(path) if self.use_persons_version(&path, plan)? => Ok(self.worktree().file(&path)),
            _ => {
                self.needed.push(real.clone());
                Ok(real)
            }
        }
    }

    /// Puts the user's version of a tracked hook in the check worktree, so that a task can't disable it by editing it.
    /// That is the checkout's version if the target is checked out or lacks the file, and otherwise the target's.
    /// Returns whether the check worktree now has it.
    fn use_persons_version(&mut self, path: &RepoPath, plan: &CommitPlan) -> Result<bool> {
        if self.replaced.contains(path) {
            return Ok(true);
        }
        let check_worktree = self.check_worktree.worktree();
        let base = &plan.content.base;
        let repository = &check_worktree.repository;
        let on_target = repository.entry(base, path)?;
        let staged = repository.entry(&self.staged, path)?;
        let is_on_target = on_target.is_some();
        let is_tracked = on_target.is_some() || staged.is_some();
        if !is_tracked || !check_worktree.has_room_for(path) {
            return Ok(false);
        }
        let own = repository.root().join(os_path(path));
        let file = check_worktree.file(path);
        let branch = repository.git().args(["branch", "--show-current"]).run()?;
        let has_target_checked_out = branch.trim_ascii_end() == plan.target.as_bytes();
        if own.is_file() && !own.is_symlink() && (has_target_checked_out || !is_on_target) {
            if version_at(&own) == version_at(&file) {
                return Ok(true);
            }
            let _ = fs::remove_file(&file).or_else(|_| fs::remove_dir_all(&file));
            let made = file.parent().map_or(Ok(()), fs::create_dir_all);
            made.and_then(|()| fs::copy(own, &file)).map_err(Error::at(&file))?;
        } else if on_target == staged && file.symlink_metadata().is_ok() {
            return Ok(true);
        } else if is_on_target {
            let restore = ["restore", "--ignore-skip-worktree-bits", "--source", base.as_str()];
            check_worktree.git().args(restore).paths([path]).run()?;
        } else {
            return Ok(false);
        }
        self.replaced.push(path.clone());
        Ok(true)
    }
}

/// A file's content, and whether it is executable. `None` for anything else.
fn version_at(file: &Path) -> Option<(Vec<u8>, bool)> {
    let mode = file.symlink_metadata().ok().filter(fs::Metadata::is_file)?.permissions().mode();
    Some((fs::read(file).ok()?, mode & 0o100 != 0))
}
