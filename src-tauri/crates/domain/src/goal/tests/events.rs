//! What can happen to the simulated team: the work that is due, and whatever else the person or the machine may do.

use fastrand::Rng;

use super::world::*;
use super::*;
use crate::actor::{Actor, SYSTEM};
use crate::lifecycle::Status;
use crate::task::tests::{
    agent, approve, edit, finish_checks, newest, object, problem, request_changes, unfinished,
};
use crate::task::{JobState, ReviewerOutcome, Task, TurnOutcome, TurnState};
use crate::team::Question;
use crate::workflow::{EndCause, Outcome};
use crate::{TaskNumber, budget};

const MOST_TASKS: usize = 6;

/// One thing that the scheduler would start, or that an agent or a job is about to finish.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    FollowGoal(usize),
    LeadBegins,
    LeadEnds,
    OnTask(usize, TaskWork),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TaskWork {
    Start,
    OwnerBegins,
    OwnerEnds,
    Checks,
    Announce,
    Review,
    Run,
    Merge,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Disturbance {
    StopGoal,
    StartGoal,
    StopLead,
    WriteToLead,
    RemoveLead,
    AddLead,
    RemoveDeveloper,
    AddDeveloper,
    ChangeOwner,
    Answer,
    Dismiss,
    StopTask,
    StartTask,
    SpendBudget,
    RaiseBudget,
    RestartEngine,
    RequestChanges,
    Approve,
    AbandonRun,
    Reopen,
    Restore,
    Close,
    Delete,
}

impl Disturbance {
    pub const ALL: [Self; 23] = [
        Self::StopGoal,
        Self::StartGoal,
        Self::StopLead,
        Self::WriteToLead,
        Self::RemoveLead,
        Self::AddLead,
        Self::RemoveDeveloper,
        Self::AddDeveloper,
        Self::ChangeOwner,
        Self::Answer,
        Self::Dismiss,
        Self::StopTask,
        Self::StartTask,
        Self::SpendBudget,
        Self::RaiseBudget,
        Self::RestartEngine,
        Self::RequestChanges,
        Self::Approve,
        Self::AbandonRun,
        Self::Reopen,
        Self::Restore,
        Self::Close,
        Self::Delete,
    ];
}

/// Decides how an agent behaves. Without an `Rng` it always does its job.
pub struct Luck<'a>(pub Option<&'a mut Rng>);

impl Luck<'_> {
    /// 0 half of the time, which stands for doing the job. Otherwise one of `1..=faults`.
    fn fault(&mut self, faults: u8) -> u8 {
        self.0.as_mut().map_or(0, |rng| if rng.bool() { 0 } else { rng.u8(1..=faults) })
    }
}

impl World {
    pub fn due_work(&self) -> Vec<Work> {
        let team = self.team();
        let mut due = Vec::new();
        for (index, goal) in self.goals.iter().enumerate().filter(|(_, goal)| goal.state.is_live()) {
            let mut followed = goal.clone();
            if followed.follow(&self.around_goal(&team, index)).is_some() || followed != *goal {
                due.push(Work::FollowGoal(index));
            }
        }
        match self.lead.as_ref().map(|lead| lead.state) {
            Some(TurnState::Queued) => due.push(Work::LeadBegins),
            Some(TurnState::Running) => due.push(Work::LeadEnds),
            _ => {}
        }
        for (index, task) in self.tasks.iter().enumerate().filter(|(_, task)| task.is_due()) {
            let kinds = [
                (task.waits_to_start() && self.open_blockers(index).is_empty(), TaskWork::Start),
                (task.is_ready_to_run(Timestamp::MAX), TaskWork::OwnerBegins),
                (task.is_owner_running(), TaskWork::OwnerEnds),
                (task.checks.is_running(), TaskWork::Checks),
                (task.teamwork.is_unannounced && task.is_settled(), TaskWork::Announce),
                (
                    task.teamwork.is_under_review() && task.is_settled() && !task.teamwork.is_unannounced,
                    TaskWork::Review,
                ),
                (task.workflows.is_running(), TaskWork::Run),
                (task.merge.request.is_some() && !task.checks.is_running(), TaskWork::Merge),
            ];
            due.extend(
                kinds.into_iter().filter(|(is_due, _)| *is_due).map(|(_, kind)| Work::OnTask(index, kind)),
            );
        }
        due
    }

    pub fn perform(&mut self, work: Work, luck: &mut Luck) {
        match work {
            Work::FollowGoal(goal) => {
                let around = self.around_goal(&self.team(), goal);
                if self.goals[goal].follow(&around).is_some() {
                    self.write_to_lead(SYSTEM, Some(self.goals[goal].id), None);
                }
            }
            Work::LeadBegins => self.begin_lead_turn(),
            Work::LeadEnds => self.finish_lead_turn(luck),
            Work::OnTask(task, kind) => self.work_on(task, kind, luck),
        }
    }

