//! Lands an approved task on its target as one commit.

use muster_api::Problem;
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Action, Content, Ending, ReviewState};
use muster_domain::{ObjectId, naming};
use muster_git::{Merge, Moved};
use muster_store::Intent;

use super::Captured;
use crate::task::LockedTask;
use crate::{Error, Result};

/// How often a merge starts over because someone else has just moved the target.
const ATTEMPTS: u32 = 5;

impl LockedTask<'_> {
    pub async fn merge(&mut self, message: Option<&str>) -> Result<()> {
        let state = &self.record.state;
        // Approving an empty diff has closed the task, and "approve and merge" is then complete.
        let was_empty = state.ending == Some(Ending::Closed) && self.record.counts.total == 0;
        if was_empty && state.review == ReviewState::Approved && self.actor.is_person() {
            return Ok(());
        }
        self.permit(Action::Merge)?;
        self.require_idle()?;
        let message =
            naming::optional_text("the message", message)?.unwrap_or_else(|| self.record.title.clone());

        let repo = self.repo()?;
        let queue = repo.merging.lock().await;
        let captured = self.capture().await?;
        if self.record.state.review != ReviewState::Approved {
            return Err(Error::ApprovalLapsed);
        }
        let landed = self.land(&captured, &message).await;
        drop(queue);
        match landed {
            Ok(commit) => self.record_merge(commit).await,
            Err(error) => {
                let problem = Problem::of(&error);
                self.note(Happening::MergeRefused { message: problem.message.clone() });
                self.record.merge_problem = Some(problem);
                self.save_without_intent().await.and(Err(error))
            }
        }
    }

    /// The merge happened if, and only if, its commit is on the target.
    pub async fn recover_merge(&mut self, commit: ObjectId) -> Result<()> {
        let tip = self.git(|git| git.optional_tip(&self.record.target))?;
        match tip {
            Some(tip) if self.git(|git| git.is_ancestor(&commit, &tip))? => self.record_merge(commit).await,
            _ => self.save_without_intent().await,
        }
    }

    async fn land(&mut self, approved: &Captured, message: &str) -> Result<ObjectId> {
        let Content { base, tree } = &approved.revision.content;
        let target = self.record.target.clone();
        self.git(|_| approved.worktree.require_shared_submodule_commits(base, tree))?;
        self.git(|_| approved.worktree.let_go_of(&target))?;
        for _ in 0..ATTEMPTS {
            let tip = self.git(|git| git.tip(&target))?;
            let candidate = match self.git(|git| git.merge_trees(base, &tip, tree))? {
                Merge::Clean(candidate) => candidate,
                Merge::Conflicts(files) => return Err(Error::MergeConflict { target, files }),
            };
            if candidate == self.git(|git| git.tree_of(&tip))? {
                self.notice(format!("{target} already had all of this change, so no commit was made."));
                return Ok(tip);
            }
            let commit = self.git(|git| git.commit_as_user(&candidate, &tip, message))?;

            let mut tx = self.engine.store.begin().await?;
            tx.set_intent(self.record.key, &Intent::Merge { commit: commit.clone() }).await?;
            tx.commit().await?;
            if let Moved::Yes { warning } = self.git(|git| git.fast_forward(&target, &tip, &commit))? {
                warning.into_iter().for_each(|warning| self.notice(warning));
                return Ok(commit);
            }
        }
        Err(Error::TargetMoving(target))
    }

    async fn record_merge(&mut self, commit: ObjectId) -> Result<()> {
        self.record.state.merge(&self.actor, commit.clone())?;
        self.note_move(Happening::Merged { commit, target: self.record.target.clone() });
        self.save_without_intent().await?;
        self.tidy_up().await
    }

    async fn save_without_intent(&mut self) -> Result<()> {
        let mut tx = self.engine.store.begin().await?;
        tx.clear_intent(self.record.key).await?;
        self.commit(tx).await
    }
}
