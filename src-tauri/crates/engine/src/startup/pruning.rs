//! Removes old logs, jobs, events and refs, by the rule in docs/limits.md.
//!
//! It runs at start-up or after a change, at most once a day, and never on a timer.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use muster_domain::Timestamp;
use muster_domain::actor::SYSTEM;
use muster_domain::history::Happening;
use muster_git::Repository;
use muster_store::now;
use tokio::task::block_in_place;

use crate::actions::log_files::LogFiles;
use crate::{Engine, Error, Result};

const DAY: Timestamp = 24 * 60 * 60 * 1000;
const DAYS_KEPT: Timestamp = 90;
/// Other writers wait for one batch at most.
const TASKS_IN_A_BATCH: usize = 50;

/// Runs until the engine stops. After a failure, the next attempt is a day later or at the next start.
pub(super) async fn keep_up(engine: Arc<Engine>) {
    let mut commits = engine.store.commits();
    let mut last_tried = engine.store.pruning_times().await.map_or_else(|_| now(), |times| times.last_at);
    loop {
        // The clock may have been set back.
        if (now() - last_tried).abs() >= DAY {
            last_tried = now();
            if let Err(error) = prune(&engine).await {
                tracing::warn!(%error, "could not prune");
            }
        }
        if engine.stopping.run_until_cancelled(commits.changed()).await.is_none() {
            return;
        }
    }
}

async fn prune(engine: &Engine) -> Result<()> {
    let cutoff = now() - DAYS_KEPT * DAY;
    if engine.store.pruning_times().await?.began_at < cutoff {
        prune_merged_tasks(engine, cutoff).await?;
        let mut tx = engine.store.begin().await?;
        tx.prune_refresh_events_before(cutoff).await?;
        tx.commit().await?;
    }
    for project in engine.store.projects().await? {
        if engine.stopping.is_cancelled() {
            return Ok(());
        }
        let Some(repo) = engine.repos.get(project.id) else { continue };
        if let Err(error) = repo.git(Repository::prune_base_refs) {
            tracing::warn!(project = project.name, %error, "could not prune refs");
        }
    }
    let mut tx = engine.store.begin().await?;
    tx.set_last_pruned(now()).await?;
    Ok(tx.commit().await?)
}

async fn prune_merged_tasks(engine: &Engine, cutoff: Timestamp) -> Result<()> {
    let tasks = engine.store.unpruned_tasks_merged_before(cutoff).await?;
    let logs = block_in_place(|| LogFiles::list(&engine.home));
    let message = format!("The logs of agents and commands were removed, {DAYS_KEPT} days after the merge.");
    let notice = Happening::Notice { message };
    for batch in tasks.chunks(TASKS_IN_A_BATCH).take_while(|_| !engine.stopping.is_cancelled()) {
        // The files go first, since only the rows say which they are.
        let mut with_logs = Vec::new();
        for task in batch {
            if block_in_place(|| remove_all(logs.of_task(task)))? > 0 {
                with_logs.push(task);
            }
        }
        let mut tx = engine.store.begin().await?;
        for task in with_logs {
            tx.record(Some(task.project), Some(task.number), SYSTEM, &notice).await?;
        }
        for task in batch {
            tx.prune_task(task).await?;
        }
        tx.commit().await?;
    }
    Ok(())
}

/// Returns how many of the files there were.
fn remove_all(files: Vec<PathBuf>) -> Result<usize> {
    let mut removed = 0;
    for file in files {
        match fs::remove_file(&file) {
            Ok(()) => removed += 1,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(Error::at(file)(error)),
        }
    }
    Ok(removed)
}
