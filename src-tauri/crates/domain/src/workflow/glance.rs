//! The summary of a workflow run that is kept with its task.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EndCause, FindingState, Outcome, Progress, Tally};
use crate::lifecycle::Column;
use crate::{ObjectId, RevisionNumber, RunId};

/// As much of a run as a card shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunGlance {
    pub id: RunId,
    pub workflow: String,
    /// `null` while it runs.
    pub outcome: Option<Outcome>,
    /// Why it stopped.
    pub reason: Option<String>,
    #[serde(default)]
    pub cause: Option<EndCause>,
    pub rounds: u32,
    pub stage: Option<String>,
    /// It is blocked on a question.
    pub asks: bool,
    /// How many findings are open or blocked.
    pub open: u32,
    /// How many findings are a risk: the open ones, the overridden ones, and serious ones that were only reported.
    #[serde(default)]
    pub risks: u32,
    #[serde(default)]
    pub overridden: bool,
    pub found: Tally,
    /// The files that it ended on, which for a pass are those that passed.
    pub tree: Option<ObjectId>,
    pub revision: Option<RevisionNumber>,
    /// The task's files have changed since.
    pub stale: bool,
}

impl RunGlance {
    pub fn starting(id: RunId, workflow: &str) -> Self {
        Self {
            id,
            workflow: workflow.to_owned(),
            outcome: None,
            reason: None,
            cause: None,
            rounds: 0,
            stage: None,
            asks: false,
            open: 0,
            risks: 0,
            overridden: false,
            found: Tally::default(),
            tree: None,
            revision: None,
            stale: false,
        }
    }

    /// Updates the reason and the counts of findings from `progress`.
    pub fn restate(&mut self, progress: &Progress) {
        self.reason = progress.ending.as_ref().map(|ending| ending.reason.clone());
        self.cause = progress.ending.as_ref().and_then(|ending| ending.cause);
        self.open = progress.standing();
        self.risks = progress.count(|finding| finding.is_risk);
        self.overridden = progress.count(|finding| finding.state == FindingState::Overridden) > 0;
        self.found = Tally::of(&progress.findings);
    }

    /// Whether it can go on from its journal.
    pub fn can_resume(&self) -> bool {
        let was_cut_short = matches!(self.outcome, Some(Outcome::Stopped | Outcome::Failed));
        was_cut_short && !self.stale && matches!(self.cause, None | Some(EndCause::OverBudget))
    }

    /// It has passed, and no finding has come back since.
    pub fn holds_a_pass(&self) -> bool {
        self.outcome == Some(Outcome::Passed) && self.open == 0
    }

    /// The label to show instead of "passed", if the pass was overridden, left risks or is out of date.
    pub fn qualified_pass(&self) -> Option<String> {
        if self.outcome != Some(Outcome::Passed) {
            return None;
        }
        let words = match self.risks {
            _ if self.overridden => "overridden".to_owned(),
            0 if !self.stale => return None,
            0 => "passed".to_owned(),
            risks => format!("passed with {risks} unfixed"),
        };
        Some(if self.stale { format!("{words}, out of date") } else { words })
    }

    /// Whether the run needs the person, for a task in `column`. A completed task comes to the person anyway, so there
    /// only a question counts.
    pub fn needs_the_person(&self, column: Column) -> bool {
        let has_fallen_short =
            matches!(self.outcome, Some(Outcome::Blocked | Outcome::CapReached | Outcome::Failed));
        match column {
            Column::Todo | Column::Approved => false,
            Column::InProgress | Column::NeedsFix => self.asks || (has_fallen_short && !self.stale),
            Column::Completed | Column::Review => self.asks,
        }
    }
}
