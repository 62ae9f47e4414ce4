//! Messages, and their way to a member's desk.

use muster_api::Message;
use muster_domain::actor::{PERSON, SYSTEM};
use muster_domain::history::Happening;
use muster_domain::team::Summons;
use muster_domain::{GoalId, MessageId, ProjectId, TaskNumber};

use sqlx::{query, query_as, query_scalar};

use crate::{Result, Store, Tx, now};

const PAGE: u32 = 200;

/// What the recipient's desk has to do about a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, sqlx::Type)]
#[sqlx(rename_all = "camelCase")]
pub enum Delivery {
    /// It is for the person, or reaches its recipient in a task.
    #[default]
    None,
    /// It is read whenever the desk next has a turn.
    Quiet,
    Wake,
    /// It becomes `Wake` when its goal is started again.
    Held,
}

/// A message that a desk has yet to read.
#[derive(sqlx::FromRow)]
pub struct Letter {
    #[sqlx(flatten)]
    pub message: Message,
    pub delivery: Delivery,
}

/// A message that has yet to be sent.
#[derive(Clone, Debug, Default)]
pub struct OutgoingMessage {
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
        let page = query_as(
            "SELECT * FROM (SELECT * FROM messages WHERE project = ? AND id < ? ORDER BY id DESC LIMIT ?) ORDER BY id",
        );
        let page = page.bind(project).bind(before.unwrap_or(MessageId(u32::MAX))).bind(PAGE);
        Ok(page.fetch_all(&self.readers).await?)
    }

    pub async fn message(&self, project: ProjectId, id: MessageId) -> Result<Option<Message>> {
        let one = query_as("SELECT * FROM messages WHERE project = ? AND id = ?").bind(project).bind(id);
        Ok(one.fetch_optional(&self.readers).await?)
    }

    pub async fn newest_message(&self) -> Result<Option<MessageId>> {
        Ok(query_scalar("SELECT max(id) FROM messages").fetch_one(&self.readers).await?)
    }

    pub async fn open_questions(&self, project: ProjectId) -> Result<Vec<Message>> {
        let open =
            query_as("SELECT * FROM messages WHERE project = ? AND question ORDER BY id").bind(project);
        Ok(open.fetch_all(&self.readers).await?)
    }

    /// Those that the member's desk has yet to read, oldest first.
    pub async fn unread(&self, project: ProjectId, member: &str) -> Result<Vec<Letter>> {
        let unread = query_as(
            "SELECT * FROM messages
             WHERE project = ? AND recipient = ? AND turn IS NULL AND delivery IN ('quiet', 'wake') ORDER BY id",
        );
        Ok(unread.bind(project).bind(member).fetch_all(&self.readers).await?)
    }

    /// The messages that have woken a desk, and that it is reading now or has yet to.
    pub async fn summonses(&self, project: ProjectId) -> Result<Vec<Summons>> {
        let all = query_as(
            "SELECT name AS recipient, task, goal, turn NOT NULL AS is_being_read
             FROM members CROSS JOIN messages ON (messages.project, recipient) = (members.project, name)
             WHERE members.project = ? AND delivery = 'wake'
                 AND (turn IS NULL OR turn = iif(desk ->> '$.standing.state' = 'running', desk ->> 'turns', NULL))",
        );
        Ok(all.bind(project).fetch_all(&self.readers).await?)
    }

    /// All that is about the goal and none of its tasks, oldest first.
    pub async fn messages_about_goal(&self, goal: GoalId) -> Result<Vec<Message>> {
        let all = query_as("SELECT * FROM messages WHERE goal = ? AND task IS NULL ORDER BY id").bind(goal);
        Ok(all.fetch_all(&self.readers).await?)
    }

    /// What `member` has written of the task or been told of it, oldest first.
    pub async fn messages_about_task(
        &self,
        project: ProjectId,
        task: TaskNumber,
        member: &str,
    ) -> Result<Vec<Message>> {
        let all = query_as(
            "SELECT * FROM messages WHERE project = ? AND task = ? AND ? IN (sender, recipient) ORDER BY id",
        );
        Ok(all.bind(project).bind(task).bind(member).fetch_all(&self.readers).await?)
    }

    /// How many two agents have exchanged since the person last wrote, or the lead last heard of a task's progress.
    pub async fn exchanged(&self, project: ProjectId, a: &str, b: &str) -> Result<u32> {
        let count = query_scalar(
            "SELECT count(*) FROM messages
             WHERE project = ?1 AND (sender, recipient) IN (VALUES (?2, ?3), (?3, ?2)) AND id > coalesce((
                 SELECT max(id) FROM messages WHERE project = ?1 AND (sender = ?4 OR (sender = ?5 AND recipient != ?4))
             ), 0)",
        );
        Ok(count.bind(project).bind(a).bind(b).bind(PERSON).bind(SYSTEM).fetch_one(&self.readers).await?)
    }
}

