//! What reviewers claim, and what a run knows of each.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Share;
use super::identity::{Group, say_nothing_new, strengthened};
use crate::audit::is_test;
use crate::change::EntryChange;
use crate::{ObjectId, RepoPath, TaskNumber};

/// Ordered so that `min()` gives the most severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "FindingSeverity", description = "")]
pub enum Severity {
    Critical,
    High,
    Medium,
    Low,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Impact {
    Low,
    Medium,
    High,
}

/// A fault, as an agent reports it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    /// critical: a security hole, data loss or a crash. high: wrong behaviour, a race, a leak or a serious slowdown
    pub severity: Severity,
    /// A word or two, such as correctness or security
    pub category: String,
    /// From the repository's root
    pub file: String,
    /// In the file as it is now; left out for the file as a whole
    pub line: Option<u32>,
    /// What is wrong, in one sentence
    pub issue: String,
    /// What harm comes of it, and when
    pub why: String,
    /// The smallest change that mends it
    pub fix: String,
    /// From 0 to 1
    pub confidence: Share,
    /// Of the fix. low: inside one function. medium: inside a module. high: changes a public interface or crosses modules
    pub impact: Impact,
    pub repro: Option<Repro>,
}

/// A test that fails because of the fault, and passes once it is mended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Repro {
    /// Where to put the test, from the repository's root
    #[serde(alias = "path")]
    pub file: Option<String>,
    /// That file's whole text
    #[serde(alias = "content")]
    pub test: Option<String>,
    /// A shell command that runs it, from the repository's root. If muster.toml has `evidence.junit`, it should write that report
    pub command: String,
}

/// How well a finding is supported. Ordered so that `min()` gives the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum FindingSupport {
    /// Muster ran its repro, and saw it fail.
    Reproduced,
    /// Its file and line exist.
    Located,
    Claimed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum FindingState {
    /// It prevents a pass.
    Open,
    /// It prevents a pass, and its fix is beyond the impact limit.
    Blocked,
    Fixed,
    /// Reported, and not for the run to fix.
    Noted,
    /// Put aside by an agent, with a reason.
    Dropped,
    /// Only the person sets `Dismissed` and `Overridden`.
    Dismissed,
    Overridden,
}

/// Its number within its run, from 1.
pub type FindingId = u32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "WorkflowFinding")]
pub struct Finding {
    pub id: FindingId,
    #[serde(flatten)]
    pub claim: Claim,
    pub evidence: FindingSupport,
    pub state: FindingState,
    /// Why it is in that state.
    pub note: Option<String>,
    /// The roles that reported it.
    pub reporters: Vec<String>,
    /// Every report of it, where there was more than one.
    pub originals: Vec<Claim>,
    /// The round in which it was last reported. `tree` holds the files that the claim's `line` refers to.
    pub round: u32,
    pub tree: ObjectId,
    /// The end of what its repro printed, when it last did not pass.
    pub repro_output: Option<String>,
    /// How often a fix for it was made.
    pub fixes: u32,
    pub filed_as: Option<TaskNumber>,
    /// It is open, blocked or overridden, or it is serious and credible but the run did not have to fix it.
    #[serde(default)]
    pub is_risk: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tally {
    pub critical: u32,
    pub high: u32,
    pub medium: u32,
    pub low: u32,
}

impl Tally {
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let mut tally = Self::default();
        for finding in findings {
            *match finding.claim.severity {
                Severity::Critical => &mut tally.critical,
                Severity::High => &mut tally.high,
                Severity::Medium => &mut tally.medium,
                Severity::Low => &mut tally.low,
            } += 1;
        }
        tally
    }
}

impl Finding {
    pub fn stands(&self) -> bool {
        matches!(self.state, FindingState::Open | FindingState::Blocked)
    }

    /// A sort key: reproduced findings first, then the most severe.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.evidence != FindingSupport::Reproduced, self.claim.severity, self.evidence, self.id)
    }

    /// Every report of it.
    pub fn claims(&self) -> &[Claim] {
        if self.originals.is_empty() { std::slice::from_ref(&self.claim) } else { &self.originals }
    }

    /// The reports whose text differs from that of `claim`.
    pub fn other_claims(&self) -> Vec<&Claim> {
        let mut distinct = vec![&self.claim];
        for claim in &self.originals {
            if !distinct
                .iter()
                .any(|it| (&it.issue, &it.why, &it.fix) == (&claim.issue, &claim.why, &claim.fix))
            {
                distinct.push(claim);
            }
        }
        distinct.split_off(1)
    }

    /// Whether it is critical or high, and either reproduced or reported with enough confidence.
    pub(super) fn is_weighty(&self, threshold: Share) -> bool {
        let is_sure = |claim: &Claim| {
            self.evidence == FindingSupport::Reproduced || claim.confidence.reaches(threshold)
        };
        self.claims().iter().chain([&self.claim]).any(|claim| claim.is_serious() && is_sure(claim))
    }

    /// Whether `group` could be this finding again, judging by wording alone. An overridden finding never reopens, and
    /// a minor remark doesn't reopen a serious one.
    pub(super) fn could_return_as(&self, group: &Group) -> bool {
        let is_lesser = self.claim.is_serious() && !group.claims().any(Claim::is_serious);
        say_nothing_new(group.claims(), self.claims())
            && self.state != FindingState::Overridden
            && (self.stands() || !is_lesser)
    }

    /// Reopens the finding with the report `later`. A later, weaker report does not downgrade it.
    pub(super) fn reopen_as(&mut self, later: Self) {
        let keeps_proof = self.evidence == FindingSupport::Reproduced
            && later.evidence != self.evidence
            && self.state != FindingState::Fixed;
        let originals = distinct([self.claims(), later.claims()].concat());
        let reporters = distinct([self.reporters.clone(), later.reporters.clone()].concat());
        let lead = if keeps_proof { self.clone() } else { later };
        *self = Self {
            id: self.id,
            claim: strengthened(&lead.claim, originals.iter().chain([&self.claim])),
            state: FindingState::Open,
            note: self.note.clone().filter(|_| self.stands()),
            reporters,
            originals: if originals.len() > 1 { originals } else { Vec::new() },
            fixes: self.fixes,
            filed_as: self.filed_as,
            ..lead
        };
    }

    pub fn set(&mut self, state: FindingState, note: impl Into<String>) {
        self.state = state;
        self.note = Some(note.into()).filter(|note| !note.is_empty());
    }
}

impl Claim {
    pub fn path(&self) -> RepoPath {
        path_of(&self.file)
    }

    /// `src/a.rs:40`.
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.file.clone(), |line| format!("{}:{line}", self.file))
    }

    /// Whether it is critical or high (P0 or P1).
    pub fn is_serious(&self) -> bool {
        self.severity <= Severity::High
    }
}

impl Repro {
    pub fn path(&self) -> Option<RepoPath> {
        self.file.as_deref().map(path_of)
    }

    pub fn could_be_weakened_by(change: &EntryChange) -> bool {
        change.old.is_some() && is_test(&change.path)
    }

    /// Whether writing the repro made only allowed `changes`: adding a file, or editing a test.
    pub fn may_make(changes: &[EntryChange]) -> bool {
        changes.iter().all(|change| change.new.is_some() && (change.old.is_none() || is_test(&change.path)))
    }
}

/// Parses a path as an agent wrote it.
pub(super) fn path_of(file: &str) -> RepoPath {
    RepoPath::from_display(file.trim_start_matches("./"))
}

/// In their order, without repeats.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
