//! Goals.

use muster_api::{Goal, GoalState};
use muster_domain::history::Happening;
use muster_domain::{GoalId, ProjectId};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query, query_scalar};

use crate::columns::{Columns, word};
use crate::{Result, Store, Tx, now};

macro_rules! goals {
    ($rest:literal) => {
        query(concat!(
            "SELECT *,
                 (SELECT json_group_array(number) FROM tasks WHERE goal = goals.id AND state ->> 'deleted' IS NOT 1) AS tasks,
                 (SELECT iif(sender = 'muster', NULL, text) FROM messages
                  WHERE goal = goals.id AND task IS NULL AND (recipient = 'user') != (sender = 'muster')
                  ORDER BY id DESC LIMIT 1) AS report
             FROM goals ",
            $rest
        ))
    };
}

impl Store {
    /// Oldest first.
    pub async fn goals(&self, project: ProjectId) -> Result<Vec<Goal>> {
        let all = goals!("WHERE project = ? ORDER BY id").bind(project.0);
        Ok(all.try_map(|row| goal(&row)).fetch_all(&self.readers).await?)
    }

    pub async fn goal(&self, project: ProjectId, id: GoalId) -> Result<Option<Goal>> {
        let one = goals!("WHERE project = ? AND id = ?").bind(project.0).bind(id.0);
        Ok(one.try_map(|row| goal(&row)).fetch_optional(&self.readers).await?)
    }

    /// Those of every project that have begun or are proposed, and have no open task left. In its turn, the lead
    /// may be about to add one.
    pub async fn finished_goals(&self) -> Result<Vec<Goal>> {
        let finished = goals!(
            "WHERE state IN ('proposed', 'started') AND NOT EXISTS (
                 SELECT 1 FROM tasks WHERE goal = goals.id AND state ->> 'deleted' IS NOT 1 AND state ->> 'ending' IS NULL
             ) AND NOT EXISTS (
                 SELECT 1 FROM members WHERE project = goals.project AND role = 'lead' AND desk ->> '$.standing.state' = 'running'
             )"
        );
        Ok(finished.try_map(|row| goal(&row)).fetch_all(&self.readers).await?)
    }
}

impl Tx<'_> {
    pub async fn add_goal(&mut self, project: ProjectId, text: &str, plan_only: bool) -> Result<GoalId> {
        let insert = query_scalar(
            "INSERT INTO goals (project, text, state, plan_only, created_at) VALUES (?, ?, ?, ?, ?) RETURNING id",
        );
        let insert =
            insert.bind(project.0).bind(text).bind(word(GoalState::Planning)).bind(plan_only).bind(now());
        Ok(GoalId(insert.fetch_one(&mut *self.sql).await?))
    }

    /// Says whether it was still in the state that `goal` has.
    pub async fn move_goal(&mut self, goal: &Goal, to: GoalState, by: &str) -> Result<bool> {
        let update = query("UPDATE goals SET state = ? WHERE id = ? AND state = ?");
        let update = update.bind(word(to)).bind(goal.id.0).bind(word(goal.state));
        let has_moved = update.execute(&mut *self.sql).await?.rows_affected() == 1;
        self.record(Some(goal.project), None, by, &Happening::GoalsChanged).await?;
        Ok(has_moved)
    }
}

fn goal(row: &SqliteRow) -> sqlx::Result<Goal> {
    Ok(Goal {
        id: GoalId(row.try_get("id")?),
        project: ProjectId(row.try_get("project")?),
        text: row.try_get("text")?,
        state: row.word("state")?,
        plan_only: row.try_get("plan_only")?,
        tasks: row.json("tasks")?,
        report: row.try_get("report")?,
        created_at: row.try_get("created_at")?,
    })
}
