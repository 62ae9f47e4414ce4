//! This machine's side of a mirror on a runner: what is sent from a folder, and how what comes back is taken in.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use muster_agent::RunnerError;
use muster_api::{Project, Push};
use muster_domain::task::TaskKey;
use muster_domain::{ObjectId, RepoPath, TaskNumber, naming};
use muster_git::{TakenIn, Worktree};
use muster_runner::{Incoming, Origin, Version};

use super::revisions::Found;
use super::{revisions, rewrite, salvage, worktrees};
use crate::base::locked;
use crate::task::LockedTask;
use crate::{Engine, Error, Result, task};

pub(super) struct Folder {
    pub engine: Arc<Engine>,
    pub project: Project,
    /// The task whose card shows the site's waits.
    pub task: Option<(TaskKey, TaskNumber)>,
    pub site: String,
    pub source: Source,
    /// What has been said in a notice. What stays on the runner turns up in every snapshot.
    pub said: Mutex<HashSet<String>>,
}

pub(super) enum Source {
    /// The task's own worktree. With `takes_commits`, the site's commits move the task's branch.
    Worktree { task: TaskKey, worktree: Worktree, takes_commits: bool },
    /// A check worktree. What a setup or a check leaves in it counts as it would on this machine.
    Checks { worktree: Worktree, withheld: Vec<RepoPath> },
    /// Files that only go out.
    Fixed(Version),
}

#[async_trait]
impl Origin for Folder {
    async fn read(&self) -> Result<Version, RunnerError> {
        let version = match &self.source {
            Source::Worktree { task, .. } => read_worktree(&self.engine, *task).await,
            Source::Checks { worktree, withheld } => self
                .git(|| worktree.snapshot(withheld))
                .and_then(|now| Ok(Version { head: now.head.ok_or(Error::NoDiff)?, tree: now.tree })),
            Source::Fixed(version) => Ok(version.clone()),
        };
        version.map_err(|error| RunnerError::explaining(&error))
    }

    fn receives(&self) -> bool {
        !matches!(self.source, Source::Fixed(_))
    }

    async fn receive(&self, incoming: Incoming<'_>) -> Result<ObjectId, RunnerError> {
        let base = match &self.source {
            Source::Worktree { task, takes_commits, .. } => {
                let commits = incoming.commits.filter(|_| *takes_commits);
                self.receive_in_worktree(*task, Incoming { commits, ..incoming }).await
            }
            Source::Checks { worktree, withheld } => self.engine.home.passing_folder().and_then(|trash| {
                let Incoming { base, tree, .. } = incoming;
                self.git(|| {
                    Ok(worktree.take_in(&worktree.snapshot(withheld)?, base, tree, trash.path())?.base)
                })
            }),
            Source::Fixed(_) => Ok(incoming.base.clone()),
        };
        base.map_err(|error| RunnerError::explaining(&error))
    }

    fn files_of_submodules(&self) -> Result<Vec<RepoPath>, RunnerError> {
        match &self.source {
            Source::Worktree { worktree, .. } | Source::Checks { worktree, .. } => {
                self.git(|| worktree.files_of_submodules()).map_err(|error| RunnerError::explaining(&error))
            }
            Source::Fixed(_) => Ok(Vec::new()),
        }
    }

    fn show_wait(&self, reason: Option<&str>) {
        if let Some((key, task)) = self.task
            && self.engine.sites.set_wait(&self.site, key, reason)
        {
            self.engine.push(Push::Run { project: self.project.id, task });
        }
    }

    async fn notice(&self, text: String) {
        let Some((key, _)) = self.task else { return };
        let noted = async {
            let mut task = task::lock_own(&self.engine, key).await?;
            task.notice(text);
            task.save().await
        };
        if let Err(error) = noted.await {
            tracing::warn!(%error, "could not record a runner's notice");
        }
    }
}

impl Folder {
    async fn receive_in_worktree(&self, key: TaskKey, incoming: Incoming<'_>) -> Result<ObjectId> {
        let mut task = task::lock_own(&self.engine, key).await?;
        if incoming.has_stashed {
            keep_as_a_revision(&mut task).await?;
        }
        let worktree = worktrees::recorded(&task)?.ok_or(Error::NoDiff)?;
        let trash = salvage::free_trash_place(&task);
        let taken = task.git(|_| {
            let snapshot = worktree.snapshot(&task.workspace.withheld)?;
            worktree.take_in(&snapshot, incoming.base, incoming.tree, &trash)
        })?;
        let mut notices = notices_of(&taken, &trash);
        if let Some(((last, new), branch)) = incoming.commits.zip(task.workspace.branch.as_deref())
            && let Err(error) = task.git(|_| worktree.take_commits(branch, last, new))
        {
            notices.push(format!("The diff has all of the agent's files, but {error}."));
        }
        notices.retain(|text| locked(&self.said).insert(text.clone()));
        if !notices.is_empty() || !taken.exposed.is_empty() {
            notices.into_iter().for_each(|text| task.notice(text));
            rewrite::withhold_exposed(&mut task, taken.exposed);
            task.save().await?;
        }
        Ok(taken.base)
    }

    fn git<T>(&self, work: impl FnOnce() -> muster_git::Result<T>) -> Result<T> {
        self.engine.repos.open(&self.project)?.git(|_| work())
    }
}

/// It may trust the watcher, since an edit that it misses is only sent later.
async fn read_worktree(engine: &Engine, key: TaskKey) -> Result<Version> {
    // The lock keeps it from seeing half of a rewrite.
    let task = task::lock_own(engine, key).await?;
    let newest = task.newest_revision().await?;
    let Found { content, head } = match revisions::look_at_changes(&task, &newest)? {
        Some((found, _)) => found,
        None => revisions::look_at(&task, &worktrees::recorded(&task)?.ok_or(Error::NoDiff)?, &newest)?.0,
    };
    Ok(Version { head, tree: content.tree })
}

async fn keep_as_a_revision(task: &mut LockedTask<'_>) -> Result<()> {
    let newest = task.newest_revision().await?;
    let worktree = worktrees::recorded(task)?.ok_or(Error::NoDiff)?;
    let (Found { content, head }, _) = revisions::look_at(task, &worktree, &newest)?;
    if content == newest.content {
        return Ok(());
    }
    let (author, turn) = revisions::current_author(task).await?;
    revisions::add(task, content, head, author, turn)?;
    task.note_edit();
    task.save().await
}

fn notices_of(TakenIn { clashes, set_aside, nested, too_large, .. }: &TakenIn, trash: &Path) -> Vec<String> {
    let (mut notices, trash) = (Vec::new(), trash.display());
    if !clashes.is_empty() {
        notices.push(format!(
            "{} changed here and on the runner at once. The version from here stays, and the runner's is in {trash}",
            naming::list(clashes)
        ));
    }
    for path in set_aside {
        notices.push(format!("The ignored file {path} was in the way, and is now in {trash}"));
    }
    for path in nested {
        notices.push(format!("{path} is a repository of its own, so its changes are only on the runner, and will be deleted there."));
    }
    if !too_large.is_empty() {
        notices.push(format!(
            "Left on the runner, where it will be deleted, since the diff would be too large: {}",
            naming::list(too_large)
        ));
    }
    notices
}
