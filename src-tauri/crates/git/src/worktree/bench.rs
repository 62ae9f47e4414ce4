//! A worktree on no branch, in which commands try one tree after another. Its ignored files stay, so builds are warm.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{fs, io};

use muster_domain::{ObjectId, RepoPath};

use super::Worktree;
use crate::{Error, Repository, Result};

#[derive(Clone)]
pub struct Bench(Worktree);

impl Repository {
    /// The bench at `path`, if git still has it on record.
    pub fn find_bench(&self, path: &Path) -> Option<Bench> {
        self.registered_worktrees().find(|worktree| worktree.path == path).map(Bench)
    }

    /// The bench at `path`, with just the files of `commit` besides ignored ones. Says whether it had to be made anew.
    pub fn bench_with(&self, path: &Path, commit: &ObjectId) -> Result<(Bench, bool)> {
        let fill = |bench: Bench| bench.check_out(commit).and_then(|()| bench.clean()).map(|()| bench);
        // Whatever ran there may have broken it in any way.
        match self.find_bench(path).map(fill) {
            Some(Ok(bench)) => Ok((bench, false)),
            _ => Ok((fill(self.add_bench(path, commit)?)?, true)),
        }
    }

    /// Replaces whatever is at `path`.
    fn add_bench(&self, path: &Path, commit: &ObjectId) -> Result<Bench> {
        if path.exists() {
            fs::remove_dir_all(path).map_err(Error::at(path))?;
        }
        let _registry = self.registry.lock();
        let add = ["worktree", "add", "--quiet", "--force", "--detach", "--no-checkout"];
        self.git().args(add).arg(path).arg(commit.as_str()).run()?;
        self.find_bench(path).ok_or_else(|| Error::NoSuchFolder(path.to_owned()))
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
        if self.0.git_dir.join("info/sparse-checkout").exists() {
            self.add_changed_files(commit)?;
        }
        self.0.follow_submodules()
    }

    /// A bench is as sparse as the user's checkout, but no check may pass a change that it can't see.
    fn add_changed_files(&self, commit: &ObjectId) -> Result<()> {
        let repository = &self.0.repository;
        let mut changes =
            repository.compare_paths(&repository.resolve(&format!("{commit}^"))?, commit, &[])?;
        changes.retain(|change| change.new.is_some());
        if !changes.is_empty() {
            let restore =
                ["checkout", "--ignore-skip-worktree-bits", "--pathspec-from-file=-", "--pathspec-file-nul"];
            self.0.git().args(restore).input_paths(changes.iter().map(|change| &change.path)).run()?;
        }
        Ok(())
    }

    /// Removes the files that are neither tracked nor ignored.
    fn clean(&self) -> Result<()> {
        self.0.git().args(["clean", "--quiet", "-ffd"]).run().map(drop)
    }

    /// Removes these too, though they are ignored.
    pub fn discard(&self, paths: &[RepoPath]) -> Result<()> {
        paths.iter().try_for_each(|path| {
            self.0.git().args(["clean", "--quiet", "-fdx"]).paths([path]).run().map(drop)
        })
    }

    /// Whether only ignored files have changed since.
    pub fn is_as_checked_out(&self) -> Result<bool> {
        Ok(self.0.git().args(["status", "--porcelain", "--untracked-files=normal"]).run()?.is_empty())
    }

    /// Makes `git_dir` a throwaway repository in which the files are staged on `parent`, on `branch`, as a
    /// commit hook expects. Whatever the hook stages or stashes there, the user's repository never hears of.
    pub fn stage_in(&self, git_dir: &Path, branch: &str, parent: &ObjectId) -> Result<()> {
        let (common, own) = (&self.0.repository.common_dir, &self.0.git_dir);
        let refs =
            ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"];
        let refs = self.0.git().args(refs).run()?;
        let write = || -> io::Result<()> {
            for folder in ["objects/info", "refs/heads", "info"] {
                fs::create_dir_all(git_dir.join(folder))?;
            }
            fs::write(
                git_dir.join("objects/info/alternates"),
                common.join("objects").as_os_str().as_bytes(),
            )?;
            fs::write(git_dir.join("packed-refs"), refs)?;
            fs::write(git_dir.join("HEAD"), format!("ref: refs/heads/{branch}\n"))?;
            let indexes = fs::read_dir(own)?.flatten().map(|entry| entry.file_name());
            for name in indexes.filter(|name| name == "index" || name.as_bytes().starts_with(b"sharedindex."))
            {
                fs::copy(own.join(&name), git_dir.join(name))?;
            }
            let shared = ["shallow", "info/exclude", "info/attributes"].into_iter();
            shared
                .filter(|name| common.join(name).exists())
                .try_for_each(|name| fs::copy(common.join(name), git_dir.join(name)).map(drop))
        };
        write().map_err(Error::at(git_dir))?;
        let git = || self.0.git().env("GIT_DIR", git_dir);
        git().args(["config", "include.path"]).arg(common.join("config")).run()?;
        git().args(["update-ref", "HEAD", parent.as_str()]).run().map(drop)
    }

    /// The tracked files as they are now.
    pub fn tree(&self) -> Result<ObjectId> {
        self.0.git().args(["add", "--update", "--sparse"]).run()?;
        self.0.git().args(["write-tree", "--missing-ok"]).object_id()
    }

    pub fn remove(self) -> Result<()> {
        fs::remove_dir_all(&self.0.path).map_err(Error::at(&self.0.path))?;
        self.0.unregister()
    }
}
