//! Lets files into the diff that were kept out of it.

use muster_domain::RepoPath;
use muster_domain::history::Happening;

use super::snapshot;
use crate::task::LockedTask;
use crate::workspace::{nested, salvage};
use crate::{Error, Result};

pub(crate) async fn include(task: &mut LockedTask<'_>, path: &str) -> Result<()> {
    task.require_person("let a withheld file into the diff")?;
    task.state.require_open()?;
    let path = RepoPath::from_display(path);
    if include_nested_repository(task, &path).await? {
        return Ok(());
    }
    let withheld = &mut task.workspace_mut().withheld;
    let Some(index) = withheld.iter().position(|other| *other == path) else {
        return Err(Error::invalid(
            format!("{path} is not withheld, and is no nested repository"),
            "The diff lists the paths that are.",
        ));
    };
    withheld.remove(index);
    task.note(Happening::Notice { message: format!("{path} is no longer withheld from the diff.") });
    snapshot::take(task).await?;
    task.save().await
}

/// Turns `folder` into a plain folder if it is a nested repository, and returns whether it was one.
async fn include_nested_repository(task: &mut LockedTask<'_>, folder: &RepoPath) -> Result<bool> {
    let Some(now) = snapshot::take_if_started(task).await? else { return Ok(false) };
    if !nested::nested_repositories(&now).any(|path| path == folder) {
        return Ok(false);
    }
    task.require_idle()?;
    let trash = salvage::free_trash_place(task);
    task.git(|_| now.worktree.unnest(folder, &trash))?;
    task.notice(format!("{folder} is now a plain folder. Its .git was moved to {}", trash.display()));
    snapshot::take(task).await?;
    task.save().await.map(|()| true)
}
