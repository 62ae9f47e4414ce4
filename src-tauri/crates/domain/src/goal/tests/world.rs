//! A team with two goals, and the engine's part in its work. It stands in for the store and the scheduler, and leaves
//! every decision to the rules.

use super::*;
use crate::actor::{Actor, SYSTEM};
use crate::blockers::Link;
use crate::lifecycle::Status;
use crate::task::tests::{newest, pending, problem};
use crate::task::{Assignment, Policy, Situation, Task, TaskRecord, TurnState, TurnStatus};
use crate::team::{Desk, Question, Summons, Team};
use crate::workflow::{EndCause, Outcome, RunGlance};
use crate::{RunId, TaskNumber};

pub const LEAD: &str = "lead";
pub const DEVELOPERS: [&str; 2] = ["ann", "bob"];
pub const REVIEWER: &str = "rev";

pub struct World {
    pub policy: Policy,
    /// A required workflow builds each task in its owner's place.
    pub has_builder: bool,
    pub goals: Vec<Goal>,
    /// A task's number is its index.
    pub tasks: Vec<Task>,
    pub links: Vec<Link>,
    /// `None` while the team has no lead.
    pub lead: Option<TurnStatus>,
    pub developers: Vec<&'static str>,
    pub mail: Vec<Summons>,
    pub held_mail: Vec<Summons>,
    pub questions: Vec<Question>,
    pub is_over_budget: bool,
}

impl World {
    pub fn new(policy: Policy, has_builder: bool, plan_only: [bool; 2]) -> Self {
        let mut world = Self {
            policy,
            has_builder,
            goals: vec![new_goal(0, plan_only[0]), new_goal(1, plan_only[1])],
            tasks: Vec::new(),
            links: Vec::new(),
            lead: Some(TurnStatus::default()),
            developers: DEVELOPERS.into(),
            mail: Vec::new(),
            held_mail: Vec::new(),
            questions: Vec::new(),
            is_over_budget: false,
        };
        // The backlog has a task that the lead may make others wait for.
        world.add_task(None, Some("ann"));
        (0..2).for_each(|goal| world.write_to_lead(PERSON, Some(GoalId(goal)), None));
        world
    }

    pub fn team(&self) -> Team {
        let desk = |lead: &TurnStatus| Desk {
            member: LEAD.to_owned(),
            is_lead: true,
            state: lead.state,
            is_rate_limited: false,
        };
        Team {
            desks: self.lead.iter().map(desk).collect(),
            mail: self.mail.clone(),
            questions: self.questions.clone(),
        }
    }

    pub fn around_goal(&self, team: &Team, goal: usize) -> GoalSituation {
        let own = || self.tasks.iter().filter(|task| task.goal == Some(self.goals[goal].id));
        let tally = TaskTally {
            total: own().filter(|task| !task.state.deleted).count() as u32,
            open: own().filter(|task| task.state.is_open()).count() as u32,
        };
        team.around_goal(self.goals[goal].id, tally)
    }

    pub fn around_tasks(&self, team: &Team) -> Vec<Situation> {
        let links = self.open_links();
        let awaited = team.awaited_tasks(
            self.tasks.iter().map(Task::record),
            self.goals.iter().map(Deref::deref),
            &links,
        );
        let around = |task: &Task| Situation {
            is_before_the_lead: team.is_before_the_lead(task.number),
            has_question: team.question_about(task).is_some(),
            asks_the_person: task.state.status() == Status::InProgress
                && team.asked_by_owner(task) == Some(PERSON),
            is_awaited: awaited.contains(&task.number),
            has_open_blockers: links.iter().any(|(waiting, _)| *waiting == task.number),
            lacks_required_workflow: self.lacks_a_pass(task),
            ..Situation::default()
        };
        self.tasks.iter().map(around).collect()
    }

    pub fn open_blockers(&self, task: usize) -> Vec<TaskNumber> {
        self.open_links().into_iter().filter(|link| link.0.0 as usize == task).map(|link| link.1).collect()
    }

    pub fn lacks_a_pass(&self, task: &Task) -> bool {
        let has_passed = task.workflows.latest.as_ref().is_some_and(|run| run.holds_a_pass() && !run.stale);
        self.policy.requires_workflows && task.state.is_handed_in() && !has_passed
    }

    pub fn tasks_of(&self, goal: usize) -> Vec<usize> {
        let is_open_in_it = |task: &&Task| task.goal == Some(self.goals[goal].id) && task.state.is_open();
        self.tasks.iter().filter(is_open_in_it).map(|task| task.number.0 as usize).collect()
    }

