//! Files for a task's agent. Their bytes are kept in the data folder.

use muster_domain::CommentId;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query, query_scalar};

use crate::columns::Columns;
use crate::{Result, Store, TaskKey, Tx};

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
            query("SELECT *, turn IS NOT NULL AS delivered FROM attachments WHERE task = ? ORDER BY id");
        let all = all.bind(task.0).try_map(|row: SqliteRow| {
            Ok(AttachmentRecord {
                id: row.try_get("id")?,
                name: row.try_get("name")?,
                size: row.try_get("size")?,
                comment: row.optional_id("comment", CommentId)?,
                delivered: row.try_get("delivered")?,
            })
        });
        Ok(all.fetch_all(&self.readers).await?)
    }
}

impl Tx<'_> {
    pub async fn add_attachment(&mut self, task: TaskKey, name: &str, size: usize) -> Result<u32> {
        let insert = query_scalar("INSERT INTO attachments (task, name, size) VALUES (?, ?, ?) RETURNING id");
        Ok(insert.bind(task.0).bind(name).bind(size as i64).fetch_one(&mut *self.sql).await?)
    }

    /// Says whether the task has that attachment.
    pub async fn show_with(&mut self, task: TaskKey, attachment: u32, comment: CommentId) -> Result<bool> {
        let update = query("UPDATE attachments SET comment = ? WHERE task = ? AND id = ?");
        Ok(update
            .bind(comment.0)
            .bind(task.0)
            .bind(attachment)
            .execute(&mut *self.sql)
            .await?
            .rows_affected()
            == 1)
    }

    pub async fn remove_attachment(&mut self, id: u32) -> Result<()> {
        query("DELETE FROM attachments WHERE id = ?").bind(id).execute(&mut *self.sql).await?;
        Ok(())
    }
}
