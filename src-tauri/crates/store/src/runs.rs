//! Workflow runs: their journals, how far each has come, and the person's marks on their findings.

use std::collections::BTreeMap;

use muster_api::{Permissions, RunGlance, RunSummary, Usage};
use muster_domain::workflow::{Answer, Brief, Claim, Finding, FindingId, Journal, Progress};
use muster_domain::{ProjectId, RunId, TaskNumber};
use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, query, query_as, query_scalar};

use crate::columns::Columns;
use crate::{Result, Store, TaskKey, Tx, now};

macro_rules! runs {
    ($columns:literal, $rest:literal) => {
        query(concat!(
            "SELECT project, number, title, started_by, started_at, ended_at, glance",
            $columns,
            ", (SELECT json_object('turns', count(*), 'dollars', sum(dollars), 'unpricedTurns', count(*) - count(dollars))
                FROM spending WHERE run = runs.id) AS spent,
                (SELECT tree FROM revisions WHERE (task, number) = (tasks.key, tasks.revision)) AS newest
             FROM runs JOIN tasks ON tasks.key = runs.task ",
            $rest
        ))
    };
}

#[derive(Clone, Debug)]
pub struct RunRecord {
    pub summary: RunSummary,
    pub task: TaskKey,
    pub folder: String,
    pub brief: Brief,
    pub casting: Casting,
    pub progress: Progress,
}

/// Who plays each role.
pub type Casting = BTreeMap<String, Player>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Player {
    pub agent: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub permissions: Permissions,
}

#[derive(Clone, Debug, Default)]
pub struct FindingMark {
    pub dismissal: Option<String>,
    pub filed_as: Option<TaskNumber>,
}

impl RunRecord {
    pub fn id(&self) -> RunId {
        self.summary.glance.id
    }
}

impl Store {
    pub async fn run(&self, project: ProjectId, id: RunId) -> Result<Option<RunRecord>> {
        let one = runs!(", task, folder, brief, casting, progress", "WHERE project = ? AND id = ?");
        Ok(one.bind(project.0).bind(id.0).try_map(|row| record(&row)).fetch_optional(&self.readers).await?)
    }

    /// Oldest first.
    pub async fn runs(&self, project: ProjectId, task: Option<TaskKey>) -> Result<Vec<RunSummary>> {
        let all = runs!("", "WHERE project = ? AND task = coalesce(?, task) ORDER BY id");
        let all = all.bind(project.0).bind(task.map(|key| key.0));
        Ok(all.try_map(|row| summary(&row)).fetch_all(&self.readers).await?)
    }

    pub async fn journal(&self, run: RunId) -> Result<Journal> {
        let answers = query_as("SELECT key, answer FROM run_answers WHERE run = ?").bind(run.0);
        Ok(answers
            .fetch_all(&self.readers)
            .await?
            .into_iter()
            .map(|(key, Json(answer))| (key, answer))
            .collect())
    }

    pub async fn finding_marks(&self, run: RunId) -> Result<BTreeMap<FindingId, FindingMark>> {
        let marks =
            query_as("SELECT finding, dismissal, filed_as FROM finding_marks WHERE run = ?").bind(run.0);
        let marks: Vec<(_, _, Option<u32>)> = marks.fetch_all(&self.readers).await?;
        let mark = |(id, dismissal, task): (_, _, Option<u32>)| {
            (id, FindingMark { dismissal, filed_as: task.map(TaskNumber) })
        };
        Ok(marks.into_iter().map(mark).collect())
    }

    /// In any of the task's runs.
    pub async fn dismissed_claims(&self, task: TaskKey) -> Result<Vec<Claim>> {
        let claims = query_scalar(
            "SELECT claim FROM finding_marks JOIN runs ON runs.id = run WHERE task = ? AND dismissal IS NOT NULL",
        );
        Ok(claims.bind(task.0).fetch_all(&self.readers).await?.into_iter().map(|Json(claim)| claim).collect())
    }
}

impl Tx<'_> {
    /// `day` is `2031/01/31`. The run is not whole until it has been saved.
    pub async fn add_run(
        &mut self,
        task: TaskKey,
        day: &str,
        by: &str,
        brief: &Brief,
        casting: &Casting,
    ) -> Result<RunId> {
        let insert = query_scalar(
            "INSERT INTO runs (task, folder, started_by, started_at, brief, casting, glance, progress)
             SELECT ?1, format('%s/run-%02d', ?2, count(*) + 1), ?3, ?4, ?5, ?6, 'null', '{}'
             FROM runs WHERE folder GLOB ?2 || '/*'
             RETURNING id",
        );
        let insert = insert.bind(task.0).bind(day).bind(by).bind(now()).bind(Json(brief)).bind(Json(casting));
        Ok(RunId(insert.fetch_one(&mut *self.sql).await?))
    }

    pub async fn save_run(&mut self, glance: &RunGlance, progress: &Progress) -> Result<()> {
        let update = query(
            "UPDATE runs SET glance = ?, progress = ?, ended_at = iif(?, coalesce(ended_at, ?), NULL) WHERE id = ?",
        );
        let update =
            update.bind(Json(glance)).bind(Json(progress)).bind(glance.outcome.is_some()).bind(now());
        update.bind(glance.id.0).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn answer(&mut self, run: RunId, key: &str, answer: &Answer) -> Result<()> {
        let insert = query("REPLACE INTO run_answers (run, key, answer) VALUES (?, ?, ?)");
        insert.bind(run.0).bind(key).bind(Json(answer)).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn forget_answer(&mut self, run: RunId, key: &str) -> Result<()> {
        query("DELETE FROM run_answers WHERE run = ? AND key = ?")
            .bind(run.0)
            .bind(key)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    pub async fn mark_finding(&mut self, run: RunId, finding: &Finding, mark: &FindingMark) -> Result<()> {
        let insert = query(
            "REPLACE INTO finding_marks (run, finding, claim, dismissal, filed_as) VALUES (?, ?, ?, ?, ?)",
        );
        let insert = insert.bind(run.0).bind(finding.id).bind(Json(&finding.claim)).bind(&mark.dismissal);
        insert.bind(mark.filed_as.map(|task| task.0)).execute(&mut *self.sql).await?;
        Ok(())
    }
}

fn summary(row: &SqliteRow) -> sqlx::Result<RunSummary> {
    let (mut glance, newest): (RunGlance, Option<&str>) = (row.json("glance")?, row.try_get("newest")?);
    glance.stale = glance.tree.as_ref().zip(newest).is_some_and(|(tree, newest)| tree.as_str() != newest);
    Ok(RunSummary {
        glance,
        project: ProjectId(row.try_get("project")?),
        task: TaskNumber(row.try_get("number")?),
        title: row.try_get("title")?,
        started_by: row.try_get("started_by")?,
        started_at: row.try_get("started_at")?,
        ended_at: row.try_get("ended_at")?,
        usage: row.json::<Usage>("spent")?,
    })
}

fn record(row: &SqliteRow) -> sqlx::Result<RunRecord> {
    Ok(RunRecord {
        summary: summary(row)?,
        task: TaskKey(row.try_get("task")?),
        folder: row.try_get("folder")?,
        brief: row.json("brief")?,
        casting: row.json("casting")?,
        progress: row.json("progress")?,
    })
}
