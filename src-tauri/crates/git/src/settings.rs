//! Prepares git's settings for a sandbox: includes are resolved, and secrets are removed.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use bstr::ByteSlice;
use muster_domain::secrets::{is_named, without_secrets};

use crate::command::{Git, records};
use crate::{Repository, Result, Worktree};

/// The sandbox has neither the included files, nor the keys to sign with, nor the programs that keep passwords.
const LEFT_OUT: [&str; 9] = [
    "include.*",
    "includeif.*",
    "credential.*",
    "sendemail.*",
    "commit.gpgsign",
    "tag.gpgsign",
    "core.fsmonitor",
    "core.editor",
    "sequence.editor",
];

/// Settings that hooks read. They are kept even if they look like secrets, since a hook could wrongly pass without
/// them.
const READ_BY_HOOKS: [&str; 4] = ["hook.*", "secrets.*", "user.signingkey", "commit.gpgsign"];

/// Settings whose value is a file or a folder that git reads.
const NAMING_FILES: [&str; 5] =
    ["core.excludesfile", "core.attributesfile", "core.hookspath", "commit.template", "http.sslcainfo"];

/// Each string is the text of a whole configuration file.
#[derive(Default)]
pub struct SafeSettings {
    pub global: String,
    pub local: String,
    pub worktree: String,
    /// The files that the settings refer to. A path may begin with `~/`, or be relative to the worktree.
    pub files: Vec<PathBuf>,
}

impl Worktree {
    pub fn safe_settings(&self) -> Result<SafeSettings> {
        read(self.git(), |_| false)
    }
}

impl Repository {
    /// The settings that git sees in the user's checkout.
    pub(crate) fn settings_for_hooks(&self, is_sandboxed: bool) -> Result<SafeSettings> {
        let is_include = |key: &str| is_named(key, &["include.*", "includeif.*"]);
        read(self.git(), |key| if is_sandboxed { is_named(key, &READ_BY_HOOKS) } else { !is_include(key) })
    }
}

/// The keys that `is_kept_whole` picks are neither left out nor searched for secrets.
fn read(git: Git, is_kept_whole: impl Fn(&str) -> bool) -> Result<SafeSettings> {
    let listing = git.args(["config", "--list", "--includes", "--show-scope", "-z"]).run()?;
    let mut safe = SafeSettings::default();
    let mut records = records(&listing);
    while let Some((scope, entry)) = records.next().zip(records.next()) {
        let file = match scope {
            b"global" => &mut safe.global,
            b"local" => &mut safe.local,
            b"worktree" => &mut safe.worktree,
            // The system's file is in the sandbox as it is, and the rest are Muster's own options.
            _ => continue,
        };
        // A key with no value is true.
        let (key, value) = entry.split_once_str("\n").unwrap_or((entry, b"true"));
        let key = key.to_str_lossy();
        if is_named(&key, &NAMING_FILES) {
            safe.files.push(OsStr::from_bytes(value).into());
        } else if key.starts_with("hook.") && key.ends_with(".command") {
            safe.files.extend(value.fields().next().map(|program| OsStr::from_bytes(program).into()));
        }
        let line = line_for(&key, &value.to_str_lossy());
        if is_kept_whole(&key) {
            file.push_str(&line);
        } else if !is_named(&key, &LEFT_OUT) {
            file.push_str(&without_secrets(&line));
        }
    }
    Ok(safe)
}

/// Formats a setting with its section on the same line, so that each line can be kept or dropped by itself.
fn line_for(key: &str, value: &str) -> String {
    let (group, name) = key.rsplit_once('.').unwrap_or_default();
    let section = match group.split_once('.') {
        Some((section, subsection)) => format!("{section} {}", quoted(subsection)),
        None => group.to_owned(),
    };
    format!("[{section}] {name} = {}\n", quoted(value))
}

pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
}
