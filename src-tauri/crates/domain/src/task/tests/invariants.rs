//! Drives a task through seeded random events, from any actor, and holds its promises after each.

use fastrand::Rng;

use super::*;
use crate::RunId;
use crate::lifecycle::Status;
use crate::workflow::{Outcome, RunGlance};

const SEEDS: u64 = 500;
const EVENTS: usize = 400;

/// The task, and what an onlooker knows without asking it.
#[derive(Clone)]
struct World {
    task: Task,
    policy: Policy,
    /// What the last sufficient approval was of, unless changes were requested since.
    approved: Option<Changeset>,

    /// Who has a process that may write the files, or is landing them.
    writers: Vec<&'static str>,
    has_merged: bool,
}

/// An event that doesn't apply now, or that the rules refuse, changes nothing.
struct Skipped;

impl From<Refusal> for Skipped {
    fn from(_: Refusal) -> Self {
        Self
    }
}

fn only_if(applies: bool) -> Result<(), Skipped> {
    if applies { Ok(()) } else { Err(Skipped) }
}

impl World {
    /// Something that a person or an agent asks for.
    fn command(&mut self, rng: &mut Rng) -> Result<(), Skipped> {
        let (task, policy) = (&mut self.task, &self.policy);
        task.act_as(
            rng.choice([Actor::Person, Actor::Person, agent("dev"), agent("rev"), agent("lead")]).unwrap(),
        );
        // The owner can call a tool only during its turn.
        only_if(!task.actor().is_owner() || task.is_owner_running())?;
        let is_started = task.state.status() != Status::Pending;
        match rng.u8(..40) {
            0..3 => {
                only_if(!task.is_started_already())?;
                task.begin_start(false, Vec::new())?;
                task.confirm_start(None);
                task.wake();
            }
            3..5 => {
                only_if(is_started && task.state.is_open())?;
                edit(task, newest(task).number.0 + 1);
            }
            5..12 => {
                task.note_result();
                task.permit_completing()?;
                task.hand_in(&newest(task), policy)?;
            }
            12..14 => {
                task.state.require_open()?;
                task.send_to_review(vec!["rev".to_owned()], &newest(task), policy)?;
            }
            14..24 => {
                approve(task, policy)?;
                if task.state.column() == Column::Approved {
                    self.approved = Some(newest(task).content);
                }
            }
            24 => {
                request_changes(task)?;
                self.approved = None;
            }
            25..35 => task.queue_merge(newest(task).content, MergeChoices::default(), policy, 0)?,
            35 => {
                task.permit_follow_up()?;
                task.receive_follow_up("One more thing.".to_owned());
            }
            36 => {
                only_if(is_started)?;
                task.permit_workflow()?;
                task.workflow_started(RunId(1), "fresh-eyes");
                self.writers.push("workflow");
            }
            37 => task.withdraw_merge()?,
            _ => return self.put_aside_or_bring_back(rng),
        }
        Ok(())
    }

    fn put_aside_or_bring_back(&mut self, rng: &mut Rng) -> Result<(), Skipped> {
        let task = &mut self.task;
        // The engine ends the running agents first.
        only_if(task.actor().is_person() && self.writers.iter().all(|writer| *writer == "merge"))?;
        task.call_off_agents();
        match rng.u8(..8) {
            0 => task.close()?,
            1 => task.delete(Vec::new(), false)?,
            2..5 => task.restore()?,
            _ => task.reopen()?,
        }

        Ok(())
    }

