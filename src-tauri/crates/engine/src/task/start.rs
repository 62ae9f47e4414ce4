//! Setting an agent to work on a task: starting it, and writing to it.

use muster_api::{CommentKind, JobState, RunState, Start};
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Action, Status};
use muster_domain::{Refusal, naming};
use muster_store::CommentRecord;

use super::assignment::Reassignment;
use super::{LockedTask, Worker};
use crate::run::prompts;
use crate::{Error, Result};

impl LockedTask<'_> {
    pub(super) async fn start(&mut self, Start { manual, agent, model }: Start) -> Result<()> {
        self.permit(Action::Start)?;
        let is_under_way = self.record.state.status() == Status::InProgress;
        if is_under_way && self.actor.is_owner() {
            return Ok(());
        }
        self.require_idle()?;
        if manual && agent.is_some() {
            return Err(Error::invalid("a manual start has no agent", "Leave out one of the two."));
        }
        // An owner who starts a task is about to do it, and needs no second agent.
        let manual = manual || self.actor.is_owner();
        if is_under_way && manual && !self.is_delegated() {
            let column = self.record.state.column();
            return Err(Refusal::IllegalTransition { action: Action::Start, column }.into());
        }

        let links = self.dependencies().await?.into_iter();
        let blockers = links.filter(|link| link.task == self.record.number && link.blocker_is_open);
        self.record.state.start(&self.actor, blockers.map(|link| link.blocker).collect())?;
        self.record.assignment.manual = manual;
        let change = Reassignment { owner: None, agent, model };
        self.engine.reassign(self.project.id, &mut self.record.assignment, change).await?;
        let worker = if manual { None } else { Some(self.installed_worker().await?) };

        self.note_move(Happening::Started { agent: worker.map(|worker| worker.agent.name) });
        self.wake();
        if self.record.revision.is_none() {
            let tip = self.git(|git| git.tip(&self.record.target))?;
            self.begin_work_at(tip.clone(), tip).await?;
        } else if self.record.gates.setup.as_ref().is_some_and(|setup| setup.state == JobState::Failed) {
            let worktree = self.worktree(&self.newest_revision().await?).await?;
            self.supply(&worktree);
        }
        self.save().await
    }

    pub(super) async fn follow_up(&mut self, text: &str) -> Result<()> {
        self.require_person("write to a task's agent")?;
        self.record.state.require_open()?;
        let text = naming::text("the message", text)?;
        if self.record.state.status() == Status::Pending {
            self.permit(Action::Reopen)?;
        }
        self.installed_worker().await?;
        self.record.assignment.manual = false;
        self.reopen_if_completed();
        self.record.gates.begin_round();
        self.tell_owner(prompts::follow_up(&text));

        let mut tx = self.engine.store.begin().await?;
        let comment =
            CommentRecord::new(CommentKind::FollowUp, self.actor.name(), text, self.record.revision);
        let comment = tx.add_comment(self.record.key, &comment).await?;
        self.note(Happening::Commented { comment });
        self.commit(tx).await
    }

    /// Queues a turn. One that is running looks for waiting prompts as it ends.
    pub fn wake(&mut self) {
        if self.is_delegated() && self.record.run_state != RunState::Running {
            self.set_run_state(RunState::Queued);
        }
    }

    pub fn reopen_if_completed(&mut self) {
        if self.record.state.reopen(&self.actor).is_ok() {
            self.note_move(Happening::Reopened);
        }
    }

    async fn installed_worker(&self) -> Result<Worker> {
        let worker = self.worker().await?;
        if worker.agent.installed {
            return Ok(worker);
        }
        let program = worker.agent.command.into_iter().next().unwrap_or_default();
        Err(muster_agent::Error::NotInstalled { program }.into())
    }
}
