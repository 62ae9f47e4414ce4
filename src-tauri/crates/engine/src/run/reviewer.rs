//! A reviewer's turn: a fresh process, the worktree to read, and a verdict to give.

use std::fmt::Write;

use muster_agent::TurnEnd;
use muster_api::{CommentKind, Diff, DiffQuery, JobState, Member, Problem, RunState};
use muster_domain::history::Happening;
use muster_store::{ReviewRun, Standing, TaskKey};

use super::briefings::Briefing;
use super::outcome::standing_after;
use super::spending::Account;
use super::turn::{Brief, Heard, Turn};
use super::{LiveRun, Seat, prompts};
use crate::task::LockedTask;
use crate::work::Captured;
use crate::{Engine, Error, Result, config};

/// The rest of a longer diff is a call of `task_diff` away.
const DIFF_BYTES: usize = 60_000;

impl Engine {
    pub(super) async fn run_reviewer(&self, key: TaskKey, name: &str, live: &LiveRun) -> Result<()> {
        let mut task = self.lock_own(key).await?;
        let is_due =
            |review: &&ReviewRun| review.name == name && review.standing.is_ready(muster_store::now());
        let review = task.record.teamwork.reviews.iter().find(is_due).cloned();
        let Some(review) = review.filter(|_| task.record.is_settled() && !self.stopping.is_cancelled())
        else {
            return Ok(());
        };
        let mut turn = match task.begin_review(&review).await {
            Ok(turn) => turn,
            Err(error) => {
                task.rest_reviewer(review.id, standing_after(self, &Err(error), 0)).await?;
                return task.save().await;
            }
        };
        drop(task);
        let outcome = self.converse(&mut turn, live).await;
        self.lock_own(key).await?.end_review(review.id, &turn, &outcome).await
    }
}

