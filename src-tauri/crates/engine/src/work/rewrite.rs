//! The one way in which Muster itself changes a worktree's files: for a verdict, an undo, a restore or an update.

use std::collections::HashSet;

use muster_domain::lifecycle::Content;
use muster_domain::takeout::TreeEdit;
use muster_domain::{ObjectId, RevisionNumber};
use muster_git::{Rewritten, Snapshot, Worktree};
use muster_store::{Intent, RevisionRecord, Tx};

use super::Captured;
use crate::task::LockedTask;
use crate::{Error, Result};

impl<'e> LockedTask<'e> {
    /// Makes the worktree hold `tree`, and returns the revision of that. Unless the transaction from
    /// [`Self::conclude_rewrite`] is committed, the next start-up puts the files back.
    pub async fn rewrite(&mut self, now: &Captured, tree: ObjectId, message: &str) -> Result<RevisionRecord> {
        let content = Content { base: now.revision.content.base.clone(), tree };
        self.rewrite_as(self.actor.clone().name(), now, content, message).await
    }

    /// The same, to any base. On a new one the task's branch starts over, as one commit.
    pub async fn rewrite_as(
        &mut self,
        author: &str,
        now: &Captured,
        content: Content,
        message: &str,
    ) -> Result<RevisionRecord> {
        let (from, tree) = (&now.revision, content.tree.clone());
        if content == from.content {
            return Ok(from.clone());
        }
        let parent = if content.base == from.content.base { &from.head } else { &content.base };
        self.git(|_| now.worktree.require_settled())?;
        self.intend(&Intent::Rewrite { from: from.number, to: tree.clone() }).await?;

        match self.write_files(&now.worktree, &now.snapshot, &tree, parent, message) {
            Ok(head) => self.next_revision(content, head, author.to_owned(), None),
            Err(error) => {
                self.put_files_back(from.number, &tree).await?;
                Err(error)
            }
        }
    }

    /// Begins the transaction that records a rewrite. Whoever had read the files before it has read
    /// them after it too.
    pub async fn conclude_rewrite(&self, from: &RevisionRecord, to: &RevisionRecord) -> Result<Tx<'e>> {
        let has_read = self.last_shown().await?.is_some_and(|shown| shown.content == from.content);
        let mut tx = self.engine.store.begin().await?;
        tx.clear_intent(self.record.key).await?;
        if has_read {
            tx.set_last_shown(self.record.key, self.actor.name(), to.number).await?;
        }
        Ok(tx)
    }

    pub async fn roll_back_rewrite(&mut self, from: RevisionNumber, to: &ObjectId) -> Result<()> {
        self.put_files_back(from, to).await?;
        self.notice("Muster stopped in the middle of changing the worktree, and has put it back.".into());
        self.save().await
    }

    /// Only paths that hold just what the rewrite wrote go back, so an edit made since is kept.
    async fn put_files_back(&mut self, from: RevisionNumber, to: &ObjectId) -> Result<()> {
        let from = self.revision(from).await?;
        if let Some(worktree) = self.recorded_worktree()?.filter(Worktree::exists) {
            let changes = self.git(|git| git.compare_paths(&from.content.tree, to, &[]))?;
            let mut snapshot = self.git(|_| worktree.snapshot(&self.record.workspace.withheld))?;
            if changes.iter().any(|change| change.path.file_name() == b".gitignore") {
                // A file that neither tree has may be one that the rewrite exposed.
                let strangers = self.git(|git| git.compare_paths(to, &snapshot.tree, &[]))?.into_iter();
                let strangers =
                    strangers.filter(|it| it.old.is_none() && changes.iter().all(|own| own.path != it.path));
                self.record.workspace.withheld.extend(strangers.map(|it| it.path));
                snapshot = self.git(|_| worktree.snapshot(&self.record.workspace.withheld))?;
            }
            let tree = self.git(|git| {
                let unwritten = git.compare_paths(to, &snapshot.tree, &[])?;
                let unwritten: HashSet<_> = unwritten.into_iter().map(|change| change.path).collect();
                let written = changes.into_iter().filter(|change| !unwritten.contains(&change.path));
                git.edit_tree(&snapshot.tree, written.map(|it| TreeEdit::set(it.path, it.old)).collect())
            })?;
            if tree != snapshot.tree || snapshot.head.as_ref() != Some(&from.head) {
                self.write_files(&worktree, &snapshot, &tree, &from.head, "Roll back an interrupted change")?;
            }
        }
        self.save_without_intent().await
    }

    fn write_files(
        &mut self,
        worktree: &Worktree,
        snapshot: &Snapshot,
        tree: &ObjectId,
        parent: &ObjectId,
        message: &str,
    ) -> Result<ObjectId> {
        let trash = self.trash();
        let branch = self.record.workspace.branch.as_deref().ok_or(Error::NoDiff)?;
        let Rewritten { head, exposed, set_aside } =
            self.git(|_| worktree.rewrite(snapshot, tree, (branch, parent), message, &trash))?;
        for path in set_aside {
            self.notice(format!("The ignored file {path} was in the way, and is now in {}", trash.display()));
        }
        for path in exposed {
            if !self.record.workspace.withheld.iter().any(|root| path.is_within(root)) {
                self.notice(format!(
                    "{path} is no longer ignored. It stays out of the diff unless you include it."
                ));
                self.record.workspace.withheld.push(path);
            }
        }
        Ok(head)
    }
}
