//! Cleans up after a task that has ended.

use muster_domain::workflow::{Outcome, RunEnding};

use crate::Result;
use crate::base::files;
use crate::ledger::progress;
use crate::task::LockedTask;
use crate::workspace::worktrees;

/// Call it after the task's ending is saved. If the worktree can't be removed, the task stays ended.
pub(crate) async fn tidy_up(task: &mut LockedTask<'_>) -> Result<()> {
    progress::end_latest_run(task, RunEnding::new(Outcome::Stopped, "The task has ended.")).await?;
    // A deleted task may be restored, and its agent then goes on where it was.
    if task.state.ending.is_some() {
        let _ = files::remove(&worktrees::conversation_folder(task));
    }
    if let Err(error) = worktrees::release(task).await {
        task.notice(format!("The worktree could not be removed: {error}"));
        task.save().await?;
    }
    Ok(())
}
