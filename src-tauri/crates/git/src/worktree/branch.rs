//! Moves a worktree's branch, and changes none of its files.

use std::collections::HashSet;

use bstr::ByteSlice;
use muster_domain::ObjectId;

use super::Worktree;
use crate::Result;
use crate::command::records;

/// While one of these is there, git is in the middle of making a commit on `HEAD`.
const UNFINISHED: [&str; 5] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer", "BISECT_LOG"];

impl Worktree {
    /// Whether `HEAD` is still at `head`, and moving `branch` would disturb no git operation or other worktree.
    pub fn can_move_branch(&self, branch: &str, head: &ObjectId) -> Result<bool> {
        let is_unfinished = UNFINISHED.iter().any(|name| self.git_dir.join(name).exists());
        if is_unfinished || self.require_settled().is_err() {
            return Ok(false);
        }
        let now = self.head()?;
        let query = ["for-each-ref", "--format=%(HEAD)%(worktreepath)", &format!("refs/heads/{branch}")];
        let holder = self.git().args(query).run()?;
        let is_free = holder.starts_with(b"*") || holder.trim().is_empty();
        Ok(now.as_ref() == Some(head) && is_free)
    }

    /// Sets `branch` to `to` and switches the worktree to it from the commit `from`. `files` is its snapshot's tree.
    pub fn move_with_branch(
        &self,
        branch: &str,
        from: &ObjectId,
        to: &ObjectId,
        files: &ObjectId,
    ) -> Result<()> {
        self.stage(files, from)?;
        self.set_branch(branch, from, to)?;
        self.git().args(["symbolic-ref", "HEAD", &format!("refs/heads/{branch}")]).run().map(drop)
    }

    /// Puts `branch` at `to`, and leaves the worktree at the commit `head`, detached if it was on that branch.
    pub fn move_branch_away(&self, branch: &str, head: &ObjectId, to: &ObjectId) -> Result<()> {
        self.let_go_of(branch)?;
        self.set_branch(branch, head, to)
    }

    fn set_branch(&self, branch: &str, head: &ObjectId, to: &ObjectId) -> Result<()> {
        let repository = &self.repository;
        let tip = repository.optional_tip(branch)?;
        if let Some(tip) = tip.as_ref().filter(|tip| *tip != head)
            && !repository.read_commit(tip)?.is_private()
        {
            // The worktree had left the branch, so its commits may be in no revision. Pin them before it moves.
            let base = repository.merge_base(tip, to)?.unwrap_or_else(|| tip.clone());
            repository.pin(branch, &repository.tree_of(tip)?, tip, &base)?;
        }
        let name = format!("refs/heads/{branch}");
        let expected = tip.as_ref().map_or("", ObjectId::as_str);
        let update = self.git().args(["update-ref", &name, to.as_str(), expected]);
        repository.with_objects_of(to, &[head], || update.run().map(drop))
    }

    /// Resets the index to `files`, but keeps staged versions that are neither in `head` nor on disk, since they exist
    /// nowhere else.
    fn stage(&self, files: &ObjectId, head: &ObjectId) -> Result<()> {
        let unlike_files = self.staged_against(files)?;
        if unlike_files.is_empty() {
            return Ok(());
        }
        let unlike_head: HashSet<_> = self.staged_against(head)?.into_iter().collect();
        let only_staged = unlike_files.into_iter().filter(|entry| unlike_head.contains(entry));
        let only_staged = Vec::from_iter(only_staged.filter(|entry| !entry.starts_with(b"000000"))).concat();
        self.note_adopted(files)?;
        self.git().args(["reset", "--quiet", files.as_str(), "--", "."]).run()?;
        if !only_staged.is_empty() {
            self.git().args(["update-index", "-z", "--index-info"]).input(only_staged).run()?;
        }
        Ok(())
    }

    /// The index's entries that differ from `tree`, each as `update-index --index-info` reads one.
    fn staged_against(&self, tree: &ObjectId) -> Result<Vec<Vec<u8>>> {
        let compare = ["diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index"];
        let output = self.git().args(compare).args([tree.as_str(), "--"]).run()?;
        let records: Vec<_> = records(&output).collect();
        // Each change is `:MODE MODE OBJECT OBJECT STATUS`, and then its path.
        let entry = |change: &[&[u8]]| match change[0].fields().collect::<Vec<_>>()[..] {
            [_, mode, _, object, _] => Some([mode, b" ", object, b"\t", change[1], b"\0"].concat()),
            _ => None,
        };
        Ok(records.chunks_exact(2).filter_map(entry).collect())
    }
}
