//! The one door for commands on a task, and the transitions that need little besides the rules.

use muster_api::{Start, Task, TaskCommand};
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Action, Column};
use muster_store::RevisionRecord;

use super::{LockedTask, TaskAddress};
use crate::{Caller, Engine, Error, Result};

impl Engine {
    pub async fn act(&self, caller: &Caller, address: &TaskAddress, command: TaskCommand) -> Result<Task> {
        let mut task = self.lock(caller, address).await?;
        // A run needs the lock in order to end, so it is let go of meanwhile.
        while let Some(run) = task.run_to_end_before(&command).await? {
            drop(task);
            run.stop().await;
            task = self.lock(caller, address).await?;
        }
        match command {
            TaskCommand::Start(start) => {
                // An owner that Muster didn't start is about to do the work, and needs no second agent.
                let is_own_hands =
                    task.actor.is_owner() && caller.grant().is_some_and(|grant| grant.seat.is_none());
                task.start(caller.name(), Start { manual: start.manual || is_own_hands, ..start }).await
            }
            TaskCommand::Move { before } => task.move_before(before).await,
            TaskCommand::Stop => task.stop().await,
            TaskCommand::FollowUp { text, attachments, .. } => task.follow_up(&text, &attachments).await,
            TaskCommand::HandOver(to) => task.hand_over(to).await,
            TaskCommand::ApprovePlan => task.approve_plan().await,
            TaskCommand::AnswerPermission { id, allow, always } => {
                task.answer_permission(id, allow, always).await
            }
            TaskCommand::Complete => task.complete().await,
            TaskCommand::Reopen => task.reopen().await,
            TaskCommand::RequestReview { reviewers } => task.request_review(caller.name(), &reviewers).await,
            TaskCommand::RequestChanges(verdict) => task.request_changes(verdict).await,
            TaskCommand::Approve(verdict) => task.approve(verdict).await,
            TaskCommand::Merge(options) => {
                let waits = !options.no_wait;
                if task.request_merge(options).await? && waits {
                    drop(task);
                    return self.merge_outcome(caller, address).await;
                }
                Ok(())
            }
            TaskCommand::CancelMerge => task.cancel_merge().await,
            TaskCommand::Update => task.update().await,
            TaskCommand::RefreshPullRequest => {
                task.require_person("ask after a pull request")?;
                self.refresh_pull_request(task.unlock().record.key).await?;
                return self.task(caller, address).await;
            }
            TaskCommand::RunChecks => task.run_checks().await,
            TaskCommand::StopChecks => task.stop_checks().await,
            TaskCommand::RunSetup => task.set_up_again().await,
            TaskCommand::StartRun { name } => task.start_run(&name).await,
            TaskCommand::StopJob { job } => task.stop_job(job).await,
            TaskCommand::Close { force } => task.close(force).await,
            TaskCommand::Delete { force } => task.delete(force).await,
            TaskCommand::Restore => task.restore().await,
            TaskCommand::Undo => task.undo().await,
            TaskCommand::Redo => task.redo().await,
            TaskCommand::RestoreRevision { revision } => task.restore_revision(revision).await,
            TaskCommand::Include { path } => task.include(&path).await,
            TaskCommand::Open(open) => task.open(open).await,
        }?;
        task.card(caller).await
    }
}

impl LockedTask<'_> {
    async fn complete(&mut self) -> Result<()> {
        if self.actor.is_owner() && self.record.assignment.is_planning() {
            return Err(Error::PlanPending);
        }
        // Failed checks wake the owner without reopening the task, and it then hands its fix in.
        let is_again = self.actor.is_owner() && self.record.state.is_handed_in();
        if !is_again {
            self.permit(Action::Complete)?;
        }
        self.require_own_turn_or_none()?;
        let revision = self.capture().await?.revision;
        if self.actor.is_owner() {
            self.require_conflicts_resolved(&revision.content).await?;
        }
        self.hand_in(self.actor.clone().name(), &revision)?;
        self.save().await
    }

    pub fn hand_in(&mut self, by: &str, revision: &RevisionRecord) -> Result<()> {
        match self.record.state.is_handed_in() {
            true => self.record.state.submitted = Some(revision.number),
            false => self.record.state.complete(&self.actor, revision.number)?,
        }
        self.note_by(by, Happening::Completed { revision: revision.number });
        self.clear_trouble();
        if let Some(run) = self.queue_checks(revision) {
            run.for_owner = false;
        }
        self.record.teamwork.was_nudged = false;
        if self.record.state.column() == Column::Review {
            self.summon_reviewers();
        }
        self.expect_announcement();
        Ok(())
    }

    async fn reopen(&mut self) -> Result<()> {
        self.record.state.reopen(&self.actor)?;
        self.note_move(Happening::Reopened);
        self.save().await
    }

    pub(super) fn expect_announcement(&mut self) {
        let config = self.gate_config().unwrap_or_default();
        let is_news =
            config.review.auto_request || (self.is_delegated() && self.record.assignment.owner.is_some());
        self.record.teamwork.is_unannounced = (is_news && self.record.state.column() == Column::Completed)
            || (self.is_delegated() && !config.workflow.required.is_empty());
    }

    fn require_own_turn_or_none(&self) -> Result<()> {
        if self.actor.is_owner() { Ok(()) } else { self.require_idle() }
    }
}
