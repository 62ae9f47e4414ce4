//! The history: every action, with who and when, in one sequence.

use muster_api::Event;
use muster_domain::history::Happening;
use muster_domain::{ProjectId, TaskNumber, Timestamp};
use sqlx::types::Json;
use sqlx::{query, query_as, query_scalar};

use crate::{Result, Store, Tx, now};

const PAGE: u32 = 500;

impl Store {
    /// The next page of events; empty once there are no more.
    pub async fn events_after(&self, seq: i64) -> Result<Vec<Event>> {
        let events = query_as("SELECT * FROM events WHERE seq > ? ORDER BY seq LIMIT ?").bind(seq).bind(PAGE);
        Ok(events.fetch_all(&self.readers).await?)
    }

    /// Those after the time `at`, oldest first.
    pub async fn events_since(&self, at: Timestamp) -> Result<Vec<Event>> {
        // Looking back from the newest event needs no index on the time.
        let events = query_as(
            "SELECT * FROM events
             WHERE seq > coalesce((SELECT seq FROM events WHERE at <= ? ORDER BY seq DESC LIMIT 1), 0) ORDER BY seq",
        );
        Ok(events.bind(at).fetch_all(&self.readers).await?)
    }

    pub async fn last_seq(&self) -> Result<i64> {
        Ok(query_scalar("SELECT coalesce(max(seq), 0) FROM events").fetch_one(&self.readers).await?)
    }

    pub async fn timeline(&self, project: ProjectId, task: TaskNumber) -> Result<Vec<Event>> {
        let events = query_as("SELECT * FROM events WHERE project = ? AND task = ? ORDER BY seq")
            .bind(project)
            .bind(task);
        Ok(events.fetch_all(&self.readers).await?)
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
            .bind(project)
            .bind(task)
            .bind(actor)
            .bind(now())
            .bind(Json(what));
        insert.execute(&mut *self.sql).await?;
        Ok(())
    }
}
