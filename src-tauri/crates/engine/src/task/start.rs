//! Setting an agent to work on a task: starting it, and writing to it.

use muster_api::{CommentKind, HandOver, JobState, NewRun, PlanState, RunState, Start};
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Action, Status};
use muster_domain::{Refusal, naming};
use muster_store::{Assignment, CommentRecord};

use super::assignment::as_member;
use super::{LockedTask, Worker};
use crate::agents::require_installed;
use crate::run::prompts;
use crate::{Error, Result};

impl LockedTask<'_> {
    pub async fn start(&mut self, by: &str, Start { manual, worker: choice }: Start) -> Result<()> {
        self.permit(Action::Start)?;
        let is_under_way = self.record.state.status() == Status::InProgress;
        self.require_goal_started().await?;
        if is_under_way && self.actor.is_owner() && (self.record.run_state.is_busy() || !self.is_delegated())
        {
            return Ok(());
        }
        if choice.permissions.is_some() || choice.plan_first == Some(false) {
            self.require_person("set what an agent may do")?;
        }
        if self.record.assignment.resume_at.is_some() {
            self.set_run_state(RunState::Idle);
        }
        self.require_idle()?;
        if manual && choice.agent.is_some() {
            return Err(Error::invalid("a manual start has no agent", "Leave out one of the two."));
        }
        if self.record.run_state == RunState::Stopped {
            self.require_person("start a task that the person has stopped")?;
        }
        if is_under_way && manual && !self.is_delegated() {
            let column = self.record.state.column();
            return Err(Refusal::IllegalTransition { action: Action::Start, column }.into());
        }

        let links = self.dependencies().await?.into_iter();
        let blockers = links.filter(|link| link.task == self.record.number && link.blocker_is_open);
        self.record.state.start(&self.actor, blockers.map(|link| link.blocker).collect())?;
        (self.record.assignment.manual, self.record.teamwork.starts_itself) = (manual, false);
        self.engine.reassign(self.project.id, &mut self.record.assignment, None, choice).await?;
        let worker = if manual { None } else { Some(self.installed_worker().await?) };

        self.note_by(by, Happening::Started { agent: worker.map(|worker| worker.agent.name) });
        self.clear_trouble();
        let builder = self.required_builder().filter(|_| !manual && !is_under_way);
        if builder.is_none() {
            self.wake();
        }
        if self.record.revision.is_none() {
            let tip = self.git(|git| git.tip(&self.record.target))?;
            self.begin_work_at(tip.clone(), tip).await?;
        } else if self.record.gates.setup.as_ref().is_some_and(|setup| setup.state == JobState::Failed) {
            let worktree = self.worktree(&self.newest_revision().await?).await?;
            self.supply(&worktree);
        }
        match builder {
            Some(workflow) => self
                .begin_run(by, NewRun { workflow: workflow.name.to_owned(), ..NewRun::default() })
                .await
                .map(drop),
            None => self.save().await,
        }
    }

    pub(super) async fn follow_up(&mut self, text: &str, attachments: &[u32]) -> Result<()> {
        let text = self.accept_follow_up(text).await?;
        let (store, key) = (&self.engine.store, self.record.key);
        let typed = text.trim().strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
        let is_command =
            store.slash_commands(key).await?.iter().any(|command| Some(command.name.as_str()) == typed);
        self.record.assignment.manual = false;
        self.begin_round();

        let mut tx = store.begin().await?;
        tx.settle_questions_about(self.project.id, self.record.number).await?;
        if is_command {
            tx.add_slash_command(key, text.trim()).await?;
            self.wake();
        } else {
            self.reopen_if_completed();
            self.record.teamwork.reopens = true;
            if self.record.assignment.plan == Some(PlanState::Proposed) {
                self.record.assignment.plan = Some(PlanState::Asked);
            }
            self.tell_owner(prompts::follow_up(&text));
        }
        let comment =
            CommentRecord::new(CommentKind::FollowUp, self.actor.name(), text, self.record.revision);
        let comment = tx.add_comment(key, &comment).await?;
        for id in attachments {
            if !tx.show_with(key, *id, comment).await? {
                return Err(Error::UnknownAttachment(*id));
            }
        }
        self.note(Happening::Commented { comment });
        self.commit(tx).await
    }

    /// The message, unless it would be refused.
    pub(super) async fn accept_follow_up(&self, text: &str) -> Result<String> {
        self.require_person("write to a task's agent")?;
        self.require_started()?;
        self.installed_worker().await?;
        Ok(naming::text("the message", text)?)
    }

    pub(super) async fn approve_plan(&mut self) -> Result<()> {
        self.require_person("approve a plan")?;
        self.record.state.require_open()?;
        if self.record.assignment.plan != Some(PlanState::Proposed) {
            return Err(Error::invalid(
                "no plan is waiting for approval",
                "Start the task with `--plan-first`, and wait for its agent.",
            ));
        }
        self.require_idle()?;
        self.record.assignment.plan = Some(PlanState::Approved);
        self.note_move(Happening::PlanApproved);
        let comments = self.engine.store.comments(self.record.key).await?;
        let plan = comments.iter().rfind(|(_, comment)| comment.kind == CommentKind::Plan);
        self.tell_owner(prompts::plan_approved(plan.map_or("", |(_, plan)| &plan.text)));
        self.save().await
    }

    pub(super) async fn hand_over(&mut self, to: HandOver) -> Result<()> {
        self.record.assignment = self.assignment_after(&to).await?;
        let message = naming::optional_text("the message", to.message.as_deref())?;
        self.reopen_if_completed();
        self.begin_round();
        self.record.assignment.owner.iter().for_each(|owner| self.record.state.lose_reviewer(owner));
        self.note_move(Happening::HandedOver { agent: self.worker().await?.member.name });
        match message {
            Some(message) => self.follow_up(&message, &[]).await,
            None => {
                self.wake();
                self.save().await
            }
        }
    }

    /// The newcomer begins a conversation of its own, even on the same program.
    pub(super) async fn assignment_after(
        &self,
        HandOver { owner, worker, .. }: &HandOver,
    ) -> Result<Assignment> {
        self.require_person("hand a task over")?;
        self.require_started()?;
        if owner.is_none() && worker.agent.is_none() {
            return Err(Error::invalid("nobody is named to take the task", "Name a member or an agent."));
        }
        let Assignment { permissions, plan, .. } = self.record.assignment;
        let mut assignment = Assignment {
            permissions: permissions.filter(|_| owner.is_none()),
            plan,
            ..Assignment::default()
        };
        self.engine.reassign(self.project.id, &mut assignment, owner.clone(), worker.clone()).await?;
        let members = self.engine.store.members(self.project.id).await?;
        require_installed(&self.engine.agent(&as_member(&assignment, &members).agent).await?)?;
        Ok(assignment)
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

    fn require_started(&self) -> Result<()> {
        self.record.state.require_open()?;
        if self.record.state.status() == Status::Pending { self.permit(Action::Reopen) } else { Ok(()) }
    }

    async fn installed_worker(&self) -> Result<Worker> {
        let worker = self.worker().await?;
        require_installed(&worker.agent).map(|()| worker)
    }
}
