//! Revisions, and who has been shown which.

use std::collections::HashSet;

use muster_api::Timestamp;
use muster_domain::lifecycle::Content;
use muster_domain::{HunkId, ObjectId, RevisionNumber};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, query, query_scalar};

use crate::columns::Columns;
use crate::{Result, Store, TaskKey, Tx};

#[derive(Clone, Debug)]
pub struct RevisionRecord {
    pub number: RevisionNumber,
    pub content: Content,
    /// Where the worktree's HEAD last stood with these files. Nothing else about a revision changes.
    pub head: ObjectId,
    pub author: String,
    pub turn: Option<u32>,
    pub created_at: Timestamp,
}

impl Store {
    pub async fn revisions(&self, task: TaskKey) -> Result<Vec<RevisionRecord>> {
        let all = query("SELECT * FROM revisions WHERE task = ? ORDER BY number").bind(task.0);
        Ok(all.try_map(|row| revision(&row)).fetch_all(&self.readers).await?)
    }

    pub async fn revision(&self, task: TaskKey, number: RevisionNumber) -> Result<Option<RevisionRecord>> {
        let one = query("SELECT * FROM revisions WHERE task = ? AND number = ?").bind(task.0).bind(number.0);
        Ok(one.try_map(|row| revision(&row)).fetch_optional(&self.readers).await?)
    }

    pub async fn last_shown(&self, task: TaskKey, actor: &str) -> Result<Option<RevisionNumber>> {
        let shown = query_scalar("SELECT revision FROM readers WHERE task = ? AND actor = ?")
            .bind(task.0)
            .bind(actor);
        Ok(shown.fetch_optional(&self.readers).await?.map(RevisionNumber))
    }

    /// `None` if the actor has never been shown the diff.
    pub async fn shown_hunks(&self, task: TaskKey, actor: &str) -> Result<Option<HashSet<HunkId>>> {
        let shown = query("SELECT hunks FROM readers WHERE task = ? AND actor = ?").bind(task.0).bind(actor);
        Ok(shown.try_map(|row: SqliteRow| row.json("hunks")).fetch_optional(&self.readers).await?)
    }
}

impl Tx<'_> {
    pub async fn put_revision(&mut self, task: TaskKey, revision: &RevisionRecord) -> Result<()> {
        let put = query(
            "INSERT INTO revisions (task, number, base, tree, head, author, turn, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET head = excluded.head",
        )
        .bind(task.0)
        .bind(revision.number.0)
        .bind(revision.content.base.as_str())
        .bind(revision.content.tree.as_str())
        .bind(revision.head.as_str())
        .bind(&revision.author)
        .bind(revision.turn)
        .bind(revision.created_at);
        put.execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn forget_revisions(&mut self, task: TaskKey) -> Result<()> {
        query("DELETE FROM revisions WHERE task = ?").bind(task.0).execute(&mut *self.sql).await?;
        query("DELETE FROM readers WHERE task = ?").bind(task.0).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn set_last_shown(
        &mut self,
        task: TaskKey,
        actor: &str,
        revision: RevisionNumber,
    ) -> Result<()> {
        let put = query(
            "INSERT INTO readers (task, actor, revision) VALUES (?, ?, ?)
             ON CONFLICT DO UPDATE SET revision = excluded.revision",
        );
        put.bind(task.0).bind(actor).bind(revision.0).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// After [`Tx::set_last_shown`].
    pub async fn set_shown_hunks(
        &mut self,
        task: TaskKey,
        actor: &str,
        hunks: &HashSet<HunkId>,
    ) -> Result<()> {
        let update = query("UPDATE readers SET hunks = ? WHERE task = ? AND actor = ?");
        update.bind(Json(hunks)).bind(task.0).bind(actor).execute(&mut *self.sql).await?;
        Ok(())
    }
}

fn revision(row: &SqliteRow) -> sqlx::Result<RevisionRecord> {
    Ok(RevisionRecord {
        number: RevisionNumber(row.try_get("number")?),
        content: Content { base: row.word("base")?, tree: row.word("tree")? },
        head: row.word("head")?,
        author: row.try_get("author")?,
        turn: row.try_get("turn")?,
        created_at: row.try_get("created_at")?,
    })
}
