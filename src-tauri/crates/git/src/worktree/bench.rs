//! A worktree on no branch, in which commands try one tree after another. Its ignored files stay, so builds are warm.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use muster_domain::ObjectId;

use super::Worktree;
use crate::command::Git;
use crate::{Error, Repository, Result};

#[derive(Clone)]
pub struct Bench(Worktree);

impl Repository {
    /// The bench at `path`, if git still has it on record.
    pub fn find_bench(&self, path: &Path) -> Option<Bench> {
        let points_here = |git_dir: &PathBuf| {
            let recorded = fs::read(git_dir.join("gitdir")).unwrap_or_default();
            let recorded = git_dir.join(OsStr::from_bytes(recorded.trim_end())).canonicalize();
            recorded.is_ok_and(|recorded| recorded == path.join(".git"))
        };
        let registered = fs::read_dir(self.common_dir.join("worktrees")).ok()?.flatten();
        let git_dir = registered.map(|entry| entry.path()).find(points_here)?;
        Some(Bench(self.worktree(path.to_owned(), git_dir)))
    }

    /// Replaces whatever is at `path`.
    pub fn add_bench(&self, path: &Path, commit: &ObjectId) -> Result<Bench> {
        if path.exists() {
            fs::remove_dir_all(path).map_err(Error::at(path))?;
        }
        let _registry = self.registry.lock();
        let add = ["worktree", "add", "--quiet", "--force", "--detach", "--no-checkout"];
        self.git().args(add).arg(path).arg(commit.as_str()).run()?;
        self.find_bench(path).ok_or_else(|| Error::NoSuchFolder(path.to_owned()))
    }

    /// The hook that a commit in the user's checkout would run. A task's own copy of it never counts.
    pub fn commit_hook(&self, name: &str) -> Result<Option<PathBuf>> {
        let query = ["rev-parse", "--path-format=absolute", "--git-path", "hooks"];
        let folder = Git::with_hooks(self.root()).args(query).run()?;
        let hook = Path::new(OsStr::from_bytes(folder.trim_end_with(|c| c == '\n'))).join(name);
        Ok(hook
            .metadata()
            .is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
            .then_some(hook))
    }
}

impl Bench {
    pub fn worktree(&self) -> &Worktree {
        &self.0
    }

    /// Makes the tracked files those of `commit`, whatever the last command did to them.
    pub fn check_out(&self, commit: &ObjectId) -> Result<()> {
        // A command that was killed may have left it, and nothing else works here.
        let _ = fs::remove_file(self.0.git_dir.join("index.lock"));
        self.0.git().args(["checkout", "--quiet", "--force", "--detach", commit.as_str()]).run()?;
        self.0.follow_submodules()
    }

    /// Removes the files that are neither tracked nor ignored.
    pub fn clean(&self) -> Result<()> {
        self.0.git().args(["clean", "--quiet", "-ffd"]).run().map(drop)
    }

    /// Whether only ignored files have changed since.
    pub fn is_as_checked_out(&self) -> Result<bool> {
        Ok(self.0.git().args(["status", "--porcelain", "--untracked-files=normal"]).run()?.is_empty())
    }

    /// Leaves the files staged on `parent`, as a commit hook expects to find them.
    pub fn stage_on(&self, parent: &ObjectId) -> Result<()> {
        self.0.git().args(["update-ref", "--no-deref", "HEAD", parent.as_str()]).run().map(drop)
    }

    /// What is staged, with any edits to those files.
    pub fn staged_tree(&self) -> Result<ObjectId> {
        self.0.git().args(["add", "--update", "--sparse"]).run()?;
        self.0.git().args(["write-tree", "--missing-ok"]).object_id()
    }

    pub fn remove(self) -> Result<()> {
        fs::remove_dir_all(&self.0.path).map_err(Error::at(&self.0.path))?;
        self.0.unregister()
    }
}