impl LockedTask<'_> {
    /// After a crash.
    pub async fn recover_reviews(&mut self) -> Result<()> {
        for review in
            self.record.teamwork.reviews.iter_mut().filter(|it| it.standing.state == RunState::Running)
        {
            review.standing = if review.has_ruled { RunState::Idle } else { RunState::Queued }.into();
        }
        self.save().await
    }

    async fn begin_review(&mut self, review: &ReviewRun) -> Result<Turn> {
        let (engine, task) = (self.engine, (self.record.key, self.record.number));
        let (worker, config) =
            (engine.worker_for(self.project.id, &review.name).await?, config::read(&self.project.path)?);
        let Captured { worktree, revision, .. } = self.capture().await?;
        let (setting, attachments) = ((&self.project, &config), self.attachments_folder());
        let mut stage = engine.stage(setting, &worker, (&worktree, false), Some(attachments.clone())).await?;
        let tree = self.fit_to_review(&revision.content.tree).await?;
        // With no sandbox, nothing else would keep what its commands write out of the work.
        if stage.host.sandbox.is_none() || tree != revision.content.tree {
            stage = engine.stage_copy(setting, &worker, Some(&tree)).await?;
            stage.host.sandbox.iter_mut().for_each(|sandbox| sandbox.let_read(&attachments));
            stage.attachments = Some(attachments);
        }
        self.record
            .teamwork
            .reviews
            .iter_mut()
            .filter(|it| it.id == review.id)
            .for_each(|it| it.revision = Some(revision.number));
        // From here on it is the reviewer who is shown the diff, and whose verdict will be about that revision.
        self.actor = worker.as_reviewer();
        let text = self.reviewers_brief(&worker.member, review.was_reminded).await?;
        let brief = Brief { fresh: (text, self.attachments(false).await?), ..Brief::default() };

        let mut tx = engine.store.begin().await?;
        let spending = Account { project: &self.project, budget: &config.budget, task: Some(task) }
            .open(&mut tx, &review.name)
            .await?;
        self.rest_reviewer(
            review.id,
            Standing { pauses: review.standing.pauses, ..RunState::Running.into() },
        )
        .await?;
        self.note(Happening::ReviewStarted);
        let number = self.record.gates.next_id();
        let log = self.review_log(&review.name, number);
        self.commit(tx).await?;
        Ok(Turn {
            project: self.project.clone(),
            config,
            seat: Seat::Reviewer(task.0, review.name.clone()),
            task: Some(task),
            goal: None,
            worker,
            stage,
            log,
            brief,
            conversation: None,
            env: Vec::new(),
            spending,
            heard: Heard::default(),
            duty: None,
        })
    }

    async fn end_review(&mut self, id: u32, turn: &Turn, outcome: &Result<TurnEnd>) -> Result<()> {
        turn.log_end(self.engine, outcome);
        if let Some(review) = self.record.teamwork.reviews.iter_mut().find(|review| review.id == id) {
            let standing = match outcome {
                _ if review.has_ruled => RunState::Idle.into(),
                Ok(TurnEnd::Finished) if !std::mem::replace(&mut review.was_reminded, true) => {
                    RunState::Queued.into()
                }
                Ok(TurnEnd::Finished) => {
                    let problem = Problem::from(Error::NoVerdict(turn.last_words()));
                    Standing { problem: Some(problem), ..RunState::Unfinished.into() }
                }
                _ => standing_after(self.engine, outcome, review.standing.pauses),
            };
            self.rest_reviewer(id, standing).await?;
        }
        let mut tx = self.engine.store.begin().await?;
        turn.settle_account(&mut tx, outcome).await?;
        self.commit(tx).await
    }

    /// A review that has come to nothing leaves the task for the person, and the lead may find another reviewer.
    async fn rest_reviewer(&mut self, id: u32, standing: Standing) -> Result<()> {
        let Some(review) = self.record.teamwork.reviews.iter_mut().find(|review| review.id == id) else {
            return Ok(());
        };
        let failure = standing.problem.as_ref().filter(|_| !standing.state.is_busy());
        let failure =
            failure.map(|problem| format!("has no review by @{}: {}", review.name, problem.message));
        review.standing = standing;
        if let Some(failure) = failure {
            self.notice(format!("The task {failure}"));
            self.tell_lead(&failure, self.record.goal.is_some()).await?;
        }
        Ok(())
    }

    async fn reviewers_brief(&mut self, member: &Member, is_reminder: bool) -> Result<String> {
        let diff = self.diff(DiffQuery::default()).await?;
        let mut parts = vec![self.briefing(Briefing::REVIEWER, member)];
        parts.extend(member.rubric.as_ref().map(|rubric| {
            format!("## Your rubric\n\nReview for this, and leave the rest to others:\n\n{rubric}")
        }));

        let comments = self.engine.store.comments(self.record.key).await?;
        for (kind, heading) in [
            (CommentKind::ChangesRequested, "What was last asked for"),
            (CommentKind::Result, "What the owner says"),
        ] {
            let last = comments.iter().rfind(|(_, comment)| comment.kind == kind);
            parts.extend(
                last.map(|(_, comment)| format!("## {heading}{}", prompts::quote("", comment.text.lines()))),
            );
        }
        let threads = self.open_threads(&self.newest_revision().await?.content).await?;
        parts.extend(
            threads
                .first()
                .map(|_| "## Open threads".to_owned())
                .into_iter()
                .chain(threads.iter().map(prompts::thread)),
        );
        parts.push(format!("## Checks, as Muster ran them\n\n{}", self.checks_for_a_reviewer().await?));
        if !diff.findings.is_empty() {
            parts.push(format!(
                "## The audit's findings{}",
                prompts::quote(
                    "",
                    Vec::from_iter(diff.findings.iter().map(ToString::to_string)).iter().map(String::as_str)
                )
            ));
        }
        parts.push(format!("## The diff, at revision {}\n\n{}", diff.revision, as_text(&diff)));
        parts.extend(is_reminder.then(|| {
            "An earlier attempt at this review ended with no verdict. Be sure to give one.".to_owned()
        }));
        parts.push(format!("The tools are the `muster` server's; the `taskId` is {}.", self.record.number));
        Ok(parts.join("\n\n"))
    }

    async fn checks_for_a_reviewer(&self) -> Result<String> {
        let Some(run) = self.record.gates.checks.as_ref().filter(|run| !run.result.stale) else {
            return Ok("None have run.".to_owned());
        };
        Ok(match (&run.result.problem, run.result.state) {
            (Some(problem), _) => {
                format!("{}.\n\n{}", problem.message, self.quote_failed(&run.failed_jobs).await?)
            }
            (None, JobState::Passed) => {
                format!("Passed: {}.", Vec::from_iter(self.gate_config()?.checks.into_keys()).join(", "))
            }
            (None, _) => "They were stopped.".to_owned(),
        })
    }
}

/// Every line of code begins with a sign or a space, so none can pass for a heading.
fn as_text(diff: &Diff) -> String {
    let mut text = String::new();
    for (shown, (file, hunk)) in
        diff.files.iter().flat_map(|file| file.hunks.iter().map(move |hunk| (file, hunk))).enumerate()
    {
        let (lines, decision) = (&hunk.lines, format!("{:?}", hunk.decision).to_lowercase());
        let what = hunk.label.clone().unwrap_or_else(|| format!("line {}", lines.new_start));
        let mut piece = format!("Hunk {} of {:?} ({what}), {decision}:\n", hunk.id, file.path);
        for (sign, side) in [
            (' ', &lines.context_before),
            ('-', &lines.removed),
            ('+', &lines.added),
            (' ', &lines.context_after),
        ] {
            side.lines().for_each(|line| _ = writeln!(piece, "{sign}{line}"));
        }
        if text.len() + piece.len() > DIFF_BYTES {
            return text + &format!("There is more: call `task_diff` with `offset` {shown}.");
        }
        text = text + &piece + "\n";
    }
    text.trim_end().to_owned()
}
