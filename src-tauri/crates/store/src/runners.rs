//! The runners that the person has added.

use muster_api::Runner;
use sqlx::types::Json;
use sqlx::{query, query_scalar};

use crate::{Result, Store, Tx};

impl Store {
    pub async fn runners(&self) -> Result<Vec<Runner>> {
        let rows =
            query_scalar("SELECT settings FROM runners ORDER BY name").fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(|Json(runner)| runner).collect())
    }
}

impl Tx<'_> {
    /// Replaces a runner of the same name.
    pub async fn put_runner(&mut self, runner: &Runner) -> Result<()> {
        let put = query("REPLACE INTO runners (name, settings) VALUES (?, ?)");
        put.bind(&runner.name).bind(Json(runner)).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn remove_runner(&mut self, name: &str) -> Result<()> {
        query("DELETE FROM runners WHERE name = ?").bind(name).execute(&mut *self.sql).await?;
        Ok(())
    }
}
