//! Messages, and their way to a member's desk.

use muster_api::{Message, RunState};
use muster_domain::actor::{PERSON, SYSTEM};
use muster_domain::history::Happening;
use muster_domain::{GoalId, MessageId, ProjectId, TaskNumber};
use serde::Serialize;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query, query_scalar};

use crate::columns::{Columns, word};
use crate::{Result, Store, Tx, now};

const PAGE: u32 = 200;

/// What the recipient's desk has to do about a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Delivery {
    /// It is for the person, or reaches its recipient in a task.
    #[default]
    None,
    /// It is read whenever the desk next has a turn.
    Quiet,
    Wake,
}

/// A message that has yet to be sent.
#[derive(Clone, Debug, Default)]
pub struct Letter {
    pub from: String,
    pub to: String,
    pub text: String,
    pub task: Option<TaskNumber>,
    pub goal: Option<GoalId>,
    pub reply_to: Option<MessageId>,
    pub is_question: bool,
    pub delivery: Delivery,
}

impl Store {
    /// A page, oldest first.
    pub async fn messages_before(
        &self,
        project: ProjectId,
        before: Option<MessageId>,
    ) -> Result<Vec<Message>> {
        let page = query(
            "SELECT * FROM (SELECT * FROM messages WHERE project = ? AND id < ? ORDER BY id DESC LIMIT ?) ORDER BY id",
        );
        let page = page.bind(project.0).bind(before.map_or(u32::MAX, |id| id.0)).bind(PAGE);
        Ok(page.try_map(|row| message(&row)).fetch_all(&self.readers).await?)
    }

    pub async fn message(&self, project: ProjectId, id: MessageId) -> Result<Option<Message>> {
        let one = query("SELECT * FROM messages WHERE project = ? AND id = ?").bind(project.0).bind(id.0);
        Ok(one.try_map(|row| message(&row)).fetch_optional(&self.readers).await?)
    }

    pub async fn open_questions(&self, project: ProjectId) -> Result<Vec<Message>> {
        let open = query("SELECT * FROM messages WHERE project = ? AND question ORDER BY id").bind(project.0);
        Ok(open.try_map(|row| message(&row)).fetch_all(&self.readers).await?)
    }

    /// Those that the member's desk has yet to read, oldest first.
    pub async fn unread(&self, project: ProjectId, member: &str) -> Result<Vec<Message>> {
        let unread = query(
            "SELECT * FROM messages WHERE project = ? AND recipient = ? AND turn IS NULL AND delivery != 'none' ORDER BY id",
        );
        Ok(unread.bind(project.0).bind(member).try_map(|row| message(&row)).fetch_all(&self.readers).await?)
    }

    /// The tasks that the lead is reading of now, or is about to.
    pub async fn tasks_before_the_lead(&self, project: ProjectId) -> Result<Vec<TaskNumber>> {
        let numbers = query_scalar(
            "SELECT task FROM members JOIN messages ON (messages.project, recipient) = (members.project, name)
             WHERE members.project = ? AND role = 'lead' AND delivery = 'wake' AND task IS NOT NULL
                 AND desk ->> '$.standing.resume_at' IS NULL
                 AND desk ->> '$.standing.state' IN ('queued', 'running')
                 AND (turn IS NULL OR (turn = desk ->> 'turns' AND desk ->> '$.standing.state' = 'running'))",
        );
        Ok(numbers.bind(project.0).fetch_all(&self.readers).await?.into_iter().map(TaskNumber).collect())
    }

    /// How many two agents have exchanged since the person last wrote, or the lead last heard of a task's progress.
    pub async fn exchanged(&self, project: ProjectId, a: &str, b: &str) -> Result<u32> {
        let count = query_scalar(
            "SELECT count(*) FROM messages
             WHERE project = ?1 AND (sender, recipient) IN (VALUES (?2, ?3), (?3, ?2)) AND id > coalesce((
                 SELECT max(id) FROM messages WHERE project = ?1 AND (sender = ?4 OR (sender = ?5 AND recipient != ?4))
             ), 0)",
        );
        Ok(count.bind(project.0).bind(a).bind(b).bind(PERSON).bind(SYSTEM).fetch_one(&self.readers).await?)
    }
}

