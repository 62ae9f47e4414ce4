//! The history: every action, with who and when, in one sequence.

use muster_api::Event;
use muster_domain::history::Happening;
use muster_domain::{ProjectId, TaskNumber};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, query, query_scalar};

use crate::columns::Columns;
use crate::{Result, Store, Tx, now};

const PAGE: u32 = 500;

impl Store {
    /// The next page of events; empty once there are no more.
    pub async fn events_after(&self, seq: i64) -> Result<Vec<Event>> {
        let events = query("SELECT * FROM events WHERE seq > ? ORDER BY seq LIMIT ?").bind(seq).bind(PAGE);
        Ok(events.try_map(|row| event(&row)).fetch_all(&self.readers).await?)
    }

    pub async fn last_seq(&self) -> Result<i64> {
        Ok(query_scalar("SELECT coalesce(max(seq), 0) FROM events").fetch_one(&self.readers).await?)
    }

    pub async fn timeline(&self, project: ProjectId, task: TaskNumber) -> Result<Vec<Event>> {
        let events = query("SELECT * FROM events WHERE project = ? AND task = ? ORDER BY seq")
            .bind(project.0)
            .bind(task.0);
        Ok(events.try_map(|row| event(&row)).fetch_all(&self.readers).await?)
    }
}

impl Tx<'_> {
    pub async fn record(
        &mut self,
        project: Option<ProjectId>,
        task: Option<TaskNumber>,
        actor: &str,
        what: &Happening,
    ) -> Result<()> {
        let insert = query("INSERT INTO events (project, task, actor, at, what) VALUES (?, ?, ?, ?, ?)")
            .bind(project.map(|id| id.0))
            .bind(task.map(|number| number.0))
            .bind(actor)
            .bind(now())
            .bind(Json(what));
        insert.execute(&mut *self.sql).await?;
        Ok(())
    }
}

fn event(row: &SqliteRow) -> sqlx::Result<Event> {
    Ok(Event {
        seq: row.try_get("seq")?,
        project: row.optional_id("project", ProjectId)?,
        task: row.optional_id("task", TaskNumber)?,
        actor: row.try_get("actor")?,
        at: row.try_get("at")?,
        what: row.json("what")?,
    })
}
