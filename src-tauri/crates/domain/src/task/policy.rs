//! The project's settings that a task's rules depend on.

use crate::config::{Config, MergeMethod};

#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    pub has_checks: bool,
    /// Evidence is gathered without being asked for.
    pub gathers_evidence: bool,
    pub requires_evidence: bool,
    /// How often in a row failed checks wake the owner.
    pub fix_attempts: u32,
    pub auto_request: bool,
    pub auto_merge: bool,
    pub merge_method: MergeMethod,
    pub requires_workflows: bool,
}

impl Policy {
    pub fn of(config: &Config) -> Self {
        Self {
            has_checks: !config.checks.is_empty(),
            gathers_evidence: config.evidence_command().is_some(),
            requires_evidence: config.evidence.required,
            fix_attempts: config.limits.fix_attempts,
            auto_request: config.review.auto_request,
            auto_merge: config.review.auto_merge,
            merge_method: config.merge.method,
            requires_workflows: !config.workflow.required.is_empty(),
        }
    }

    /// For a `muster.toml` that can't be read. Nothing happens by itself, and since the file may name checks, they
    /// are queued and fail.
    pub fn unreadable() -> Self {
        Self { has_checks: true, ..Self::default() }
    }
}
