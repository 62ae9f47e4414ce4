//! Files for a task's agent. Their bytes are kept in the data folder.

use muster_domain::CommentId;
use sqlx::{FromRow, query, query_as, query_scalar};

use crate::{Result, Store, TaskKey, Tx};

#[derive(FromRow)]
pub struct AttachmentRecord {
    pub id: u32,
    pub name: String,
    pub size: u64,
    pub comment: Option<CommentId>,
    pub delivered: bool,
}

impl Store {
    pub async fn attachments(&self, task: TaskKey) -> Result<Vec<AttachmentRecord>> {
        let all =
            query_as("SELECT *, turn IS NOT NULL AS delivered FROM attachments WHERE task = ? ORDER BY id");
        Ok(all.bind(task).fetch_all(&self.readers).await?)
    }
}

impl Tx<'_> {
    pub async fn add_attachment(&mut self, task: TaskKey, name: &str, size: usize) -> Result<u32> {
        let insert = query_scalar("INSERT INTO attachments (task, name, size) VALUES (?, ?, ?) RETURNING id");
        Ok(insert.bind(task).bind(name).bind(size as i64).fetch_one(&mut *self.sql).await?)
    }

    /// Says whether the task has that attachment.
    pub async fn show_with(&mut self, task: TaskKey, attachment: u32, comment: CommentId) -> Result<bool> {
        let update = query("UPDATE attachments SET comment = ? WHERE task = ? AND id = ?");
        let update = update.bind(comment).bind(task).bind(attachment);
        Ok(update.execute(&mut *self.sql).await?.rows_affected() == 1)
    }

    pub async fn remove_attachment(&mut self, id: u32) -> Result<()> {
        query("DELETE FROM attachments WHERE id = ?").bind(id).execute(&mut *self.sql).await?;
        Ok(())
    }
}
