//! What is asked of whoever runs the tests, and what they report.

use std::time::Duration;

use muster_domain::config::ShellCommand;
use muster_domain::evidence::EvidenceResults;
use muster_domain::takeout::TreeEdit;
use muster_domain::test_report::TestCase;
use serde::{Deserialize, Serialize};

use crate::Coverage;

pub trait Lab {
    /// Ends the inquiry, as when the budget is spent.
    type Error;

    /// Runs the tests as a fresh clone would, or recalls an earlier run of the same trial. `so_far` is for showing.
    fn run(
        &mut self,
        trial: &Trial,
        so_far: &EvidenceResults,
    ) -> impl Future<Output = Result<Observation, Self::Error>> + Send;
}

#[derive(Clone, Debug)]
pub struct Trial {
    pub title: String,
    /// What to do to the revision first.
    pub edits: Vec<TreeEdit>,
    pub command: ShellCommand,
    /// A repeat is another trial than the first run.
    pub is_repeat: bool,
    pub time_limit: Option<Duration>,
    /// Asks for the coverage and the passing tests too, which are too large to keep of every run.
    pub wants_details: bool,
}

/// These are stored as JSON.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Observation {
    #[serde(skip)]
    pub id: u32,
    pub title: String,
    pub command: String,
    pub ending: Ending,
    pub took: Duration,
    pub output: String,
    /// `None` if the run wrote no report.
    pub cases: Option<Vec<TestCase>>,
    pub coverage: Option<Coverage>,
    pub has_details: bool,
    /// Why a report that the project names could not be read.
    pub unread_reports: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    #[default]
    Passed,
    Exited(i32),
    SetupFailed,
    /// It timed out, was killed or could not be started. The text says which.
    CutShort(String),
}

impl std::fmt::Display for Ending {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Passed => write!(out, "passed"),
            Self::Exited(code) => write!(out, "exit code {code}"),
            Self::SetupFailed => write!(out, "the setup failed"),
            Self::CutShort(how) => write!(out, "{how}"),
        }
    }
}
