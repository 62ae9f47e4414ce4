//! Keeps a team's tasks moving: starts them, nudges their owners, and tells the lead what became of them.

use muster_api::{CommentKind, GoalState, Message, NewMessage, RunState, Start};
use muster_domain::actor::{PERSON, SYSTEM};
use muster_domain::lifecycle::{Column, Status};
use muster_store::{Delivery, Letter, TaskKey, Tx};

use crate::run::prompts;
use crate::task::LockedTask;
use crate::{Caller, Engine, Error, Result, TaskAddress, config};

/// Past this the lead only reads of a task when something else wakes it, so the two can't keep each other busy.
const MOST_LEAD_WAKES: u32 = 6;

impl Engine {
    pub(crate) async fn start_when_ready(&self, key: TaskKey) -> Result<()> {
        let mut task = self.lock_own(key).await?;
        if !task.record.waits_to_start() {
            return Ok(());
        }
        match task.start(SYSTEM, Start::default()).await {
            // The lead may have added a blocker just now.
            Ok(()) | Err(Error::Refused(_)) => Ok(()),
            Err(error) => {
                drop(task);
                let mut task = self.lock_own(key).await?;
                task.fail(&error).await?;
                task.save().await
            }
        }
    }

    /// For a task that is completed, once its agent and its checks are over.
    pub(crate) async fn announce_completion(&self, key: TaskKey) -> Result<()> {
        let mut task = self.lock_own(key).await?;
        if !task.record.is_settled() || !std::mem::take(&mut task.record.teamwork.is_unannounced) {
            return Ok(());
        }
        if task.start_required_workflow().await? {
            return Ok(());
        }
        if task.record.state.is_open() && task.record.state.column() == Column::Completed {
            let is_automatic =
                config::read(&task.project.path).is_ok_and(|config| config.review.auto_request);
            let checks = task.record.gates.checks.as_ref().and_then(|run| run.result.problem.as_ref());
            let checks = checks.map(|problem| format!(", but {}", problem.message)).unwrap_or_default();
            task.tell_lead(&format!("is completed{checks}"), task.record.goal.is_some() && !is_automatic)
                .await?;
            if is_automatic && let Err(error) = task.request_review(SYSTEM, &[]).await {
                task.notice(format!("It could not be sent to review: {error}"));
            }
        }
        task.save().await
    }

    /// Marks a task as waiting for an answer from `whom`, and puts the caller's last comment on it to them.
    pub async fn set_clarification(
        &self,
        caller: &Caller,
        address: &TaskAddress,
        whom: Option<String>,
    ) -> Result<()> {
        let task = self.load(caller, address).await?;
        task.record.state.require_open()?;
        if !task.actor.is_owner() {
            caller.require_lead("flag another's task")?;
        }
        let comments = self.store.comments(task.record.key).await?;
        let said = comments.iter().rfind(|(_, comment)| comment.author == caller.name());
        let whom = match whom {
            Some(to) => {
                let text = match said {
                    Some((_, comment)) => comment.text.clone(),
                    None => format!("#{} needs to be cleared up.", task.record.number),
                };
                let new = NewMessage {
                    to: Some(to),
                    text,
                    task: Some(task.record.number),
                    reply_to: None,
                    question: Some(true),
                };
                Some(self.send(caller, address.project, new).await?.to)
            }
            None => None,
        };
        let mut task = self.lock(caller, address).await?;
        let mut tx = self.store.begin().await?;
        if whom.is_none() {
            tx.settle_questions_about(address.project, task.record.number).await?;
        } else if let Some((id, _)) = said.filter(|(_, it)| it.kind == CommentKind::Result) {
            tx.set_kind(*id, CommentKind::Question).await?;
        }
        task.record.teamwork.clarification = whom;
        task.commit(tx).await
    }
}

