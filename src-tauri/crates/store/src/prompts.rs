//! Messages for a task's agent, and the turns that deliver them.

use muster_api::SlashCommand;
use sqlx::types::Json;
use sqlx::{FromRow, query, query_as, query_scalar};

use crate::{Result, Store, TaskKey, Tx, UndoStepId};

#[derive(FromRow)]
pub struct Prompt {
    id: i64,
    pub text: String,
    /// A slash command.
    pub verbatim: bool,
    pub delivered: bool,
}

impl Store {
    /// Oldest first, without those of undone verdicts.
    pub async fn prompts(&self, task: TaskKey) -> Result<Vec<Prompt>> {
        let prompts = query_as(
            "SELECT prompts.id, text, verbatim, turn IS NOT NULL AS delivered
             FROM prompts LEFT JOIN steps ON steps.id = step
             WHERE prompts.task = ? AND undone IS NOT 1 ORDER BY prompts.id",
        );
        Ok(prompts.bind(task).fetch_all(&self.readers).await?)
    }

    pub async fn slash_commands(&self, task: TaskKey) -> Result<Vec<SlashCommand>> {
        let list = query_scalar("SELECT commands FROM slash_commands WHERE task = ?").bind(task);
        Ok(list.fetch_optional(&self.readers).await?.map(|Json(commands)| commands).unwrap_or_default())
    }

    /// 0 before the first.
    pub async fn last_turn(&self, task: TaskKey) -> Result<u32> {
        let last = query_scalar("SELECT coalesce(max(number), 0) FROM turns WHERE task = ?").bind(task);
        Ok(last.fetch_one(&self.readers).await?)
    }

    pub async fn log_offset(&self, task: TaskKey, turn: u32) -> Result<Option<u64>> {
        let offset =
            query_scalar("SELECT log_offset FROM turns WHERE task = ? AND number = ?").bind(task).bind(turn);
        Ok(offset.fetch_optional(&self.readers).await?)
    }
}

impl Tx<'_> {
    pub async fn add_prompt(&mut self, task: TaskKey, step: Option<UndoStepId>, text: &str) -> Result<()> {
        let insert = query("INSERT INTO prompts (task, step, text) VALUES (?, ?, ?)");
        insert.bind(task).bind(step).bind(text).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn add_slash_command(&mut self, task: TaskKey, text: &str) -> Result<()> {
        let insert = query("INSERT INTO prompts (task, text, verbatim) VALUES (?, ?, 1)");
        insert.bind(task).bind(text).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn set_slash_commands(&mut self, task: TaskKey, commands: &[SlashCommand]) -> Result<()> {
        let put = query("REPLACE INTO slash_commands (task, commands) VALUES (?, ?)");
        put.bind(task).bind(Json(commands)).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Begins a turn, which delivers `prompts`, and the attachments unless it is for a slash command.
    pub async fn add_turn(
        &mut self,
        task: TaskKey,
        turn: u32,
        log_offset: u64,
        prompts: &[&Prompt],
    ) -> Result<()> {
        let insert = query("INSERT INTO turns (task, number, log_offset) VALUES (?, ?, ?)");
        insert.bind(task).bind(turn).bind(log_offset as i64).execute(&mut *self.sql).await?;
        for prompt in prompts {
            query("UPDATE prompts SET turn = ? WHERE id = ?")
                .bind(turn)
                .bind(prompt.id)
                .execute(&mut *self.sql)
                .await?;
        }
        if prompts.iter().all(|prompt| !prompt.verbatim) {
            let deliver = query("UPDATE attachments SET turn = ? WHERE task = ? AND turn IS NULL");
            deliver.bind(turn).bind(task).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// Makes what a turn delivered wait again, when the agent may never have read it. A slash command doesn't.
    pub async fn redeliver(&mut self, task: TaskKey, turn: u32) -> Result<()> {
        for update in [
            "UPDATE prompts SET turn = NULL WHERE task = ? AND turn = ? AND NOT verbatim",
            "UPDATE attachments SET turn = NULL WHERE task = ? AND turn = ?",
        ] {
            query(update).bind(task).bind(turn).execute(&mut *self.sql).await?;
        }
        Ok(())
    }
}
