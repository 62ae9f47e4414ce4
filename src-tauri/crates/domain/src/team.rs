//! A team at one moment: who is at their desk, what they have to read, and who waits for an answer.
//!
//! Tasks and goals store none of this. Their activity is worked out from it, so a question or a message that goes away
//! can't leave one of them waiting.

use std::collections::HashSet;

use crate::actor::{PERSON, SYSTEM};
use crate::blockers::{self, Link};
use crate::goal::{GoalRecord, GoalSituation, Lead, TaskTally};
use crate::task::{TaskRecord, TurnState};
use crate::{GoalId, TaskNumber};

#[derive(Clone, Debug, Default)]
pub struct Team {
    pub desks: Vec<Desk>,
    pub mail: Vec<Summons>,
    /// Oldest first.
    pub questions: Vec<Question>,
}

#[derive(Clone, Debug)]
pub struct Desk {
    pub member: String,
    pub is_lead: bool,
    pub state: TurnState,
    pub is_rate_limited: bool,
}

/// A message that calls a member to its desk, until the turn that reads it has ended.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "sqlx", derive(sqlx::FromRow))]
pub struct Summons {
    pub recipient: String,
    pub task: Option<TaskNumber>,
    pub goal: Option<GoalId>,
    pub is_being_read: bool,
}

/// A question that has been neither answered nor dismissed.
#[derive(Clone, Debug)]
pub struct Question {
    pub from: String,
    pub to: String,
    pub task: Option<TaskNumber>,
    pub goal: Option<GoalId>,
}

impl Team {
    pub fn lead_on(&self, goal: GoalId) -> Lead {
        let Some(lead) = self.lead() else { return Lead::Missing };
        let mut mail = self.mail_for(lead).filter(|summons| summons.goal == Some(goal)).peekable();
        if mail.peek().is_none() {
            return Lead::Free;
        }
        match lead.state {
            TurnState::Running if mail.any(|summons| summons.is_being_read) => Lead::Reading,
            TurnState::Running | TurnState::Queued => Lead::Called,
            TurnState::Failed => Lead::Failed,
            _ => Lead::Stopped,
        }
    }

    pub fn around_goal(&self, goal: GoalId, tasks: TaskTally) -> GoalSituation {
        let mail_for = |desk| self.mail_for(desk).filter(move |summons| summons.goal == Some(goal));
        let mut members_at_work = self.desks.iter().filter(|desk| !desk.is_lead && desk.state.is_busy());
        let is_leads = |question: &Question| self.lead().is_some_and(|lead| lead.member == question.from);
        GoalSituation {
            lead: self.lead_on(goal),
            lead_has_more_to_read: self.lead().into_iter().flat_map(mail_for).any(|it| !it.is_being_read),
            is_before_a_member: members_at_work.any(|desk| mail_for(desk).next().is_some()),
            asks_the_person: self
                .questions
                .iter()
                .any(|it| it.goal == Some(goal) && it.to == PERSON && is_leads(it)),
            tasks,
        }
    }

    /// Whether the lead is reading of the task, or is about to.
    pub fn is_before_the_lead(&self, task: TaskNumber) -> bool {
        let lead = self.lead().filter(|lead| lead.state.is_busy() && !lead.is_rate_limited);
        lead.is_some_and(|lead| self.mail_for(lead).any(|summons| summons.task == Some(task)))
    }

    /// The newest open question about the task, leaving out those that are put to its own agent.
    pub fn question_about(&self, task: &TaskRecord) -> Option<&Question> {
        let is_about_it = |it: &&Question| it.task == Some(task.number) && it.from != SYSTEM;
        self.questions.iter().filter(is_about_it).rfind(|question| !task.is_assigned_to(&question.to))
    }

    /// Whom the task's own agent has asked about it. If it has asked several, the person counts first.
    pub fn asked_by_owner(&self, task: &TaskRecord) -> Option<&str> {
        let own =
            self.questions.iter().filter(|it| it.task == Some(task.number) && task.is_assigned_to(&it.from));
        own.map(|question| question.to.as_str()).max_by_key(|whom| *whom == PERSON)
    }

    /// The tasks that a goal or another task is held up by, for as long as they stand still.
    pub fn awaited_tasks<'a>(
        &self,
        tasks: impl IntoIterator<Item = &'a TaskRecord>,
        goals: impl IntoIterator<Item = &'a GoalRecord>,
        links: &[Link],
    ) -> HashSet<TaskNumber> {
        let goals = goals.into_iter().filter(|goal| goal.awaits_its_tasks(self.lead_on(goal.id)));
        let goals = Vec::from_iter(goals.map(|goal| Some(goal.id)));
        let (mut awaited, mut waiting) = (HashSet::new(), Vec::new());
        for task in tasks.into_iter().filter(|task| task.state.is_open()) {
            if goals.contains(&task.goal) {
                awaited.insert(task.number);
                waiting.push(task.number);
            } else if task.is_meant_to_go_on() {
                waiting.push(task.number);
            }
        }
        awaited.extend(blockers::awaited_by(waiting, links));
        awaited
    }

    fn lead(&self) -> Option<&Desk> {
        self.desks.iter().find(|desk| desk.is_lead)
    }

    fn mail_for<'a>(&'a self, desk: &'a Desk) -> impl Iterator<Item = &'a Summons> {
        self.mail.iter().filter(|summons| summons.recipient == desk.member)
    }
}
