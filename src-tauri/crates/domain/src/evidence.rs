//! What experiments have shown about a change: which hunks the tests would miss, and what its tests prove.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::aids::LineSpan;
use crate::naming::count;
use crate::{HunkId, RevisionNumber};

/// The reason for whatever has not had its turn.
pub const UNTRIED: &str = "It has not been tried yet.";

/// What happens to the tests when a hunk is taken out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum HunkVerdict {
    /// A test fails without it.
    Pinned,
    /// The tests pass without it.
    Unpinned,
    /// The code doesn't build or load without it, which proves nothing about its behaviour.
    Structural,
    /// It is not source: a test, a document, a comment, formatting or a generated file.
    Skipped,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HunkEvidence {
    pub id: HunkId,
    pub path: String,
    /// Where it begins in the new file, from 1.
    pub line: u32,
    pub verdict: HunkVerdict,
    /// One sentence.
    pub reason: String,
    /// Tests that fail without it. Empty if the project names no report.
    pub tests: Vec<String>,
    /// For a structural hunk, the functions that it adds.
    pub functions: Vec<FunctionEvidence>,
    /// The run that the verdict rests on, if there was one.
    pub experiment: Option<u32>,
    /// It is `unknown` only because its turn has not come.
    pub untried: bool,
}

/// What happens to the tests when a function's body is emptied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FunctionEvidence {
    pub name: String,
    pub line: u32,
    /// `pinned`, `unpinned` or `unknown`.
    pub verdict: HunkVerdict,
    pub reason: String,
    pub tests: Vec<String>,
    pub experiment: Option<u32>,
}

/// A test that the change adds, edits or removes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestEvidence {
    pub name: String,
    /// `null` for one that is known only from the report.
    pub path: Option<String>,
    pub line: Option<u32>,
    /// Whether it fails on the old source. `null` if that is not known.
    pub fails_on_base: Option<bool>,
    /// Its old version fails on the new source.
    pub weakened: bool,
    pub reason: String,
    pub experiment: Option<u32>,
}

/// Added lines that no test ran, by the coverage report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NeverRan {
    pub path: String,
    pub lines: Vec<LineSpan>,
}

/// All that is known about one revision so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EvidenceResults {
    /// Every hunk, in the diff's order.
    pub hunks: Vec<HunkEvidence>,
    pub tests: Vec<TestEvidence>,
    pub never_ran: Vec<NeverRan>,
    /// The change has source and tests, and those tests all pass on the old source.
    pub hollow: bool,
    /// Sentences on what limits these results, such as a red suite or a report that was not written.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum EvidenceState {
    /// Waiting for the project's checks and merges to leave it room.
    Queued,
    Running,
    Finished,
    /// The budget ran out first. Running it again goes on from there.
    OutOfTime,
    /// Running it again goes on from there.
    Stopped,
}

impl EvidenceState {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

/// Skipped hunks count nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EvidenceCounts {
    /// The hunks of source.
    pub total: u32,
    pub pinned: u32,
    pub unpinned: u32,
    pub structural: u32,
    pub unknown: u32,
    /// Those of `unknown` whose turn has not come.
    pub untried: u32,
    /// New functions that can be emptied without failing a test.
    pub unpinned_functions: u32,
    pub weakened_tests: u32,
    /// The change's tests all pass on the old source.
    pub hollow: bool,
}

/// A task's newest evidence, for its card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EvidenceGlance {
    pub state: EvidenceState,
    pub revision: RevisionNumber,
    /// The files have changed since, so it is out of date.
    pub stale: bool,
    pub counts: EvidenceCounts,
}

impl HunkEvidence {
    /// Whether some of it could be wrong without any test noticing.
    pub fn has_a_gap(&self) -> bool {
        self.verdict == HunkVerdict::Unpinned || self.unpinned_functions().next().is_some()
    }

    pub fn unpinned_functions(&self) -> impl Iterator<Item = &FunctionEvidence> {
        self.functions.iter().filter(|function| function.verdict == HunkVerdict::Unpinned)
    }
}

impl EvidenceResults {
    pub fn counts(&self) -> EvidenceCounts {
        let mut counts = EvidenceCounts { hollow: self.hollow, ..EvidenceCounts::default() };
        for hunk in &self.hunks {
            match hunk.verdict {
                HunkVerdict::Pinned => counts.pinned += 1,
                HunkVerdict::Unpinned => counts.unpinned += 1,
                HunkVerdict::Structural => counts.structural += 1,
                HunkVerdict::Unknown => counts.unknown += 1,
                HunkVerdict::Skipped => continue,
            }
            counts.total += 1;
            counts.untried += u32::from(hunk.untried);
            counts.unpinned_functions += hunk.unpinned_functions().count() as u32;
        }
        counts.weakened_tests = self.tests.iter().filter(|test| test.weakened).count() as u32;
        counts
    }

    /// Says why the run has ended before it got to the rest.
    pub fn explain_untried(&mut self, state: EvidenceState) {
        let why = match state {
            EvidenceState::OutOfTime => "The budget ran out before its turn.",
            EvidenceState::Stopped => "The experiments stopped before its turn.",
            _ => return,
        };
        let reasons = self.hunks.iter_mut().flat_map(|HunkEvidence { reason, functions, .. }| {
            functions.iter_mut().map(|function| &mut function.reason).chain([reason])
        });
        for reason in reasons {
            if reason == UNTRIED {
                why.clone_into(reason);
            }
        }
    }

    /// A sentence for each thing that a better test would settle.
    pub fn gaps(&self) -> Vec<String> {
        let mut gaps = Vec::new();
        for hunk @ HunkEvidence { path, line, .. } in &self.hunks {
            if hunk.verdict == HunkVerdict::Unpinned {
                gaps.push(format!("{path}:{line}: the tests pass without this hunk."));
            }
            for FunctionEvidence { name, line, .. } in hunk.unpinned_functions() {
                gaps.push(format!("{path}:{line}: the tests pass with the body of {name} emptied."));
            }
        }
        for TestEvidence { name, weakened, fails_on_base, .. } in &self.tests {
            if *weakened {
                gaps.push(format!("{name}: the old version of this test fails on the new source."));
            } else if self.hollow && *fails_on_base == Some(false) {
                gaps.push(format!("{name}: this test passes without the change."));
            }
        }
        gaps
    }
}

impl EvidenceCounts {
    /// "9 of 12 hunks pinned".
    pub fn headline(&self) -> String {
        format!("{} of {} pinned", self.pinned, count(self.total, "hunk"))
    }

    /// What keeps these results from satisfying a project that requires evidence.
    pub fn shortfalls(&self) -> Vec<String> {
        let kinds = [
            (self.unpinned, "unpinned hunk"),
            (self.unknown, "unknown hunk"),
            (self.unpinned_functions, "unpinned function"),
            (self.weakened_tests, "weakened test"),
        ];
        kinds
            .into_iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, what)| count(number, what))
            .collect()
    }
}
