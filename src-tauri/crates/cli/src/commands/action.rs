//! What the commands that move a task share: send the action, perhaps wait, print the task.

use clap::Args;
use muster_api::{Task, TaskCommand, TaskDetail, TurnState};
use muster_domain::lifecycle::Status;

use crate::client::Client;
use crate::output::Output;
use crate::page::{Page, plain, waiting};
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

/// Like [`act`], for a command that may restore files from the trash. It lists those that are missing.
pub fn bring_back(id: &TaskId, command: &TaskCommand, output: Output) -> Result {
    let task: Task = id.routes()?.post("/actions", command)?;
    let mut page = view::task::summary(&task);
    if !task.missing.is_empty() {
        page.line([waiting("These were no longer in the trash, and are missing:")]);
        page.quote(2, plain, &task.missing.join("\n"));
    }
    output.show(&task, &page)
}

pub fn undo(id: &TaskId, output: Output) -> Result {
    step(id, &TaskCommand::Undo, |before| before.undo.map(|what| format!("Undid {what}.")), output)
}

pub fn redo(id: &TaskId, output: Output) -> Result {
    step(id, &TaskCommand::Redo, |before| before.redo.map(|what| format!("Redid {what}.")), output)
}

/// Runs an undo or a redo. The step's name is read beforehand, since the resulting task doesn't have it.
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

    pub fn is_wanted(self) -> bool {
        self.wait
    }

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
            // If the task was finished and its agent didn't run, any failure is from an earlier command.
            let involves_agent = sent.run.state.is_busy() || sent.status == Status::InProgress;
            let of_agent =
                task.run.problem.clone().filter(|_| involves_agent && task.run.state == TurnState::Failed);
            let of_merge = task.merge_problem.clone().filter(|_| sent.merging.is_some());
            of_agent.or(of_merge).map_or(Ok(task), Err)
        })
    }
}
