//! Renews the projects' spare worktrees, one at a time, whenever a branch has moved or a task has begun.

use std::sync::Arc;

use super::recovery::catch_panic;
use crate::Engine;
use crate::workspace::spare;

/// Runs until the engine stops.
pub(super) async fn keep_ready(engine: Arc<Engine>) {
    while !engine.stopping.is_cancelled() {
        let news = engine.project_news();
        for project in engine.store.projects().await.unwrap_or_default() {
            if let Err(error) = catch_panic(spare::renew(&engine, &project)).await {
                tracing::warn!(project = project.name, %error, "could not make a spare worktree");
            }
        }

        engine.stopping.run_until_cancelled(news).await;
    }
}