    pub fn add_task(&mut self, goal: Option<GoalId>, owner: Option<&str>) -> usize {
        if let Some(goal) = goal {
            self.goals[goal.0 as usize].task_is_added();
        }
        let record = TaskRecord {
            number: TaskNumber(self.tasks.len() as u32),
            assignment: Assignment { owner: owner.map(str::to_owned), ..Assignment::default() },
            goal,

            ..pending().record().clone()
        };
        self.tasks.push(Task::new(record, Actor::Muster));
        self.tasks.len() - 1
    }

    /// Changes a task and saves it. A refusal changes nothing.
    pub fn change(
        &mut self,
        index: usize,
        actor: Actor,
        change: impl FnOnce(&mut Task, &Policy) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let mut task = Task::new(self.tasks[index].record().clone(), actor);
        change(&mut task, &self.policy)?;
        let news = task.finish_changes(0).lead_news;
        let (number, goal) = (task.number, task.goal);
        if !task.state.is_open() {
            self.questions.retain(|question| question.task != Some(number));
        }
        self.tasks[index] = task;
        for _ in news.iter().filter(|news| news.wakes) {
            self.write_to_lead(SYSTEM, goal, Some(number));
        }
        Ok(())
    }

    /// The same, for what Muster does and can't be refused.
    pub fn update(&mut self, index: usize, change: impl FnOnce(&mut Task, &Policy)) {
        let unrefused = |task: &mut Task, policy: &Policy| {
            change(task, policy);
            Ok(())
        };
        self.change(index, Actor::Muster, unrefused).unwrap();
    }

    pub fn write_to_lead(&mut self, from: &str, goal: Option<GoalId>, task: Option<TaskNumber>) {
        let Some(lead) = &mut self.lead else { return };
        let summons = Summons { recipient: LEAD.to_owned(), task, goal, is_being_read: false };
        if let Some(goal) = goal.map(|id| &mut self.goals[id.0 as usize]) {
            goal.lead_is_called(from);
            if goal.holds_mail_from(from) {
                return self.held_mail.push(summons);
            }
        }
        self.mail.push(summons);
        lead.wake_for_message(from);
    }

    /// Ends the lead's turn. Unless it has finished, its messages are unread again.
    pub fn end_lead_turn(&mut self, status: TurnStatus) {
        let has_finished = status.state == TurnState::Idle;
        for mail in [&mut self.mail, &mut self.held_mail] {
            mail.retain(|summons| !(has_finished && summons.is_being_read));
            mail.iter_mut().for_each(|summons| summons.is_being_read = false);
        }
        self.lead =
            Some(if has_finished && !self.mail.is_empty() { TurnState::Queued.into() } else { status });
    }

    pub fn start_task(&mut self, index: usize, actor: Actor) -> Result<(), Refusal> {
        let (blockers, has_builder) = (self.open_blockers(index), self.has_builder);
        self.change(index, actor, |task, _| {
            let is_first_start = task.state.status() == Status::Pending;
            task.begin_start(false, blockers)?;
            if !task.is_delegated() {
                return Err(Refusal::invalid("it has no agent", ""));
            }
            task.confirm_start(None);
            if is_first_start && has_builder {
                begin_run(task);
            } else {
                task.wake();
            }
            Ok(())
        })
    }

    pub fn stop_task(&mut self, index: usize) {
        self.update(index, |task, policy| {
            if task.workflows.is_running() {
                end_run(task, policy, Outcome::Stopped, None, false);
            }
            if task.is_owner_running() {
                task.turn_ended("dev", 1, crate::task::TurnOutcome::Stopped);
            }
            task.call_off_agents();
        });
    }

    pub fn release_tasks(&mut self, goal: usize) {
        let spare_owner = self.developers.first().map(|name| (*name).to_owned());
        for index in self.tasks_of(goal) {
            self.update(index, |task, _| _ = task.join_started_goal(spare_owner.clone()));
        }
    }

    pub fn start_goal(&mut self, goal: usize) -> Result<(), Refusal> {
        let (team, was_stopped) = (self.team(), self.goals[goal].state == GoalState::Stopped);
        let around = self.around_goal(&team, goal);
        let goes_on = self.goals[goal].permit_start(&around)?;
        if goes_on == GoesOn::Tasks {
            for index in self.tasks_of(goal) {
                self.update(index, |task, policy| {
                    if task.stopped_run().is_some() {
                        resume_run(task);
                    }
                    task.go_on_with_goal(team.asked_by_owner(task).is_some());
                    if was_stopped {
                        task.pass_on_again(policy);
                    }
                });
            }
            self.release_tasks(goal);
        }
        self.goals[goal].start(goes_on);
        let id = Some(self.goals[goal].id);
        let released = Vec::from_iter(self.held_mail.extract_if(.., |summons| summons.goal == id));
        if let Some(lead) = self.lead.as_mut().filter(|_| goes_on == GoesOn::Planning || !released.is_empty())
        {
            lead.wake_for_message(PERSON);
        }
        self.mail.extend(released);
        Ok(())
    }

