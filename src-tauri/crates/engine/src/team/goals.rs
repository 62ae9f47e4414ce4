//! A goal's way from the person to the lead, through its tasks, and back.

use muster_api::{Goal, GoalCommand, GoalState, Member, NewGoal, RunState, TaskCommand};
use muster_domain::actor::{PERSON, Role, SYSTEM};
use muster_domain::history::Happening;
use muster_domain::lifecycle::Status;
use muster_domain::{GoalId, ProjectId, naming};
use muster_store::{Delivery, Letter, TaskRecord};

use crate::agents::require_installed;
use crate::run::Seat;
use crate::{Caller, Engine, Error, Result, TaskAddress};

impl Engine {
    pub async fn goals(&self, caller: &Caller, project: ProjectId) -> Result<Vec<Goal>> {
        Ok(self.store.goals(self.project(caller, project).await?.id).await?)
    }

    pub async fn goal(&self, caller: &Caller, project: ProjectId, id: GoalId) -> Result<Goal> {
        self.store.goal(self.project(caller, project).await?.id, id).await?.ok_or(Error::UnknownGoal(id))
    }

    pub async fn ask(
        &self,
        caller: &Caller,
        project: ProjectId,
        NewGoal { text, plan_only }: NewGoal,
    ) -> Result<Goal> {
        caller.require_person("set the team a goal")?;
        let text = naming::text("the goal", &text)?;
        let lead = self.lead(self.project(caller, project).await?.id).await?.ok_or(Error::NoLead)?;
        require_installed(&self.agent(&lead.agent).await?)?;

        let mut tx = self.store.begin().await?;
        let id = tx.add_goal(project, &text, plan_only).await?;
        let letter = Letter {
            from: PERSON.to_owned(),
            to: lead.name,
            text,
            goal: Some(id),
            delivery: Delivery::Wake,
            ..Letter::default()
        };
        tx.send(project, &letter).await?;
        tx.record(Some(project), None, PERSON, &Happening::GoalsChanged).await?;
        tx.commit().await?;
        self.goal(caller, project, id).await
    }

    pub async fn act_on_goal(
        &self,
        caller: &Caller,
        project: ProjectId,
        id: GoalId,
        command: GoalCommand,
    ) -> Result<Goal> {
        caller.require_person("start or stop a goal")?;
        let goal = self.goal(caller, project, id).await?;
        match (command, goal.state) {
            (_, GoalState::Done) => return Err(Error::invalid("the goal is done", "Ask for a new one.")),
            (GoalCommand::Start, _) if goal.state == GoalState::Planning || goal.tasks.is_empty() => {
                return Err(Error::invalid("the goal has no plan yet", "Wait for the lead, or ask again."));
            }
            (GoalCommand::Start, _) => self.start_goal(&goal, PERSON).await?,
            (GoalCommand::Stop, _) => self.stop_goal(&goal).await?,
        }
        self.goal(caller, project, id).await
    }

    /// The goal, once no agent has anything left to do for it, or one needs the person.
    pub async fn wait_for_goal(&self, caller: &Caller, project: ProjectId, id: GoalId) -> Result<Goal> {
        loop {
            let changes = self.changes();
            let seen = self.store.last_seq().await?;
            let goal = self.goal(caller, project, id).await?;
            // It takes several reads to tell, and work may pass from one place to another between them.
            let is_at_rest = !self.is_goal_busy(&goal).await? && self.store.last_seq().await? == seen;
            if is_at_rest || self.runs.any_needs_the_person(project) || self.stopping.is_cancelled() {
                return Ok(goal);
            }
            changes.await;
        }
    }

    /// After a turn of the lead's that was about `goal`.
    pub(crate) async fn conclude_planning(&self, goal: &Goal, lead: &str) -> Result<()> {
        let questions = self.store.open_questions(goal.project).await?;
        let has_asked =
            questions.iter().any(|question| question.from == lead && question.goal == Some(goal.id));
        let state = match goal.state {
            GoalState::Planning if goal.tasks.is_empty() && has_asked => return Ok(()),
            GoalState::Planning if goal.tasks.is_empty() => GoalState::Done,
            GoalState::Planning if goal.plan_only => GoalState::Proposed,
            GoalState::Planning => return self.start_goal(goal, lead).await,
            GoalState::Started => return self.release_tasks(goal, false).await,
            GoalState::Proposed | GoalState::Stopped | GoalState::Done => return Ok(()),
        };
        let mut tx = self.store.begin().await?;
        tx.move_goal(goal, state, lead).await?;
        Ok(tx.commit().await?)
    }

