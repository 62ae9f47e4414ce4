//! A worktree that is made ahead of the task that will get it.
//!
//! Only a note in its git directory marks it as a spare, and the note is gone for good before anyone works in it. So
//! nothing, not even a database restored from a backup, can make a task's files pass for a spare.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use muster_domain::edit::digest;
use muster_domain::{ObjectId, RepoPath};

use super::Worktree;
use super::emptying::remove_all_but;
use crate::command::os_path;
use crate::refs::version_of;
use crate::{Error, Repository, Result};

pub struct Spare(Worktree);

impl Repository {
    /// Makes a spare at `commit`, with a detached `HEAD` and an empty note.
    pub fn add_spare(&self, path: &Path, commit: &ObjectId) -> Result<Spare> {
        let spare = Spare(self.register_worktree(path, &["--detach"], commit)?);
        spare.write_note(b"")?;
        spare.0.fill(commit)?;
        Ok(spare)
    }

    pub fn spares_within(&self, folder: &Path) -> Vec<Spare> {
        let within = self.registered_worktrees().filter(|worktree| worktree.path.starts_with(folder));
        within.map(Spare).filter(|spare| spare.note_path().exists()).collect()
    }
}

impl Spare {
    pub fn worktree(&self) -> &Worktree {
        &self.0
    }

    pub fn note(&self) -> Vec<u8> {
        fs::read(self.note_path()).unwrap_or_default()
    }

    pub fn write_note(&self, note: &[u8]) -> Result<()> {
        fs::write(self.note_path(), note).map_err(Error::at(self.note_path()))
    }

    /// A digest of what else a worktree made now would depend on: git's settings, and the checkout's files that
    /// `copied` name.
    pub fn origins(&self, copied: &[RepoPath]) -> Result<String> {
        let repository = &self.0.repository;
        let mut origins = self.0.settings_version();
        origins.extend(fs::read(repository.own_dir.join("info/sparse-checkout")).unwrap_or_default());
        for pattern in copied {
            for path in self.0.supplies(pattern)? {
                origins.extend(path.as_bytes());
                origins.extend(version_of(&repository.root().join(os_path(&path))));
            }
        }
        Ok(digest(&origins))
    }

    /// Whether `text` is in a tracked file other than `except`, or in a file of the checkout's that `copied` name.
    pub fn mentions(&self, text: &str, except: &str, copied: &[RepoPath]) -> Result<bool> {
        let has_it = |path: &RepoPath| {
            fs::read(self.0.repository.root().join(os_path(path))).is_ok_and(|bytes| bytes.contains_str(text))
        };
        for pattern in copied {
            if self.0.supplies(pattern)?.iter().any(has_it) {
                return Ok(true);
            }
        }
        let grep =
            self.0.git().env("GIT_LITERAL_PATHSPECS", "0").args(["grep", "--quiet", "--fixed-strings"]);
        Ok(grep.args(["-e", text, "--", &format!(":(exclude,literal){except}")]).ask()?.is_some())
    }

    /// Makes it an ordinary worktree at `path`, with `branch` set to `head` and checked out.
    pub fn hand_over(self, path: &Path, branch: &str, head: &ObjectId) -> Result<Worktree> {
        let (note, Self(mut worktree)) = (self.note_path(), self);
        if path != worktree.path {
            let _registry = worktree.repository.registry.lock();
            worktree.repository.git().args(["worktree", "move"]).arg(&worktree.path).arg(path).run()?;
            worktree.path = path.to_owned();
        }
        let remove_for_good = |()| File::open(&worktree.git_dir)?.sync_all();
        fs::remove_file(&note).and_then(remove_for_good).map_err(Error::at(&note))?;

        if worktree.head()?.as_ref() != Some(head) {
            worktree.git().args(["read-tree", "--reset", "-u", head.as_str()]).run()?;
        }
        let reference = format!("refs/heads/{branch}");
        worktree.git_on_refs().args(["update-ref", &reference, head.as_str()]).run()?;
        worktree.git_on_refs().args(["symbolic-ref", "HEAD", &reference]).run()?;
        Ok(worktree)
    }

    pub fn remove(self) -> Result<()> {
        // Should this be interrupted, what is left is still a spare, but is never handed over.
        self.write_note(b"")?;
        let path = &self.0.path;
        remove_all_but(path, &HashSet::from([path.join(".git")]))?;
        fs::remove_dir_all(path).map_err(Error::at(path))?;
        self.0.unregister()
    }

    fn note_path(&self) -> PathBuf {
        self.0.git_dir.join("muster-spare")
    }
}