impl Tx<'_> {
    /// Also queues the recipient's desk, if the message is to wake it. Only the person wakes one that they have stopped.
    pub async fn send(&mut self, project: ProjectId, letter: &Letter) -> Result<Message> {
        let insert = query(
            "INSERT INTO messages (project, sender, recipient, text, task, goal, reply_to, question, delivery, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *",
        )
        .bind(project.0)
        .bind(&letter.from)
        .bind(&letter.to)
        .bind(&letter.text)
        .bind(letter.task.map(|number| number.0))
        .bind(letter.goal.map(|id| id.0))
        .bind(letter.reply_to.map(|id| id.0))
        .bind(letter.is_question)
        .bind(word(letter.delivery))
        .bind(now());
        let sent = insert.try_map(|row| message(&row)).fetch_one(&mut *self.sql).await?;
        if letter.delivery == Delivery::Wake {
            self.change_desk(project, &letter.to, |desk| {
                let state = desk.standing.state;
                if !state.is_busy() && (state != RunState::Stopped || letter.from == PERSON) {
                    desk.standing = RunState::Queued.into();
                }
            })
            .await?;
        }
        self.record(Some(project), None, &letter.from, &Happening::MessagesChanged).await.map(|()| sent)
    }

    pub async fn settle_question(&mut self, Message { id, project, to, .. }: &Message) -> Result<()> {
        query("UPDATE messages SET question = 0 WHERE id = ?").bind(id.0).execute(&mut *self.sql).await?;
        self.record(Some(*project), None, to, &Happening::MessagesChanged).await
    }

    /// Once a task has ended, or the person has answered it by other means.
    pub async fn settle_questions_about(&mut self, project: ProjectId, task: TaskNumber) -> Result<()> {
        let update = query("UPDATE messages SET question = 0 WHERE project = ? AND question AND task = ?");
        if update.bind(project.0).bind(task.0).execute(&mut *self.sql).await?.rows_affected() > 0 {
            self.record(Some(project), None, SYSTEM, &Happening::MessagesChanged).await?;
        }
        Ok(())
    }

    pub async fn mark_read(&mut self, messages: &[Message], turn: u32) -> Result<()> {
        for Message { id, .. } in messages {
            query("UPDATE messages SET turn = ? WHERE id = ?")
                .bind(turn)
                .bind(id.0)
                .execute(&mut *self.sql)
                .await?;
        }
        Ok(())
    }

    /// For a turn in which the agent may never have read them.
    pub async fn mark_unread(&mut self, project: ProjectId, member: &str, turn: u32) -> Result<()> {
        let update =
            query("UPDATE messages SET turn = NULL WHERE project = ? AND recipient = ? AND turn = ?");
        update.bind(project.0).bind(member).bind(turn).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// So that nothing more is done about a goal that the person has stopped.
    pub async fn withdraw_messages_about(&mut self, goal: GoalId) -> Result<()> {
        let update = query("UPDATE messages SET delivery = 'none', question = 0 WHERE goal = ?");
        update.bind(goal.0).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn has_cause_to_wake(&mut self, project: ProjectId, member: &str) -> Result<bool> {
        let any = query_scalar(
            "SELECT EXISTS (SELECT 1 FROM messages WHERE project = ? AND recipient = ? AND turn IS NULL AND delivery = 'wake')",
        );
        Ok(any.bind(project.0).bind(member).fetch_one(&mut *self.sql).await?)
    }
}

fn message(row: &SqliteRow) -> sqlx::Result<Message> {
    Ok(Message {
        id: MessageId(row.try_get("id")?),
        project: ProjectId(row.try_get("project")?),
        from: row.try_get("sender")?,
        to: row.try_get("recipient")?,
        text: row.try_get("text")?,
        task: row.optional_id("task", TaskNumber)?,
        goal: row.optional_id("goal", GoalId)?,
        reply_to: row.optional_id("reply_to", MessageId)?,
        open_question: row.try_get("question")?,
        created_at: row.try_get("created_at")?,
    })
}