    /// Something that nobody has asked for. Many such events don't apply at that moment, and are refused.
    pub fn disturb(&mut self, disturbance: Disturbance, rng: &mut Rng) -> Result<(), Refusal> {
        let (goal, task) = (rng.usize(..self.goals.len()), rng.usize(..self.tasks.len()));
        let developer = DEVELOPERS[rng.usize(..DEVELOPERS.len())];
        let is_member = self.developers.contains(&developer);
        match disturbance {
            Disturbance::StopGoal => self.stop_goal(goal)?,
            Disturbance::StartGoal => self.start_goal(goal)?,
            Disturbance::StopLead if self.lead.is_some() => self.end_lead_turn(TurnState::Stopped.into()),
            Disturbance::WriteToLead => self.write_to_lead(PERSON, Some(self.goals[goal].id), None),
            Disturbance::RemoveLead => self.remove_lead(),
            Disturbance::AddLead => _ = self.lead.get_or_insert_default(),
            Disturbance::RemoveDeveloper if is_member => self.remove_developer(developer),
            Disturbance::AddDeveloper if !is_member => self.developers.push(developer),
            Disturbance::ChangeOwner if is_member => self.give_owner(task, developer)?,
            Disturbance::Answer | Disturbance::Dismiss if !self.questions.is_empty() => {
                self.settle_question(rng.usize(..self.questions.len()), disturbance == Disturbance::Answer);
            }
            Disturbance::StopTask => self.stop_task(task),
            Disturbance::StartTask => self.start_task(task, Actor::Person)?,
            Disturbance::SpendBudget => self.is_over_budget = true,
            Disturbance::RaiseBudget => self.raise_budget(),
            Disturbance::RestartEngine => self.restart_engine(),
            Disturbance::RequestChanges => {
                self.change(task, Actor::Person, |task, _| request_changes(task))?;
            }
            Disturbance::Approve => self.change(task, Actor::Person, approve)?,
            Disturbance::AbandonRun
                if self.tasks[task].workflows.latest.as_ref().is_some_and(|run| run.asks) =>
            {
                self.update(task, |task, policy| {
                    end_run(task, policy, Outcome::Stopped, Some(EndCause::Abandoned), false);
                });
            }
            Disturbance::Reopen => self.bring_back(task, Task::reopen)?,
            Disturbance::Restore => self.bring_back(task, Task::restore)?,
            Disturbance::Close | Disturbance::Delete => {
                self.stop_task(task);
                let is_kept = disturbance == Disturbance::Close;
                self.change(task, Actor::Person, |task, _| {
                    if is_kept { task.close() } else { task.delete(Vec::new(), true) }
                })?;
            }
            _ => {}
        }
        Ok(())
    }

    fn bring_back(&mut self, task: usize, how: fn(&mut Task) -> Result<(), Refusal>) -> Result<(), Refusal> {
        self.change(task, Actor::Person, |task, _| how(task))?;
        if let Some(goal) = self.tasks[task].goal.filter(|_| self.tasks[task].state.is_open()) {
            self.goals[goal.0 as usize].task_has_returned();
        }
        Ok(())
    }

    fn begin_lead_turn(&mut self) {
        let goal = self.mail.iter().find_map(|summons| summons.goal);
        let is_running = !self.mail.is_empty() && !self.is_over_budget;
        self.lead = Some(if is_running {
            TurnState::Running.into()
        } else if self.mail.is_empty() {
            TurnState::Idle.into()
        } else {
            failure(budget::SPENT)
        });
        for summons in &mut self.mail {
            summons.is_being_read = is_running && (summons.goal.is_none() || summons.goal == goal);
        }
    }

    fn finish_lead_turn(&mut self, luck: &mut Luck) {
        let Some(id) =
            self.mail.iter().filter(|summons| summons.is_being_read).find_map(|summons| summons.goal)
        else {
            return self.end_lead_turn(TurnState::Idle.into());
        };
        let goal = id.0 as usize;
        let lacks_tasks = self.goals[goal].state == GoalState::Planning && self.tasks_of(goal).is_empty();
        let has_room = self.tasks.len() < MOST_TASKS;
        let fault = luck.fault(6);
        if (fault == 0 && lacks_tasks) || (matches!(fault, 1 | 2) && has_room) {
            let owner = self.developers.get(luck.fault(2) as usize).copied();
            let task = self.add_task(Some(id), owner) as u32;
            if luck.fault(1) == 1 {
                self.links.push((TaskNumber(task), TaskNumber(u32::from(luck.fault(5)) % task)));
            }
        }
        match fault {
            2 | 3 => return self.end_lead_turn(failure("agent_failed")),
            4 => self.questions.push(Question {
                from: LEAD.to_owned(),
                to: PERSON.to_owned(),
                task: None,
                goal: Some(id),
            }),
            // A blocker may be added to a task that is under way.
            5 => self
                .links
                .extend(self.tasks_of(goal).pop().map(|task| (TaskNumber(task as u32), TaskNumber(0)))),
            _ => {}
        }
        let around = self.around_goal(&self.team(), goal);
        if self.goals[goal].lead_turn_ended(None, &around) {
            self.release_tasks(goal);
        }
        self.end_lead_turn(TurnState::Idle.into());
    }