impl LockedTask<'_> {
    /// The person has had a say, so the agents get their attempts back.
    pub fn begin_round(&mut self) {
        let (gates, team) = (&mut self.record.gates, &mut self.record.teamwork);
        (gates.fix_attempts, gates.owners_runs) = (0, 0);
        (team.was_nudged, team.lead_wakes, team.review_rounds, team.clarification) = (false, 0, 0, None);
        team.automatic_runs = 0;
    }

    /// Only the person sets a stopped agent going again; anyone else's message waits for that.
    pub(super) async fn receive(&mut self, message: &Message, prompt: String, mut tx: Tx<'_>) -> Result<()> {
        tx.add_prompt(self.record.key, None, &prompt).await?;
        self.record.teamwork.clarification = None;
        if message.from == PERSON {
            self.begin_round();
            self.record.teamwork.reopens = true;
        }
        if message.from == PERSON || self.record.run_state != RunState::Stopped {
            self.wake();
        }
        self.commit(tx).await
    }

    /// Of a member's task, or of any that it `wakes` for. `what` follows its name in a sentence.
    pub async fn tell_lead(&mut self, what: &str, wakes: bool) -> Result<()> {
        let is_teamwork =
            self.record.goal.is_some() || (self.record.assignment.owner.is_some() && self.is_delegated());
        let Some(lead) = self.engine.lead(self.project.id).await?.filter(|_| is_teamwork || wakes) else {
            return Ok(());
        };
        let wakes = wakes && self.record.teamwork.lead_wakes < MOST_LEAD_WAKES;
        self.record.teamwork.lead_wakes += u32::from(wakes);
        self.post(Letter {
            from: SYSTEM.to_owned(),
            to: lead.name,
            text: format!("#{} ({}) {}.", self.record.number, self.record.title, what.trim_end_matches('.')),
            task: Some(self.record.number),
            goal: self.record.goal,
            delivery: if wakes { Delivery::Wake } else { Delivery::Quiet },
            ..Letter::default()
        });
        Ok(())
    }

    /// For an owner whose turn has left the task unfinished. One that waits for an answer is left to wait.
    pub async fn nudge_or_escalate(&mut self, owner: &str) -> Result<()> {
        let questions = self.engine.store.open_questions(self.project.id).await?;
        let asked = questions.iter().find(|it| it.from == owner && it.task == Some(self.record.number));
        match asked {
            // The question itself is before the person.
            Some(question) if question.to == PERSON => self.set_run_state(RunState::Idle),
            Some(_) => {}
            None if self.record.assignment.owner.is_none() || self.record.gates.is_checking() => {}
            None if std::mem::replace(&mut self.record.teamwork.was_nudged, true) => {
                self.tell_lead(
                    &format!("has stalled: @{owner} has twice ended its turn without completing it"),
                    true,
                )
                .await?;
            }
            None => self.tell_owner(prompts::NUDGE.to_owned()),
        }
        Ok(())
    }

    /// Refuses an agent's start of a task whose plan the person has not started.
    pub async fn require_goal_started(&self) -> Result<()> {
        let Some(id) = self.record.goal.filter(|_| !self.actor.is_person()) else { return Ok(()) };
        match self.engine.store.goal(self.project.id, id).await? {
            Some(goal)
                if goal.state == GoalState::Stopped
                    || (goal.plan_only
                        && matches!(goal.state, GoalState::Planning | GoalState::Proposed)) =>
            {
                Err(Error::PersonOnly("start this plan"))
            }
            _ => Ok(()),
        }
    }

    pub(super) async fn lose_member(&mut self, name: &str) -> Result<()> {
        self.record.state.lose_reviewer(name);
        self.record.teamwork.reviews.retain(|review| review.name != name);
        if self.record.assignment.owner.as_deref() == Some(name) {
            let has_work_left =
                self.record.state.status() == Status::InProgress || self.record.waits_to_start();
            if has_work_left {
                self.fail(&Error::OwnerRemoved(name.to_owned())).await?;
            } else if self.record.run_state.is_busy() {
                self.set_run_state(RunState::Idle);
            }
            (self.record.assignment.owner, self.record.assignment.conversation) = (None, None);
        }
        self.notice(format!("{name} has left the team."));
        self.save().await
    }
}
