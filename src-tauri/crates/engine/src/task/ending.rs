//! Stopping a task's agent, and closing, deleting and restoring the task. None of them loses a file.

use std::sync::Arc;

use muster_api::{RunState, TaskCommand};
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Action, State};
use muster_domain::workflow::{Ending, Outcome};
use muster_store::TaskRecord;

use super::LockedTask;
use crate::run::{LiveRun, Seat};
use crate::{Result, workflow};

impl LockedTask<'_> {
    /// The run that has to end first, if `command` is one that stops the agent and is allowed.
    pub(super) async fn run_to_end_before(&self, command: &TaskCommand) -> Result<Option<Arc<LiveRun>>> {
        match command {
            TaskCommand::Stop => self.require_person("stop an agent")?,
            TaskCommand::FollowUp { text, interrupt: true, .. } => drop(self.accept_follow_up(text).await?),
            TaskCommand::HandOver(to) => drop(self.assignment_after(to).await?),
            TaskCommand::Close { .. } => self.permit(Action::Close)?,
            TaskCommand::Delete { force } => drop(self.state_once_deleted(*force).await?),
            _ => return Ok(None),
        }
        let TaskRecord { key, gates, run_state, .. } = &self.record;
        let ends_all = !matches!(command, TaskCommand::FollowUp { .. } | TaskCommand::HandOver(_));
        Ok(match gates.is_in_workflow() && ends_all {
            true => self.engine.runs.get(&Seat::Workflow(*key)),
            false => self.engine.runs.get(&Seat::Owner(*key)).filter(|_| *run_state == RunState::Running),
        })
    }

    /// The owner's running turn has ended by now, but one may still be queued, and so may reviewers or a start.
    pub(super) async fn stop(&mut self) -> Result<()> {
        if self.record.gates.is_in_workflow() {
            self.end_latest_run(Ending::new(Outcome::Stopped, workflow::STOPPED)).await?;
        }
        let team = &mut self.record.teamwork;
        let has_plans = std::mem::take(&mut team.starts_itself)
            | std::mem::take(&mut team.is_unannounced)
            | team.is_under_review();
        self.dismiss_reviewers();
        if self.record.run_state.is_busy() {
            self.set_run_state(RunState::Stopped);
        } else if !has_plans {
            return Ok(());
        }
        self.note(Happening::AgentStopped);
        self.save().await
    }

    pub(super) async fn close(&mut self, force: bool) -> Result<()> {
        self.secure_work(force).await?;
        self.record.state.close(&self.actor)?;
        self.note_move(Happening::Closed);
        self.save().await?;
        self.tidy_up().await
    }

    pub(super) async fn delete(&mut self, force: bool) -> Result<()> {
        self.secure_work(force).await?;
        self.record.state = self.state_once_deleted(force).await?;
        self.note_move(Happening::Deleted);
        self.save().await?;
        self.tidy_up().await
    }

    pub(super) async fn restore(&mut self) -> Result<()> {
        self.record.state.restore(&self.actor)?;
        self.note_move(Happening::Restored);
        self.capture_if_started().await?;
        self.save().await
    }

    async fn state_once_deleted(&self, force: bool) -> Result<State> {
        let links = self.dependencies().await?.into_iter();
        let dependents = links.filter(|link| link.blocker == self.record.number && link.task_is_open);
        let mut state = self.record.state.clone();
        state.delete(&self.actor, dependents.map(|link| link.task).collect(), force)?;
        Ok(state)
    }

    async fn secure_work(&mut self, force: bool) -> Result<()> {
        self.stop().await?;
        // A task can still be put away after its repository has gone.
        if self.project.path.is_dir()
            && let Some(captured) = self.capture_if_started().await?
            && !force
        {
            captured.require_no_submodule_work()?;
        }
        Ok(())
    }
}