    fn work_on(&mut self, index: usize, kind: TaskWork, luck: &mut Luck) {
        let is_over_budget = self.is_over_budget;
        match kind {
            TaskWork::Start => {
                if self.start_task(index, Actor::Muster).is_err() {
                    self.update(index, |task, _| task.fail(problem("no_agent")));
                }
            }
            TaskWork::OwnerBegins if is_over_budget => {
                self.update(index, |task, _| task.fail(problem(budget::SPENT)));
            }
            TaskWork::OwnerBegins => self.update(index, |task, _| task.turn_started("dev", 1, false)),
            TaskWork::OwnerEnds => self.finish_owners_turn(index, luck),
            TaskWork::Checks => self.update(index, |task, policy| {
                finish_checks(task, if luck.fault(1) == 0 { JobState::Passed } else { JobState::Failed });
                if task.take_checks_to_report(policy).is_some() {
                    task.tell_owner(String::new());
                }
            }),
            TaskWork::Announce => {
                let lacks_a_pass = self.lacks_a_pass(&self.tasks[index]);
                self.update(index, |task, policy| {
                    task.take_announcement();
                    if lacks_a_pass && task.claim_automatic_run() {
                        begin_run(task);
                    } else if task.announce(policy) {
                        task.send_to_review(vec![REVIEWER.to_owned()], &newest(task), policy).unwrap();
                    }
                });
            }
            TaskWork::Review => self.review(index, luck),
            TaskWork::Run => self.update(index, |task, policy| match luck.fault(3) {
                _ if is_over_budget => {
                    end_run(task, policy, Outcome::Failed, Some(EndCause::OverBudget), false);
                }
                0 => {
                    if task.state.status() == Status::InProgress {
                        edit(task, newest(task).number.0 + 1);
                        task.hand_in(&newest(task), policy).unwrap();
                    }
                    end_run(task, policy, Outcome::Passed, None, false);
                }
                1 => end_run(task, policy, Outcome::Failed, None, false),
                2 => end_run(task, policy, Outcome::CapReached, None, false),
                _ => end_run(task, policy, Outcome::Blocked, None, true),
            }),
            TaskWork::Merge => self.update(index, |task, _| {
                if luck.fault(1) == 0 {
                    task.merged(object(999)).unwrap();
                } else {
                    task.merge_refused(problem("checks_failed"));
                    task.show_merge_problem(problem("checks_failed"));
                }
            }),
        }
    }

    fn finish_owners_turn(&mut self, index: usize, luck: &mut Luck) {
        let (owner, number, goal) = (
            self.tasks[index].assignment.owner.clone().unwrap(),
            self.tasks[index].number,
            self.tasks[index].goal,
        );
        let fault = luck.fault(5);
        if let 1 | 2 = fault {
            let to = if fault == 1 { PERSON } else { LEAD };
            self.questions.push(Question {
                from: owner.clone(),
                to: to.to_owned(),
                task: Some(number),
                goal,
            });
            if to == LEAD {
                self.write_to_lead(&owner, goal, Some(number));
            }
        }
        let team = self.team();
        self.update(index, |task, policy| {
            task.act_as(agent("dev"));
            if fault == 0 {
                edit(task, newest(task).number.0 + 1);
                task.note_result();
                if task.permit_completing().is_ok() {
                    task.hand_in(&newest(task), policy).unwrap();
                }
            }
            let failed = |resume_at| TurnOutcome::Failed { problem: problem("agent_failed"), resume_at };
            let outcome = match fault {
                3 => failed(None),
                4 => failed(Some(1)),
                _ => unfinished(),
            };
            task.turn_ended(&owner, 1, outcome);
            if task.turn.state == TurnState::Unfinished {
                task.nudge_or_escalate(&owner, team.asked_by_owner(task), "Finish it.");
            }
        });
    }

    fn review(&mut self, index: usize, luck: &mut Luck) {
        let task = &self.tasks[index];
        let (id, number, goal) = (task.teamwork.reviews[0].id, task.number, task.goal);
        let (fault, lacks_a_pass) = (luck.fault(4), self.lacks_a_pass(task));
        let outcome = match fault {
            _ if self.is_over_budget => ReviewerOutcome::CutShort(failure(budget::SPENT)),
            2 => ReviewerOutcome::CutShort(failure("agent_failed")),
            3 => {
                self.questions.push(Question {
                    from: REVIEWER.to_owned(),
                    to: PERSON.to_owned(),
                    task: Some(number),
                    goal,
                });
                ReviewerOutcome::Asked
            }
            _ => {
                let _refusal = match fault {
                    0 if !lacks_a_pass => self.change(index, agent(REVIEWER), approve),
                    1 => self.change(index, agent(REVIEWER), |task, _| request_changes(task)),
                    _ => Ok(()),
                };
                ReviewerOutcome::Finished { if_no_verdict: problem("no_verdict") }
            }
        };
        self.update(index, |task, _| task.review_ended(id, outcome));
    }
}
