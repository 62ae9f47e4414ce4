//! Messages for a task's agent, and the turns that deliver them.

use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query, query_scalar};

use crate::{Result, StepId, Store, TaskKey, Tx};

pub struct Prompt {
    pub text: String,
    pub delivered: bool,
}

impl Store {
    /// Oldest first, without those of undone verdicts.
    pub async fn prompts(&self, task: TaskKey) -> Result<Vec<Prompt>> {
        let prompts = query(
            "SELECT text, turn IS NOT NULL AS delivered FROM prompts LEFT JOIN steps ON steps.id = step
             WHERE prompts.task = ? AND undone IS NOT 1 ORDER BY prompts.id",
        );
        let prompts = prompts.bind(task.0).try_map(|row: SqliteRow| {
            Ok(Prompt { text: row.try_get("text")?, delivered: row.try_get("delivered")? })
        });
        Ok(prompts.fetch_all(&self.readers).await?)
    }

    /// 0 before the first.
    pub async fn last_turn(&self, task: TaskKey) -> Result<u32> {
        let last = query_scalar("SELECT coalesce(max(number), 0) FROM turns WHERE task = ?").bind(task.0);
        Ok(last.fetch_one(&self.readers).await?)
    }

    pub async fn log_offset(&self, task: TaskKey, turn: u32) -> Result<Option<u64>> {
        let offset = query_scalar("SELECT log_offset FROM turns WHERE task = ? AND number = ?")
            .bind(task.0)
            .bind(turn);
        Ok(offset.fetch_optional(&self.readers).await?)
    }
}

impl Tx<'_> {
    pub async fn add_prompt(&mut self, task: TaskKey, step: Option<StepId>, text: &str) -> Result<()> {
        let insert = query("INSERT INTO prompts (task, step, text) VALUES (?, ?, ?)");
        insert.bind(task.0).bind(step.map(|step| step.0)).bind(text).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Begins a turn, which delivers every prompt that was waiting.
    pub async fn add_turn(&mut self, task: TaskKey, turn: u32, log_offset: u64) -> Result<()> {
        let insert = query("INSERT INTO turns (task, number, log_offset) VALUES (?, ?, ?)");
        insert.bind(task.0).bind(turn).bind(log_offset as i64).execute(&mut *self.sql).await?;
        let deliver = query("UPDATE prompts SET turn = ? WHERE task = ? AND turn IS NULL");
        deliver.bind(turn).bind(task.0).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Makes a turn's prompts wait again, when the agent may never have read them.
    pub async fn redeliver(&mut self, task: TaskKey, turn: u32) -> Result<()> {
        let update = query("UPDATE prompts SET turn = NULL WHERE task = ? AND turn = ?");
        update.bind(task.0).bind(turn).execute(&mut *self.sql).await?;
        Ok(())
    }
}
