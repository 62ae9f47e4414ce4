//! What the board records as a turn begins and as it ends.

use std::path::PathBuf;

use muster_agent::{LogFile, TurnEnd};
use muster_api::{LogEntry, Problem, RunState};
use muster_domain::actor::SYSTEM;
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Column, Status};
use muster_store::{Prompt, TaskKey};

use super::LiveRun;
use crate::task::{LockedTask, Worker};
use crate::{Engine, Error, Result, config};

/// All that a turn needs, read while the task was locked.
pub(super) struct Turn {
    pub number: u32,
    pub worker: Worker,
    pub worktree: PathBuf,
    pub prompts: Vec<Prompt>,
    /// The agent had begun to act on its prompt.
    pub was_heard: bool,
}

impl Engine {
    pub(super) async fn run(&self, key: TaskKey, live: &LiveRun) -> Result<()> {
        let mut task = self.lock_own(key).await?;
        if task.record.run_state != RunState::Queued
            || task.record.gates.is_setting_up()
            || self.stopping.is_cancelled()
        {
            return Ok(());
        }
        let mut turn = match task.begin_turn().await {
            Ok(turn) => turn,
            Err(error) => {
                task.fail(&error);
                return task.save().await;
            }
        };
        drop(task);
        let outcome = self.converse(key, &mut turn, live).await;
        self.tokens.revoke(|grant| grant.task == Some(key));
        self.lock_own(key).await?.end_turn(&turn, outcome).await
    }
}

impl LockedTask<'_> {
    /// After a crash. The agent may not have read its prompt, so that is due again.
    pub async fn recover_run(&mut self) -> Result<()> {
        if let Err(error) = self.capture_if_started().await {
            self.notice(format!("No revision could be taken of the interrupted turn: {error}"));
        }
        let turn = self.engine.store.last_turn(self.record.key).await?;
        self.append_log(turn, LogEntry::End { stopped: true, problem: None });
        self.come_to_rest(RunState::Interrupted);
        self.notice("Muster stopped during the agent's turn. Start the task again to go on.".to_owned());
        let mut tx = self.engine.store.begin().await?;
        tx.redeliver(self.record.key, turn).await?;
        self.commit(tx).await
    }

    async fn begin_turn(&mut self) -> Result<Turn> {
        let (store, key) = (&self.engine.store, self.record.key);
        let worker = self.worker().await?;
        // The person's edits get a revision of their own, or they would pass for the agent's.
        let newest = self.newest_revision().await?;
        let worktree = self.worktree(&newest).await?.path().to_owned();
        self.provide_ports(&config::read(&self.project.path).unwrap_or_default());
        if self.peek().await? != newest.content {
            self.capture().await?;
        }
        let (number, prompts) = (store.last_turn(key).await? + 1, store.prompts(key).await?);
        let log_offset = self.with_log(LogFile::size)?;

        self.set_run_state(RunState::Running);
        self.note_by(&worker.name, Happening::TurnStarted { turn: number });
        let mut tx = store.begin().await?;
        tx.add_turn(key, number, log_offset).await?;
        self.commit(tx).await?;
        Ok(Turn { number, worker, worktree, prompts, was_heard: false })
    }

    async fn end_turn(&mut self, turn: &Turn, outcome: Result<TurnEnd>) -> Result<()> {
        let captured = self.capture_if_started().await;
        let revision = captured.as_ref().ok().and_then(|it| Some(it.as_ref()?.revision.clone()));
        let outcome = outcome.and_then(|end| captured.map(|_| end));
        let (stopped, problem) =
            (matches!(outcome, Ok(TurnEnd::Cancelled)), outcome.as_ref().err().map(Problem::of));
        self.append_log(turn.number, LogEntry::End { stopped, problem });
        self.note_by(&turn.worker.name, Happening::TurnEnded { turn: turn.number });

        let has_more =
            self.engine.store.prompts(self.record.key).await?.iter().any(|prompt| !prompt.delivered);
        match &outcome {
            Ok(TurnEnd::Finished) if has_more => {
                self.reopen_if_completed();
                self.set_run_state(RunState::Queued);
            }
            Ok(TurnEnd::Finished) => {
                self.come_to_rest(RunState::Unfinished);
                if let Some(revision) = revision.filter(|_| self.record.state.is_handed_in()) {
                    self.renew_checks(&revision);
                }
                self.report_checks().await?;
            }
            Ok(TurnEnd::Cancelled) if self.engine.stopping.is_cancelled() => {
                self.come_to_rest(RunState::Interrupted);
            }
            Ok(TurnEnd::Cancelled) => {
                self.note(Happening::AgentStopped);
                // A result that is still to come must not start it again.
                self.record.gates.checks.iter_mut().for_each(|run| run.is_reported = true);
                self.come_to_rest(RunState::Stopped);
            }
            Err(error) => self.fail(error),
        }
        let never_began = outcome.as_ref().is_err_and(is_about_set_up) && self.is_untouched();
        if never_began {
            self.release_worktree().await?;
        }

        let mut tx = self.engine.store.begin().await?;
        if outcome.is_err() || !turn.was_heard {
            tx.redeliver(self.record.key, turn.number).await?;
        }
        if never_began && self.record.workspace.worktree.is_none() {
            tx.forget_revisions(self.record.key).await?;
            self.record.state.unstart();
            self.record.revision = None;
            self.record.assignment.conversation = None;
        }
        self.commit(tx).await
    }

    /// How the turn ended matters only if the task is not done.
    fn come_to_rest(&mut self, otherwise: RunState) {
        let is_done = self.record.state.status() != Status::InProgress;
        self.set_run_state(if is_done { RunState::Idle } else { otherwise });
    }

    pub fn fail(&mut self, error: &Error) {
        self.set_run_state(RunState::Failed);
        self.record.run_problem = Some(Problem::of(error));
        self.note_by(SYSTEM, Happening::AgentFailed { message: error.to_string() });
    }

    fn is_untouched(&self) -> bool {
        let has_one_revision = self.record.revision.is_some_and(|number| number.0 <= 1);
        self.record.state.column() == Column::InProgress && has_one_revision && self.record.counts.total == 0
    }
}

/// Such a failure takes back a first start, so that the task can be given to another agent afresh.
fn is_about_set_up(error: &Error) -> bool {
    use muster_agent::Error::{NotInstalled, NotSignedIn, UnknownModel};
    matches!(error, Error::Agent(NotInstalled { .. } | NotSignedIn { .. } | UnknownModel { .. }))
}
