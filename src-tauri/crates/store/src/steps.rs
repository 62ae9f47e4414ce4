//! Each actor's undo stack on a task, and the marks that its steps made.

use muster_domain::RevisionNumber;
use muster_domain::lifecycle::State;
use muster_domain::mark::Mark;
use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, query, query_scalar};

use crate::columns::Columns;
use crate::{Result, Store, TaskKey, Tx};

#[derive(Clone, Copy, Debug)]
pub struct StepId(pub(crate) i64);

pub struct Step {
    pub id: StepId,
    /// Completes "Undo …".
    pub label: String,
    pub effect: Effect,
}

/// What a step did besides making marks.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Effect {
    Decision,
    Restore {
        from: RevisionNumber,
        to: RevisionNumber,
    },
    Verdict {
        from: RevisionNumber,
        to: RevisionNumber,
        before: Box<State>,
        after: Box<State>,
    },
    /// Accepted hunks were merged, so nothing from before can be undone.
    Landed,
    /// By Muster, after a conflict or a failed merge.
    SentBack {
        before: Box<State>,
        after: Box<State>,
    },
}

impl Store {
    /// The marks of the steps that stand, oldest first.
    pub async fn marks(&self, task: TaskKey) -> Result<Vec<Mark>> {
        self.marks_if(task, None).await
    }

    /// The marks that would stand if `toggled` were undone, or redone.
    pub async fn marks_if(&self, task: TaskKey, toggled: Option<StepId>) -> Result<Vec<Mark>> {
        let marks = query(
            "SELECT mark FROM steps JOIN marks ON step = steps.id
             WHERE task = ? AND undone = (steps.id IS ?) ORDER BY marks.id",
        );
        let marks = marks.bind(task.0).bind(toggled.map(|step| step.0));
        Ok(marks.try_map(|row: SqliteRow| row.json("mark")).fetch_all(&self.readers).await?)
    }

    pub async fn step_to_undo(&self, task: TaskKey, actor: &str) -> Result<Option<Step>> {
        self.step(
            "SELECT * FROM steps WHERE task = ? AND actor = ? AND NOT undone ORDER BY id DESC LIMIT 1",
            task,
            actor,
        )
        .await
    }

    pub async fn step_to_redo(&self, task: TaskKey, actor: &str) -> Result<Option<Step>> {
        self.step(
            "SELECT * FROM steps WHERE task = ? AND actor = ? AND undone ORDER BY id LIMIT 1",
            task,
            actor,
        )
        .await
    }

    /// The revision that the actor's last verdict left.
    pub async fn last_review(&self, task: TaskKey, actor: &str) -> Result<Option<RevisionNumber>> {
        let last = query_scalar(
            "SELECT effect ->> 'to' FROM steps
             WHERE task = ? AND actor = ? AND NOT undone AND effect ->> 'kind' = 'verdict' ORDER BY id DESC LIMIT 1",
        );
        Ok(last.bind(task.0).bind(actor).fetch_optional(&self.readers).await?.map(RevisionNumber))
    }

    async fn step(&self, select: &'static str, task: TaskKey, actor: &str) -> Result<Option<Step>> {
        let step = query(select).bind(task.0).bind(actor).try_map(|row: SqliteRow| {
            Ok(Step {
                id: StepId(row.try_get("id")?),
                label: row.try_get("label")?,
                effect: row.json("effect")?,
            })
        });
        Ok(step.fetch_optional(&self.readers).await?)
    }
}

impl Tx<'_> {
    /// A new step ends the chance to redo the actor's undone ones.
    pub async fn add_step(
        &mut self,
        task: TaskKey,
        actor: &str,
        label: &str,
        effect: &Effect,
        marks: &[Mark],
    ) -> Result<StepId> {
        let discard = query("DELETE FROM steps WHERE task = ? AND actor = ? AND undone");
        discard.bind(task.0).bind(actor).execute(&mut *self.sql).await?;
        let insert = query("INSERT INTO steps (task, actor, label, effect) VALUES (?, ?, ?, ?)");
        let insert = insert.bind(task.0).bind(actor).bind(label).bind(Json(effect));
        let id = insert.execute(&mut *self.sql).await?.last_insert_rowid();
        let insert = query("INSERT INTO marks (step, mark) SELECT ?, value FROM json_each(?) ORDER BY key");
        insert.bind(id).bind(Json(marks)).execute(&mut *self.sql).await?;
        Ok(StepId(id))
    }

    /// Undoes a step that stands, or redoes one that doesn't. Its prompt, if any, is due again.
    pub async fn toggle_step(&mut self, step: StepId) -> Result<()> {
        query("UPDATE steps SET undone = NOT undone WHERE id = ?")
            .bind(step.0)
            .execute(&mut *self.sql)
            .await?;
        query("UPDATE prompts SET turn = NULL WHERE step = ?").bind(step.0).execute(&mut *self.sql).await?;
        Ok(())
    }
}
