//! Revisions, and who has been shown which.

use std::collections::HashSet;

use muster_domain::task::RevisionRecord;
use muster_domain::{HunkId, RevisionNumber};
use sqlx::types::Json;
use sqlx::{query, query_as, query_scalar};

use crate::{Result, Store, TaskKey, Tx};

impl Store {
    pub async fn revisions(&self, task: TaskKey) -> Result<Vec<RevisionRecord>> {
        let all = query_as("SELECT * FROM revisions WHERE task = ? ORDER BY number").bind(task);
        Ok(all.fetch_all(&self.readers).await?)
    }

    pub async fn revision(&self, task: TaskKey, number: RevisionNumber) -> Result<Option<RevisionRecord>> {
        let one = query_as("SELECT * FROM revisions WHERE task = ? AND number = ?").bind(task).bind(number);
        Ok(one.fetch_optional(&self.readers).await?)
    }

    pub async fn last_shown(&self, task: TaskKey, actor: &str) -> Result<Option<RevisionNumber>> {
        let shown =
            query_scalar("SELECT revision FROM readers WHERE task = ? AND actor = ?").bind(task).bind(actor);
        Ok(shown.fetch_optional(&self.readers).await?)
    }

    /// `None` if the actor has never been shown the diff.
    pub async fn shown_hunks(&self, task: TaskKey, actor: &str) -> Result<Option<HashSet<HunkId>>> {
        let shown =
            query_scalar("SELECT hunks FROM readers WHERE task = ? AND actor = ?").bind(task).bind(actor);
        Ok(shown.fetch_optional(&self.readers).await?.map(|Json(hunks)| hunks))
    }
}

impl Tx<'_> {
    pub async fn put_revision(&mut self, task: TaskKey, revision: &RevisionRecord) -> Result<()> {
        let put = query(
            "INSERT INTO revisions (task, number, base, tree, head, author, turn, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET head = excluded.head, tree = excluded.tree",
        )
        .bind(task)
        .bind(revision.number)
        .bind(&revision.content.base)
        .bind(&revision.content.tree)
        .bind(&revision.head)
        .bind(&revision.author)
        .bind(revision.turn)
        .bind(revision.created_at);
        put.execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn forget_revisions(&mut self, task: TaskKey) -> Result<()> {
        query("DELETE FROM revisions WHERE task = ?").bind(task).execute(&mut *self.sql).await?;
        query("DELETE FROM readers WHERE task = ?").bind(task).execute(&mut *self.sql).await?;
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
        put.bind(task).bind(actor).bind(revision).execute(&mut *self.sql).await?;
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
        update.bind(Json(hunks)).bind(task).bind(actor).execute(&mut *self.sql).await?;
        Ok(())
    }
}
