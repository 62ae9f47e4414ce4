//! What becomes of a task whose files are past a limit on a diff's size.

use muster_api::Push;
use muster_domain::diff_size::TooLarge;

use muster_domain::task::TaskKey;

use super::snapshot;
use crate::task::LockedTask;
use crate::workspace::revisions::{Found, TaskSnapshot};
use crate::workspace::{revisions, worktrees};
use crate::{Engine, Result, task};

pub(super) async fn show_on_card(engine: &Engine, key: TaskKey, too_large: TooLarge) -> Result<()> {
    let mut task = task::lock_own(engine, key).await?;
    if task.state.is_open() && task.workspace.too_large.as_ref() != Some(&too_large) {
        task.workspace_mut().too_large = Some(too_large);
        task.save().await?;
        engine.push(Push::Worktree { project: task.project.id, task: task.number });
    }
    Ok(())
}

pub(crate) async fn leave_out(task: &mut LockedTask<'_>) -> Result<()> {
    task.require_person("leave files out of the diff")?;
    task.state.require_open()?;
    take_what_fits(task).await?;
    task.engine.push(Push::Worktree { project: task.project.id, task: task.number });
    Ok(())
}

/// Takes a revision however large the work is, so that a task can always be closed and brought back. `None` if the
/// task has no files, or if their diff can't be read.
pub(crate) async fn secure(task: &mut LockedTask<'_>) -> Result<Option<TaskSnapshot>> {
    match take_what_fits(task).await {
        Err(error) if error.excess().is_some() => {
            let newest = task.newest_revision().await?;
            let worktree = worktrees::ensure(task, &newest).await?;
            let (Found { content, head }, _) = revisions::look_at(task, &worktree, &newest)?;
            if content != newest.content || head != newest.head {
                let (author, turn) = revisions::current_author(task).await?;
                revisions::add(task, content, head, author, turn)?;
                task.note_edit();
            }
            task.save().await.map(|()| None)
        }
        outcome => outcome,
    }
}

/// Takes a snapshot, and withholds the new files that put it past a limit.
async fn take_what_fits(task: &mut LockedTask<'_>) -> Result<Option<TaskSnapshot>> {
    loop {
        match snapshot::take_if_started(task).await {
            Err(error) if error.excess().is_some_and(|excess| task.withhold(excess)) => task.save().await?,
            outcome => return outcome,
        }
    }
}
