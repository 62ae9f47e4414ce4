//! What the commands that move a task share: send the action, perhaps wait, print the task.

use clap::Args;
use muster_api::{RunState, Task, TaskCommand, TaskDetail};
use muster_domain::lifecycle::Status;

use crate::client::Client;
use crate::output::Output;
use crate::page::{Page, plain};
use crate::scope::TaskId;
use crate::{Result, progress, ticker, view};

#[derive(Args, Clone, Copy)]
pub struct Wait {
    /// Return when its agent, setup, checks and merge are over, or it needs you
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
    pub const YES: Self = Self { wait: true };

    pub fn after(self, routes: &Client, command: &TaskCommand, output: Output) -> Result {
        let task = self.send(routes, command, output)?;
        output.show(&task, &view::task::summary(&task))
    }

    pub fn send(self, routes: &Client, command: &TaskCommand, output: Output) -> Result<Task> {
        if !self.wait {
            return routes.post("/actions", command);
        }
        progress::during(routes, output, || {
            let sent: Task = routes.post("/actions", command)?;
            let uuid = sent.uuid.clone();
            ticker::start(routes, output, move |task| task.uuid == uuid);
            let task: Task = routes.get("/wait")?;
            // On a finished task whose agent wasn't woken, a failure is an old one and not this command's.
            let involves_agent = sent.run.state.is_busy() || sent.status == Status::InProgress;
            let of_agent =
                task.run.problem.clone().filter(|_| involves_agent && task.run.state == RunState::Failed);
            let of_merge = task.merge_problem.clone().filter(|_| sent.merging.is_some());
            of_agent.or(of_merge).map_or(Ok(task), Err)
        })
    }
}
