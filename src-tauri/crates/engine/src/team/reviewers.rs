//! Who reviews a task, and when the agents among them are sent for and sent away.

use muster_api::RunState;
use muster_domain::actor::{PERSON, Role};
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Action, Column, choose_reviewers};
use muster_store::ReviewRun;

use crate::run::Seat;
use crate::task::LockedTask;
use crate::{Error, Result};

/// After this many requests for changes by agents, the person is asked.
const MOST_ROUNDS: u32 = 3;

impl LockedTask<'_> {
    /// For a task that is in review already, it replaces the reviewers.
    pub async fn request_review(&mut self, by: &str, named: &[String]) -> Result<()> {
        self.record.state.require_open()?;
        let reviewers = self.choose_reviewers(named).await?;
        // An edit since the verdict is what lets a task that needs a fix go back to review.
        self.capture_if_started().await?;
        let is_again = self.record.state.column() == Column::Review;
        if !is_again {
            self.permit(Action::RequestReview)?;
        }
        let revision = self.newest_revision().await?;
        let state = &mut self.record.state;
        match is_again {
            true if by != PERSON && state.reviewers == reviewers => return Ok(()),
            true => state.replace_reviewers(&self.actor, reviewers.clone())?,
            false => state.request_review(&self.actor, reviewers.clone(), revision.number)?,
        }
        if by == PERSON {
            self.record.teamwork.review_rounds = 0;
        }
        self.renew_checks(&revision);
        self.note_by(by, Happening::ReviewRequested { reviewers });
        self.clear_trouble();
        self.summon_reviewers();
        self.save().await
    }

    /// Queues a fresh run for each agent that has yet to approve. They start once the task has settled.
    pub fn summon_reviewers(&mut self) {
        self.dismiss_reviewers();
        let record = &mut self.record;
        record.teamwork.reviews.clear();
        let agents = record
            .state
            .reviewers
            .iter()
            .filter(|name| *name != PERSON && !record.state.approvals.contains(name));
        let agents: Vec<_> = agents.cloned().collect();
        if record.teamwork.review_rounds >= MOST_ROUNDS && !agents.is_empty() {
            record.state.waits_for_person =
                Some(format!("its reviewers have requested changes {MOST_ROUNDS} times"));
            return;
        }
        for name in agents {
            let run = ReviewRun {
                id: record.gates.next_id(),
                name,
                standing: RunState::Queued.into(),
                ..ReviewRun::default()
            };
            record.teamwork.reviews.push(run);
        }
    }

    /// Cancels those that have given no verdict. One that has may finish what it is saying.
    pub fn dismiss_reviewers(&mut self) {
        let key = self.record.key;
        self.record.teamwork.reviews.retain(|review| {
            let live = self.engine.runs.get(&Seat::Reviewer(key, review.name.clone()));
            live.filter(|_| !review.has_ruled && review.standing.state == RunState::Running)
                .inspect(|run| run.cancel());
            review.has_ruled && review.standing.state == RunState::Running
        });
    }

    /// Comes before a verdict is recorded, and may still refuse it.
    pub fn count_verdict(&mut self, requests_changes: bool) -> Result<()> {
        if self.actor.is_person() {
            self.begin_round();
            return Ok(());
        }
        let team = &mut self.record.teamwork;
        if team.review_rounds >= MOST_ROUNDS {
            return Err(Error::PersonOnly("give a verdict after three rounds of changes"));
        }
        team.review_rounds += u32::from(requests_changes);
        team.was_nudged = false;
        self.record.gates.fix_attempts = 0;
        for review in team.reviews.iter_mut().filter(|review| review.name == self.actor.name()) {
            review.has_ruled = true;
            // It has come by itself, through `muster mcp`.
            if review.standing.state != RunState::Running {
                review.standing = RunState::Idle.into();
            }
        }
        Ok(())
    }

    async fn choose_reviewers(&self, named: &[String]) -> Result<Vec<String>> {
        let mut reviewers = Vec::new();
        for name in named {
            let name = if name == PERSON {
                name.clone()
            } else {
                self.engine.member(self.project.id, name).await?.name
            };
            if !reviewers.contains(&name) {
                reviewers.push(name);
            }
        }
        let members = self.engine.store.members(self.project.id).await?;
        let board =
            members.iter().filter(|member| member.reviews).map(|member| member.name.clone()).collect();
        let lead = members.into_iter().find(|member| member.role == Role::Lead).map(|lead| lead.name);
        Ok(choose_reviewers(reviewers, board, lead, self.record.assignment.owner.as_deref())?)
    }
}
