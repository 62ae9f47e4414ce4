//! Which tasks wait for which, and which are related.

use muster_domain::blockers::Link;
use muster_domain::{ProjectId, TaskNumber};
use sqlx::types::Json;
use sqlx::{FromRow, query, query_as, query_scalar};

use crate::{Result, Store, TaskKey, Tx};

#[derive(Clone, Copy, Debug, FromRow)]
pub struct Dependency {
    pub task: TaskNumber,
    pub task_is_open: bool,
    pub blocker: TaskNumber,
    pub blocker_is_open: bool,
}

impl Dependency {
    /// `None` if either task has ended, so that nothing waits.
    pub fn open_link(&self) -> Option<Link> {
        (self.task_is_open && self.blocker_is_open).then_some((self.task, self.blocker))
    }
}

macro_rules! dependencies {
    ($condition:literal) => {
        query_as(concat!(
            "SELECT t.number AS task, t.section NOT IN ('merged', 'closed', 'deleted') AS task_is_open,
                 b.number AS blocker, b.section NOT IN ('merged', 'closed', 'deleted') AS blocker_is_open
             FROM tasks t CROSS JOIN blockers ON blockers.task = t.key CROSS JOIN tasks b ON b.key = blockers.blocker
             WHERE ",
            $condition,
            " ORDER BY 1, 3"
        ))
    };
}

impl Store {
    /// Those that `task` is at either end of. These three lists are ordered by task.
    pub async fn dependencies_involving(&self, task: TaskKey) -> Result<Vec<Dependency>> {
        let links = dependencies!(
            "t.key IN (SELECT ?1 UNION SELECT task FROM blockers WHERE blocker = ?1) AND ?1 IN (t.key, b.key)"
        );
        Ok(links.bind(task).fetch_all(&self.readers).await?)
    }

    /// What these tasks wait for, or have waited for.
    pub async fn dependencies_of(&self, tasks: &[TaskKey]) -> Result<Vec<Dependency>> {
        let links = dependencies!("t.key IN (SELECT value FROM json_each(?))");
        Ok(links.bind(Json(Vec::from_iter(tasks.iter().map(|key| key.0)))).fetch_all(&self.readers).await?)
    }

    /// What the project's open tasks wait for, or have waited for.
    pub async fn dependencies_of_open_tasks(&self, project: ProjectId) -> Result<Vec<Dependency>> {
        let links = dependencies!(
            "t.key IN (
                 SELECT key FROM tasks INDEXED BY tasks_by_section
                 WHERE project = ? AND section IN ('todo', 'inProgress', 'completed', 'review', 'needsFix', 'approved')
                     AND EXISTS (SELECT 1 FROM blockers WHERE task = tasks.key)
             )"
        );
        Ok(links.bind(project).fetch_all(&self.readers).await?)
    }

    pub async fn related(&self, task: TaskKey) -> Result<Vec<TaskNumber>> {
        let others =
            query_scalar("SELECT number FROM related JOIN tasks ON key = other WHERE task = ? ORDER BY 1");
        Ok(others.bind(task).fetch_all(&self.readers).await?)
    }
}

impl Tx<'_> {
    pub async fn set_related(&mut self, a: TaskKey, b: TaskKey, is_related: bool) -> Result<()> {
        let change = query(match is_related {
            true => "INSERT OR IGNORE INTO related (task, other) VALUES (?1, ?2), (?2, ?1)",
            false => "DELETE FROM related WHERE (task, other) IN (VALUES (?1, ?2), (?2, ?1))",
        });
        change.bind(a).bind(b).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn set_blockers(&mut self, task: TaskKey, blockers: &[TaskKey]) -> Result<()> {
        query("DELETE FROM blockers WHERE task = ?").bind(task).execute(&mut *self.sql).await?;
        for blocker in blockers {
            let insert = query("INSERT OR IGNORE INTO blockers (task, blocker) VALUES (?, ?)");
            insert.bind(task).bind(blocker).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// Each of the project's tasks with each of its blockers, as this transaction leaves them.
    pub async fn blocker_links(&mut self, project: ProjectId) -> Result<Vec<Link>> {
        let links = query_as(
            "SELECT t.number, b.number FROM blockers JOIN tasks t ON t.key = task JOIN tasks b ON b.key = blocker
             WHERE t.project = ? ORDER BY 1, 2",
        );
        Ok(links.bind(project).fetch_all(&mut *self.sql).await?)
    }
}
