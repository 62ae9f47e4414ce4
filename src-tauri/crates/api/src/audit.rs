//! The diff audit.

use std::fmt;

use muster_domain::RevisionNumber;
use muster_domain::audit::{Rule, Severity};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    pub revision: RevisionNumber,
    #[serde(flatten)]
    pub counts: AuditCounts,
    /// Failures first. Waived ones are listed too.
    pub findings: Vec<Finding>,
}

/// Of the findings that are not waived.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AuditCounts {
    pub failures: u32,
    pub warnings: u32,
}

impl AuditCounts {
    pub fn of(findings: &[Finding]) -> Self {
        let count = |severity| {
            findings.iter().filter(|it| it.severity == severity && it.waiver.is_none()).count() as u32
        };
        Self { failures: count(Severity::Failure), warnings: count(Severity::Warning) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// Identical lines of one file share it, and so share a waiver.
    pub id: String,
    pub rule: Rule,
    pub severity: Severity,
    /// `null` if it is about the change as a whole.
    pub file: Option<String>,
    /// In the new text; `null` if it is about the whole file.
    pub line: Option<u32>,
    pub message: String,
    /// False for a marker of a conflict that Muster put in the worktree.
    pub waivable: bool,
    /// The person's reason for letting it pass.
    pub waiver: Option<String>,
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{} ({file}:{line})", self.message),
            (Some(file), None) => write!(out, "{} ({file})", self.message),
            (None, _) => self.message.fmt(out),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Waive {
    pub reason: String,
}
