//! What a goal is doing, and whether it needs the person.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{GoalRecord, GoalState};

/// What a goal is doing, or whom it waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum GoalActivity {
    Planning,
    /// The lead is reading a message that may change the plan which it has proposed.
    Revising,
    /// The lead's question is in "Needs you".
    AsksYou,
    /// The lead's desk is in "Needs you".
    LeadFailed,
    /// The person stopped the lead before it had finished the plan.
    LeadStopped,
    NoLead,
    /// The lead made no task, and asked nothing.
    NoTasks,
    PlanWaits,
    UnderWay,
}

impl GoalActivity {
    /// Whether the goal itself is in "Needs you".
    pub fn needs_the_person(self) -> bool {
        matches!(self, Self::LeadStopped | Self::NoLead | Self::NoTasks | Self::PlanWaits)
    }
}

/// Where the lead stands with one goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lead {
    Missing,
    /// It has no message about the goal. In each state below, it has one.
    #[default]
    Free,
    /// It gets to the message in a later turn.
    Called,
    Reading,
    Stopped,
    Failed,
}

impl Lead {
    pub fn is_at_work(self) -> bool {
        matches!(self, Self::Called | Self::Reading)
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "sqlx", derive(sqlx::FromRow))]
pub struct TaskTally {
    /// Deleted tasks are left out.
    pub total: u32,
    pub open: u32,
}

/// What bears on a goal, and is not in its record.
#[derive(Clone, Copy, Debug, Default)]
pub struct GoalSituation {
    pub lead: Lead,
    /// A message about the goal waits for the lead's next turn.
    pub lead_has_more_to_read: bool,
    /// Another member is reading a message about the goal, or is about to.
    pub is_before_a_member: bool,
    /// The lead has an open question to the person about the goal.
    pub asks_the_person: bool,
    pub tasks: TaskTally,
}

impl GoalRecord {
    /// `None` once it is stopped or done.
    pub fn activity(&self, around: &GoalSituation) -> Option<GoalActivity> {
        match self.state {
            GoalState::Planning => Some(self.planning_activity(around)),
            GoalState::Proposed => Some(GoalActivity::PlanWaits),
            GoalState::Started => Some(GoalActivity::UnderWay),
            GoalState::Stopped | GoalState::Done => None,
        }
    }

    /// Whether the goal counts on each of its tasks to be moving. While the lead is at work, it may yet start one.
    pub fn awaits_its_tasks(&self, lead: Lead) -> bool {
        self.state == GoalState::Started && !lead.is_at_work()
    }

    fn planning_activity(&self, around: &GoalSituation) -> GoalActivity {
        match around.lead {
            Lead::Missing => GoalActivity::NoLead,
            Lead::Stopped => GoalActivity::LeadStopped,
            Lead::Failed => GoalActivity::LeadFailed,
            Lead::Free if around.asks_the_person => GoalActivity::AsksYou,
            Lead::Free if self.came_to_nothing && !around.is_before_a_member => GoalActivity::NoTasks,
            _ if self.is_planned => GoalActivity::Revising,
            _ => GoalActivity::Planning,
        }
    }
}
