//! Workflow runs: their journals, how far each has come, and the person's marks on their findings.

use std::collections::BTreeMap;

use muster_api::{Permissions, RunGlance, RunSummary};
use muster_domain::workflow::{Answer, Dismissal, Finding, FindingId, Journal, Progress, RunBrief};
use muster_domain::{ObjectId, ProjectId, RunId, TaskNumber};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{FromRow, query, query_as, query_scalar};

use crate::{Result, Store, TaskKey, Tx, now};

macro_rules! runs {
    ($columns:literal, $rest:literal) => {
        query_as(concat!(
            "SELECT project, number, title, started_by, started_at, ended_at, glance",
            $columns,
            ", (SELECT json_object('turns', count(*), 'dollars', sum(dollars), 'unpricedTurns', count(*) - count(dollars))
                FROM spending WHERE run = runs.id) AS usage,
                (SELECT tree FROM revisions WHERE (task, number) = (tasks.key, tasks.revision)) AS newest
             FROM runs JOIN tasks ON tasks.key = runs.task ",
            $rest
        ))
    };
}

#[derive(Clone, Debug, FromRow)]
pub struct RunRecord {
    #[sqlx(flatten, try_from = "SummaryRow")]
    pub summary: RunSummary,
    pub task: TaskKey,
    pub folder: String,
    #[sqlx(json)]
    pub brief: RunBrief,
    #[sqlx(json)]
    pub casting: Casting,
    /// As its workflow left it. What the person has done about its findings is kept apart.
    #[sqlx(json)]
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

#[derive(Clone, Debug, FromRow)]
pub struct DismissalRecord {
    pub run: RunId,
    pub finding: FindingId,
    #[sqlx(json)]
    pub dismissal: Dismissal,
    /// It may be empty.
    pub reason: String,
}

impl RunRecord {
    pub fn id(&self) -> RunId {
        self.summary.glance.id
    }
}

impl Store {
    pub async fn run(&self, project: ProjectId, id: RunId) -> Result<Option<RunRecord>> {
        let one = runs!(", task, folder, brief, casting, progress", "WHERE project = ? AND id = ?");
        Ok(one.bind(project).bind(id).fetch_optional(&self.readers).await?)
    }

    /// Oldest first.
    pub async fn runs(&self, project: ProjectId, task: Option<TaskKey>) -> Result<Vec<RunSummary>> {
        let all = runs!("", "WHERE project = ? AND task = coalesce(?, task) ORDER BY id");
        let all = all.bind(project).bind(task);
        let rows: Vec<SummaryRow> = all.fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(RunSummary::from).collect())
    }

    pub async fn journal(&self, run: RunId) -> Result<Journal> {
        let answers = query_as("SELECT key, answer FROM run_answers WHERE run = ?").bind(run);
        Ok(answers
            .fetch_all(&self.readers)
            .await?
            .into_iter()
            .map(|(key, Json(answer))| (key, answer))
            .collect())
    }

    /// The tasks that the person has made of its findings.
    pub async fn filed_findings(&self, run: RunId) -> Result<BTreeMap<FindingId, TaskNumber>> {
        let filed =
            query_as("SELECT finding, filed_as FROM finding_marks WHERE run = ? AND filed_as NOT NULL");
        Ok(filed.bind(run).fetch_all(&self.readers).await?.into_iter().collect())
    }

    /// In any of the task's runs.
    pub async fn dismissals(&self, task: TaskKey) -> Result<Vec<DismissalRecord>> {
        let all = query_as(
            "SELECT run, finding, claim AS dismissal, dismissal AS reason
             FROM finding_marks JOIN runs ON runs.id = run
             WHERE task = ? AND finding_marks.dismissal NOT NULL ORDER BY run, finding",
        );
        Ok(all.bind(task).fetch_all(&self.readers).await?)
    }

    /// Those with a run whose glance was stored before glances counted risks.
    pub async fn tasks_with_old_runs(&self) -> Result<Vec<TaskKey>> {
        let tasks = query_scalar("SELECT DISTINCT task FROM runs WHERE glance ->> 'risks' IS NULL");
        Ok(tasks.fetch_all(&self.readers).await?)
    }
}

impl Tx<'_> {
    /// `day` is `2031/01/31`. The run is not whole until it has been saved.
    pub async fn add_run(
        &mut self,
        task: TaskKey,
        day: &str,
        by: &str,
        brief: &RunBrief,
        casting: &Casting,
    ) -> Result<RunId> {
        let insert = query_scalar(
            "INSERT INTO runs (task, folder, started_by, started_at, brief, casting, glance, progress)
             SELECT ?1, format('%s/run-%02d', ?2, count(*) + 1), ?3, ?4, ?5, ?6, 'null', '{}'
             FROM runs WHERE folder GLOB ?2 || '/*'
             RETURNING id",
        );
        let insert = insert.bind(task).bind(day).bind(by).bind(now()).bind(Json(brief)).bind(Json(casting));
        Ok(insert.fetch_one(&mut *self.sql).await?)
    }

    pub async fn save_run(&mut self, glance: &RunGlance, progress: &Progress) -> Result<()> {
        let update = query(
            "UPDATE runs SET glance = ?, progress = ?, ended_at = iif(?, coalesce(ended_at, ?), NULL) WHERE id = ?",
        );
        let update =
            update.bind(Json(glance)).bind(Json(progress)).bind(glance.outcome.is_some()).bind(now());
        update.bind(glance.id).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn answer(&mut self, run: RunId, key: &str, answer: &Answer) -> Result<()> {
        let insert = query("REPLACE INTO run_answers (run, key, answer) VALUES (?, ?, ?)");
        insert.bind(run).bind(key).bind(Json(answer)).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn forget_answer(&mut self, run: RunId, key: &str) -> Result<()> {
        query("DELETE FROM run_answers WHERE run = ? AND key = ?")
            .bind(run)
            .bind(key)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    pub async fn dismiss_finding(&mut self, run: RunId, finding: &Finding, reason: &str) -> Result<()> {
        let upsert = query(
            "INSERT INTO finding_marks (run, finding, claim, dismissal) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET claim = ?3, dismissal = ?4",
        );
        let upsert = upsert.bind(run).bind(finding.id).bind(Json(Dismissal::of(finding))).bind(reason);
        upsert.execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn undismiss_finding(&mut self, run: RunId, finding: FindingId) -> Result<()> {
        let update = query("UPDATE finding_marks SET dismissal = NULL WHERE run = ? AND finding = ?");
        update.bind(run).bind(finding).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn file_finding(&mut self, run: RunId, finding: &Finding, task: TaskNumber) -> Result<()> {
        let upsert = query(
            "INSERT INTO finding_marks (run, finding, claim, filed_as) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET filed_as = ?4",
        );
        let upsert = upsert.bind(run).bind(finding.id).bind(Json(&finding.claim)).bind(task);
        upsert.execute(&mut *self.sql).await?;
        Ok(())
    }
}

#[derive(FromRow)]
struct SummaryRow {
    #[sqlx(flatten)]
    summary: RunSummary,
    /// The tree of the task's newest revision.
    newest: Option<ObjectId>,
}

impl From<SummaryRow> for RunSummary {
    fn from(SummaryRow { mut summary, newest }: SummaryRow) -> Self {
        let glance = &mut summary.glance;
        glance.stale = glance.tree.as_ref().zip(newest).is_some_and(|(tree, newest)| *tree != newest);
        summary
    }
}
