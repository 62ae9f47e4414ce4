//! A project's `muster.toml`, and the disk that Muster uses for it.

use std::path::PathBuf;

use muster_domain::config::Config;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Problem;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub path: PathBuf,
    /// With its defaults filled in. `null` when the file can't be read, and then `problem` says why.
    pub config: Option<Config>,
    pub problem: Option<Problem>,
    /// Names the file's text, for saving.
    pub version: String,
    /// Names the commands, for trusting them. `null` when there are none, or they are trusted.
    pub untrusted: Option<String>,
    /// `config` with commands guessed from the repository's files, while it has none of its own.
    pub suggested: Option<Config>,
}

/// Saving keeps the file's comments. The new commands are trusted if the old ones were.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SaveSettings {
    pub config: Config,
    /// As it was read. If the file has changed since, nothing is saved.
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Trust {
    /// The `untrusted` of the settings that the person was shown.
    pub commands: String,
}

/// In bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DiskUse {
    pub worktrees: u64,
    /// The warm worktrees of checks and merges.
    pub checks: u64,
    pub trash: u64,
}

/// What can be removed to free disk space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Reclaimable {
    /// They are made again when needed.
    Checks,
    /// Its files are gone for good.
    Trash,
}
