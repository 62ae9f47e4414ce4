//! What the commands that move a task share: send the action, perhaps wait, print the task.

use clap::Args;
use muster_api::{RunState, Task, TaskCommand};
use muster_domain::lifecycle::Status;

use crate::client::Client;
use crate::output::Output;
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
