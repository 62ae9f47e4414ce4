//! Entering and leaving the merge queue, which is the tasks that have a `MergeRequest`.

use muster_api::{MergeOptions, Merging, Problem, Task};
use muster_domain::actor::{PERSON, SYSTEM};
use muster_domain::config::MergeMethod;
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Action, Content, Ending, ReviewState};
use muster_domain::mark::Decision;
use muster_domain::{Refusal, naming, takeout};
use muster_store::{Effect, MergeRequest};

use crate::review::mark;
use crate::task::LockedTask;
use crate::work::Captured;
use crate::{Caller, Engine, Error, Result, TaskAddress, config};

impl Engine {
    /// The task once it has left the queue, or why it was not merged. A request may be replaced meanwhile.
    pub(crate) async fn merge_outcome(&self, caller: &Caller, address: &TaskAddress) -> Result<Task> {
        let mut commits = self.store.commits();
        while self.load(caller, address).await?.record.gates.merging.is_some() {
            self.stopping.run_until_cancelled(commits.changed()).await.ok_or(Error::Stopping)?.ok();
        }
        // The lock is held until the worktree has gone.
        let task = self.lock(caller, address).await?;
        match task.record.gates.last_refusal.clone() {
            Some(problem) => Err(Error::Recorded(problem)),
            None => task.card(caller).await,
        }
    }
}

