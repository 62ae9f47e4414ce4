//! The places in which an agent can be at work.

use muster_domain::ProjectId;
use muster_domain::task::TaskKey;

/// What an agent is run for. Each slot has one turn at a time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AgentSlot {
    Owner(TaskKey),
    Reviewer(TaskKey, String),
    /// The owner answers the person's questions about the diff here. It has no board, and can't write.
    Answer(TaskKey),
    /// A member reads its messages here, and the lead plans here.
    Desk(ProjectId, String),
    /// The driver that starts and ends the steps of a workflow run. It is not an agent.
    Workflow(TaskKey),
    /// One step of a workflow run, by the step's key.
    Step(TaskKey, String),
}

impl AgentSlot {
    pub fn is_agent(&self) -> bool {
        !matches!(self, Self::Workflow(_))
    }

    pub fn task(&self) -> Option<TaskKey> {
        match self {
            Self::Owner(task)
            | Self::Answer(task)
            | Self::Reviewer(task, _)
            | Self::Workflow(task)
            | Self::Step(task, _) => Some(*task),
            Self::Desk(..) => None,
        }
    }
}
