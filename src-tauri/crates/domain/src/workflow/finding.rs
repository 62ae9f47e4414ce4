//! What reviewers claim, when two claims are one, and what a run knows of each.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Share;
use crate::audit::is_test;
use crate::change::EntryChange;
use crate::{ObjectId, RepoPath, TaskNumber};

const NEAR_LINES: u32 = 3;

/// The gravest is the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "FindingSeverity")]
#[schemars(description = "")]
pub enum Severity {
    Critical,
    High,
    Medium,
    Low,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Impact {
    Low,
    Medium,
    High,
}

/// A fault, as an agent reports it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Repro {
    /// Where to put the test, from the repository's root
    #[serde(alias = "path")]
    pub file: Option<String>,
    /// That file's whole text
    #[serde(alias = "content")]
    pub test: Option<String>,
    /// A shell command that runs it, from the repository's root
    pub command: String,
}

/// The strongest is the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Evidence {
    /// Muster ran its repro, and saw it fail.
    Reproduced,
    /// Its file and line exist.
    Located,
    Claimed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "FindingState")]
pub enum State {
    /// It stands in the way of a pass.
    Open,
    /// It stands in the way, and its fix is beyond the impact limit.
    Blocked,
    Fixed,
    /// Reported, and not for the run to fix.
    Noted,
    /// Put aside by an agent, with a reason.
    Dropped,
    /// These two are the person's doing.
    Dismissed,
    Overridden,
}

/// Its number within its run, from 1.
pub type FindingId = u32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "WorkflowFinding")]
pub struct Finding {
    pub id: FindingId,
    #[serde(flatten)]
    pub claim: Claim,
    pub evidence: Evidence,
    pub state: State,
    /// Why it is in that state.
    pub note: Option<String>,
    /// The roles that reported it.
    pub reporters: Vec<String>,
    /// What each said, where several claims were merged.
    pub originals: Vec<Claim>,
    /// When it was last reported, and the files that `line` is about.
    pub round: u32,
    pub tree: ObjectId,
    /// The end of what its repro printed, when it last did not pass.
    pub repro_output: Option<String>,
    /// How often a fix for it was made.
    pub fixes: u32,
    pub filed_as: Option<TaskNumber>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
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
        matches!(self.state, State::Open | State::Blocked)
    }

    /// What is worth the person's time comes first.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.evidence != Evidence::Reproduced, self.claim.severity, self.evidence, self.id)
    }

    /// What is settled stays on record, unless the fault is back in earnest. So does what the person overrode.
    pub(super) fn is_return_of(&self, earlier: &Self) -> bool {
        let is_lesser = earlier.claim.is_serious() && !self.claim.is_serious();
        self.claim.repeats(&earlier.claim)
            && earlier.state != State::Overridden
            && (earlier.stands() || !is_lesser)
    }

    pub(super) fn is_weaker_than(&self, other: &Self) -> bool {
        let lacks_proof = other.evidence == Evidence::Reproduced && self.evidence != other.evidence;
        lacks_proof || self.claim.severity > other.claim.severity
    }

    pub fn set(&mut self, state: State, note: impl Into<String>) {
        (self.state, self.note) = (state, Some(note.into()).filter(|note| !note.is_empty()));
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

    /// P0 or P1.
    pub fn is_serious(&self) -> bool {
        self.severity <= Severity::High
    }

    /// Of two claims about the same files.
    pub(super) fn is_twin_of(&self, other: &Self) -> bool {
        let is_near = match (self.line, other.line) {
            (Some(ours), Some(theirs)) => ours.abs_diff(theirs) <= NEAR_LINES,
            (ours, theirs) => ours == theirs,
        };
        let is_same_cause =
            self.category.trim().eq_ignore_ascii_case(other.category.trim()) || self.echoes(other);
        self.path() == other.path() && is_near && is_same_cause
    }

    /// Of a claim from another round, since which lines may have moved.
    pub(super) fn repeats(&self, earlier: &Self) -> bool {
        self.is_twin_of(earlier) || (self.path() == earlier.path() && self.echoes(earlier))
    }

    /// A graver fault near one that was dismissed is news.
    pub fn is_dismissed_with(&self, dismissed: &Self) -> bool {
        self.repeats(dismissed) && (self.severity >= dismissed.severity || self.echoes(dismissed))
    }

    /// Whether more than half of all their words are in both.
    fn echoes(&self, other: &Self) -> bool {
        let words = |claim: &Self| -> HashSet<_> {
            let words = claim.issue.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            words.map(str::to_lowercase).collect()
        };
        let (ours, theirs) = (words(self), words(other));
        ours.intersection(&theirs).count() * 2 > ours.union(&theirs).count()
    }
}

impl Repro {
    pub fn path(&self) -> Option<RepoPath> {
        self.file.as_deref().map(path_of)
    }

    pub fn could_be_weakened_by(change: &EntryChange) -> bool {
        change.old.is_some() && is_test(&change.path)
    }

    /// Whether writing it has made only `changes` that a test may: a new file, or a new text for a test.
    pub fn may_make(changes: &[EntryChange]) -> bool {
        changes.iter().all(|change| change.new.is_some() && (change.old.is_none() || is_test(&change.path)))
    }
}

/// As an agent has written it.
pub(super) fn path_of(file: &str) -> RepoPath {
    RepoPath::from_display(file.trim_start_matches("./"))
}

/// Claims that are one fault, with who made each. Never empty.
#[derive(Clone)]
pub(super) struct Group(pub Vec<(String, Claim)>);

impl Group {
    /// One for each claim that is no twin of an earlier group's first.
    pub fn merging(claims: impl IntoIterator<Item = (String, Claim)>) -> Vec<Self> {
        let mut groups = Vec::<Self>::new();
        for (role, claim) in claims {
            match groups.iter_mut().find(|group| claim.is_twin_of(&group.0[0].1)) {
                Some(group) => group.0.push((role, claim)),
                None => groups.push(Self(vec![(role, claim)])),
            }
        }
        groups
    }

    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.0.iter().map(|(_, claim)| claim)
    }

    /// The gravest, with the highest impact and the mean confidence.
    pub fn merged(&self) -> Claim {
        let gravest = self.claims().min_by_key(|claim| claim.severity).expect("a group is never empty");
        Claim {
            impact: self.claims().map(|claim| claim.impact).fold(gravest.impact, Impact::max),
            confidence: Share(
                self.claims().map(|claim| claim.confidence.0).sum::<f64>() / self.0.len() as f64,
            ),
            ..gravest.clone()
        }
    }
}
