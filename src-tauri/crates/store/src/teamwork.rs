//! A task's part in its team's work: when it starts, who reviews it, and who has been told what.

use muster_api::{Problem, Run, RunState, Timestamp};
use muster_domain::RevisionNumber;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Teamwork {
    pub starts_itself: bool,
    /// It has been completed, and nobody has been told yet.
    pub is_unannounced: bool,
    /// The person has written during the turn, so completing it doesn't end the work.
    pub reopens: bool,
    pub clarification: Option<String>,
    pub reviews: Vec<ReviewRun>,
    /// These count from the person's last say.
    pub was_nudged: bool,
    pub lead_wakes: u32,
    pub review_rounds: u32,
    pub automatic_runs: u32,
}

impl Teamwork {
    pub fn is_busy(&self) -> bool {
        self.is_unannounced || self.is_under_review()
    }

    pub fn is_under_review(&self) -> bool {
        self.reviews.iter().any(|review| review.standing.state.is_busy())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReviewRun {
    /// Tells it from the same reviewer's in another round.
    pub id: u32,
    pub name: String,
    pub standing: Standing,
    /// What it was given, and so what its verdict is about.
    pub revision: Option<RevisionNumber>,
    pub has_ruled: bool,
    pub was_reminded: bool,
}

/// How a reviewer or a desk stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    pub state: RunState,
    pub problem: Option<Problem>,
    /// While a rate limit holds it back, and how many turns in a row have met one.
    pub resume_at: Option<Timestamp>,
    pub pauses: u32,
}

impl Standing {
    pub fn is_ready(&self, now: Timestamp) -> bool {
        self.state == RunState::Queued && self.resume_at.is_none_or(|resume_at| resume_at <= now)
    }

    /// `live` is what only a running process can say.
    pub fn run(&self, live: Run) -> Run {
        Run { state: self.state, problem: self.problem.clone(), resume_at: self.resume_at, ..live }
    }
}

impl From<RunState> for Standing {
    fn from(state: RunState) -> Self {
        Self { state, ..Self::default() }
    }
}
