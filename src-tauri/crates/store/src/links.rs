//! Which tasks wait for which, and which are related.

use muster_domain::lifecycle::State;
use muster_domain::{ProjectId, TaskNumber};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query, query_scalar};

use crate::columns::Columns;
use crate::{Result, Store, TaskKey, Tx};

#[derive(Clone, Copy, Debug)]
pub struct Dependency {
    pub task: TaskNumber,
    pub task_is_open: bool,
    pub blocker: TaskNumber,
    pub blocker_is_open: bool,
}

impl Store {
    /// All of the project's, or only those that `involving` is at either end of. They are ordered by task.
    pub async fn dependencies(
        &self,
        project: ProjectId,
        involving: Option<TaskKey>,
    ) -> Result<Vec<Dependency>> {
        let links = query(
            "SELECT t.number AS task, t.state AS task_state, b.number AS blocker, b.state AS blocker_state
             FROM blockers CROSS JOIN tasks t ON t.key = task CROSS JOIN tasks b ON b.key = blocker
             WHERE (?2 IS NULL OR ?2 IN (blockers.task, blockers.blocker)) AND t.project = ?1 ORDER BY 1, 3",
        );
        let links = links.bind(project.0).bind(involving.map(|key| key.0)).try_map(|row: SqliteRow| {
            Ok(Dependency {
                task: TaskNumber(row.try_get("task")?),
                task_is_open: row.json::<State>("task_state")?.is_open(),
                blocker: TaskNumber(row.try_get("blocker")?),
                blocker_is_open: row.json::<State>("blocker_state")?.is_open(),
            })
        });
        Ok(links.fetch_all(&self.readers).await?)
    }

    pub async fn related(&self, task: TaskKey) -> Result<Vec<TaskNumber>> {
        let others =
            query_scalar("SELECT number FROM related JOIN tasks ON key = other WHERE task = ? ORDER BY 1");
        Ok(others.bind(task.0).fetch_all(&self.readers).await?.into_iter().map(TaskNumber).collect())
    }
}

impl Tx<'_> {
    pub async fn set_related(&mut self, a: TaskKey, b: TaskKey, is_related: bool) -> Result<()> {
        let change = query(match is_related {
            true => "INSERT OR IGNORE INTO related (task, other) VALUES (?1, ?2), (?2, ?1)",
            false => "DELETE FROM related WHERE (task, other) IN (VALUES (?1, ?2), (?2, ?1))",
        });
        change.bind(a.0).bind(b.0).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn set_blockers(&mut self, task: TaskKey, blockers: &[TaskKey]) -> Result<()> {
        query("DELETE FROM blockers WHERE task = ?").bind(task.0).execute(&mut *self.sql).await?;
        for blocker in blockers {
            let insert = query("INSERT OR IGNORE INTO blockers (task, blocker) VALUES (?, ?)");
            insert.bind(task.0).bind(blocker.0).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// Whether the task is among its own blockers, at any distance.
    pub async fn waits_for_itself(&mut self, task: TaskKey) -> Result<bool> {
        let search = query_scalar(
            "WITH RECURSIVE reached (key) AS (
                 SELECT blocker FROM blockers WHERE task = ?1
                 UNION SELECT blocker FROM blockers JOIN reached ON task = key
             ) SELECT EXISTS (SELECT 1 FROM reached WHERE key = ?1)",
        );
        Ok(search.bind(task.0).fetch_one(&mut *self.sql).await?)
    }
}
