//! What the commands that move a task share: send the action, perhaps wait, print the task.

use clap::Args;
use muster_api::{RunState, Task, TaskCommand, TaskDetail};
use muster_domain::lifecycle::Status;

use crate::client::Client;
use crate::output::Output;
use crate::page::{Page, plain};
use crate::scope::TaskId;
use crate::{Result, view};

#[derive(Args, Clone, Copy)]
pub struct Wait {
    /// Return when the agent has nothing left to do, or needs you
    #[arg(long)]
    wait: bool,
}

pub fn act(id: &TaskId, command: &TaskCommand, output: Output) -> Result {
    Wait { wait: false }.after(&id.routes()?, command, output)
}

pub fn undo(id: &TaskId, output: Output) -> Result {
    step(id, &TaskCommand::Undo, |before| before.undo.map(|what| format!("Undid {what}.")), output)
}

pub fn redo(id: &TaskId, output: Output) -> Result {
    step(id, &TaskCommand::Redo, |before| before.redo.map(|what| format!("Redid {what}.")), output)
}

/// The task alone wouldn't say which step it was.
fn step(
    id: &TaskId,
    command: &TaskCommand,
    name: fn(TaskDetail) -> Option<String>,
    output: Output,
) -> Result {
    let routes = id.routes()?;
    let name = name(routes.get("")?);
    let task: Task = routes.post("/actions", command)?;
    let mut page = name.map(|name| Page::of([plain(name)])).unwrap_or_default();
    page.append(view::task::summary(&task));
    output.show(&task, &page)
}

impl Wait {
    pub fn after(self, routes: &Client, command: &TaskCommand, output: Output) -> Result {
        let mut task: Task = routes.post("/actions", command)?;
        // On a finished task whose agent wasn't woken, a failure is an old one and not this command's.
        let involves_agent = task.run.state.is_busy() || task.status == Status::InProgress;
        if self.wait && involves_agent {
            task = routes.get("/wait")?;
            if let (RunState::Failed, Some(problem)) = (task.run.state, &task.run.problem) {
                return Err(problem.clone());
            }
        }
        output.show(&task, &view::task::summary(&task))
    }
}
