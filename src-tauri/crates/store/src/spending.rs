//! Turns, and what each has cost.

use muster_api::{Context, Usage, UsageRow};
use muster_domain::{ProjectId, RunId};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, query, query_scalar};

use crate::columns::Columns;
use crate::{Result, Store, TaskKey, Tx};

/// The columns of a [`Usage`], for a group of rows. The context is that of the last row to have one.
macro_rules! usage_of {
    ($rest:literal) => {
        concat!(
            "SELECT day, member, count(*) AS turns, sum(dollars) AS dollars, count(*) - count(dollars) AS unpriced,
                    max(iif(context IS NULL, NULL, id)), coalesce(context, 'null') AS context FROM spending ",
            $rest
        )
    };
}

#[derive(Clone, Copy, Debug)]
pub struct SpendId(i64);

/// What an agent says of its conversation.
pub struct Report<'a> {
    pub session: &'a str,
    pub context: Context,
    pub total_dollars: Option<f64>,
}

impl Store {
    /// For each member, and with `by_day` for each of their days.
    pub async fn usage_since(&self, project: ProjectId, day: &str, by_day: bool) -> Result<Vec<UsageRow>> {
        let rows = query(usage_of!("WHERE project = ?1 AND day >= ?2 GROUP BY iif(?3, day, ''), member"));
        let rows = rows.bind(project.0).bind(day).bind(by_day).try_map(|row: SqliteRow| {
            let day = Some(row.try_get("day")?).filter(|_| by_day);
            Ok(UsageRow { day, member: row.try_get("member")?, usage: usage(&row)? })
        });
        Ok(rows.fetch_all(&self.readers).await?)
    }

    pub async fn usage_on(&self, project: ProjectId, day: &str) -> Result<Usage> {
        day_usage(&self.readers, project, day).await
    }
}

impl Tx<'_> {
    pub async fn usage_on(&mut self, project: ProjectId, day: &str) -> Result<Usage> {
        day_usage(&mut *self.sql, project, day).await
    }

    pub async fn usage_of(&mut self, task: TaskKey) -> Result<Usage> {
        let total = query(usage_of!("WHERE task = ?")).bind(task.0).try_map(|row| usage(&row));
        Ok(total.fetch_one(&mut *self.sql).await?)
    }

    pub async fn begin_spending(
        &mut self,
        project: ProjectId,
        task: Option<TaskKey>,
        member: &str,
        day: &str,
    ) -> Result<SpendId> {
        let insert = query("INSERT INTO spending (project, task, member, day) VALUES (?, ?, ?, ?)");
        let insert = insert.bind(project.0).bind(task.map(|key| key.0)).bind(member).bind(day);
        let id = SpendId(insert.execute(&mut *self.sql).await?.last_insert_rowid());
        self.total_up(task.map(|key| key.0)).await.map(|()| id)
    }

    /// Returns what the run had used before this turn.
    pub async fn charge_to(&mut self, run: RunId, turn: SpendId) -> Result<Usage> {
        let before = query(usage_of!("WHERE run = ?")).bind(run.0).try_map(|row| usage(&row));
        let before = before.fetch_one(&mut *self.sql).await?;
        query("UPDATE spending SET run = ? WHERE id = ?")
            .bind(run.0)
            .bind(turn.0)
            .execute(&mut *self.sql)
            .await?;
        Ok(before)
    }

    /// The turn's cost is what the conversation's has grown by. If that has shrunk, the agent counts afresh.
    pub async fn report_spending(&mut self, id: SpendId, report: Report<'_>) -> Result<()> {
        let update = query_scalar(
            "UPDATE spending SET session = ?2, context = ?3, total = coalesce(?4, total),
                 dollars = coalesce(?4 - coalesce((
                     SELECT iif(total <= ?4, total, 0) FROM spending AS earlier
                     WHERE session = ?2 AND (earlier.task, earlier.member) IS (spending.task, spending.member)
                         AND id < ?1 AND total IS NOT NULL
                     ORDER BY id DESC LIMIT 1
                 ), 0), dollars)
             WHERE id = ?1 RETURNING task",
        );
        let update =
            update.bind(id.0).bind(report.session).bind(Json(report.context)).bind(report.total_dollars);
        let task = update.fetch_one(&mut *self.sql).await?;
        self.total_up(task).await
    }

    /// For a turn that never reached a model. One that has cost something stays.
    pub async fn forget_spending(&mut self, id: SpendId) -> Result<()> {
        let delete =
            query_scalar("DELETE FROM spending WHERE id = ? AND coalesce(dollars, 0) = 0 RETURNING task");
        let task: Option<Option<i64>> = delete.bind(id.0).fetch_optional(&mut *self.sql).await?;
        self.total_up(task.flatten()).await
    }

    async fn total_up(&mut self, task: Option<i64>) -> Result<()> {
        if let Some(key) = task {
            let total = self.usage_of(TaskKey(key)).await?;
            query("UPDATE tasks SET usage = ? WHERE key = ?")
                .bind(Json(total))
                .bind(key)
                .execute(&mut *self.sql)
                .await?;
        }
        Ok(())
    }
}

async fn day_usage(sql: impl sqlx::SqliteExecutor<'_>, project: ProjectId, day: &str) -> Result<Usage> {
    let total = query(usage_of!("WHERE project = ? AND day = ?")).bind(project.0).bind(day);
    Ok(Usage { context: None, ..total.try_map(|row| usage(&row)).fetch_one(sql).await? })
}

fn usage(row: &SqliteRow) -> sqlx::Result<Usage> {
    Ok(Usage {
        turns: row.try_get("turns")?,
        dollars: row.try_get("dollars")?,
        unpriced_turns: row.try_get("unpriced")?,
        context: row.json("context")?,
    })
}