impl Tx<'_> {
    pub async fn add_message(&mut self, project: ProjectId, message: &OutgoingMessage) -> Result<Message> {
        let insert = query_as(
            "INSERT INTO messages (project, sender, recipient, text, task, goal, reply_to, question, delivery, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *",
        )
        .bind(project)
        .bind(&message.from)
        .bind(&message.to)
        .bind(&message.text)
        .bind(message.task)
        .bind(message.goal)
        .bind(message.reply_to)
        .bind(message.is_question)
        .bind(message.delivery)
        .bind(now());
        let sent = insert.fetch_one(&mut *self.sql).await?;

        self.record(Some(project), None, &message.from, &Happening::MessagesChanged).await?;
        Ok(sent)
    }

    pub async fn settle_question(&mut self, Message { id, project, .. }: &Message) -> Result<()> {
        query("UPDATE messages SET question = 0 WHERE id = ?").bind(id).execute(&mut *self.sql).await?;
        self.record(Some(*project), None, SYSTEM, &Happening::MessagesChanged).await
    }

    /// Once a task has ended, or the person has answered it by other means.
    pub async fn settle_questions_about(&mut self, project: ProjectId, task: TaskNumber) -> Result<()> {
        let update = query("UPDATE messages SET question = 0 WHERE project = ? AND question AND task = ?");
        if update.bind(project).bind(task).execute(&mut *self.sql).await?.rows_affected() > 0 {
            self.record(Some(project), None, SYSTEM, &Happening::MessagesChanged).await?;
        }
        Ok(())
    }

    /// Settles those of `asker`'s questions about a task, or about a goal alone, whose recipient has written to it since.
    pub async fn settle_overtaken_questions(
        &mut self,
        project: ProjectId,
        asker: &str,
        (task, goal): (Option<TaskNumber>, Option<GoalId>),
    ) -> Result<()> {
        let update = query(
            "UPDATE messages AS asked SET question = 0
             WHERE project = ? AND question AND sender = ? AND task IS ? AND goal IS ? AND EXISTS (
                 SELECT 1 FROM messages WHERE id > asked.id AND project = asked.project
                     AND sender = asked.recipient AND recipient = asked.sender
             )",
        );
        let update = update.bind(project).bind(asker).bind(task).bind(goal);
        if update.execute(&mut *self.sql).await?.rows_affected() > 0 {
            self.record(Some(project), None, SYSTEM, &Happening::MessagesChanged).await?;
        }
        Ok(())
    }

    pub async fn mark_read(&mut self, messages: &[Message], turn: u32) -> Result<()> {
        for Message { id, .. } in messages {
            query("UPDATE messages SET turn = ? WHERE id = ?")
                .bind(turn)
                .bind(id)
                .execute(&mut *self.sql)
                .await?;
        }
        Ok(())
    }

    /// For a turn in which the agent may never have read them.
    pub async fn mark_unread(&mut self, project: ProjectId, member: &str, turn: u32) -> Result<()> {
        let update =
            query("UPDATE messages SET turn = NULL WHERE project = ? AND recipient = ? AND turn = ?");
        update.bind(project).bind(member).bind(turn).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Keeps the goal's messages from waking anyone, those that are being read included. What the person has written to the
    /// lead of their own accord is left out, since it may be about anything.
    pub async fn hold_messages_about(&mut self, goal: GoalId) -> Result<()> {
        let update = query(
            "UPDATE messages SET delivery = 'held' WHERE goal = ?1 AND delivery = 'wake'
                 AND (sender != 'user' OR reply_to NOT NULL OR id = (SELECT min(id) FROM messages WHERE goal = ?1))",
        );
        update.bind(goal).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Returns the recipients of those that are unread.
    pub async fn release_messages_about(&mut self, goal: GoalId) -> Result<Vec<String>> {
        let update = query_scalar(
            "UPDATE messages SET delivery = 'wake' WHERE goal = ? AND delivery = 'held'
             RETURNING iif(turn IS NULL, recipient, NULL)",
        );
        let recipients: Vec<Option<String>> = update.bind(goal).fetch_all(&mut *self.sql).await?;
        Ok(recipients.into_iter().flatten().collect())
    }

    /// For a member who is no longer the lead: it reads nothing more of goals, and asks nothing of them.
    pub async fn withdraw_goal_mail(&mut self, project: ProjectId, member: &str) -> Result<()> {
        for update in [
            "UPDATE messages SET delivery = 'none' WHERE project = ? AND recipient = ? AND goal NOT NULL",
            "UPDATE messages SET question = 0 WHERE project = ? AND sender = ? AND goal NOT NULL AND task IS NULL",
        ] {
            query(update).bind(project).bind(member).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    pub async fn has_cause_to_wake(&mut self, project: ProjectId, member: &str) -> Result<bool> {
        let any = query_scalar(
            "SELECT EXISTS (SELECT 1 FROM messages WHERE project = ? AND recipient = ? AND turn IS NULL AND delivery = 'wake')",
        );
        Ok(any.bind(project).bind(member).fetch_one(&mut *self.sql).await?)
    }
}
