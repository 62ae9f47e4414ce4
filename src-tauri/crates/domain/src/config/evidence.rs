//! `[evidence]`: how the tests are run on a change's hunks, and where they leave their reports.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Check, Config, InnerPath, Pattern, ShellCommand};
use crate::RepoPath;
use crate::audit::is_test;

/// The check whose command runs the tests, unless `[evidence]` has one of its own.
pub const TEST_CHECK: &str = "test";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EvidenceConfig {
    pub enabled: bool,
    /// A merge needs finished evidence with no gap.
    pub required: bool,
    /// By default, the check named `test`.
    pub command: Option<ShellCommand>,
    /// The JUnit XML that the tests write: a file, or a folder of them.
    pub junit: Option<InnerPath>,
    /// The coverage that the tests write, as LCOV, Cobertura or Go's profile.
    pub coverage: Option<InnerPath>,
    /// The files that are tests. By default, those with the usual names.
    pub tests: Vec<Pattern>,
    /// The budget for one revision.
    pub seconds: NonZeroU32,
}

impl Default for EvidenceConfig {
    fn default() -> Self {
        Self {
            enabled: true,
            required: false,
            command: None,
            junit: None,
            coverage: None,
            tests: Vec::new(),
            seconds: const { NonZeroU32::new(300).unwrap() },
        }
    }
}

impl EvidenceConfig {
    pub fn is_test(&self, path: &RepoPath) -> bool {
        if self.tests.is_empty() {
            is_test(path) || path.file_name() == b"conftest.py"
        } else {
            self.tests.iter().any(|pattern| pattern.matches_any(std::slice::from_ref(path)))
        }
    }
}

impl Config {
    /// What runs the tests for evidence. `None` if there is no such command, or evidence is off.
    pub fn evidence_command(&self) -> Option<Check> {
        let own = self.evidence.command.clone().map(Check::Command);
        own.or_else(|| self.checks.get(TEST_CHECK).cloned()).filter(|_| self.evidence.enabled)
    }
}
