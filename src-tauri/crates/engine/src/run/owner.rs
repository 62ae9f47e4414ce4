//! What the board records as a turn of a task's own agent begins and as it ends.

use std::time::Duration;

use muster_agent::TurnEnd;
use muster_api::{LogEntry, PlanState, Problem, RunState, Timestamp};
use muster_domain::actor::SYSTEM;
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Column, Status};
use muster_store::{Prompt, RevisionRecord, TaskKey};

use super::spending::Account;
use super::turn::{Brief, Heard, Turn};
use super::{LiveRun, prompts};
use crate::job::port_variables;
use crate::task::LockedTask;
use crate::{Engine, Error, Result, config};

/// When a provider doesn't say how long to wait, the pause doubles from the first to the longest.
const FIRST_PAUSE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(30 * 60);
/// Together they outlast a five-hour limit.
const MOST_PAUSES: u32 = 16;

impl Engine {
    pub(super) async fn run(&self, key: TaskKey, live: &LiveRun) -> Result<()> {
        let mut task = self.lock_own(key).await?;
        if !task.record.is_ready_to_run(muster_store::now()) || self.stopping.is_cancelled() {
            return Ok(());
        }
        let (mut turn, began_with) = match task.begin_turn().await {
            Ok(begun) => begun,
            Err(error) => {
                task.fail(&error);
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
        self.come_to_rest(RunState::Interrupted);
        self.notice("Muster stopped during the agent's turn. Start the task again to go on.".to_owned());
        let mut tx = self.engine.store.begin().await?;
        tx.redeliver(self.record.key, turn).await?;
        self.commit(tx).await
    }

    pub fn fail(&mut self, error: &Error) {
        self.set_run_state(RunState::Failed);
        self.record.run_problem = Some(Problem::of(error));
        self.note_by(SYSTEM, Happening::AgentFailed { message: error.to_string() });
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
        let (brief, log_offset) = (self.brief(&prompts, &due, &newest).await?, log.size()?);

        let mut tx = engine.store.begin().await?;
        let account = Account { project: &self.project, budget: &config.budget, task: Some(task) };
        let spending = account.open(&mut tx, worker.name()).await?;
        tx.add_turn(task.0, log.turn, log_offset, &due).await?;
        self.set_run_state(RunState::Running);
        self.note_by(worker.name(), Happening::TurnStarted { turn: log.turn });
        self.commit(tx).await?;

        let mut env = port_variables(&self.record.workspace.ports);
        env.push(("MUSTER_TASK".to_owned(), task.1.to_string()));
        let (project, conversation) = (self.project.clone(), self.record.assignment.conversation.clone());
        Ok((
            Turn {
                project,
                config,
                task,
                worker,
                stage,
                log,
                brief,
                conversation,
                env,
                spending,
                heard: Heard::default(),
            },
            newest,
        ))
    }

    /// A resumed conversation gets only what is new; a fresh one gets the task and all that was said since.
    async fn brief(&self, all: &[Prompt], due: &[&Prompt], newest: &RevisionRecord) -> Result<Brief> {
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
        let fresh =
            prompts::first_turn(&self.record, has_work, earlier.chain(due.iter().copied()), &attached);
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
        let (stopped, problem) =
            (matches!(outcome, Ok(TurnEnd::Cancelled)), outcome.as_ref().err().map(Problem::of));
        turn.log.append(self.engine, LogEntry::End { stopped, problem });
        self.note_by(turn.worker.name(), Happening::TurnEnded { turn: turn.log.turn });

        let pauses = std::mem::take(&mut self.record.assignment.limited_turns);
        let prompts = store.prompts(key).await?;
        let more = next_batch(&prompts);
        match &outcome {
            Ok(TurnEnd::Finished) if !more.is_empty() => {
                if more.iter().any(|prompt| !prompt.verbatim) {
                    self.reopen_if_completed();
                }
                self.set_run_state(RunState::Queued);
            }
            Ok(TurnEnd::Finished) => {
                self.finish(turn);
                revision.filter(|_| self.record.state.is_handed_in()).inspect(|it| self.renew_checks(it));
                self.report_checks().await?;
            }
            Ok(TurnEnd::Cancelled) if self.engine.stopping.is_cancelled() => {
                self.come_to_rest(RunState::Interrupted)
            }
            Ok(TurnEnd::Cancelled) => {
                self.note(Happening::AgentStopped);
                // A result that is still to come must not start it again.
                self.record.gates.checks.iter_mut().for_each(|run| run.is_reported = true);
                self.come_to_rest(RunState::Stopped);
            }
            Err(error) => match pause_after(error, pauses)
                .filter(|_| self.record.state.status() == Status::InProgress)
            {
                Some(pause) => self.pause(error, pause, pauses + 1),
                None => self.fail(error),
            },
        }
        let never_began = outcome.as_ref().is_err_and(is_about_set_up) && self.is_untouched();
        if never_began {
            self.release_worktree().await?;
        }

        let mut tx = store.begin().await?;
        if outcome.is_err() || !turn.heard.anything {
            tx.redeliver(key, turn.log.turn).await?;
        }
        if !turn.heard.anything || (outcome.is_err() && !turn.heard.tools) {
            tx.forget_spending(turn.spending).await?;
        }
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
    fn finish(&mut self, Turn { heard, brief, .. }: &Turn) {
        let has_done_its_part = brief.is_command || self.record.assignment.plan == Some(PlanState::Proposed);
        self.come_to_rest(if has_done_its_part { RunState::Idle } else { RunState::Unfinished });
        if self.record.run_state == RunState::Unfinished {
            let words = heard.last_words.trim().to_owned();
            self.record.run_problem = Some(
                if heard.board { Error::Unfinished(words) } else { Error::BoardUnreached(words) }.into(),
            );
        }
    }

    fn pause(&mut self, cause: &Error, pause: Duration, pauses: u32) {
        self.set_run_state(RunState::Queued);
        self.record.run_problem = Some(Problem::of(cause));
        self.record.assignment.resume_at = Some(muster_store::now() + pause.as_millis() as Timestamp);
        self.record.assignment.limited_turns = pauses;
        self.note_by(SYSTEM, Happening::RateLimited { message: cause.to_string() });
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

/// How long to wait before trying again, if `error` is a rate limit and `pauses` have not been too many.
pub(super) fn pause_after(error: &Error, pauses: u32) -> Option<Duration> {
    let Error::Agent(muster_agent::Error::RateLimited { wait, .. }) = error else { return None };
    (pauses < MOST_PAUSES).then(|| wait.unwrap_or((FIRST_PAUSE * (1 << pauses)).min(LONGEST_PAUSE)))
}

/// Such a failure takes back a first start, so that the task can be given to another agent afresh.
fn is_about_set_up(error: &Error) -> bool {
    use muster_agent::Error::{NotInstalled, NotOffered, NotSignedIn};
    matches!(error, Error::Agent(NotInstalled { .. } | NotSignedIn { .. } | NotOffered { .. }))
}
