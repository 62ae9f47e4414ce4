//! What the board records as a turn of a task's own agent begins and as it ends.

use muster_agent::TurnEnd;
use muster_api::{LogEntry, PlanState, Problem, RunState, Timestamp};
use muster_domain::Explain;
use muster_domain::actor::SYSTEM;
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Column, Status};
use muster_store::{Prompt, RevisionRecord, TaskKey};

use super::briefings::Briefing;
use super::outcome::resume_time;
use super::spending::Account;
use super::turn::{Brief, Heard, Turn};
use super::{LiveRun, Seat, prompts};
use crate::job::port_variables;
use crate::task::{LockedTask, Worker};
use crate::{Engine, Error, Result, config};

impl Engine {
    pub(super) async fn run_owner(&self, key: TaskKey, live: &LiveRun) -> Result<()> {
        let mut task = self.lock_own(key).await?;
        if !task.record.is_ready_to_run(muster_store::now()) || self.stopping.is_cancelled() {
            return Ok(());
        }
        let (mut turn, began_with) = match task.begin_turn().await {
            Ok(begun) => begun,
            Err(error) => {
                task.fail(&error).await?;
                return task.save().await;
            }
        };
        drop(task);
        let outcome = self.converse(&mut turn, live).await;
        self.lock_own(key).await?.end_turn(&turn, &began_with, outcome).await
    }
}

