//! `muster permission`.

use clap::{Args, Subcommand};
use muster_api::{Problem, Task, TaskCommand};
use serde_json::json;

use super::action::Wait;
use crate::output::Output;
use crate::page::{Page, plain};
use crate::scope::TaskId;
use crate::{Result, view};

#[derive(Subcommand)]
pub enum Command {
    /// List what a task's agent is asking for
    List(TaskId),
    /// Allow a request, once
    Allow(Answer),
    /// Deny a request
    Deny(Answer),
}

#[derive(Args)]
pub struct Answer {
    #[command(flatten)]
    id: TaskId,
    /// The request's number; by default the oldest
    request: Option<u32>,
    #[command(flatten)]
    wait: Wait,
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        match self {
            Self::List(id) => {
                let task: Task = id.routes()?.get("")?;
                let mut page = Page::default();
                view::task::permissions(&mut page, &task);
                if task.run.permissions.is_empty() {
                    page.line([plain(format!("#{} is asking for nothing.", task.id))]);
                }
                output.show(&json!({ "permissions": task.run.permissions }), &page)
            }
            Self::Allow(answer) => answer.give(true, output),
            Self::Deny(answer) => answer.give(false, output),
        }
    }
}

impl Answer {
    fn give(self, allow: bool, output: Output) -> Result {
        let routes = self.id.routes()?;
        let id = match self.request {
            Some(id) => id,
            None => oldest_request(&routes.get("")?)?,
        };
        self.wait.after(&routes, &TaskCommand::AnswerPermission { id, allow }, output)
    }
}

fn oldest_request(task: &Task) -> Result<u32> {
    task.run.permissions.first().map(|permission| permission.id).ok_or_else(|| {
        Problem::new(
            "no_permission_request",
            format!("#{} is asking for nothing", task.id),
            format!("`muster task log {}` shows what its agent is doing.", task.id),
        )
    })
}
