//! What the person asks of the lead.

use muster_domain::{GoalId, ProjectId, TaskNumber};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum GoalState {
    Planning,
    /// Its tasks wait for the person to start them. A message to the lead can still change them.
    Proposed,
    Started,
    /// By the person. It can be started again.
    Stopped,
    /// Every task has ended, or the lead made none.
    Done,
}

impl GoalState {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Planning | Self::Proposed | Self::Started)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Goal {
    pub id: GoalId,
    pub project: ProjectId,
    pub text: String,
    pub state: GoalState,
    /// Whether the person wants to see the plan before it starts.
    pub plan_only: bool,
    /// Without the deleted.
    pub tasks: Vec<TaskNumber>,
    /// The lead's latest message to the person about it: its plan, and in the end its report.
    pub report: Option<String>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NewGoal {
    pub text: String,
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub plan_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "action", rename_all = "camelCase")]
pub enum GoalCommand {
    Start,
    /// Stops its agents, and starts no more of its tasks. The tasks stay.
    Stop,
}
