//! The tools for messages and briefings.

use muster_api::{MessageQuery, NewMessage, Task};
use muster_domain::lifecycle::{Column, Status};
use muster_engine::team::{clarification, goals, messages};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tool::{Audience, Board, Entry, Id, Outcome, Tool, brief};

const RECENT_MESSAGES: usize = 20;

pub fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<SendMessage>(),
        Entry::of::<SetClarification>(),
        Entry::of::<TaskBriefing>(),
        Entry::of::<MemberBriefing>(),
        Entry::of::<LeadBriefing>(),
    ]
}

/// Write to a member, to `lead`, or to `user` for the person. It returns at once: after a question, end your turn,
/// and the answer comes as your next. Send no acknowledgements, since each message wakes its reader.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SendMessage {
    to: String,
    /// Markdown; #12 links a task and @name a member
    text: String,
    /// The task that it is about, if not your own
    task_id: Option<Id>,
    /// The id of the message that it answers
    reply_to: Option<Id>,
    /// Whether you wait for an answer; by default, if the text has a question mark
    question: Option<bool>,
}

impl Tool for SendMessage {
    const NAME: &str = "message_send";

    async fn call(self, board: &Board) -> Outcome {
        let task = match self.task_id {
            Some(task) => Some(board.task(task).await?.id),
            None => None,
        };
        let reply_to = self.reply_to.map(|id| id.parse("replyTo")).transpose()?;
        let new = NewMessage { to: Some(self.to), text: self.text, task, reply_to, question: self.question };
        let message = messages::send(&board.engine, &board.caller, board.project, new).await?;
        Ok(json!({ "deliveredToInbox": true, "messageId": message.id, "message": message }))
    }
}

/// Put your last comment on your task to the lead or the person as a question, or withdraw that.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SetClarification {
    task_id: Id,
    value: Whom,
}

impl Tool for SetClarification {
    const NAME: &str = "task_set_clarification";
    const AUDIENCE: Audience = Audience::Workers;

    async fn call(self, board: &Board) -> Outcome {
        let whom = match self.value {
            Whom::Lead => Some("lead".to_owned()),
            Whom::User => Some("user".to_owned()),
            Whom::Clear => None,
        };
        clarification::set(&board.engine, &board.caller, &board.address(self.task_id.clone()), whom).await?;
        Ok(brief(&board.task(self.task_id).await?))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Whom {
    Lead,
    User,
    Clear,
}

/// The open tasks that are yours to do, to review or to wait on.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TaskBriefing {}

impl Tool for TaskBriefing {
    const NAME: &str = "task_briefing";
    const READ_ONLY: bool = true;
    const AUDIENCE: Audience = Audience::Workers;

    async fn call(self, board: &Board) -> Outcome {
        Ok(queue(board, &board.tasks().await?))
    }
}

/// Who you are on this team, your tasks, and your latest messages.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct MemberBriefing {}

impl Tool for MemberBriefing {
    const NAME: &str = "member_briefing";
    const READ_ONLY: bool = true;
    const AUDIENCE: Audience = Audience::Workers;

    async fn call(self, board: &Board) -> Outcome {
        let own = board.members().await?.into_iter().find(|member| member.name == board.caller.name());
        Ok(json!({
            "name": board.caller.name(),
            "role": own.as_ref().map(|member| member.role),
            "instructions": own.as_ref().map(|member| &member.instructions),
            "rubric": own.as_ref().map(|member| &member.rubric),
            "tasks": queue(board, &board.tasks().await?),
            "messages": recent_messages(board).await?,
        }))
    }
}

/// The team, the goals under way, every open task, and the latest messages.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct LeadBriefing {}

impl Tool for LeadBriefing {
    const NAME: &str = "lead_briefing";
    const READ_ONLY: bool = true;
    const AUDIENCE: Audience = Audience::Leads;

    async fn call(self, board: &Board) -> Outcome {
        let members = board.members().await?.into_iter();
        let mut goals = goals::list(&board.engine, &board.caller, board.project).await?;
        goals.retain(|goal| goal.state.is_live());
        let with_trouble = |task: &Task| {
            let mut row = brief(task);
            row["problem"] =
                json!(task.run.problem.as_ref().or(task.merge_problem.as_ref()).map(|it| &it.message));
            row
        };
        Ok(json!({
            "members": members.map(|it| json!({ "name": it.name, "role": it.role, "rubric": it.rubric })).collect::<Value>(),
            "goals": goals,
            "tasks": board.tasks().await?.iter().filter(is_open).map(with_trouble).collect::<Value>(),
            "messages": recent_messages(board).await?,
        }))
    }
}

fn is_open(task: &&Task) -> bool {
    !task.closed && task.merged_commit.is_none()
}

fn queue(board: &Board, tasks: &[Task]) -> Value {
    let name = board.caller.name().to_owned();
    let own = || tasks.iter().filter(is_open).filter(|task| task.owner.as_ref() == Some(&name));
    let is_to_do = |task: &&Task| task.status != Status::Completed && task.waiting_for.is_empty();
    let is_to_review = |task: &&Task| {
        task.column == Column::Review && task.reviewers.contains(&name) && !task.approved_by.contains(&name)
    };
    json!({
        "toDo": own().filter(is_to_do).map(brief).collect::<Value>(),
        "toReview": tasks.iter().filter(is_open).filter(is_to_review).map(brief).collect::<Value>(),
        "waiting": own().filter(|task| !is_to_do(task)).map(brief).collect::<Value>(),
    })
}

async fn recent_messages(board: &Board) -> Outcome {
    let messages =
        messages::list(&board.engine, &board.caller, board.project, MessageQuery::default()).await?;
    Ok(json!(messages[messages.len().saturating_sub(RECENT_MESSAGES)..]))
}
