//! Which tasks wait for which, and which are related.

use muster_domain::blockers::Link;
use muster_domain::lifecycle::State;
use muster_domain::{ProjectId, TaskNumber};
use sqlx::types::Json;
use sqlx::{query, query_as, query_scalar};

use crate::{Result, Store, TaskKey, Tx};

#[derive(Clone, Copy, Debug)]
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

impl Store {
    /// All of the project's, or only those that `involving` is at either end of. They are ordered by task.
    pub async fn dependencies(
        &self,
        project: ProjectId,
        involving: Option<TaskKey>,
    ) -> Result<Vec<Dependency>> {
        let links = query_as(
            "SELECT t.number, t.state, b.number, b.state
             FROM blockers CROSS JOIN tasks t ON t.key = task CROSS JOIN tasks b ON b.key = blocker
             WHERE (?2 IS NULL OR ?2 IN (blockers.task, blockers.blocker)) AND t.project = ?1 ORDER BY 1, 3",
        );
        let links = links.bind(project).bind(involving).fetch_all(&self.readers).await?;
        let dependency =
            |(task, task_state, blocker, blocker_state): (_, Json<State>, _, Json<State>)| Dependency {
                task,
                task_is_open: task_state.is_open(),
                blocker,
                blocker_is_open: blocker_state.is_open(),
            };
        Ok(links.into_iter().map(dependency).collect())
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
