//! The talk with the agent's process. The task is not locked meanwhile, so the agent can use the board.

use std::pin::pin;
use std::time::Duration;

use muster_agent::{Session, TurnEnd, Update};
use muster_api::{LogEntry, Progress};
use muster_store::{Conversation, Report};
use tokio::sync::mpsc;
use tokio::time::sleep;

use super::turn::Turn;
use super::{LiveRun, Seat};
use crate::{Engine, Error, Result};

/// An agent that writes faster than its log is written waits.
const UPDATE_BACKLOG: usize = 1;
const LAST_WORDS_BYTES: usize = 8_000;

struct Talk<'a> {
    engine: &'a Engine,
    turn: &'a mut Turn,
    live: &'a LiveRun,
    conversation: Conversation,
    /// Whether the next piece of a message begins a new one.
    has_paused: bool,
}

impl Engine {
    /// Returns once the process, and all that it started, has gone.
    pub(super) async fn converse(&self, turn: &mut Turn, live: &LiveRun) -> Result<TurnEnd> {
        let token = self.tokens.issue(turn.grant());
        live.begin(turn.log.clone(), turn.stage.host.sandbox.is_some());
        let conversation = Conversation { agent: turn.worker.agent.name.clone(), session: String::new() };
        let outcome = Talk { engine: self, turn, live, conversation, has_paused: true }.run(&token).await;
        turn.heard.board = self.tokens.withdraw(&token);
        live.end();
        match live.take_halt() {
            Some(cause) => Err(Error::Recorded(cause)),
            None => outcome,
        }
    }
}

impl Talk<'_> {
    async fn run(&mut self, token: &str) -> Result<TurnEnd> {
        let (sender, mut updates) = mpsc::channel(UPDATE_BACKLOG);
        self.show_activity(Some(&format!("Starting {}", self.turn.worker.agent.title)));
        let opening = Session::open(self.turn.launch(self.engine, token), sender);
        let Some(mut session) = self.live.cancel.run_until_cancelled(opening).await.transpose()? else {
            return Ok(TurnEnd::Cancelled);
        };
        self.show_activity(None);
        self.conversation.session = session.id().to_owned();
        let brief = &self.turn.brief;
        let (text, attachments) = if session.resumed() { &brief.resumed } else { &brief.fresh }.clone();
        self.log(LogEntry::Prompt { agent: self.conversation.agent.clone(), text: text.clone() });

        let silence = Duration::from_secs(self.turn.config.limits.silence_seconds.get().into());
        let live = self.live;
        let outcome = {
            let mut prompt = pin!(session.prompt(&text, &attachments, &live.cancel));
            loop {
                tokio::select! {
                    outcome = &mut prompt => break outcome,
                    Some(update) = updates.recv() => self.relay(update).await?,
                    () = sleep(silence) => self.show(live.note_silence(silence)),
                }
            }
        };
        while let Ok(update) = updates.try_recv() {
            self.relay(update).await?;
        }
        if matches!(outcome, Ok(TurnEnd::Finished)) {
            self.note_heard().await?;
        }
        session.close().await;
        Ok(outcome?)
    }

    async fn relay(&mut self, update: Update) -> Result<()> {
        self.show(self.live.break_silence());
        if !matches!(update, Update::Log(LogEntry::Notice { .. }) | Update::Commands(_)) {
            self.note_heard().await?;
        }
        match update {
            Update::Permission(request) => {
                if let Some(request) = self.engine.consider(self.turn, request).await? {
                    self.live.ask(self.engine.runs.next_request_id(), self.turn.worker.name(), request);
                    self.engine.runs.make_room();
                    self.show(true);
                }
            }
            Update::Usage { context, dollars } => {
                let report = Report { session: &self.conversation.session, context, total_dollars: dollars };
                self.engine.report_spending(self.turn, report).await?;
                self.show(true);
            }
            Update::Commands(commands) => {
                let Seat::Owner(task) = self.turn.seat else { return Ok(()) };
                let mut tx = self.engine.store.begin().await?;
                tx.set_slash_commands(task, &commands).await?;
                tx.commit().await?;
                self.show(true);
            }
            Update::Log(entry) => {
                self.follow(&entry);
                self.show(self.live.forget_withdrawn());
                self.log(entry);
            }
        }
        Ok(())
    }

    fn follow(&mut self, entry: &LogEntry) {
        let heard = &mut self.turn.heard;
        match entry {
            LogEntry::Message { text } => {
                if std::mem::take(&mut self.has_paused) {
                    heard.last_words.clear();
                }
                let room = LAST_WORDS_BYTES - heard.last_words.len();
                heard.last_words.push_str(&text[..text.floor_char_boundary(room)]);
            }
            LogEntry::Tool { call } => {
                (heard.tools, self.has_paused) = (true, true);
                let is_running = matches!(call.status, Progress::Pending | Progress::InProgress);
                self.show_activity(is_running.then_some(&call.title));
            }
            _ => {}
        }
    }

    /// A conversation is worth resuming only once the agent has taken its briefing in.
    async fn note_heard(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.turn.heard.anything, true) || self.turn.brief.is_command {
            return Ok(());
        }
        let conversation = Some(self.conversation.clone());
        match &self.turn.seat {
            Seat::Owner(task) => {
                let mut task = self.engine.lock_own(*task).await?;
                task.record.assignment.conversation = conversation;
                task.save().await
            }
            Seat::Desk(project, name) => {
                let mut tx = self.engine.store.begin().await?;
                tx.change_desk(*project, name, |desk| desk.conversation = conversation).await?;
                Ok(tx.commit().await?)
            }
            Seat::Reviewer(..) | Seat::Workflow(_) | Seat::Step(..) => Ok(()),
        }
    }

    fn log(&self, entry: LogEntry) {
        self.turn.log.append(self.engine, entry);
    }

    fn show_activity(&self, activity: Option<&str>) {
        self.show(self.live.set_activity(activity));
    }

    fn show(&self, has_changed: bool) {
        if has_changed {
            self.engine.push(self.turn.log.changed.clone());
        }
    }
}
