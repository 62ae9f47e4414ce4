//! The one place that builds a process's command, with its environment, sandbox and watchdog.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::process::Command;

use crate::{Environment, Runner, Sandbox, Watchdog};

/// By default: this process's own environment, no sandbox and no watchdog.
#[derive(Clone, Default)]
pub struct Host {
    pub environment: Environment,
    pub sandbox: Option<Sandbox>,
    pub watchdog: Option<Arc<Watchdog>>,
    /// If it is set, agents and jobs run there, and the other fields don't apply to them.
    pub remote: Option<Arc<dyn Runner>>,
}

impl Host {
    pub fn runner(&self) -> &dyn Runner {
        self.remote.as_deref().unwrap_or(self)
    }

    /// The absolute path of a program, given by its name or by a path.
    pub fn locate(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        std::path::absolute(which::which_in(program, self.environment.get("PATH"), "/").ok()?).ok()
    }

    pub fn command(&self, program: &OsStr, args: &[impl AsRef<OsStr>], cwd: &Path) -> Command {
        let program = self.locate(program).unwrap_or_else(|| program.into());
        let mut command = match &self.sandbox {
            Some(sandbox) => sandbox.command(&program, cwd),
            None => {
                let mut command = Command::new(program);
                command.env_clear().envs(self.environment.variables().iter());
                command
            }
        };
        command.args(args).current_dir(cwd);
        command
    }
}
