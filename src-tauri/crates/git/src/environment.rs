//! The variables that git starts with, and with them its hooks, filters and credential helpers.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::sync::{Arc, OnceLock};

type Source = fn() -> Arc<BTreeMap<OsString, OsString>>;

static SOURCE: OnceLock<Source> = OnceLock::new();

/// Makes git use the variables from `source`. It is called for each command, and never before the first one.
pub fn take_environment_from(source: Source) {
    SOURCE.get_or_init(|| source);
}

pub(crate) fn git_command() -> Command {
    let Some(variables) = SOURCE.get().map(|source| source()) else { return Command::new("git") };
    // Given a bare name and another PATH, std would fork this whole process to look for it.
    let program = which::which_in("git", variables.get(OsStr::new("PATH")), "/");
    let mut command = Command::new(program.unwrap_or_else(|_| "git".into()));
    command.envs(variables.iter());
    command
}

/// Gives `to` the folder and the variables of `from`.
pub(crate) fn copy_surroundings(from: &Command, to: &mut Command) {
    to.current_dir(from.get_current_dir().unwrap_or("/".as_ref()));
    for (name, value) in from.get_envs() {
        match value {
            Some(value) => to.env(name, value),
            None => to.env_remove(name),
        };
    }
}

/// The value of the variable `name` that `command` will see.
pub(crate) fn variable(command: &Command, name: &str) -> Option<OsString> {
    let given = command.get_envs().find(|(given, _)| *given == name).and_then(|(_, value)| value);
    given.map(OsStr::to_owned).or_else(|| std::env::var_os(name))
}