    /// With no lead, nobody would finish planning them.
    pub(crate) async fn rest_unled_goals(&self, project: ProjectId) -> Result<()> {
        if self.lead(project).await?.is_none() {
            let goals = self.store.goals(project).await?;
            let mut tx = self.store.begin().await?;
            for goal in goals.iter().filter(|goal| goal.state == GoalState::Planning) {
                let state = if goal.tasks.is_empty() { GoalState::Stopped } else { GoalState::Proposed };
                tx.move_goal(goal, state, SYSTEM).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }

    /// For a goal with no open task left.
    pub(crate) async fn finish_goal(&self, goal: &Goal) -> Result<()> {
        let lead = self.lead(goal.project).await?.filter(|_| !goal.tasks.is_empty());
        let mut tx = self.store.begin().await?;
        if tx.move_goal(goal, GoalState::Done, SYSTEM).await?
            && let Some(lead) = lead
        {
            let text = format!("Every task of goal {} has ended.", goal.id);
            let letter = Letter {
                from: SYSTEM.to_owned(),
                to: lead.name,
                text,
                goal: Some(goal.id),
                delivery: Delivery::Wake,
                ..Letter::default()
            };
            tx.send(goal.project, &letter).await?;
        }
        Ok(tx.commit().await?)
    }

    /// The tasks go first, so that after a crash in between the goal can be started again.
    async fn start_goal(&self, goal: &Goal, by: &str) -> Result<()> {
        self.release_tasks(goal, by == PERSON).await?;
        let mut tx = self.store.begin().await?;
        tx.move_goal(goal, GoalState::Started, by).await?;
        Ok(tx.commit().await?)
    }

    /// Lets each pending task start itself. The person's word also wakes those that were cut short.
    async fn release_tasks(&self, goal: &Goal, is_persons_word: bool) -> Result<()> {
        let (members, mut tasks) =
            (self.store.members(goal.project).await?, self.store.tasks_of(goal.id).await?);
        tasks.retain(|task| task.state.is_open());
        for index in 0..tasks.len() {
            let mut task = self.lock_own(tasks[index].key).await?;
            let record = &mut task.record;
            match (record.state.status(), record.run_state) {
                (Status::Pending, state) if state == RunState::Idle || is_persons_word => {
                    if !record.assignment.is_delegated() {
                        record.assignment.owner = least_loaded(&members, &tasks);
                    }
                    record.teamwork.starts_itself = true;
                }
                (Status::InProgress, RunState::Stopped | RunState::Interrupted) if is_persons_word => {
                    task.wake();
                }
                (Status::Completed, _) if is_persons_word && record.awaits_reviewers() => {
                    task.summon_reviewers();
                }
                _ => continue,
            }
            task.save().await?;
            tasks[index] = task.record;
        }
        Ok(())
    }

    async fn stop_goal(&self, goal: &Goal) -> Result<()> {
        let mut tx = self.store.begin().await?;
        tx.move_goal(goal, GoalState::Stopped, PERSON).await?;
        tx.withdraw_messages_about(goal.id).await?;
        tx.commit().await?;
        let lead = self.lead(goal.project).await?.filter(|_| goal.state == GoalState::Planning);
        if let Some(run) = lead.and_then(|lead| self.runs.get(&Seat::Desk(goal.project, lead.name))) {
            run.stop().await;
        }
        for record in self.store.tasks_of(goal.id).await?.iter().rev().filter(|record| record.state.is_open())
        {
            let address = TaskAddress { project: goal.project, task: record.uuid.clone() };
            self.act(&Caller::Person, &address, TaskCommand::Stop).await?;
        }
        Ok(())
    }

    async fn is_goal_busy(&self, goal: &Goal) -> Result<bool> {
        let (tasks, links) =
            (self.store.tasks_of(goal.id).await?, self.store.dependencies(goal.project, None).await?);
        let is_blocked =
            |task: &TaskRecord| links.iter().any(|link| link.task == task.number && link.blocker_is_open);
        let is_ending = goal.state == GoalState::Started && tasks.iter().all(|task| !task.state.is_open());
        Ok(is_ending
            || tasks.iter().any(|task| task.is_busy() || (task.waits_to_start() && !is_blocked(task)))
            || self.store.busy_desks().await?.iter().any(|(project, ..)| *project == goal.project))
    }
}

/// A developer, or the lead of a team that has none.
fn least_loaded(members: &[Member], tasks: &[TaskRecord]) -> Option<String> {
    let load = |member: &Member| {
        tasks.iter().filter(|task| task.assignment.owner.as_ref() == Some(&member.name)).count()
    };
    let writers = members.iter().filter(|member| member.role != Role::Reviewer);
    writers.min_by_key(|member| (member.role == Role::Lead, load(member))).map(|member| member.name.clone())
}
