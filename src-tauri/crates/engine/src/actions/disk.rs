//! Measuring and freeing the disk space that Muster uses for a project.

use std::fs;

use muster_api::{DiskUse, Project, Reclaimable, TrashedTask};
use muster_domain::ProjectId;
use muster_domain::naming::list;
use muster_domain::task::TaskKey;
use muster_git::CheckWorktree;
use tokio::task::block_in_place;

use super::log_files;
use crate::base::files::{entries, remove, size_of_files, size_within};
use crate::checks::teardown;
use crate::exec::sandbox::CacheUser;
use crate::project::{config, folders, lookup};
use crate::workspace::{salvage, spare};
use crate::{Caller, Engine, Result, task};

#[tracing::instrument(skip_all)]
pub async fn measure(engine: &Engine, caller: &Caller, project: ProjectId) -> Result<DiskUse> {
    caller.require_person("measure the disk")?;
    let project = lookup::project(engine, caller, project).await?;
    let folders = [
        folders::worktrees(engine, &project),
        folders::checks(engine, &project),
        folders::trash(engine, &project),
    ];
    let [worktrees, checks, trash] = block_in_place(|| folders.map(|folder| size_within(&folder)));
    // The figures can be read after the repository has gone.
    let spares = spare::paths(engine, &project).unwrap_or_default();
    let spare = block_in_place(|| spares.iter().map(|path| size_within(path)).sum());
    let worktrees =
        worktrees.saturating_sub(spare) + block_in_place(|| size_within(&folders::desks(engine, &project)));
    let checks = checks + block_in_place(|| size_within(&folders::caches(engine, &project)));
    let logs = log_files::of_project(engine, project.id).await?;
    let logs = block_in_place(|| size_of_files(&logs));
    let restorable =
        restorable_from_trash(engine, &project).await?.into_iter().map(|(_, task)| task).collect();
    Ok(DiskUse { worktrees, spare, checks, trash, logs, restorable, taken_from: Vec::new() })
}

#[tracing::instrument(skip_all)]
pub async fn reclaim(engine: &Engine, caller: &Caller, id: ProjectId, what: Reclaimable) -> Result<DiskUse> {
    caller.require_person("free disk space")?;
    let project = lookup::project(engine, caller, id).await?;
    let mut taken_from = Vec::new();
    match what {
        Reclaimable::Checks => {
            remove_idle_check_worktrees(engine, &project).await?;
            remove_idle_caches(engine, &project)?;
        }
        Reclaimable::Spare => spare::remove(engine, &project)?,
        Reclaimable::Trash => taken_from = empty_trash(engine, &project).await?,
    }
    Ok(DiskUse { taken_from, ..measure(engine, caller, id).await? })
}

async fn empty_trash(engine: &Engine, project: &Project) -> Result<Vec<TrashedTask>> {
    let restorable = restorable_from_trash(engine, project).await?;
    remove(&folders::trash(engine, project))?;
    for (key, TrashedTask { files, .. }) in &restorable {
        let mut task = task::lock_own(engine, *key).await?;
        task.notice(format!("The trash was emptied, so a restore will lack {}.", list(files)));
        // Saving may fail because the disk is full. The notice can be lost, since the response names the task too.
        let _ = task.save().await;
    }
    Ok(restorable.into_iter().map(|(_, task)| task).collect())
}

async fn restorable_from_trash(engine: &Engine, project: &Project) -> Result<Vec<(TaskKey, TrashedTask)>> {
    let mut tasks = Vec::new();
    for record in engine.store.tasks(project.id).await? {
        let can_return = !record.state.is_open() && record.state.merged_commit().is_none();
        let Some(trash) = record.workspace.salvaged.filter(|_| can_return) else { continue };
        let files = block_in_place(|| salvage::names_in(&trash));
        if !files.is_empty() {
            tasks.push((record.key, TrashedTask { id: record.number, title: record.title, files }));
        }
    }
    Ok(tasks)
}

/// Removes each cache whose worktrees have all gone. A worktree that was set up may still need its cache.
fn remove_idle_caches(engine: &Engine, project: &Project) -> Result<()> {
    let users = [
        (CacheUser::Authors, folders::worktrees(engine, project)),
        (CacheUser::Readers, folders::worktrees(engine, project)),
        (CacheUser::Checks, folders::checks(engine, project)),
        (CacheUser::Merges, folders::checks(engine, project)),
    ];
    for (user, worktrees) in users {
        if !entries(&worktrees).any(|entry| entry.path().is_dir()) {
            remove(&user.folder(engine, project))?;
        }
    }
    Ok(())
}

async fn remove_idle_check_worktrees(engine: &Engine, project: &Project) -> Result<()> {
    let (repo, folder) = (engine.repos.open(project)?, folders::checks(engine, project));
    let trusted = config::read_trusted(engine, project).await.ok();
    let names =
        entries(&folder).filter(|it| it.path().is_dir()).filter_map(|it| it.file_name().into_string().ok());
    for lease in names.filter_map(|name| repo.check_worktrees.try_lease(&folder, name, usize::MAX)) {
        let mut ports = lease.memo().ports;
        let check_worktree = repo.git(|git| Ok(git.find_check_worktree(&lease.path)))?;
        if let Some(trusted) = &trusted {
            teardown::tear_down_last_use(&lease, engine, project, trusted, &engine.stopping).await?;
        }
        repo.git(|_| check_worktree.map_or(Ok(()), CheckWorktree::remove))?;
        remove(&lease.path)?;
        let _ = fs::remove_file(lease.memo_path());
        engine.ports.release(&mut ports);
    }
    Ok(())
}
