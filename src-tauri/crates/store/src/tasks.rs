//! Tasks.

use std::collections::BTreeMap;
use std::path::PathBuf;

use muster_api::{Permissions, PlanState, Problem, RunState, Timestamp, Usage};
use muster_domain::lifecycle::{Column, State, Status};
use muster_domain::review::Counts;
use muster_domain::{GoalId, ProjectId, RepoPath, RevisionNumber, TaskNumber};
use serde::{Deserialize, Serialize};
use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::types::Json;
use sqlx::{Row, Sqlite, query};

use crate::columns::{Columns, word};
use crate::{Gates, Result, Store, Teamwork, Tx, now};

/// Names a task across projects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskKey(pub(crate) i64);

#[derive(Clone, Debug)]
pub struct TaskRecord {
    pub key: TaskKey,
    pub project: ProjectId,
    pub number: TaskNumber,
    pub uuid: String,
    pub title: String,
    pub description: String,
    pub labels: Vec<String>,
    /// Saving the task leaves it alone.
    pub position: f64,
    pub target: String,
    pub state: State,
    pub assignment: Assignment,
    pub workspace: Workspace,
    /// The newest one.
    pub revision: Option<RevisionNumber>,
    pub counts: Counts,
    pub sent_back: u32,
    pub run_state: RunState,
    pub run_problem: Option<Problem>,
    pub merge_problem: Option<Problem>,
    pub gates: Gates,
    pub goal: Option<GoalId>,
    pub teamwork: Teamwork,
    /// Saving the task leaves it alone.
    pub usage: Usage,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl TaskRecord {
    pub fn is_ready_to_run(&self, now: Timestamp) -> bool {
        let is_paused = self.assignment.resume_at.is_some_and(|resume_at| resume_at > now);
        self.run_state == RunState::Queued
            && !is_paused
            && !self.gates.is_setting_up()
            && !self.gates.is_in_workflow()
    }

    /// Whether anything is under way for it, or about to be.
    pub fn is_busy(&self) -> bool {
        self.run_state.is_busy() || self.gates.is_busy() || self.teamwork.is_busy()
    }

    /// Its files are neither being written nor checked, so others can take them up.
    pub fn is_settled(&self) -> bool {
        !self.run_state.is_busy() && !self.gates.is_checking() && !self.gates.is_in_workflow()
    }

    /// It is in review, and no agent is at it.
    pub fn awaits_reviewers(&self) -> bool {
        self.state.column() == Column::Review && !self.teamwork.is_under_review()
    }

    pub fn waits_to_start(&self) -> bool {
        self.teamwork.starts_itself && self.state.is_open() && self.state.status() == Status::Pending
    }

    /// Whether the scheduler has anything to do for it.
    fn is_due(&self) -> bool {
        let is_proposed = self.state.is_open() && self.gates.open_pull_request().is_some();
        self.is_busy() || self.waits_to_start() || is_proposed
    }
}

/// Who does the work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Assignment {
    pub owner: Option<String>,
    /// These override the owner's.
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub permissions: Option<Permissions>,
    pub plan: Option<PlanState>,
    /// While a rate limit holds the queued turn back.
    pub resume_at: Option<Timestamp>,
    /// How many turns in a row have met one.
    pub limited_turns: u32,
    /// Started by hand: no agent is woken until one is asked for.
    pub manual: bool,
    pub conversation: Option<Conversation>,
}

impl Assignment {
    pub fn is_delegated(&self) -> bool {
        !self.manual && (self.owner.is_some() || self.agent.is_some())
    }

    pub fn is_planning(&self) -> bool {
        self.is_delegated() && matches!(self.plan, Some(PlanState::Asked | PlanState::Proposed))
    }
}