impl LockedTask<'_> {
    /// Says whether the task is now in the queue.
    pub async fn request_merge(&mut self, options: MergeOptions) -> Result<bool> {
        let state = &self.record.state;
        // Approving an empty diff has closed the task, and "approve and merge" is then complete.
        let was_empty = state.ending == Some(Ending::Closed) && self.record.counts.total == 0;
        if was_empty && state.review == ReviewState::Approved && self.actor.is_person() {
            return Ok(false);
        }
        if !self.actor.is_person() {
            return Err(Refusal::NotPermitted(Action::Merge).into());
        }
        let message = naming::optional_text("the message", options.message.as_deref())?;
        let overridden =
            options.r#override.as_deref().map(|it| naming::text("the reason", it)).transpose()?;
        if overridden.is_some() && self.was_sent_back_by_queue().await? {
            self.undo().await?;
        }
        match options.accepted_only {
            true => self.record.state.require_open()?,
            false => self.permit(Action::Merge)?,
        }
        self.require_idle()?;
        let captured = self.capture().await?;
        let content = self.content_to_land(&captured, options.accepted_only)?;
        if (options.accepted_only || self.record.gates.owes_workflows) && self.gate_config().is_ok() {
            self.require_workflows_passed(&captured.revision).await?;
        }
        self.enqueue(PERSON, content, MergeOptions { message, r#override: overridden, ..options })?;
        self.save().await?;
        Ok(true)
    }

    /// For an approval that has just become the last one needed.
    pub fn merge_if_automatic(&mut self) -> Result<()> {
        let is_automatic = config::read(&self.project.path).is_ok_and(|config| config.review.auto_merge);
        let is_proposed = self.record.gates.open_pull_request().is_some();
        let state = &self.record.state;
        match state.approved.clone().filter(|_| state.is_open() && state.review == ReviewState::Approved) {
            Some(content) if is_automatic || is_proposed => {
                self.enqueue(SYSTEM, content, MergeOptions::default())
            }
            _ => Ok(()),
        }
    }

    pub async fn cancel_merge(&mut self) -> Result<()> {
        self.require_person("take a task out of the merge queue")?;
        if self.record.gates.merging.is_some() {
            self.leave_queue(Some(Error::MergeCancelled.into()));
            self.note(Happening::MergeCancelled);
        }
        self.save().await
    }

    /// Comes before every save, so that no change to a task has to remember the queue.
    pub fn leave_queue_if_unfit(&mut self) {
        let Some(request) = &self.record.gates.merging else { return };
        let state = &self.record.state;
        let error = match state.require_open() {
            Err(refusal) => refusal.into(),
            Ok(()) if self.record.run_state.is_busy() => Error::AgentBusy,
            Ok(()) if request.status.accepted_only || state.review == ReviewState::Approved => return,
            Ok(()) => Error::ApprovalLapsed,
        };
        self.leave_queue(Some(error.into()));
        self.note_by(SYSTEM, Happening::MergeCancelled);
    }

    pub(super) fn leave_queue(&mut self, problem: Option<Problem>) {
        self.record.gates.merging = None;
        self.record.gates.last_refusal = problem;
    }

    /// The approved work, or the base with just the hunks that the person has accepted.
    pub(super) fn content_to_land(&self, now: &Captured, accepted_only: bool) -> Result<Content> {
        let content = &now.revision.content;
        if !accepted_only {
            let is_approved = self.record.state.review == ReviewState::Approved;
            return if is_approved { Ok(content.clone()) } else { Err(Error::ApprovalLapsed) };
        }
        let others = now.review.hunks().filter(|it| !it.is_read() || it.decision() != Decision::Accepted);
        let rejections: Vec<_> =
            others.map(|it| mark(PERSON, &now.revision, &it.hunk.edit, Decision::Rejected)).collect();
        if rejections.len() == now.review.hunks().count() {
            return Err(Error::invalid(
                "you have accepted no hunk",
                "Accept the hunks that should land now.",
            ));
        }
        let edits = takeout::tree_edits(&self.review_with(content, rejections)?);
        Ok(Content { base: content.base.clone(), tree: self.git(|git| git.edit_tree(&content.tree, edits))? })
    }

    /// A request that asks for nothing new keeps the place of the one before it.
    fn enqueue(&mut self, by: &str, content: Content, options: MergeOptions) -> Result<()> {
        let MergeOptions { message, method, r#override: overridden, accepted_only, .. } = options;
        let usual = match self.record.gates.open_pull_request() {
            Some(_) => MergeMethod::PullRequest,
            None => self.gate_config().unwrap_or_default().merge.method,
        };
        let method = method.unwrap_or(usual);
        if accepted_only && method == MergeMethod::PullRequest {
            return Err(Error::invalid(
                "a pull request holds a whole task",
                "Approve the task, or choose another method.",
            ));
        }
        let title = &self.record.title;
        let message = message.unwrap_or_else(|| match method {
            _ if accepted_only => format!("{title} (in part)"),
            MergeMethod::Merge => format!("Merge \"{title}\""),
            MergeMethod::Squash | MergeMethod::PullRequest => title.clone(),
        });
        let gates = &mut self.record.gates;
        let asked = (&content, &message, &overridden, method, accepted_only);
        if gates.merging.as_ref().is_some_and(|it| {
            asked == (&it.content, &it.message, &it.overridden, it.status.method, it.status.accepted_only)
        }) {
            return Ok(());
        }
        let (id, queued_at) = (gates.next_id(), muster_store::now());
        let status = Merging { running: false, method, accepted_only };
        gates.merging = Some(MergeRequest {
            id,
            queued_at,
            by: by.to_owned(),
            content,
            message,
            overridden: overridden.clone(),
            status,
        });
        self.record.merge_problem = None;
        self.note_by(by, Happening::MergeQueued { overridden });
        Ok(())
    }

    /// Whether that was the last thing to happen to it, so that undoing it brings the approval back.
    async fn was_sent_back_by_queue(&mut self) -> Result<bool> {
        let step = self.engine.store.step_to_undo(self.record.key, PERSON).await?;
        let Some(Effect::SentBack { before, .. }) = step.map(|step| step.effect) else { return Ok(false) };
        let is_waiting = self.record.state.is_open() && self.record.state.review == ReviewState::NeedsFix;
        Ok(is_waiting && before.approved == Some(self.capture().await?.revision.content))
    }
}
