//! The person's reasons for letting findings pass.

use std::collections::HashMap;

use sqlx::{query, query_as};

use crate::{Result, Store, TaskKey, Tx};

impl Store {
    /// The reasons, by finding.
    pub async fn waivers(&self, task: TaskKey) -> Result<HashMap<String, String>> {
        let waivers = query_as("SELECT finding, reason FROM waivers WHERE task = ?").bind(task);
        Ok(waivers.fetch_all(&self.readers).await?.into_iter().collect())
    }
}

impl Tx<'_> {
    /// `None` withdraws it.
    pub async fn set_waiver(&mut self, task: TaskKey, finding: &str, reason: Option<&str>) -> Result<()> {
        let set = match reason {
            None => query("DELETE FROM waivers WHERE task = ? AND finding = ?"),
            Some(reason) => {
                query("REPLACE INTO waivers (reason, task, finding) VALUES (?, ?, ?)").bind(reason)
            }
        };
        set.bind(task).bind(finding).execute(&mut *self.sql).await?;
        Ok(())
    }
}