    pub fn stop_goal(&mut self, goal: usize) -> Result<(), Refusal> {
        let id = self.goals[goal].id;
        let is_being_read = self.team().lead_on(id) == Lead::Reading;
        self.goals[goal].stop()?;
        self.held_mail.extend(self.mail.extract_if(.., |summons| summons.goal == Some(id)));
        if is_being_read {
            self.end_lead_turn(TurnState::Queued.into());
        }
        for index in self.tasks_of(goal) {
            self.stop_task(index);
            self.update(index, |task, _| task.rest_with_goal());
        }
        Ok(())
    }

    pub fn remove_lead(&mut self) {
        self.lead = None;
        self.mail.clear();
        self.held_mail.clear();
        self.questions.retain(|question| question.from != LEAD);
    }

    pub fn remove_developer(&mut self, name: &str) {
        self.developers.retain(|other| *other != name);
        self.questions.retain(|question| question.from != name);
        for index in 0..self.tasks.len() {
            if self.tasks[index].is_assigned_to(name) && self.tasks[index].state.ending.is_none() {
                self.update(index, |task, policy| {
                    if task.workflows.is_running() {
                        end_run(task, policy, Outcome::Stopped, None, false);
                    }
                    if task.is_owner_running() {
                        task.turn_ended(name, 1, crate::task::TurnOutcome::Stopped);
                    }
                    task.member_left(name);
                });
            }
        }
    }

    pub fn give_owner(&mut self, index: usize, name: &str) -> Result<(), Refusal> {
        self.change(index, Actor::Person, |task, _| {
            task.state.require_open()?;
            task.reassign(Assignment { owner: Some(name.to_owned()), ..task.assignment.clone() })
        })
    }

    /// The question is answered, or else dismissed.
    pub fn settle_question(&mut self, index: usize, is_answered: bool) {
        let Question { from, task, goal, .. } = self.questions.remove(index);
        let task = task.map(|number| number.0 as usize);
        match task {
            Some(task) if self.tasks[task].is_being_reviewed_by(&from) => {
                self.update(task, |task, _| task.reviewer_answered(&from));
            }
            Some(task)
                if self.tasks[task].is_assigned_to(&from)
                    && self.tasks[task].state.status() == Status::InProgress =>
            {
                let sender = if is_answered { PERSON } else { SYSTEM };
                self.update(task, |task, _| task.receive_message(sender, String::new()));
            }
            None if is_answered => self.write_to_lead(PERSON, goal, None),
            _ => {}
        }
    }

    pub fn raise_budget(&mut self) {
        self.is_over_budget = false;
        if self.lead.as_ref().is_some_and(TurnStatus::is_over_budget) {
            self.lead = Some(TurnState::Queued.into());
        }
        for index in 0..self.tasks.len() {
            if self.tasks[index].is_held_by_a_budget() {
                self.update(index, |task, _| {
                    if task.workflows.run_over_budget().is_some() && task.has_room_for_its_run() {
                        resume_run(task);
                    }
                    task.budget_raised();
                });
            }
        }
    }

    pub fn restart_engine(&mut self) {
        if self.lead.as_ref().is_some_and(|lead| lead.state == TurnState::Running) {
            self.end_lead_turn(TurnState::Queued.into());
        }
        for index in 0..self.tasks.len() {
            self.update(index, |task, _| {
                if task.is_owner_running() {
                    task.interrupt_turn();
                }
                task.requeue_interrupted_reviews();
            });
        }
    }

    fn open_links(&self) -> Vec<Link> {
        let is_open = |number: TaskNumber| self.tasks[number.0 as usize].state.is_open();
        self.links.iter().copied().filter(|(task, blocker)| is_open(*task) && is_open(*blocker)).collect()
    }
}

pub fn failure(code: &str) -> TurnStatus {
    TurnStatus { problem: Some(problem(code)), ..TurnState::Failed.into() }
}

pub fn begin_run(task: &mut Task) {
    task.workflow_started(RunId(1), "code-production");
}

pub fn resume_run(task: &mut Task) {
    task.set_latest_run(RunGlance::starting(RunId(1), "code-production"));
}

pub fn end_run(task: &mut Task, policy: &Policy, outcome: Outcome, cause: Option<EndCause>, asks: bool) {
    let revision = newest(task);
    task.workflow_ended(outcome, Some(&revision), policy);
    let running = RunGlance::starting(RunId(1), "code-production");
    task.set_latest_run(RunGlance {
        outcome: Some(outcome),
        cause,
        asks,
        tree: Some(revision.content.tree),
        ..running
    });
}
