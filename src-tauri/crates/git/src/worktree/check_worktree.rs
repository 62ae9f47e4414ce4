//! A reusable worktree with a detached `HEAD`, in which checks run on one tree after another.

use std::collections::HashSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use muster_domain::{ObjectId, RepoPath};

use super::emptying::{remove_all_but, reusable_in};
use super::nested::gitlinks;
use super::rebuildable::{children, is_cargo_target};
use super::{Worktree, submodules};
use crate::command::{os_path, records};
use crate::{Error, Repository, Result};

#[derive(Clone)]
pub struct CheckWorktree(Worktree);

impl Repository {
    /// The check worktree at `path`, if git still has it on record.
    pub fn find_check_worktree(&self, path: &Path) -> Option<CheckWorktree> {
        self.registered_worktrees().find(|worktree| worktree.path == path).map(CheckWorktree)
    }

    /// Checks out `commit` in the check worktree at `path`. Only changed files are written, so use it for reading.
    pub fn check_worktree_with(&self, path: &Path, commit: &ObjectId) -> Result<CheckWorktree> {
        self.fill_check_worktree(path, commit, |check_worktree| {
            check_worktree.check_out(commit).and_then(|()| check_worktree.clean())
        })
    }

    /// Makes the check worktree at `path` like a fresh clone of `commit`, except for Cargo's compiled dependencies.
    /// Every file is rewritten, so caches that rely on file times see it as changed.
    pub fn fresh_check_worktree(&self, path: &Path, commit: &ObjectId) -> Result<CheckWorktree> {
        self.fill_check_worktree(path, commit, |check_worktree| {
            check_worktree.empty_for(commit).and_then(|()| check_worktree.check_out(commit))
        })
    }

    fn fill_check_worktree(
        &self,
        path: &Path,
        commit: &ObjectId,
        fill: impl Fn(&CheckWorktree) -> Result<()>,
    ) -> Result<CheckWorktree> {
        let fill = |check_worktree: CheckWorktree| {
            self.share_keys_with(&check_worktree.0.git_dir)?;
            fill(&check_worktree).map(|()| check_worktree)
        };
        // An earlier command may have broken the worktree, so recreate it on any failure.
        match self.find_check_worktree(path).map(fill) {
            Some(Ok(check_worktree)) => Ok(check_worktree),
            _ => fill(self.add_check_worktree(path, commit)?),
        }
    }

    /// Replaces whatever is at `path`.
    fn add_check_worktree(&self, path: &Path, commit: &ObjectId) -> Result<CheckWorktree> {
        if path.exists() {
            remove_all_but(path, &HashSet::new())?;
            fs::remove_dir_all(path).map_err(Error::at(path))?;
        }
        let _registry = self.registry.lock();
        let add = ["worktree", "add", "--quiet", "--force", "--detach", "--no-checkout"];
        self.git().args(add).arg(path).arg(commit.as_str()).run()?;
        self.find_check_worktree(path).ok_or_else(|| Error::NoSuchFolder(path.to_owned()))
    }
}

impl CheckWorktree {
    pub fn worktree(&self) -> &Worktree {
        &self.0
    }

    /// Resets the tracked files to `commit`, whatever the last command did to them.
    pub fn check_out(&self, commit: &ObjectId) -> Result<()> {
        // A killed command may have left the lock. No other process uses this worktree.
        let _ = fs::remove_file(self.0.git_dir.join("index.lock"));
        self.0.git().args(["checkout", "--quiet", "--force", "--detach", commit.as_str()]).run()?;
        self.0.follow_submodules()
    }

    /// Removes the files that are neither tracked nor ignored.
    fn clean(&self) -> Result<()> {
        self.0.git().args(["clean", "--quiet", "-ffd"]).run().map(drop)
    }

    /// What no use of the worktree needs to remove: its link to git, and Cargo's reusable output.
    pub(super) fn lasting_paths(&self, commit: &ObjectId) -> Result<HashSet<PathBuf>> {
        let mut kept = HashSet::from([self.0.path.join(".git")]);
        let files = self.0.repository.entries(commit)?;
        for (manifest, _) in files.iter().filter(|(path, _)| path.file_name() == b"Cargo.toml") {
            let beside = self.0.file(manifest).parent().and_then(children).unwrap_or_default();
            for (target, _) in beside.iter().filter(|(path, it)| it.is_dir() && is_cargo_target(path)) {
                kept.extend(reusable_in(target, &self.0.path));
            }
        }
        Ok(kept)
    }

    fn empty_for(&self, commit: &ObjectId) -> Result<()> {
        let kept = self.lasting_paths(commit)?;
        // Git copies the sparse patterns of the user's checkout into a new worktree, and a clone has none.
        for name in ["index", "info/sparse-checkout"] {
            let _ = fs::remove_file(self.0.git_dir.join(name));
        }
        remove_all_but(&self.0.path, &kept)
    }

    /// Empties a build folder that is outside the check worktree, keeping only Cargo's reusable output.
    pub fn empty_build_folder(&self, folder: &Path) -> Result<()> {
        remove_all_but(folder, &reusable_in(folder, &self.0.path))
    }

    /// Like [`Worktree::seed`], but only for a Cargo target folder, and keeps only its reusable output.
    pub fn seed(&self, folder: &RepoPath) -> Result<()> {
        if is_cargo_target(&self.0.repository.root().join(os_path(folder))) && self.0.seed(folder) {
            self.empty_build_folder(&self.0.file(folder))?;
        }
        Ok(())
    }

    /// Gives the tracked files the contents that `tree` has, and stages nothing.
    pub fn write_files(&self, tree: &ObjectId) -> Result<()> {
        self.0.git().args(["restore", "--worktree", "--source", tree.as_str(), "--", "."]).run().map(drop)
    }

    /// A number that changes whenever a file here is added, written or removed, whether it is ignored or not.
    pub fn stamp(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let mut folders = vec![self.0.path.clone()];
        while let Some(folder) = folders.pop() {
            for (path, file) in children(&folder).unwrap_or_default() {
                path.hash(&mut hasher);
                if file.is_dir() {
                    folders.push(path);
                } else if !path.ends_with(".git") {
                    // `.git` is left out, because it is rewritten after the commit hooks run.
                    (file.len(), file.mode(), file.mtime(), file.mtime_nsec()).hash(&mut hasher);
                }
            }
        }
        hasher.finish()
    }

    /// The paths that have changed since the checkout, except ignored ones. A new folder counts as one path.
    pub fn changed_paths(&self) -> Result<Vec<RepoPath>> {
        let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"];
        let output = self.0.git().args(status).args(["--ignore-submodules=dirty"]).run()?;
        let mut changed: Vec<_> =
            records(&output).filter_map(|record| record.get("XY ".len()..)).map(RepoPath::new).collect();
        let is_dirty = |path: &RepoPath| {
            submodules::is_dirty(&self.0.repository.root().join(os_path(path)), &self.0.file(path))
        };
        changed.extend(gitlinks(self.0.git())?.into_iter().map(|(path, _)| path).filter(is_dirty));
        Ok(changed)
    }

    /// The tracked files as they are now.
    pub fn tree(&self) -> Result<ObjectId> {
        self.0.stage_tracked(|| self.0.git())?;
        self.0.git().args(["write-tree", "--missing-ok"]).object_id()
    }

    pub fn remove(self) -> Result<()> {
        fs::remove_dir_all(&self.0.path).map_err(Error::at(&self.0.path))?;
        self.0.unregister()
    }
}
