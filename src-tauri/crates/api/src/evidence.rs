//! What experiments have shown about a task's hunks and tests.

use muster_domain::RevisionNumber;
pub use muster_domain::evidence::{EvidenceCounts, EvidenceGlance, EvidenceResults, EvidenceState};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Problem;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    /// The revision that the results are of. `null`, like `state`, until evidence is first gathered.
    pub revision: Option<RevisionNumber>,
    pub state: Option<EvidenceState>,
    /// The files have changed since, so it is out of date.
    pub stale: bool,
    pub counts: EvidenceCounts,
    #[serde(flatten)]
    pub results: EvidenceResults,
    /// Why it can't be gathered now, such as a project with no test command.
    pub unavailable: Option<Problem>,
}

/// One run of the tests on altered files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Experiment {
    pub id: u32,
    /// What was altered, as in "Without the hunk at src/sum.js:12".
    pub title: String,
    pub command: String,
    /// As in "exit code 1".
    pub ending: String,
    pub millis: u32,
    /// The end of it, without terminal codes.
    pub output: String,
}
