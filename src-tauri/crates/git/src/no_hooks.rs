//! Turns off the hooks that are set in git's settings, which `core.hooksPath=/dev/null` leaves on.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, Stdio};

use crate::command::records;
use crate::environment::{copy_surroundings, git_command, variable};
use crate::version::{self, Version};

/// Every hook event that Muster's git commands could trigger.
const EVENTS: [&str; 9] = [
    "post-index-change",
    "reference-transaction",
    "post-checkout",
    "post-rewrite",
    "pre-auto-gc",
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
];

/// Git 2.54 added these hooks, but they must be disabled by name. From 2.55 a whole event can be disabled.
const NEEDS_NAMES: Version = (2, 54);

/// Call this after setting the command's folder and variables, since they decide which settings git reads.
pub(crate) fn disable_configured_hooks(command: &mut Command) {
    let mut keys = Vec::from(EVENTS.map(|event| format!("hook.{event}.enabled").into_bytes()));
    if version::installed() == Some(NEEDS_NAMES) {
        let listing = hooks_seen_by(command);
        let hooks = records(&listing).filter_map(|key| key.strip_suffix(b".event"));
        keys.extend(hooks.map(|hook| [hook, b".enabled"].concat()));
    }
    // The user may also pass settings in these variables, so append after theirs.
    let first = variable(command, "GIT_CONFIG_COUNT").and_then(|it| it.to_str()?.parse().ok()).unwrap_or(0);
    for (index, key) in (first..).zip(&keys) {
        command.env(format!("GIT_CONFIG_KEY_{index}"), OsStr::from_bytes(key));
        command.env(format!("GIT_CONFIG_VALUE_{index}"), "false");
    }
    command.env("GIT_CONFIG_COUNT", (first + keys.len()).to_string());
}

/// Lists the configured hooks. Errors are ignored: if git can't read its settings, `command` will fail too.
fn hooks_seen_by(command: &Command) -> Vec<u8> {
    let mut query = git_command();
    query.args(["config", "-z", "--name-only", "--get-regexp", r"^hook\..*\.event$"]).stdin(Stdio::null());
    copy_surroundings(command, &mut query);
    query.output().map(|output| output.stdout).unwrap_or_default()
}
