//! The one place where a process is started: on which `PATH`, in which sandbox, and under whose watch.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::process::Command;

use crate::{Sandbox, Watchdog};

/// By default: this process's own `PATH`, no sandbox and no watchdog.
#[derive(Clone, Default)]
pub struct Host {
    pub path: Option<OsString>,
    pub sandbox: Option<Sandbox>,
    pub watchdog: Option<Arc<Watchdog>>,
}

impl Host {
    /// The absolute path of a program, given by its name or by a path.
    pub fn locate(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        let found = match &self.path {
            Some(path) => which::which_in(program, Some(path), "/"),
            None => which::which(program),
        };
        std::path::absolute(found.ok()?).ok()
    }

    pub fn command(&self, program: &OsStr, args: &[impl AsRef<OsStr>], cwd: &Path) -> Command {
        let program = self.locate(program).unwrap_or_else(|| program.into());
        let mut command = match &self.sandbox {
            Some(sandbox) => {
                let named = args.iter().map(PathBuf::from).chain([program.clone()]);
                let mut command =
                    sandbox.command(cwd, named.chain(self.path.iter().flat_map(std::env::split_paths)));
                command.arg(program);
                command
            }
            None => Command::new(program),
        };
        command.args(args).current_dir(cwd).envs(self.path.iter().map(|path| ("PATH", path)));
        command
    }
}
