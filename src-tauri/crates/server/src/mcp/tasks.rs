//! The `task_*` tools.

use muster_api::{NewComment, NewTask, Problem, Start, TaskCommand};
use muster_domain::lifecycle::{ReviewState, Status};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tool::{Board, Entry, Id, Outcome, Tool, brief};

const DEFAULT_ROWS: usize = 50;
const MOST_ROWS: usize = 200;

pub fn tools() -> [Entry; 7] {
    [
        Entry::of::<Get>(),
        Entry::of::<List>(),
        Entry::of::<Create>(),
        Entry::of::<Begin>(),
        Entry::of::<AddComment>(),
        Entry::of::<RunChecks>(),
        Entry::of::<Complete>(),
    ]
}

/// Read a task in full, with its comments.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Get {
    task_id: Id,
}

impl Tool for Get {
    const NAME: &str = "task_get";
    const READ_ONLY: bool = true;

    async fn call(self, board: &Board) -> Outcome {
        let detail = board.engine.task_detail(&board.caller, &board.address(self.task_id)).await?;
        let mut task = json!(detail);
        task["subject"] = detail.task.title.into();
        Ok(task)
    }
}

/// List the project's tasks that match every filter given.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct List {
    owner: Option<String>,
    /// pending, in_progress or completed
    #[schemars(with = "Option<String>")]
    status: Option<Status>,
    /// none, review, needsFix or approved
    #[schemars(with = "Option<String>")]
    review_state: Option<ReviewState>,
    /// 50 by default, and 200 at most
    limit: Option<usize>,
}

impl Tool for List {
    const NAME: &str = "task_list";
    const READ_ONLY: bool = true;

    async fn call(self, board: &Board) -> Outcome {
        let mut tasks = board.engine.tasks(&board.caller, board.project, false).await?;
        tasks.retain(|task| {
            let is_owner =
                |name: &String| task.owner.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(name));
            self.owner.as_ref().is_none_or(is_owner)
                && self.status.is_none_or(|status| status == task.status)
                && self.review_state.is_none_or(|state| state == task.review_state)
        });
        Ok(tasks.iter().take(self.limit.unwrap_or(DEFAULT_ROWS).min(MOST_ROWS)).map(brief).collect())
    }
}

/// Add a task to the board, for work that is outside your own. It waits in To do.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Create {
    subject: String,
    description: Option<String>,
    /// A member's name
    owner: Option<String>,
    /// Tasks that must be merged or closed first
    #[serde(default)]
    blocked_by: Vec<Id>,
}

impl Tool for Create {
    const NAME: &str = "task_create";

    async fn call(self, board: &Board) -> Outcome {
        let Self { subject: title, description, owner, blocked_by } = self;
        let mut new = NewTask { title, description, owner, ..NewTask::default() };
        for blocker in blocked_by {
            new.blocked_by.push(board.engine.task(&board.caller, &board.address(blocker)).await?.id);
        }
        Ok(brief(&board.engine.add_task(&board.caller, board.project, new).await?))
    }
}

/// Start a pending task. Its owner gets a worktree to work in; the lead sets the owner's agent to work.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Begin {
    task_id: Id,
}

impl Tool for Begin {
    const NAME: &str = "task_start";

    async fn call(self, board: &Board) -> Outcome {
        board.act(self.task_id, TaskCommand::Start(Start::default())).await
    }
}

/// Comment on a task, on lines of a file, or in reply to a thread. The owner's comment on the task as a
/// whole is its result: what changed, and how it was verified.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AddComment {
    task_id: Id,
    /// Markdown
    text: String,
    /// A path from the repository's root
    file: Option<String>,
    line: Option<u32>,
    end_line: Option<u32>,
    /// The id of a comment in the thread to answer
    reply_to: Option<Id>,
}

impl Tool for AddComment {
    const NAME: &str = "task_add_comment";

    async fn call(self, board: &Board) -> Outcome {
        let Self { task_id, text, file, line, end_line, reply_to } = self;
        let reply_to = reply_to.map(|Id(id)| id.parse()).transpose().map_err(|_| {
            Problem::new("invalid_input", "replyTo is not a comment's id", "task_get lists the comments.")
        })?;
        let new = NewComment { text, file, line, end_line, reply_to, ..NewComment::default() };
        let address = board.address(task_id);
        let comment = board.engine.add_comment(&board.caller, &address, new).await?;
        let task = board.engine.task(&board.caller, &address).await?;
        Ok(json!({ "commentId": comment.id, "taskId": task.id, "comment": comment, "task": brief(&task) }))
    }
}

/// Have Muster run the project's checks on the task's files as they are now. It returns at once. The owner
/// gets the result as a message after its turn; anyone can read it with task_get.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RunChecks {
    task_id: Id,
}

impl Tool for RunChecks {
    const NAME: &str = "task_run_checks";

    async fn call(self, board: &Board) -> Outcome {
        board.act(self.task_id, TaskCommand::RunChecks).await
    }
}

/// Hand your task in, once you have posted its result with task_add_comment. Edit nothing afterwards.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Complete {
    task_id: Id,
}

impl Tool for Complete {
    const NAME: &str = "task_complete";

    async fn call(self, board: &Board) -> Outcome {
        board.act(self.task_id, TaskCommand::Complete).await
    }
}
