//! Runs of the project's commands. Their output is kept in files.

use muster_api::{Job, JobKind, JobState};
use muster_domain::{ObjectId, ProjectId};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query, query_scalar};

use crate::columns::{Columns, word};
use crate::{Result, Store, TaskKey, Tx, now};

impl Store {
    /// The newest of each name and place, in the order they ran.
    pub async fn jobs(&self, task: TaskKey) -> Result<Vec<Job>> {
        let newest = query(
            "SELECT * FROM jobs WHERE id IN (SELECT max(id) FROM jobs WHERE task = ? GROUP BY kind, place, name)
             ORDER BY id",
        );
        Ok(newest.bind(task.0).try_map(|row| job(&row)).fetch_all(&self.readers).await?)
    }

    pub async fn job(&self, task: TaskKey, id: u32) -> Result<Option<Job>> {
        let one = query("SELECT * FROM jobs WHERE task = ? AND id = ?").bind(task.0).bind(id);
        Ok(one.try_map(|row| job(&row)).fetch_optional(&self.readers).await?)
    }

    /// The check's last job on this tree, under these commands and in any task, if it passed.
    pub async fn last_pass(
        &self,
        project: ProjectId,
        tree: &ObjectId,
        name: &str,
        commands: &str,
    ) -> Result<Option<u32>> {
        let last = query_scalar(
            "SELECT iif(jobs.state = ?1, id, NULL) FROM jobs JOIN tasks ON key = task
             WHERE tree = ?2 AND kind = ?3 AND name = ?4 AND commands = ?5 AND project = ?6 AND jobs.state IN (?1, ?7)
             ORDER BY id DESC LIMIT 1",
        )
        .bind(word(JobState::Passed))
        .bind(tree.as_str())
        .bind(word(JobKind::Check))
        .bind(name)
        .bind(commands)
        .bind(project.0)
        .bind(word(JobState::Failed));
        Ok(last.fetch_optional(&self.readers).await?.flatten())
    }
}

impl Tx<'_> {
    /// Returns its id, whatever `job` has. `commands` is the digest of the project's commands.
    pub async fn add_job(&mut self, task: TaskKey, job: &Job, commands: &str) -> Result<u32> {
        let insert = query_scalar(
            "INSERT INTO jobs (task, kind, place, name, command, commands, state, detail, tree, started_at, ended_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        )
        .bind(task.0)
        .bind(word(job.kind))
        .bind(word(job.place))
        .bind(&job.name)
        .bind(&job.command)
        .bind(commands)
        .bind(word(job.state))
        .bind(&job.detail)
        .bind(job.tree.as_ref().map(ObjectId::as_str))
        .bind(job.started_at)
        .bind(job.ended_at);
        Ok(insert.fetch_one(&mut *self.sql).await?)
    }

    pub async fn end_job(&mut self, job: &Job) -> Result<()> {
        let update = query("UPDATE jobs SET state = ?, detail = ?, ended_at = ? WHERE id = ?");
        let update = update.bind(word(job.state)).bind(&job.detail).bind(job.ended_at).bind(job.id);
        update.execute(&mut *self.sql).await?;
        Ok(())
    }

    /// For start-up, when none can be running.
    pub async fn stop_unended_jobs(&mut self) -> Result<()> {
        let update = query("UPDATE jobs SET state = ?, ended_at = ? WHERE ended_at IS NULL");
        update.bind(word(JobState::Stopped)).bind(now()).execute(&mut *self.sql).await?;
        Ok(())
    }
}

fn job(row: &SqliteRow) -> sqlx::Result<Job> {
    let has_tree = row.try_get::<Option<&str>, _>("tree")?.is_some();
    Ok(Job {
        id: row.try_get("id")?,
        kind: row.word("kind")?,
        place: row.word("place")?,
        name: row.try_get("name")?,
        command: row.try_get("command")?,
        state: row.word("state")?,
        detail: row.try_get("detail")?,
        tree: has_tree.then(|| row.word("tree")).transpose()?,
        url: None,
        started_at: row.try_get("started_at")?,
        ended_at: row.try_get("ended_at")?,
    })
}
