//! Runs of the project's commands. Their output is kept in files.

use muster_api::{Job, JobKind, JobState, Place};
use muster_domain::{ObjectId, ProjectId};
use sqlx::types::Json;
use sqlx::{query, query_as, query_scalar};

use crate::{Result, Store, TaskKey, Tx, now};

#[derive(Clone, Copy)]
pub enum JobOwner {
    Task(TaskKey),
    TargetCheck(u32),
}

impl Store {
    /// The newest of each name and place, in the order they ran.
    pub async fn jobs(&self, task: TaskKey) -> Result<Vec<Job>> {
        let newest = query_as(
            "SELECT * FROM jobs WHERE id IN (SELECT max(id) FROM jobs WHERE task = ? GROUP BY kind, place, name)
             ORDER BY id",
        );
        Ok(newest.bind(task).fetch_all(&self.readers).await?)
    }

    pub async fn job(&self, task: TaskKey, id: u32) -> Result<Option<Job>> {
        let one = query_as("SELECT * FROM jobs WHERE task = ? AND id = ?").bind(task).bind(id);
        Ok(one.fetch_optional(&self.readers).await?)
    }

    /// In the order they ran.
    pub async fn target_check_jobs(&self, check: u32) -> Result<Vec<Job>> {
        let all = query_as("SELECT * FROM jobs WHERE target_check = ? ORDER BY id").bind(check);
        Ok(all.fetch_all(&self.readers).await?)
    }

    pub async fn target_job(&self, id: u32) -> Result<Option<Job>> {
        let one = query_as("SELECT * FROM jobs WHERE id = ? AND target_check NOT NULL").bind(id);
        Ok(one.fetch_optional(&self.readers).await?)
    }

    /// The newest job of this name that passed or failed on a target's `commit`, under these commands.
    pub async fn result_on_target(
        &self,
        project: ProjectId,
        commit: &ObjectId,
        commands: &str,
        kind: JobKind,
        name: &str,
    ) -> Result<Option<Job>> {
        let newest = query_as(
            "SELECT jobs.* FROM target_checks JOIN jobs ON target_check = target_checks.id
             WHERE project = ? AND record ->> 'commit' = ? AND commands = ? AND kind = ? AND name = ?
               AND state IN (?, ?)
             ORDER BY jobs.id DESC LIMIT 1",
        )
        .bind(project)
        .bind(commit)
        .bind(commands)
        .bind(kind)
        .bind(name)
        .bind(JobState::Passed)
        .bind(JobState::Failed);
        Ok(newest.fetch_optional(&self.readers).await?)
    }

    pub async fn is_target_check_job(&self, project: ProjectId, job: u32) -> Result<bool> {
        let exists = query_scalar(
            "SELECT EXISTS (SELECT 1 FROM jobs JOIN target_checks ON target_checks.id = target_check
             WHERE project = ? AND jobs.id = ?)",
        );
        Ok(exists.bind(project).bind(job).fetch_one(&self.readers).await?)
    }

    /// The check's last job on this tree, under these commands and in any task, if it passed.
    pub async fn last_pass(
        &self,
        project: ProjectId,
        tree: &ObjectId,
        name: &str,
        commands: &str,
        place: Place,
    ) -> Result<Option<u32>> {
        let last = query_scalar(
            "SELECT iif(jobs.state = ?1, id, NULL) FROM jobs JOIN tasks ON key = task
             WHERE tree = ?2 AND kind = ?3 AND name = ?4 AND commands = ?5 AND project = ?6 AND jobs.state IN (?1, ?7)
               AND place = ?8
             ORDER BY id DESC LIMIT 1",
        )
        .bind(JobState::Passed)
        .bind(tree)
        .bind(JobKind::Check)
        .bind(name)
        .bind(commands)
        .bind(project)
        .bind(JobState::Failed)
        .bind(place);
        Ok(last.fetch_optional(&self.readers).await?.flatten())
    }
}

impl Tx<'_> {
    /// Returns its id, whatever `job` has. `commands` is the digest of the project's commands.
    pub async fn add_job(&mut self, owner: JobOwner, job: &Job, commands: &str) -> Result<u32> {
        let (task, target_check) = match owner {
            JobOwner::Task(key) => (Some(key), None),
            JobOwner::TargetCheck(id) => (None, Some(id)),
        };
        let insert = query_scalar(
            "INSERT INTO jobs
             (task, target_check, kind, place, name, command, commands, state, detail, tree, started_at, ended_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        )
        .bind(task)
        .bind(target_check)
        .bind(job.kind)
        .bind(job.place)
        .bind(&job.name)
        .bind(&job.command)
        .bind(commands)
        .bind(job.state)
        .bind(&job.detail)
        .bind(&job.tree)
        .bind(job.started_at)
        .bind(job.ended_at);
        Ok(insert.fetch_one(&mut *self.sql).await?)
    }

    pub async fn end_job(&mut self, job: &Job) -> Result<()> {
        let update =
            query("UPDATE jobs SET state = ?, detail = ?, failed_tests = ?, ended_at = ? WHERE id = ?");
        let update = update.bind(job.state).bind(&job.detail).bind(Json(&job.failed_tests));
        update.bind(job.ended_at).bind(job.id).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// For start-up, when none can be running.
    pub async fn stop_unended_jobs(&mut self) -> Result<()> {
        let update = query("UPDATE jobs SET state = ?, ended_at = ? WHERE ended_at IS NULL");
        update.bind(JobState::Stopped).bind(now()).execute(&mut *self.sql).await?;
        Ok(())
    }
}
