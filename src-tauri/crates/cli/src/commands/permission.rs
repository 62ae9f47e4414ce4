//! `muster permission`.

use clap::{Args, Subcommand};
use muster_api::{PermissionRule, Problem, Task, TaskCommand};
use serde_json::{Value, json};

use super::action::Wait;
use crate::output::Output;
use crate::page::{Page, plain};
use crate::scope::TaskId;
use crate::{Result, scope, view};

#[derive(Subcommand)]
pub enum Command {
    /// List what a task's agent is asking for
    List(TaskId),
    /// Allow a request
    Allow {
        #[command(flatten)]
        answer: Answer,
        /// From now on, allow this member the same program and subcommand, or else exactly the same; `list` says which
        #[arg(long)]
        always: bool,
    },
    /// Deny a request
    Deny(Answer),
    /// List what this project's members are always allowed
    Rules,
    /// Forget one of those rules
    Forget {
        /// Its number
        rule: u32,
    },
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
            Self::Allow { answer, always } => answer.give(true, always, output),
            Self::Deny(answer) => answer.give(false, false, output),
            Self::Rules => {
                let rules: Vec<PermissionRule> = scope::project()?.list("/rules", "rules")?;
                let rows = rules.iter().map(|it| [plain(it.id), plain(&it.member), plain(&it.rule)]);
                output.show(
                    &json!({ "rules": rules }),
                    &Page::table(["RULE", "MEMBER", "ALLOWS"], rows, "No rules."),
                )
            }
            Self::Forget { rule } => {
                let result: Value = scope::project()?.under("rules", rule).delete()?;
                output.show(&result, &Page::of([plain(format!("Forgot rule {rule}."))]))
            }
        }
    }
}

impl Answer {
    fn give(self, allow: bool, always: bool, output: Output) -> Result {
        let routes = self.id.routes()?;
        let id = match self.request {
            Some(id) => id,
            None => oldest_request(&routes.get("")?)?,
        };
        self.wait.after(&routes, &TaskCommand::AnswerPermission { id, allow, always }, output)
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
