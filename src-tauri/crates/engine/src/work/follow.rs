//! Follows open tasks' worktrees, so that cards and open diffs keep up with the files.

use muster_api::Push;
use muster_domain::RevisionNumber;
use muster_domain::lifecycle::Content;
use muster_store::TaskKey;
use tokio::task::block_in_place;

use crate::task::LockedTask;
use crate::{Engine, Result};

const UNWATCHED: &str = "The system has no more file watches to give, so this task's card may lag until its diff is \
                         read. Raise fs.inotify.max_user_watches or max_user_instances, and run `muster stop`.";

impl LockedTask<'_> {
    pub fn watch(&self) {
        let Some(root) = self.record.workspace.worktree.as_ref().map(|it| &it.path) else { return };
        self.engine.watches.end_at(root);
        let (key, watch) =
            (self.record.key, self.engine.watches.begin(root, self.engine.stopping.child_token()));
        self.engine.spawn(|engine| async move {
            let (mut seen, mut was_covered) = (None, true);
            while watch.settled().await {
                let is_covered = block_in_place(|| engine.watches.cover_worktree(&watch));
                if std::mem::replace(&mut was_covered, is_covered)
                    && !is_covered
                    && let Ok(mut task) = engine.lock_own(key).await
                {
                    task.notice(UNWATCHED.to_owned());
                    // The log has it too.
                    let _ = task.save().await;
                }
                if let Err(error) = engine.refresh(key, &mut seen).await {
                    tracing::debug!(%error, task = ?key, "could not read a changing worktree");
                }
                watch.stirred().await;
            }
        });
    }
}

impl Engine {
    /// Updates the card. It takes no revision, unless there is an approval that the edit may void.
    async fn refresh(
        &self,
        key: TaskKey,
        seen: &mut Option<(Content, Option<RevisionNumber>)>,
    ) -> Result<()> {
        // Whoever holds the task may be reading the same files.
        let before = self.lock_own(key).await?.unlock();
        let content = before.peek().await?;
        // The same files are news again if Muster has rewritten them in between.
        if seen.as_ref().is_some_and(|seen| seen.0 == content && seen.1 == before.record.revision) {
            return Ok(());
        }
        let mut task = self.lock_own(key).await?;
        let is_there = task.recorded_worktree()?.is_some_and(|worktree| worktree.exists());
        // A revision taken meanwhile is newer than `content`.
        if is_there && task.record.state.is_open() && task.record.revision == before.record.revision {
            if task.record.state.approved.is_some() {
                task.capture().await?;
            } else {
                let before = (task.record.counts, task.record.gates.clone());
                task.settle(&content, &task.review_of(&content).await?).await?;
                if before != (task.record.counts, task.record.gates.clone()) {
                    task.save().await?;
                }
            }
            *seen = Some((content, task.record.revision));
        }
        self.push(Push::Worktree { project: task.record.project, task: task.record.number });
        Ok(())
    }
}
