//! The tools for comments and attachments.

use std::path::PathBuf;

use muster_api::{Attachment, Comment, NewComment, Problem};
use muster_engine::board::cards;
use muster_engine::review::comments;
use muster_engine::workspace::attachments;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tool::{Audience, Board, Entry, Id, Outcome, Tool, brief};

pub fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<AddComment>(),
        Entry::of::<GetComment>(),
        Entry::of::<AttachFile>(),
        Entry::of::<AttachToComment>(),
    ]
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
        let reply_to = reply_to.map(|id| id.parse("replyTo")).transpose()?;
        let new = NewComment { text, file, line, end_line, reply_to, ..NewComment::default() };
        let address = board.address(task_id);
        let comment = comments::add(&board.engine, &board.caller, &address, new).await?;
        let task = cards::show(&board.engine, &board.caller, &address).await?;
        Ok(json!({ "commentId": comment.id, "taskId": task.id, "comment": comment, "task": brief(&task) }))
    }
}

/// Read one comment of a task.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct GetComment {
    task_id: Id,
    comment_id: Id,
}

impl Tool for GetComment {
    const NAME: &str = "task_get_comment";
    const READ_ONLY: bool = true;

    async fn call(self, board: &Board) -> Outcome {
        let comment = find(board, self.task_id.clone(), &self.comment_id).await?;
        Ok(json!({ "comment": comment, "task": brief(&board.task(self.task_id).await?) }))
    }
}

/// Keep a copy of a file, such as a screenshot or a log, with the task.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AttachFile {
    task_id: Id,
    /// A file in the task's worktree
    file_path: PathBuf,
    filename: Option<String>,
}

impl Tool for AttachFile {
    const NAME: &str = "task_attach_file";
    const AUDIENCE: Audience = Audience::Workers;

    async fn call(self, board: &Board) -> Outcome {
        let attachment = self.attach(board).await?;
        describe(board, self.task_id, &attachment).await
    }
}

impl AttachFile {
    async fn attach(&self, board: &Board) -> Result<Attachment, Problem> {
        let address = board.address(self.task_id.clone());
        Ok(attachments::attach_from_worktree(
            &board.engine,
            &board.caller,
            &address,
            &self.file_path,
            self.filename.as_deref(),
        )
        .await?)
    }
}

/// The same as task_attach_file, shown with a comment.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AttachToComment {
    #[serde(flatten)]
    file: AttachFile,
    comment_id: Id,
}

impl Tool for AttachToComment {
    const NAME: &str = "task_attach_comment_file";
    const AUDIENCE: Audience = Audience::Workers;

    async fn call(self, board: &Board) -> Outcome {
        let task = self.file.task_id.clone();
        let comment = find(board, task.clone(), &self.comment_id).await?;
        let attachment = self.file.attach(board).await?;
        attachments::show_with(
            &board.engine,
            &board.caller,
            &board.address(task.clone()),
            attachment.id,
            comment.id,
        )
        .await?;
        describe(board, task, &attachment).await
    }
}

async fn find(board: &Board, task: Id, comment: &Id) -> Result<Comment, Problem> {
    let id = comment.parse("commentId")?;
    let detail = cards::detail(&board.engine, &board.caller, &board.address(task)).await?;
    Ok(detail
        .comments
        .into_iter()
        .find(|comment| comment.id == id)
        .ok_or(muster_engine::Error::UnknownComment(id))?)
}

async fn describe(
    board: &Board,
    task: Id,
    Attachment { id, name, mime_type, size, path, .. }: &Attachment,
) -> Outcome {
    let task = brief(&board.task(task).await?);
    Ok(
        json!({ "id": id, "filename": name, "mimeType": mime_type, "size": size, "filePath": path, "task": task }),
    )
}
