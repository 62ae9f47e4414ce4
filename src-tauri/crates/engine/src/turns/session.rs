//! The session with the agent's process. The task is not locked meanwhile, so the agent can use the board.

use std::pin::pin;
use std::time::Duration;

use muster_agent::{Session, TurnEnd, Update};
use muster_api::{LogEntry, Progress};
use muster_domain::task::Conversation;
use muster_store::Report;
use tokio::sync::mpsc;
use tokio::time::sleep;

use super::turn::Turn;
use super::{permission, spending};
use crate::base::tool_titles;
use crate::live::slot::AgentSlot;
use crate::live::turns::LiveTurn;
use crate::{Engine, Error, Result, task};

/// Small, so that an agent has to wait if it writes faster than its log is written.
const UPDATE_BACKLOG: usize = 1;
const LAST_WORDS_BYTES: usize = 8_000;

struct Talk<'a> {
    engine: &'a Engine,
    turn: &'a mut Turn,
    live: &'a LiveTurn,
    conversation: Conversation,
    /// Whether the next piece of a message begins a new one.
    has_paused: bool,
}

/// Runs the turn, and returns once the agent's process and all that it started have exited.
pub(crate) async fn converse(engine: &Engine, turn: &mut Turn, live: &LiveTurn) -> Result<TurnEnd> {
    let token = turn.grant().map(|grant| engine.tokens.issue(grant));
    live.begin(turn.log.clone(), turn.context.is_sandboxed());
    let conversation = Conversation { agent: turn.worker.agent.name.clone(), session: String::new() };
    let outcome = Talk { engine, turn, live, conversation, has_paused: true }.run(token.as_deref()).await;
    turn.context.host.runner().dispose().await;
    turn.heard.board = token.is_some_and(|token| engine.tokens.withdraw(&token));
    live.end();
    match live.take_halt() {
        Some(cause) => Err(Error::Recorded(cause)),
        None => outcome,
    }
}

impl Talk<'_> {
    async fn run(&mut self, token: Option<&str>) -> Result<TurnEnd> {
        let (sender, mut updates) = mpsc::channel(UPDATE_BACKLOG);
        self.show_activity(Some(&format!("Starting {}", self.turn.worker.agent.title)));
        let host = self.turn.context.host.clone();
        let opening = async {
            host.runner().prepare().await?;
            Session::open(self.turn.launch(self.engine, token), sender).await
        };
        let Some(mut session) = self.live.cancel.run_until_cancelled(opening).await.transpose()? else {
            return Ok(TurnEnd::Cancelled);
        };
        self.show_activity(None);
        self.conversation.session = session.id().to_owned();
        let brief = &self.turn.brief;
        let (text, attachments) = if session.resumed() { &brief.resumed } else { &brief.fresh }.clone();
        self.log(LogEntry::Prompt {
            agent: self.conversation.agent.clone(),
            member: Some(self.turn.worker.name().to_owned()),
            own_turn: Some(self.turn.own_turn),
            text: text.clone(),
        });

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
        match outcome {
            Ok(TurnEnd::Finished) => self.note_heard().await?,
            // Resuming this conversation would fail in the same way. A new one is told all that it needs.
            Err(muster_agent::Error::ContextFull { .. }) => self.remember(None).await?,
            _ => {}
        }
        session.close().await;
        let snapshot = host.runner().snapshot().await;
        match outcome? {
            // A turn is not finished until its files are here. One that was stopped stays so.
            TurnEnd::Finished => Ok(snapshot.map(|()| TurnEnd::Finished)?),
            TurnEnd::Cancelled => Ok(TurnEnd::Cancelled),
        }
    }

    async fn relay(&mut self, update: Update) -> Result<()> {
        self.show(self.live.break_silence());
        if !matches!(update, Update::Log(LogEntry::Notice { .. }) | Update::Commands(_)) {
            self.note_heard().await?;
        }
        match update {
            Update::Permission(request) => {
                if let Some(request) = permission::consider(self.engine, self.turn, request).await? {
                    self.live.ask(self.engine.turns.next_request_id(), self.turn.worker.name(), request);
                    self.engine.turns.make_room();
                    self.show(true);
                }
            }
            Update::Usage { context, dollars } => {
                let report = Report { session: &self.conversation.session, context, total_dollars: dollars };
                spending::record(self.engine, self.turn, report).await?;
                self.show(true);
            }
            Update::Commands(commands) => {
                let AgentSlot::Owner(task) = self.turn.slot else { return Ok(()) };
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
                heard.tools = true;
                self.has_paused = true;
                let is_running = matches!(call.status, Progress::Pending | Progress::InProgress);
                self.show_activity(is_running.then(|| tool_titles::in_plain_words(&call.title)).as_deref());
            }
            _ => {}
        }
    }

    /// Stores the conversation at the agent's first response, since only then is it worth resuming.
    async fn note_heard(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.turn.heard.anything, true) || self.turn.brief.is_command {
            return Ok(());
        }
        self.remember(Some(self.conversation.clone())).await
    }

    /// Sets the conversation that the next turn resumes.
    async fn remember(&mut self, conversation: Option<Conversation>) -> Result<()> {
        match &self.turn.slot {
            AgentSlot::Owner(task) => {
                let mut task = task::lock_own(self.engine, *task).await?;
                task.set_conversation(conversation);
                task.save().await
            }
            AgentSlot::Desk(project, name) => {
                let mut tx = self.engine.store.begin().await?;
                tx.change_desk(*project, name, |desk| desk.conversation = conversation).await?;
                Ok(tx.commit().await?)
            }
            AgentSlot::Answer(_) | AgentSlot::Reviewer(..) | AgentSlot::Workflow(_) | AgentSlot::Step(..) => {
                Ok(())
            }
        }
    }

    fn log(&self, entry: LogEntry) {
        self.turn.log.append(entry);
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
