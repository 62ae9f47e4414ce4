//! Comments and drafts.

use muster_api::{CommentKind, Draft, Timestamp};
use muster_domain::anchor::Anchor;
use muster_domain::{CommentId, RevisionNumber};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, query, query_scalar};

use crate::columns::{Columns, word};
use crate::{Result, Store, TaskKey, Tx, now};

#[derive(Clone, Debug)]
pub struct CommentRecord {
    pub kind: CommentKind,
    pub author: String,
    pub text: String,
    pub reply_to: Option<CommentId>,
    pub anchor: Option<Anchor>,
    pub revision: Option<RevisionNumber>,
    pub resolved: bool,
    pub created_at: Timestamp,
}

impl CommentRecord {
    /// On the task as a whole, made now.
    pub fn new(kind: CommentKind, author: &str, text: String, revision: Option<RevisionNumber>) -> Self {
        let author = author.to_owned();
        Self {
            kind,
            author,
            text,
            reply_to: None,
            anchor: None,
            revision,
            resolved: false,
            created_at: now(),
        }
    }
}

impl Store {
    pub async fn comments(&self, task: TaskKey) -> Result<Vec<(CommentId, CommentRecord)>> {
        let comments = query("SELECT * FROM comments WHERE task = ? ORDER BY id").bind(task.0);
        let comments = comments.try_map(|row: SqliteRow| {
            let comment = CommentRecord {
                kind: row.word("kind")?,
                author: row.try_get("author")?,
                text: row.try_get("text")?,
                reply_to: row.optional_id("reply_to", CommentId)?,
                anchor: row.json("anchor")?,
                revision: row.optional_id("revision", RevisionNumber)?,
                resolved: row.try_get("resolved")?,
                created_at: row.try_get("created_at")?,
            };
            Ok((CommentId(row.try_get("id")?), comment))
        });
        Ok(comments.fetch_all(&self.readers).await?)
    }

    pub async fn drafts(&self, task: TaskKey) -> Result<Vec<Draft>> {
        let drafts = query("SELECT key, text FROM drafts WHERE task = ? ORDER BY key").bind(task.0);
        let drafts = drafts
            .try_map(|row: SqliteRow| Ok(Draft { key: row.try_get("key")?, text: row.try_get("text")? }));
        Ok(drafts.fetch_all(&self.readers).await?)
    }
}

impl Tx<'_> {
    pub async fn add_comment(&mut self, task: TaskKey, comment: &CommentRecord) -> Result<CommentId> {
        let insert = query_scalar(
            "INSERT INTO comments (task, kind, author, text, reply_to, anchor, revision, resolved, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        )
        .bind(task.0)
        .bind(word(comment.kind))
        .bind(&comment.author)
        .bind(&comment.text)
        .bind(comment.reply_to.map(|id| id.0))
        .bind(Json(&comment.anchor))
        .bind(comment.revision.map(|revision| revision.0))
        .bind(comment.resolved)
        .bind(comment.created_at);
        Ok(CommentId(insert.fetch_one(&mut *self.sql).await?))
    }

    pub async fn set_resolved(&mut self, comment: CommentId, resolved: bool) -> Result<()> {
        let update = query("UPDATE comments SET resolved = ? WHERE id = ?").bind(resolved).bind(comment.0);
        update.execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn set_kind(&mut self, comment: CommentId, kind: CommentKind) -> Result<()> {
        let update = query("UPDATE comments SET kind = ? WHERE id = ?").bind(word(kind)).bind(comment.0);
        update.execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn save_draft(&mut self, task: TaskKey, draft: &Draft) -> Result<()> {
        let save = match draft.text.as_str() {
            "" => query("DELETE FROM drafts WHERE task = ? AND key = ?"),
            text => query("REPLACE INTO drafts (text, task, key) VALUES (?, ?, ?)").bind(text),
        };
        save.bind(task.0).bind(&draft.key).execute(&mut *self.sql).await?;
        Ok(())
    }
}
