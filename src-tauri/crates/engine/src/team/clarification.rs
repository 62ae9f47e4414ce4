//! Turns a comment on a task into a question.

use muster_api::{CommentKind, NewMessage};

use super::messages;
use crate::{Caller, Engine, Result, TaskAddress, task};

/// Sends `whom` the caller's last comment on the task as a question. `None` withdraws the task's open questions.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn set(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    whom: Option<String>,
) -> Result<()> {
    let task = task::load(engine, caller, address).await?;
    task.state.require_open()?;
    if !task.actor().is_owner() {
        caller.require_lead("flag another's task")?;
    }
    let comments = engine.store.comments(task.key).await?;
    let said = comments.iter().rfind(|(_, comment)| comment.author == caller.name());
    let is_asking = whom.is_some();
    if let Some(to) = whom {
        let text = match said {
            Some((_, comment)) => comment.text.clone(),
            None => format!("#{} needs to be cleared up.", task.number),
        };
        let new =
            NewMessage { to: Some(to), text, task: Some(task.number), reply_to: None, question: Some(true) };
        messages::send(engine, caller, address.project, new).await?;
    }
    let mut task = task::lock(engine, caller, address).await?;
    let mut tx = engine.store.begin().await?;
    if !is_asking {
        tx.settle_questions_about(address.project, task.number).await?;
    } else if let Some((id, _)) = said.filter(|(_, it)| it.kind == CommentKind::Result) {
        tx.set_kind(*id, CommentKind::Question).await?;
        task.withdraw_result();
    }
    task.commit(tx).await
}