impl LockedTask<'_> {
    /// After a crash. The agent may not have read its prompt, so that is due again.
    pub async fn recover_run(&mut self) -> Result<()> {
        if let Err(error) = self.capture_if_started().await {
            self.notice(format!("No revision could be taken of the interrupted turn: {error}"));
        }
        let turn = self.engine.store.last_turn(self.record.key).await?;
        self.log(turn).append(self.engine, LogEntry::End { stopped: true, problem: None });
        self.interrupt();
        if self.record.run_state == RunState::Queued {
            self.notice("Muster stopped during the agent's turn, which now goes on.".to_owned());
        } else {
            self.notice("Muster stopped during the agent's turn. Start the task again to go on.".to_owned());
        }
        let mut tx = self.engine.store.begin().await?;
        tx.redeliver(self.record.key, turn).await?;
        self.commit(tx).await
    }

    pub async fn fail(&mut self, error: &Error) -> Result<()> {
        self.set_run_state(RunState::Failed);
        (self.record.run_problem, self.record.teamwork.starts_itself) = (Some(Problem::of(error)), false);
        self.note_by(SYSTEM, Happening::AgentFailed { message: error.to_string() });
        // With the budget spent, the lead could do nothing about it.
        let wakes = self.record.goal.is_some() && error.code() != "budget_spent";
        self.tell_lead(&format!("has failed: {error}"), wakes).await
    }

    /// Also returns the revision that it begins with.
    async fn begin_turn(&mut self) -> Result<(Turn, RevisionRecord)> {
        let (engine, task) = (self.engine, (self.record.key, self.record.number));
        let (worker, config) = (self.worker().await?, config::read(&self.project.path)?);
        let mut newest = self.newest_revision().await?;
        let worktree = self.worktree(&newest).await?;
        self.provide_ports(&config);
        // The person's edits get a revision of their own, or they would pass for the agent's.
        if self.peek().await? != newest.content {
            newest = self.capture().await?.revision;
        }
        let access = (&worktree, !self.record.assignment.is_planning());
        let stage =
            engine.stage((&self.project, &config), &worker, access, Some(self.attachments_folder())).await?;
        let log = self.log(engine.store.last_turn(task.0).await? + 1);
        let prompts = engine.store.prompts(task.0).await?;
        let due = next_batch(&prompts);
        let (brief, log_offset) = (self.brief(&worker, &prompts, &due, &newest).await?, log.size()?);

        let mut tx = engine.store.begin().await?;
        let account = Account { project: &self.project, budget: &config.budget, task: Some(task) };
        let spending = account.open(&mut tx, worker.name()).await?;
        tx.add_turn(task.0, log.turn, log_offset, &due).await?;
        self.set_run_state(RunState::Running);
        self.record.teamwork.reopens &= prompts.iter().filter(|prompt| !prompt.delivered).count() > due.len();
        self.note_by(worker.name(), Happening::TurnStarted { turn: log.turn });
        self.commit(tx).await?;

        let turn = Turn {
            project: self.project.clone(),
            config,
            seat: Seat::Owner(task.0),
            task: Some(task),
            goal: None,
            worker,
            stage,
            log,
            brief,
            conversation: self.record.assignment.conversation.clone(),
            env: port_variables(&self.record.workspace.ports),
            spending,
            heard: Heard::default(),
            duty: None,
        };
        Ok((turn, newest))
    }

    /// A resumed conversation gets only what is new; a fresh one gets the task and all that was said since.
    async fn brief(
        &self,
        worker: &Worker,
        all: &[Prompt],
        due: &[&Prompt],
        newest: &RevisionRecord,
    ) -> Result<Brief> {
        if let [Prompt { text, verbatim: true, .. }] = due {
            return Ok(Brief {
                fresh: (text.clone(), Vec::new()),
                resumed: (text.clone(), Vec::new()),
                is_command: true,
            });
        }
        let has_work = !self.repo()?.diff(&newest.content.base, &newest.content.tree)?.is_empty();
        let earlier = all.iter().filter(|prompt| prompt.delivered && !prompt.verbatim);
        let (attached, new) = (self.attachments(false).await?, self.attachments(true).await?);
        let fresh = prompts::first_turn(
            &self.record,
            self.briefing(Briefing::OWNER, &worker.member),
            has_work,
            earlier.chain(due.iter().copied()),
            &attached,
        );
        Ok(Brief {
            fresh: (fresh, attached),
            resumed: (prompts::later_turn(&self.record, due, &new), new),
            is_command: false,
        })
    }

    async fn end_turn(
        &mut self,
        turn: &Turn,
        began_with: &RevisionRecord,
        outcome: Result<TurnEnd>,
    ) -> Result<()> {
        let (store, key) = (&self.engine.store, self.record.key);
        let revision = self.secure_turn(turn, began_with).await;
        let (outcome, revision) = match (outcome, revision) {
            (Ok(_), Err(error)) => (Err(error), None),
            (outcome, revision) => (outcome, revision.ok().flatten()),
        };
        turn.log_end(self.engine, &outcome);
        self.note_by(turn.worker.name(), Happening::TurnEnded { turn: turn.log.turn });

        let pauses = std::mem::take(&mut self.record.assignment.limited_turns);
        let reopens = std::mem::take(&mut self.record.teamwork.reopens);
        let prompts = store.prompts(key).await?;
        let more = next_batch(&prompts);
        match &outcome {
            Ok(TurnEnd::Finished) if !more.is_empty() => {
                if reopens {
                    self.reopen_if_completed();
                }
                self.set_run_state(RunState::Queued);
            }
            Ok(TurnEnd::Finished) => {
                self.finish(turn);
                revision.filter(|_| self.record.state.is_handed_in()).inspect(|it| self.renew_checks(it));
                self.report_checks().await?;
                if self.record.run_state == RunState::Unfinished {
                    self.nudge_or_escalate(turn.worker.name()).await?;
                }
            }
            Ok(TurnEnd::Cancelled) if self.engine.stopping.is_cancelled() => {
                self.interrupt();
            }
            Ok(TurnEnd::Cancelled) => {
                self.note(Happening::AgentStopped);
                // A result that is still to come must not start it again.
                self.record.gates.checks.iter_mut().for_each(|run| run.is_reported = true);
                self.come_to_rest(RunState::Stopped);
            }
            Err(error) => match resume_time(error, pauses)
                .filter(|_| self.record.state.status() == Status::InProgress)
            {
                Some(resume_at) => self.pause(error, resume_at, pauses + 1),
                None => self.fail(error).await?,
            },
        }
        let never_began = outcome.as_ref().is_err_and(is_about_set_up) && self.is_untouched();
        if never_began {
            self.release_worktree().await?;
        }

        let mut tx = store.begin().await?;
        if turn.was_lost(&outcome) {
            tx.redeliver(key, turn.log.turn).await?;
        }
        turn.settle_account(&mut tx, &outcome).await?;
        if never_began && self.record.workspace.worktree.is_none() {
            tx.forget_revisions(key).await?;
            self.record.state.unstart();
            self.record.revision = None;
            self.record.assignment.conversation = None;
        }
        self.commit(tx).await
    }

    /// Takes the turn's revision. With no sandbox a command can edit when it may not, and that is taken back.
    async fn secure_turn(
        &mut self,
        turn: &Turn,
        began_with: &RevisionRecord,
    ) -> Result<Option<RevisionRecord>> {
        let Some(now) = self.capture_if_started().await? else { return Ok(None) };
        if turn.stage.is_writable
            || turn.stage.host.sandbox.is_some()
            || now.revision.content == began_with.content
        {
            return Ok(Some(now.revision));
        }
        self.notice(format!(
            "Files changed before the plan was approved. They are put back; revision {} has them.",
            now.revision.number
        ));
        self.move_work(&now, began_with.content.clone()).await.map(Some)
    }

    /// For a turn that the agent ended itself, which is no sign of success.
    fn finish(&mut self, turn: &Turn) {
        let has_done_its_part =
            turn.brief.is_command || self.record.assignment.plan == Some(PlanState::Proposed);
        self.come_to_rest(if has_done_its_part { RunState::Idle } else { RunState::Unfinished });
        if self.record.run_state == RunState::Unfinished {
            let words = turn.last_words();
            self.record.run_problem = Some(
                if turn.heard.board { Error::Unfinished(words) } else { Error::BoardUnreached(words) }.into(),
            );
        }
    }

    fn pause(&mut self, cause: &Error, resume_at: Timestamp, pauses: u32) {
        self.set_run_state(RunState::Queued);
        self.record.run_problem = Some(Problem::of(cause));
        self.record.assignment.resume_at = Some(resume_at);
        self.record.assignment.limited_turns = pauses;
        self.note_by(SYSTEM, Happening::RateLimited { message: cause.to_string() });
    }

    /// A goal's task goes on with the next engine: the person has asked for the whole, and may be away.
    fn interrupt(&mut self) {
        self.come_to_rest(RunState::Interrupted);
        if self.record.goal.is_some() && self.record.run_state == RunState::Interrupted {
            self.wake();
        }
    }

    /// How the turn ended matters only if the task is not done.
    fn come_to_rest(&mut self, otherwise: RunState) {
        let is_done = self.record.state.status() != Status::InProgress;
        self.set_run_state(if is_done { RunState::Idle } else { otherwise });
    }

    fn is_untouched(&self) -> bool {
        let has_one_revision = self.record.revision.is_some_and(|number| number.0 <= 1);
        self.record.state.column() == Column::InProgress && has_one_revision && self.record.counts.total == 0
    }
}

/// The prompts that the next turn delivers: one slash command, or all up to the next.
fn next_batch(prompts: &[Prompt]) -> Vec<&Prompt> {
    let mut waiting: Vec<_> = prompts.iter().filter(|prompt| !prompt.delivered).collect();
    waiting.truncate(waiting.iter().position(|prompt| prompt.verbatim).map_or(usize::MAX, |at| at.max(1)));
    waiting
}

/// Such a failure takes back a first start, so that the task can be given to another agent afresh.
fn is_about_set_up(error: &Error) -> bool {
    use muster_agent::Error::{NotInstalled, NotOffered, NotSignedIn};
    matches!(error, Error::Agent(NotInstalled { .. } | NotSignedIn { .. } | NotOffered { .. }))
}
