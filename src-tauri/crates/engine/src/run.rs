//! Agents at work. A run is one process and one turn; the conversation outlives it.

mod briefings;
mod desk;
mod live;
mod log;
mod outcome;
mod owner;
mod permission;
pub(crate) mod prompts;
mod reviewer;
mod session;
mod spending;
mod step;
mod turn;

use muster_domain::ProjectId;
use muster_store::TaskKey;

pub(crate) use self::live::{LiveRun, LiveRuns};
pub(crate) use self::step::Duty;
use crate::Engine;

/// What an agent is run for. Each seat has one run at a time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Seat {
    Owner(TaskKey),
    Reviewer(TaskKey, String),
    /// A member reads its messages. The lead plans here.
    Desk(ProjectId, String),
    /// No agent, but what starts the steps of a run and ends them.
    Workflow(TaskKey),
    /// With the step's key.
    Step(TaskKey, String),
}

impl Seat {
    pub fn is_agent(&self) -> bool {
        !matches!(self, Self::Workflow(_))
    }

    pub fn task(&self) -> Option<TaskKey> {
        match self {
            Self::Owner(task) | Self::Reviewer(task, _) | Self::Workflow(task) | Self::Step(task, _) => {
                Some(*task)
            }
            Self::Desk(..) => None,
        }
    }
}

impl Engine {
    /// In all projects.
    pub fn agents_at_work(&self) -> usize {
        self.runs.agents()
    }

    /// Does nothing if the seat is taken.
    pub(crate) fn launch(&self, project: ProjectId, seat: Seat, member: Option<String>) {
        let Some(run) = self.runs.begin(project, &seat, member, self.stopping.child_token()) else { return };
        self.spawn(|engine| async move {
            let _ending = engine.runs.end_on_drop(&seat);
            let outcome = match &seat {
                Seat::Owner(task) => engine.run_owner(*task, &run).await,
                Seat::Reviewer(task, name) => engine.run_reviewer(*task, name, &run).await,
                Seat::Desk(project, name) => engine.run_desk(*project, name, &run).await,
                Seat::Workflow(task) => engine.drive(*task, &run).await,
                Seat::Step(..) => unreachable!("a step is started by its workflow"),
            };
            if let Err(error) = outcome {
                tracing::error!(?seat, %error, "could not record an agent's run");
                engine.recover_seat(&seat, &run.cancel).await;
            }
        });
    }
}