/// An ACP session that a later process of the same agent can resume.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub agent: String,
    pub session: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Workspace {
    pub branch: Option<String>,
    pub worktree: Option<Location>,
    /// Paths that snapshots leave out, because they were copied in, or ignored until a rejection exposed them.
    pub withheld: Vec<RepoPath>,
    /// Where the last removal of the worktree left what no revision holds.
    pub salvaged: Option<PathBuf>,
    pub ports: BTreeMap<String, u16>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Location {
    pub path: PathBuf,
    pub git_dir: PathBuf,
}

impl Store {
    pub async fn task(&self, key: TaskKey) -> Result<TaskRecord> {
        let found = query("SELECT * FROM tasks WHERE key = ?").bind(key.0).try_map(|row| task(&row));
        Ok(found.fetch_one(&self.readers).await?)
    }

    /// By its number, with or without `#`, or by its UUID.
    pub async fn find_task(&self, project: ProjectId, name: &str) -> Result<Option<TaskRecord>> {
        let found = match name.parse::<TaskNumber>() {
            Ok(number) => {
                query("SELECT * FROM tasks WHERE project = ? AND number = ?").bind(project.0).bind(number.0)
            }
            Err(_) => query("SELECT * FROM tasks WHERE project = ? AND uuid = ?").bind(project.0).bind(name),
        };
        Ok(self.select_tasks(found).await?.pop())
    }

    pub async fn tasks(&self, project: ProjectId) -> Result<Vec<TaskRecord>> {
        self.select_tasks(
            query("SELECT * FROM tasks WHERE project = ? ORDER BY coalesce(position, number)")
                .bind(project.0),
        )
        .await
    }

    pub async fn deleted_tasks(&self, project: ProjectId) -> Result<Vec<TaskRecord>> {
        let deleted = "SELECT * FROM tasks WHERE project = ? AND state ->> 'deleted' ORDER BY coalesce(position, number)";
        self.select_tasks(query(deleted).bind(project.0)).await
    }

    /// Those that have not ended, less those that nobody has tried to start.
    pub async fn tasks_under_way(&self, project: ProjectId) -> Result<Vec<TaskRecord>> {
        let under_way =
            "SELECT * FROM tasks WHERE project = ? AND (revision IS NOT NULL OR run_state != 'idle')
                         AND state ->> 'ending' IS NULL ORDER BY coalesce(position, number)";
        self.select_tasks(query(under_way).bind(project.0)).await
    }

    pub async fn tasks_in(&self, run_state: RunState) -> Result<Vec<TaskRecord>> {
        self.select_tasks(query("SELECT * FROM tasks WHERE run_state = ?").bind(word(run_state))).await
    }

    pub async fn tasks_of(&self, goal: GoalId) -> Result<Vec<TaskRecord>> {
        self.select_tasks(query("SELECT * FROM tasks WHERE goal = ? ORDER BY number").bind(goal.0)).await
    }

    pub async fn due_tasks(&self) -> Result<Vec<TaskRecord>> {
        let due = "SELECT * FROM tasks WHERE due AND project NOT IN (SELECT id FROM projects WHERE removed)
                   ORDER BY coalesce(position, number)";
        self.select_tasks(query(due)).await
    }

    pub async fn tasks_with_a_worktree(&self) -> Result<Vec<TaskRecord>> {
        self.select_tasks(query("SELECT * FROM tasks WHERE workspace ->> 'worktree' IS NOT NULL")).await
    }

    async fn select_tasks(&self, select: Query<'_, Sqlite, SqliteArguments>) -> Result<Vec<TaskRecord>> {
        Ok(select.try_map(|row| task(&row)).fetch_all(&self.readers).await?)
    }
}

impl Tx<'_> {
    /// A pending task with the project's next number.
    pub async fn add_task(
        &mut self,
        project: ProjectId,
        uuid: &str,
        (title, description): (&str, &str),
        target: &str,
        assignment: &Assignment,
    ) -> Result<TaskRecord> {
        let insert = query(
            "INSERT INTO tasks (project, number, uuid, title, description, target, state, assignment, workspace,
                                counts, sent_back, run_state, run_problem, merge_problem, created_at, updated_at)
             VALUES (?1, (SELECT coalesce(max(number), 0) + 1 FROM tasks WHERE project = ?1), ?2, ?3, ?4, ?5,
                     '{}', ?6, '{}', ?7, 0, ?8, 'null', 'null', ?9, ?9)
             RETURNING *",
        )
        .bind(project.0)
        .bind(uuid)
        .bind(title)
        .bind(description)
        .bind(target)
        .bind(Json(assignment))
        .bind(Json(Counts::default()))
        .bind(word(RunState::Idle))
        .bind(now());
        Ok(insert.try_map(|row| task(&row)).fetch_one(&mut *self.sql).await?)
    }

    /// The task that was made under `name`, and a digest of the request that made it.
    pub async fn task_with_key(
        &mut self,
        project: ProjectId,
        name: &str,
    ) -> Result<Option<(TaskKey, String)>> {
        let found = sqlx::query_as("SELECT task, request FROM task_keys WHERE project = ? AND name = ?");
        let found = found.bind(project.0).bind(name).fetch_optional(&mut *self.sql).await?;
        Ok(found.map(|(task, request)| (TaskKey(task), request)))
    }

    pub async fn add_task_key(&mut self, task: &TaskRecord, name: &str, request: &str) -> Result<()> {
        let insert = query("INSERT INTO task_keys (project, name, task, request) VALUES (?, ?, ?, ?)");
        insert.bind(task.project.0).bind(name).bind(task.key.0).bind(request).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn save_task(&mut self, task: &TaskRecord) -> Result<()> {
        let update = query(
            "UPDATE tasks SET title = ?, description = ?, target = ?, state = ?, assignment = ?, workspace = ?, revision = ?,
                              counts = ?, sent_back = ?, run_state = ?, run_problem = ?, merge_problem = ?,
                              gates = ?, goal = ?, teamwork = ?, due = ?, updated_at = ?, labels = ?
             WHERE key = ?",
        )
        .bind(&task.title)
        .bind(&task.description)
        .bind(&task.target)
        .bind(Json(&task.state))
        .bind(Json(&task.assignment))
        .bind(Json(&task.workspace))
        .bind(task.revision.map(|revision| revision.0))
        .bind(Json(task.counts))
        .bind(task.sent_back)
        .bind(word(task.run_state))
        .bind(Json(&task.run_problem))
        .bind(Json(&task.merge_problem))
        .bind(Json(&task.gates))
        .bind(task.goal.map(|goal| goal.0))
        .bind(Json(&task.teamwork))
        .bind(task.is_due())
        .bind(task.updated_at)
        .bind(Json(&task.labels))
        .bind(task.key.0);
        update.execute(&mut *self.sql).await?;
        Ok(())
    }
}

fn task(row: &SqliteRow) -> sqlx::Result<TaskRecord> {
    Ok(TaskRecord {
        key: TaskKey(row.try_get("key")?),
        project: ProjectId(row.try_get("project")?),
        number: TaskNumber(row.try_get("number")?),
        uuid: row.try_get("uuid")?,
        title: row.try_get("title")?,
        description: row.try_get("description")?,
        labels: row.json("labels")?,
        position: row
            .try_get::<Option<f64>, _>("position")?
            .unwrap_or(row.try_get::<u32, _>("number")?.into()),
        target: row.try_get("target")?,
        state: row.json("state")?,
        assignment: row.json("assignment")?,
        workspace: row.json("workspace")?,
        revision: row.optional_id("revision", RevisionNumber)?,
        counts: row.json("counts")?,
        sent_back: row.try_get("sent_back")?,
        run_state: row.word("run_state")?,
        run_problem: row.json("run_problem")?,
        merge_problem: row.json("merge_problem")?,
        gates: row.json("gates")?,
        goal: row.optional_id("goal", GoalId)?,
        teamwork: row.json("teamwork")?,
        usage: row.json("usage")?,
        created_at: row.try_get("created_at")?,
        updated_at: row.try_get("updated_at")?,
    })
}
