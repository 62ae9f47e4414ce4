//! A branch's counterpart on its remote.

use std::path::Path;

use muster_api::StartedBehind;
use muster_domain::ObjectId;
use muster_git::{Moved, Upstream};

use crate::live::repo::Repo;
use crate::task::LockedTask;
use crate::{Error, Result};

/// Warns if `tip`, where the task begins, is behind the remote. It uses the last fetch, so a start needs no network.
pub(crate) fn warn_if_behind(task: &mut LockedTask<'_>, tip: &ObjectId) -> Result<()> {
    let target = task.target.clone();
    let Some(upstream) = task.git(|git| git.upstream(&target))? else { return Ok(()) };
    let Some(theirs) = task.git(|git| git.remote_tip(&upstream))? else { return Ok(()) };
    let commits = task.git(|git| git.count_ahead(&theirs, tip))?;
    if commits > 0 {
        let upstream = format!("{}/{}", upstream.remote, upstream.branch);
        let count = if commits == 1 { "1 commit".to_owned() } else { format!("{commits} commits") };
        task.notice(format!(
                "{target} was {count} behind {upstream} when the task started. To catch up, sync, then update the task."
            ));
        task.set_started_behind(StartedBehind { upstream, commits, base: tip.clone() });
    }
    Ok(())
}

pub(crate) fn of(repo: &Repo, branch: &str) -> Result<Upstream> {
    repo.git(|git| git.upstream(branch))?.ok_or_else(|| Error::NoRemote(branch.to_owned()))
}

/// Fetches and fast-forwards `branch`. Whether to merge or rebase diverged commits is left to the user.
pub(crate) fn sync(repo: &Repo, branch: &str, upstream: &Upstream, data_folder: &Path) -> Result<()> {
    repo.git(|git| git.fetch(upstream))?;
    let (tip, theirs) = repo.git(|git| Ok((git.tip(branch)?, git.remote_tip(upstream)?)))?;
    let Some(theirs) = theirs else { return Ok(()) };
    if repo.git(|git| git.is_ancestor(&theirs, &tip))? {
        return Ok(());
    }
    if !repo.git(|git| git.is_ancestor(&tip, &theirs))? {
        return Err(Error::Diverged { branch: branch.to_owned(), remote: upstream.remote.clone() });
    }
    match repo.git(|git| git.fast_forward(branch, &tip, &theirs, data_folder))? {
        Moved::Yes { .. } => Ok(()),
        Moved::Overtaken => Err(Error::TargetMoving(branch.to_owned())),
    }
}
