//! `muster task exec`.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode};

use clap::Args;
use muster_api::{Problem, Task};
use muster_domain::config::PortName;
use serde_json::json;

use crate::Result;
use crate::output::{Output, print_json};
use crate::scope::{self, TaskId};

/// A shell reports death by a signal as this plus the signal's number.
const SIGNALLED: i32 = 128;

#[derive(Args)]
pub struct Exec {
    #[command(flatten)]
    id: TaskId,
    /// The program and its arguments; no shell reads them
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Exec {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        scope::require_person("run a command in a task's worktree")?;
        let mut command = self.in_worktree_of(&self.id.routes()?.get("?fresh=true")?)?;
        if output == Output::People {
            // The program takes this process over, and with it the terminal, the signals and the exit code.
            return Err(self.not_started(&command.exec()));
        }
        let ended = command.output().map_err(|error| self.not_started(&error))?;
        let code =
            ended.status.code().unwrap_or_else(|| SIGNALLED + ended.status.signal().unwrap_or_default());
        let [stdout, stderr] = [&ended.stdout, &ended.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        print_json(&json!({ "exitCode": code, "stdout": stdout, "stderr": stderr }))?;
        Ok(u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from))
    }

    fn in_worktree_of(&self, task: &Task) -> Result<Command> {
        let worktree = task.worktree.as_ref().ok_or_else(|| {
            Problem::new(
                "no_worktree",
                format!("#{} has no worktree", task.id),
                "A task has one from its start until it is merged or closed. See `muster task list`.",
            )
        })?;
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).current_dir(worktree).env("PWD", worktree);
        command.env("MUSTER_TASK", task.id.to_string());
        command.envs(task.ports.iter().map(|(name, port)| (PortName::variable(name), port.to_string())));
        Ok(command)
    }

    fn not_started(&self, cause: &io::Error) -> Problem {
        Problem::new(
            "command_not_started",
            format!("can't run {:?}: {cause}", self.command[0]),
            "Name a program, and then its arguments. For a line of shell, use `-- sh -c 'LINE'`.",
        )
    }
}
