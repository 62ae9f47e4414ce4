//! The owners' tours of their changes.

use muster_domain::tour::ClaimedChapter;
use sqlx::types::Json;
use sqlx::{query, query_as};

use crate::{Result, Store, TaskKey, Tx};

impl Store {
    /// Its author and its chapters.
    pub async fn tour(&self, task: TaskKey) -> Result<Option<(String, Vec<ClaimedChapter>)>> {
        let tour = query_as("SELECT author, chapters FROM tours WHERE task = ?").bind(task);
        Ok(tour.fetch_optional(&self.readers).await?.map(|(author, Json(chapters))| (author, chapters)))
    }
}

impl Tx<'_> {
    pub async fn set_tour(&mut self, task: TaskKey, author: &str, chapters: &[ClaimedChapter]) -> Result<()> {
        let set = query("REPLACE INTO tours (task, author, chapters) VALUES (?, ?, ?)");
        set.bind(task).bind(author).bind(Json(chapters)).execute(&mut *self.sql).await?;
        Ok(())
    }
}
