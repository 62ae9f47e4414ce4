//! The lines that the person has rejected in a project, indexed by their text.

use std::collections::HashMap;

use muster_domain::rejected_lines::{LineDecisions, LineDigest};
use muster_domain::{ProjectId, TaskNumber};
use sqlx::types::Json;
use sqlx::{query, query_as, query_scalar};

use crate::{Result, Store, TaskKey, Tx, UndoStepId};

#[derive(Debug, PartialEq)]
pub struct LineRejection {
    pub task: TaskNumber,
    pub title: String,
    pub reason: Option<String>,
}

impl Store {
    pub async fn has_line_decisions(&self, project: ProjectId) -> Result<bool> {
        let exists = query_scalar("SELECT EXISTS (SELECT 1 FROM line_decisions WHERE project = ?)");
        Ok(exists.bind(project).fetch_one(&self.readers).await?)
    }

    /// For each of `lines` that stands rejected in a task other than `except`, the newest such task.
    pub async fn line_rejections(
        &self,
        project: ProjectId,
        except: TaskKey,
        lines: &[&LineDigest],
    ) -> Result<HashMap<LineDigest, LineRejection>> {
        // CROSS JOIN fixes the order, so that each line is looked up and the project's rows are never scanned.
        let found = query_as(
            "SELECT found.line, number, title, found.reason FROM json_each(?3) AS wanted
             CROSS JOIN line_decisions AS found ON (found.project, found.line) = (?1, wanted.value)
                 AND (found.task, found.step) = (
                     SELECT own.task, own.step FROM line_decisions AS own
                     WHERE own.project = ?1 AND own.line = wanted.value AND own.task != ?2 AND own.is_rejected
                         AND own.step = (
                             SELECT step FROM line_decisions AS last CROSS JOIN steps ON steps.id = step
                             WHERE (last.project, last.line, last.task) = (?1, own.line, own.task) AND NOT undone
                             ORDER BY step DESC LIMIT 1
                         )
                     ORDER BY own.task DESC LIMIT 1
                 )
             CROSS JOIN tasks ON tasks.key = found.task",
        );
        let found: Vec<(LineDigest, TaskNumber, String, Option<String>)> =
            found.bind(project).bind(except).bind(Json(lines)).fetch_all(&self.readers).await?;
        Ok(found
            .into_iter()
            .map(|(line, task, title, reason)| (line, LineRejection { task, title, reason }))
            .collect())
    }
}

impl Tx<'_> {
    pub async fn add_line_decisions(
        &mut self,
        project: ProjectId,
        task: TaskKey,
        step: UndoStepId,
        decisions: &LineDecisions,
    ) -> Result<()> {
        let reject = query("INSERT INTO line_decisions SELECT ?1, key, ?2, ?3, 1, value FROM json_each(?4)");
        let reject = reject.bind(project).bind(task).bind(step).bind(Json(&decisions.rejected));
        reject.execute(&mut *self.sql).await?;
        // Most accepted lines were never rejected, and need no row.
        let clear = query(
            "INSERT INTO line_decisions SELECT ?1, value, ?2, ?3, 0, NULL FROM json_each(?4)
             WHERE EXISTS (SELECT 1 FROM line_decisions WHERE project = ?1 AND line = value AND task = ?2)",
        );
        let clear = clear.bind(project).bind(task).bind(step).bind(Json(&decisions.cleared));
        clear.execute(&mut *self.sql).await?;
        Ok(())
    }
}
