//! Opening and closing the engine, and the work that it does in the background.

pub mod backup;
mod conflicts;
mod pruning;
pub(crate) mod recovery;
pub(crate) mod schedule;
mod sites;
mod spares;

use std::sync::Arc;

use crate::review::follow;
use crate::{Engine, HomeLock, Result};

/// Opens the board and finishes what the last engine left undone. Agents reach it at `url`.
pub async fn open(lock: &HomeLock, url: String) -> Result<Arc<Engine>> {
    let engine = Engine::new(lock, url, backup::open_store(lock.home()).await?)?;
    sites::adopt(&engine).await.map_err(|error| backup::with_offer(error, &engine.home))?;
    recovery::recover(&engine).await.map_err(|error| backup::with_offer(error, &engine.home))?;
    engine.spawn(follow::follow_worktrees);
    engine.spawn(backup::keep_up);
    engine.spawn(pruning::keep_up);
    engine.spawn(schedule::run);
    engine.spawn(conflicts::follow);
    engine.spawn(spares::keep_ready);
    engine.spawn(sites::keep_tidy);
    Ok(engine)
}

/// Stops the agents, waits for all detached work, and closes the database.
#[tracing::instrument(skip_all)]
pub async fn close(engine: &Engine) {
    engine.stopping.cancel();
    engine.background.close();
    engine.background.wait().await;
    sites::leave_all(engine).await;
    backup::take(engine).await;
    engine.store.close().await;
}
