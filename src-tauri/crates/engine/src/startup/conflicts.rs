//! Looks for tasks to update whenever a forecast or a task has changed.
//!
//! Forecasts are not in the database, so the scheduler doesn't see them.

use std::sync::Arc;
use std::time::Duration;

use muster_domain::task::TaskRecord;
use tokio::time::sleep;

use super::recovery::catch_panic;
use crate::actions::automatic_update::update_if_in_conflict;
use crate::{Engine, Result};

/// The pause between two passes, so that a burst of commits is not slowed by a pass for each.
const REST: Duration = Duration::from_millis(200);

/// Runs until the engine stops.
pub(super) async fn follow(engine: Arc<Engine>) {
    let mut commits = engine.store.commits();
    while !engine.stopping.is_cancelled() {
        let new_forecast = engine.project_news();
        if let Err(error) = pass(&engine).await {
            tracing::error!(%error, "could not look for tasks in conflict");
        }
        engine.stopping.run_until_cancelled(sleep(REST)).await;

        tokio::select! {
            _ = commits.changed() => {}
            () = new_forecast => {}
            () = engine.stopping.cancelled() => {}
        }
    }
}

async fn pass(engine: &Engine) -> Result<()> {
    for project in engine.store.projects().await? {
        let Some(repo) = engine.repos.get(project.id) else { continue };
        for number in repo.forecaster.in_conflict_with_target() {
            let record = engine.store.find_task(project.id, &number.to_string()).await?;
            // Asked before the lock is taken, since a merge may hold that for long.
            if let Some(record) = record.filter(TaskRecord::may_be_updated_automatically)
                && let Err(error) = catch_panic(update_if_in_conflict(engine, record.key)).await
            {
                tracing::warn!(task = ?record.key, %error, "could not update a task in conflict");
            }
        }
    }
    Ok(())
}
