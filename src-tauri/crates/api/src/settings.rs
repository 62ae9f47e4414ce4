//! A project's `muster.toml`, and the disk that Muster uses for it.

use std::path::PathBuf;

use muster_domain::ProjectId;
use muster_domain::config::{Config, LooseSetting};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Problem;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub path: PathBuf,
    /// The branch whose committed file counts, while the checkout is on another version of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// With its defaults filled in. `null` when the file can't be read, and then `problem` says why.
    pub config: Option<Config>,
    pub problem: Option<Problem>,
    /// A digest of the file's text. Pass it back when saving.
    pub version: String,
    /// A digest of the commands and settings that need trust. Pass it back to trust them. `null` when none need it.
    pub untrusted: Option<String>,
    /// The commands and `[sandbox]` are trusted, even if other settings are not yet.
    pub commands_trusted: bool,
    /// The keys of `config` that have their defaults until they are trusted.
    pub untrusted_settings: Vec<LooseSetting>,
    /// `config` with commands guessed from the target's files, while it has none of its own.
    pub suggested: Option<Config>,
    /// Identifies the suggested commands. Pass it back to try them.
    pub suggestion: Option<String>,
    /// `config` with a test command that writes reports, while it names none and Muster knows the runner.
    pub suggested_evidence: Option<Config>,
    /// Names the programs that the commands, or the suggested ones, need and this machine lacks.
    pub missing_programs: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectProblem {
    pub id: ProjectId,
    pub name: String,
    pub problem: Problem,
}

/// Saving keeps the file's comments. The new commands are trusted if the old ones were.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SaveSettings {
    pub config: Config,
    /// The `version` of the settings as they were read. If the file has changed since, nothing is saved.
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trust {
    /// The `untrusted` of the settings that the person was shown.
    pub commands: String,
}

/// In bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DiskUse {
    pub worktrees: u64,
    /// The worktree that is kept ready for the next task.
    pub spare: u64,
    /// The worktrees of checks and merges, and the caches of sandboxes.
    pub checks: u64,
    pub trash: u64,
    /// The logs of agents, and the output of commands.
    pub logs: u64,
    /// The deleted and closed tasks that would get files back from the trash.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub restorable: Vec<TrashedTask>,
    /// In the response to emptying the trash, the tasks that lost files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub taken_from: Vec<TrashedTask>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrashedTask {
    pub id: muster_domain::TaskNumber,
    pub title: String,
    /// Paths in its worktree. Where there are many, a folder stands for all that is in it.
    pub files: Vec<String>,
}

/// What can be removed to free disk space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Reclaimable {
    /// The worktrees of checks and merges, and the caches of sandboxes. They are made again when needed.
    Checks,
    /// The spare worktree. The next start of a task brings another.
    Spare,
    /// The trash. Its files can't be recovered afterwards.
    Trash,
}
