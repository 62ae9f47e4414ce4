//! What a reviewer is told of a change of dependencies.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Manager;
use crate::RepoPath;

/// A package that a manifest adds, removes or moves, or one that only the lockfile changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DependencyChange {
    #[serde(flatten)]
    pub package: VersionChange,
    /// The manifest that changes it, or else the one beside the lockfile.
    pub manifest: String,
    pub lockfile: Option<String>,
    /// Whether the manifest asks for the change. Only then can it be rejected by name.
    pub declared: bool,
    /// The other packages that come, go or move with it.
    pub brings: Vec<VersionChange>,
    /// What is odd about it, or about those.
    pub concerns: Vec<Concern>,
}

/// The versions are the lockfile's. Where that has none, they are what the manifest asks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct VersionChange {
    pub name: String,
    /// `null` if it is added.
    pub from: Option<String>,
    /// `null` if it is removed.
    pub to: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Concern {
    pub kind: ConcernKind,
    pub package: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ConcernKind {
    InstallScript,
    OtherSource,
    LostHash,
    ChangedHash,
    /// The lockfile changes it, and no manifest asks for that.
    Unexplained,
    /// A manifest adds it, and the lockfile lacks it.
    NotLocked,
}

/// As much of a task's changes of dependencies as a card shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DependencyGlance {
    /// The first few.
    pub changes: Vec<VersionChange>,
    pub total: u32,
    /// How many of them have a concern.
    pub odd: u32,
    /// The commands that bring a checkout's installed packages up to date, once the changes are in it.
    pub install: Vec<String>,
}

impl DependencyGlance {
    const MOST_NAMED: usize = 3;

    pub fn of(changes: &[DependencyChange]) -> Option<Self> {
        (!changes.is_empty()).then(|| Self {
            changes: changes.iter().take(Self::MOST_NAMED).map(|change| change.package.clone()).collect(),
            total: changes.len() as u32,
            odd: changes.iter().filter(|change| !change.concerns.is_empty()).count() as u32,
            install: install_commands(changes),
        })
    }
}

/// What to run at the root of a checkout that has got `changes`.
pub fn install_commands(changes: &[DependencyChange]) -> Vec<String> {
    let lockfiles = BTreeSet::from_iter(changes.iter().filter_map(|change| change.lockfile.as_deref()));
    let command = |lockfile: &str| {
        let install = Manager::of_lockfile(&RepoPath::from_display(lockfile))?.install_command()?;
        Some(match lockfile.rsplit_once('/') {
            Some((folder, _)) => format!("(cd {} && {install})", shell_words::quote(&format!("./{folder}"))),
            None => install.to_owned(),
        })
    };
    lockfiles.into_iter().filter_map(command).collect()
}

impl VersionChange {
    /// Whether one version replaces another. A downgrade counts too.
    pub(super) fn is_upgrade(&self) -> bool {
        self.from.is_some() && self.to.is_some() && self.from != self.to
    }
}

impl fmt::Display for VersionChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match (&self.from, &self.to) {
            (None, Some(to)) => write!(out, "+ {name} {to}"),
            (Some(from), None) => write!(out, "- {name} {from}"),
            (Some(from), Some(to)) if from != to => write!(out, "~ {name} {from} → {to}"),
            (_, same) => write!(out, "~ {name} {}", same.as_deref().unwrap_or_default()),
        }
    }
}