    /// Something that the scheduler starts, or that ends.
    fn background(&mut self, rng: &mut Rng) -> Result<(), Skipped> {
        let (task, policy) = (&mut self.task, &self.policy);
        task.act_as(Actor::Muster);
        match rng.u8(..8) {
            0 => {
                only_if(task.is_ready_to_run(Timestamp::MAX))?;
                task.turn_started("dev", 1, false);
                self.writers.push("owner");
            }
            1 => {
                only_if(task.is_owner_running())?;
                let failed = |resume_at| TurnOutcome::Failed { problem: problem("agent_failed"), resume_at };
                let outcomes = [
                    unfinished(),
                    TurnOutcome::MoreToRead,
                    TurnOutcome::Stopped,
                    TurnOutcome::Interrupted,
                    failed(None),
                    failed(Some(1)),
                ];
                let outcome = rng.choice(outcomes).unwrap();

                task.turn_ended("dev", 1, outcome);
                if task.turn.state == TurnState::Unfinished {
                    task.nudge_or_escalate("dev", None, "Finish it.");
                }
                self.writers.retain(|writer| *writer != "owner");
            }
            2 => {
                only_if(task.checks.is_running())?;
                finish_checks(task, if rng.bool() { JobState::Passed } else { JobState::Failed });
                if task.take_checks_to_report(policy).is_some() {
                    task.tell_owner("The checks failed.".to_owned());
                }
            }
            3 => {
                only_if(task.take_announcement())?;
                if task.announce(policy) {
                    task.send_to_review(vec!["rev".to_owned()], &newest(task), policy)?;
                }
            }
            4 => {
                let id = task.teamwork.reviews.first().ok_or(Skipped)?.id;
                task.review_ended(id, ReviewerOutcome::Finished { if_no_verdict: problem("no_verdict") });
            }
            5 => {
                only_if(task.workflows.is_running())?;
                task.workflow_ended(Outcome::Failed, Some(&newest(task)), policy);
                task.set_latest_run(RunGlance {
                    outcome: Some(Outcome::Failed),
                    ..RunGlance::starting(RunId(1), "fresh-eyes")
                });
                self.writers.retain(|writer| *writer != "workflow");
            }
            6 => {
                only_if(task.merge.request.as_ref().is_some_and(|request| !request.status.running))?;
                task.merge_started();
                self.writers.push("merge");
            }
            _ => {
                let request =
                    task.merge.request.clone().filter(|request| request.status.running).ok_or(Skipped)?;
                if rng.bool() {
                    task.merge_refused(problem("checks_failed"));
                    task.show_merge_problem(problem("checks_failed"));
                } else {
                    task.merged(object(999))?;
                    assert_eq!(Some(&request.content), self.approved.as_ref(), "merged without its approval");
                    assert_eq!(request.content, newest(task).content, "merged older files");
                    self.has_merged = true;
                }
            }
        }
        Ok(())
    }

    fn save(&mut self) {
        self.task.finish_changes(0);
        // A merge gives up as soon as its request has left the queue.
        if !self.task.merge.request.as_ref().is_some_and(|request| request.status.running) {
            self.writers.retain(|writer| *writer != "merge");
        }
    }

    fn is_waiting_unseen(&self) -> bool {
        let task = &self.task;
        let is_under_way = task.state.is_open() && task.state.status() != Status::Pending;
        // Whoever has stopped a task knows that it waits for them.
        is_under_way
            && !task.is_busy()
            && task.turn.state != TurnState::Stopped
            && task.attention(&Situation::default()).is_none()
    }
}

#[test]
fn nothing_merges_unapproved_nothing_waits_unseen_and_there_is_one_writer() {
    let mut merges = 0;
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let policy =
            Policy { has_checks: rng.bool(), auto_request: rng.bool(), auto_merge: rng.bool(), ..POLICY };
        let mut world =
            World { task: pending(), policy, approved: None, writers: Vec::new(), has_merged: false };
        let mut history = Vec::new();
        for _ in 0..EVENTS {
            let mut next = world.clone();
            let outcome = if rng.u8(..3) == 0 { next.command(&mut rng) } else { next.background(&mut rng) };
            if outcome.is_err() {
                continue;
            }
            world = next;
            history.extend(world.task.outbox.events.clone());
            world.save();
            let recent = &history[history.len().saturating_sub(8)..];
            assert!(
                world.writers.len() <= 1,
                "seed {seed}: {:?} write at once, after {recent:#?}",
                world.writers
            );
            assert!(!world.is_waiting_unseen(), "seed {seed}: nobody is told, after {recent:#?}");
        }
        merges += u64::from(world.has_merged);
    }
    assert!(merges > SEEDS / 4, "only {merges} runs got as far as a merge");
}
