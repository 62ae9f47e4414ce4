//! The diff audit.

use std::fmt;

use muster_domain::RevisionNumber;
use muster_domain::audit::{Rule, Severity};
pub use muster_domain::task::AuditCounts;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    pub revision: RevisionNumber,
    #[serde(flatten)]
    pub counts: AuditCounts,
    /// Failures first. Waived ones are listed too.
    pub findings: Vec<AuditFinding>,
}

impl AuditFinding {
    pub fn stops_merge(&self) -> bool {
        self.severity == Severity::Failure && self.waiver.is_none()
    }

    /// Counts the findings that are not waived.
    pub fn count(findings: &[Self]) -> AuditCounts {
        let count = |severity| {
            findings.iter().filter(|it| it.severity == severity && it.waiver.is_none()).count() as u32
        };
        AuditCounts { failures: count(Severity::Failure), warnings: count(Severity::Warning) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditFinding {
    /// Identical lines of one file share an id, and so share a waiver.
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

impl fmt::Display for AuditFinding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{} ({file}:{line})", self.message),
            (Some(file), None) => write!(out, "{} ({file})", self.message),
            (None, _) => self.message.fmt(out),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Waive {
    pub reason: String,
}
