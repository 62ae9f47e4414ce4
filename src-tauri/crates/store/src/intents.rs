//! Work in git that has begun and whose result is not yet recorded.

use std::path::PathBuf;

use muster_domain::{ObjectId, RevisionNumber};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{query, query_as};

use crate::{Result, Store, TaskKey, Tx};

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Intent {
    /// The worktree is being changed from this revision to this tree.
    Rewrite { from: RevisionNumber, to: ObjectId },
    /// A worktree is being made here, with its branch at `head`. Nobody has worked in it.
    Checkout { path: PathBuf, branch: String, head: ObjectId },
    /// The target is being moved to this commit.
    Merge { commit: ObjectId },
}

impl Store {
    pub async fn intents(&self) -> Result<Vec<(TaskKey, Intent)>> {
        let intents = query_as("SELECT task, intent FROM intents").fetch_all(&self.readers).await?;
        Ok(intents.into_iter().map(|(task, Json(intent))| (task, intent)).collect())
    }
}

impl Tx<'_> {
    pub async fn set_intent(&mut self, task: TaskKey, intent: &Intent) -> Result<()> {
        let put = query("REPLACE INTO intents (task, intent) VALUES (?, ?)");
        put.bind(task).bind(Json(intent)).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn clear_intent(&mut self, task: TaskKey) -> Result<()> {
        query("DELETE FROM intents WHERE task = ?").bind(task).execute(&mut *self.sql).await?;
        Ok(())
    }
}
