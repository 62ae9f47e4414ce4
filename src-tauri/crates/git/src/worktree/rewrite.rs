//! Changes a worktree's files, index and branch from one tree to another.

use std::collections::HashSet;
use std::path::Path;

use muster_domain::change::EntryChange;
use muster_domain::edit::Mode;
use muster_domain::{ObjectId, RepoPath};

use super::salvage::move_path;
use super::{Snapshot, Worktree};
use crate::command::{os_path, records};
use crate::{Error, Result};

pub struct Rewritten {
    pub head: ObjectId,
    /// Files that a change to `.gitignore` has stopped ignoring. They may be secrets.
    pub exposed: Vec<RepoPath>,
    /// Ignored files that were in the way of a restored file, and were moved to the trash.
    pub set_aside: Vec<RepoPath>,
}

impl Worktree {
    /// Refuses a worktree that git is in the middle of changing.
    pub fn require_settled(&self) -> Result<()> {
        let lock = self.git_dir.join("index.lock");
        if lock.exists() {
            return Err(Error::Locked(lock));
        }
        if is_rebasing(&self.git_dir) || self.is_rebasing_privately() { Err(Error::Rebasing) } else { Ok(()) }
    }

    /// Changes the files from `snapshot` to `tree`, and commits that on `branch` as a child of `parent`, so that a `git
    /// checkout` by the agent can't bring back what was removed. A file edited since the snapshot is left alone. If
    /// such a file is one of those to change, nothing is changed.
    pub fn rewrite(
        &self,
        snapshot: &Snapshot,
        tree: &ObjectId,
        (branch, parent): (&str, &ObjectId),
        message: &str,
        trash: &Path,
    ) -> Result<Rewritten> {
        self.require_settled()?;
        let changes = self.repository.compare_paths(&snapshot.tree, tree, &[])?;
        let head = self.repository.private_commit(tree, &[parent], message)?;

        let ignores_change = changes.iter().any(|change| change.path.file_name() == b".gitignore");
        let ignored = if ignores_change { self.ignored(snapshot)? } else { Vec::new() };
        let set_aside = self.in_the_way(snapshot, &changes)?;
        for path in &set_aside {
            move_path(&self.file(path), &trash.join(os_path(path)))?;
        }
        let git = || self.git_on(&snapshot.scratch);
        git().args(["update-index", "-q", "--ignore-submodules", "--refresh"]).ask()?;
        git().args(["read-tree", "-m", "-u", snapshot.tree.as_str(), tree.as_str()]).run()?;

        let branch = format!("refs/heads/{branch}");
        let update = self.git().args(["update-ref", &branch, head.as_str()]);
        self.repository.with_objects_of(&head, &[parent], || update.run().map(drop))?;
        self.git().args(["symbolic-ref", "HEAD", &branch]).run()?;
        self.git().args(["reset", "--quiet", "--mixed"]).run()?;
        self.forget_adopted();
        self.mark_left_out(snapshot)?;

        for change in &changes {
            self.follow_submodule(change)?;
        }
        Ok(Rewritten { head, exposed: self.now_in_view(snapshot, ignored)?, set_aside })
    }

    /// In a sparse checkout, marks the files outside it as skipped, so that the index doesn't see them as deleted.
    fn mark_left_out(&self, snapshot: &Snapshot) -> Result<()> {
        if !self.git_dir.join("info/sparse-checkout").exists() {
            return Ok(());
        }
        let absent = self.git().args(["ls-files", "-z", "--deleted"]).run()?;
        let tagged = self.git_on(&snapshot.scratch).args(["ls-files", "-z", "-t"]).run()?;
        let outside: HashSet<_> = records(&tagged).filter_map(|record| record.strip_prefix(b"S ")).collect();
        let left_out: Vec<_> =
            records(&absent).filter(|path| outside.contains(path)).map(RepoPath::new).collect();
        self.git()
            .args(["update-index", "--skip-worktree", "-z", "--stdin"])
            .input_paths(&left_out)
            .run()
            .map(drop)
    }

    /// Those of `ignored` that git would add now. Each is named as narrowly as it was ignored, so that
    /// new work beside it isn't taken for a secret.
    pub(super) fn now_in_view(
        &self,
        snapshot: &Snapshot,
        mut ignored: Vec<RepoPath>,
    ) -> Result<Vec<RepoPath>> {
        if !ignored.is_empty() {
            let list = ["ls-files", "-z", "--others", "--exclude-standard"];
            let output = self.git_on(&snapshot.scratch).args(list).run()?;
            let in_view: Vec<_> = records(&output).map(RepoPath::new).collect();
            ignored.retain(|root| in_view.iter().any(|path| path.is_within(root)));
        }
        Ok(ignored)
    }

    /// The untracked files that `changes` would overwrite. git overwrites ignored files without asking.
    pub(super) fn in_the_way(&self, snapshot: &Snapshot, changes: &[EntryChange]) -> Result<Vec<RepoPath>> {
        let returning = changes.iter().filter(|change| change.old.is_none());
        let returning: Vec<_> = returning
            .filter(|change| change.new.as_ref().is_some_and(|new| new.mode != Mode::Submodule))
            .collect();
        let mut in_the_way = Vec::new();
        if returning.is_empty() {
            return Ok(in_the_way);
        }
        for untracked in self.untracked(snapshot, &[])? {
            let is_folder = self.file(&untracked).symlink_metadata().is_ok_and(|file| file.is_dir());
            for EntryChange { path, .. } in &returning {
                if untracked.is_within(path) || (path.is_within(&untracked) && !is_folder) {
                    in_the_way.push(untracked.clone());
                    break;
                } else if path.is_within(&untracked) && self.file(path).symlink_metadata().is_ok() {
                    in_the_way.push(path.clone());
                }
            }
        }
        Ok(in_the_way)
    }

    pub(super) fn ignored(&self, snapshot: &Snapshot) -> Result<Vec<RepoPath>> {
        self.untracked(snapshot, &["--exclude-standard", "--ignored"])
    }

    /// What the snapshot's index lacks, with a folder standing for all that is in it.
    fn untracked(&self, snapshot: &Snapshot, options: &[&str]) -> Result<Vec<RepoPath>> {
        let list = ["ls-files", "-z", "--others", "--directory", "--no-empty-directory"];
        let output = self.git_on(&snapshot.scratch).args(list).args(options.iter().copied()).run()?;
        Ok(records(&output).map(|name| RepoPath::new(name.strip_suffix(b"/").unwrap_or(name))).collect())
    }
}

pub(super) fn is_rebasing(git_dir: &Path) -> bool {
    ["rebase-merge", "rebase-apply"].iter().any(|name| git_dir.join(name).exists())
}
