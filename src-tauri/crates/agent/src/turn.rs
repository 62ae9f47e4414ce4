//! One prompt, and all that the agent does until it answers.

use std::pin::pin;
use std::time::{Duration, Instant};

use agent_client_protocol::v1::schema::{
    AvailableCommand, AvailableCommandInput, CancelNotification, ContentBlock, PromptRequest, SessionId,
    SessionUpdate, StopReason, UsageUpdate,
};
use futures::StreamExt;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use muster_api::{Context, LogEntry, SlashCommand};
use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::{MissedTickBehavior, interval, sleep};
use tokio_util::sync::CancellationToken;

use crate::connection::Connection;
use crate::failure_signs::FailureSigns;
use crate::inbound::{Asked, Inbound, Inbox};
use crate::permission::Question;
use crate::transcript::Transcript;
use crate::{Error, Launch, PermissionRequest};

/// How long an agent has to wind up a cancelled turn.
const CANCEL_GRACE: Duration = Duration::from_secs(3);
/// Text arrives a token at a time, and is logged at this pace.
const FLUSH_INTERVAL: Duration = Duration::from_millis(150);
/// OpenCode asks about an MCP tool a moment before it sends the arguments, which the person has to see.
const ARGUMENTS_GRACE: Duration = Duration::from_millis(400);
const MOST_COMMANDS: usize = 500;
const DESCRIPTION_CHARS: usize = 200;

#[derive(Debug)]
pub enum Update {
    Log(LogEntry),
    Permission(PermissionRequest),
    /// Each report replaces the last: `dollars` is the total for the conversation so far.
    Usage {
        context: Context,
        dollars: Option<f64>,
    },
    Commands(Vec<SlashCommand>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnEnd {
    /// The agent ended it, which doesn't mean that it did the work.
    Finished,
    /// The caller ended it.
    Cancelled,
}

pub(crate) struct Turn<'a> {
    updates: &'a mpsc::Sender<Update>,
    has_board: bool,
    transcript: Transcript<'a>,
    signs: FailureSigns,
    /// Requests that wait for the person. Dropping one answers it `cancelled`.
    questions: FuturesUnordered<BoxFuture<'static, ()>>,
    /// Requests that came with empty arguments, and when.
    held: Vec<(Asked, Instant)>,
    winding_up: bool,
}

impl<'a> Turn<'a> {
    pub fn new(updates: &'a mpsc::Sender<Update>, launch: &'a Launch) -> Self {
        Self {
            updates,
            has_board: launch.board.is_some(),
            transcript: Transcript::new(&launch.cwd),
            signs: FailureSigns::default(),
            questions: FuturesUnordered::new(),
            held: Vec::new(),
            winding_up: false,
        }
    }

    pub async fn run(
        mut self,
        connection: &mut Connection,
        inbox: &mut Inbox,
        session: &SessionId,
        prompt: Vec<ContentBlock>,
        cancel: &CancellationToken,
    ) -> Result<TurnEnd, Error> {
        if cancel.is_cancelled() {
            return Ok(TurnEnd::Cancelled);
        }
        let agent = connection.agent.clone();
        let program = connection.program.clone();
        let mut reply = pin!(connection.request(PromptRequest::new(session.clone(), prompt)));
        let mut patience = pin!(async {
            cancel.cancelled().await;
            sleep(CANCEL_GRACE).await;
        });
        let mut flush = interval(FLUSH_INTERVAL);
        flush.set_missed_tick_behavior(MissedTickBehavior::Delay);

        let reply = loop {
            tokio::select! {
                biased;
                reply = &mut reply => break Some(reply),
                () = &mut patience => break None,
                () = cancel.cancelled(), if !self.winding_up => {
                    // This fails only if the agent has exited, which the reply will report.
                    let _ = agent.send_notification(CancelNotification::new(session.clone()));
                    self.transcript.note_cancel();
                    self.wind_up();
                }
                Some(()) = self.questions.next() => {}
                _ = flush.tick() => {
                    self.settle_held(ARGUMENTS_GRACE).await;
                    let entries = self.transcript.flush();
                    self.log(entries).await;
                }
                Some(inbound) = inbox.recv() => self.receive(inbound).await,
            }
        };

        self.wind_up();
        for _ in 0..inbox.len() {
            if let Ok(inbound) = inbox.try_recv() {
                self.receive(inbound).await;
            }
        }
        self.settle_held(Duration::ZERO).await;
        let entries = self.transcript.finish();
        self.log(entries).await;

        let Some(reply) = reply.filter(|_| !cancel.is_cancelled()) else { return Ok(TurnEnd::Cancelled) };
        let stop_reason = std::mem::take(&mut self.signs).judge(program, reply.map(|it| it.stop_reason))?;
        if let Some(text) = why_early(stop_reason) {
            self.log(vec![LogEntry::Notice { text: text.to_owned() }]).await;
        }
        Ok(TurnEnd::Finished)
    }

    pub async fn log(&mut self, entries: Vec<LogEntry>) {
        for entry in entries {
            // A caller that has stopped listening still gets the turn's result.
            let _ = self.updates.send(Update::Log(entry)).await;
        }
    }

    fn wind_up(&mut self) {
        self.winding_up = true;
        self.questions.clear();
    }

    pub async fn receive(&mut self, inbound: Inbound) {
        if let Inbound::Update(update) = &inbound {
            self.signs.note(update);
        }
        match inbound {
            Inbound::Update(update) => match *update {
                SessionUpdate::UsageUpdate(UsageUpdate { used, size, cost, .. }) => {
                    // OpenCode gives zero for a model whose price it doesn't know.
                    let cost =
                        cost.filter(|cost| cost.currency.eq_ignore_ascii_case("USD") && cost.amount > 0.0);
                    let usage = Update::Usage {
                        context: Context { used, size },
                        dollars: cost.map(|cost| cost.amount),
                    };
                    let _ = self.updates.send(usage).await;
                }
                SessionUpdate::AvailableCommandsUpdate(update) => {
                    let commands =
                        update.available_commands.into_iter().take(MOST_COMMANDS).map(slash_command);
                    let _ = self.updates.send(Update::Commands(commands.collect())).await;
                }
                update => {
                    let entries = self.transcript.record(update);
                    self.log(entries).await;
                }
            },
            Inbound::Stray(text) => self.log(vec![LogEntry::Notice { text }]).await,
            Inbound::SignedIn(_) => {}
            Inbound::Permission(asked) if asked.0.tool_call.fields.raw_input == Some(json!({})) => {
                self.held.push((*asked, Instant::now()));
            }
            Inbound::Permission(asked) => self.settle(*asked).await,
        }
    }

    async fn settle_held(&mut self, age: Duration) {
        let due: Vec<_> = self.held.extract_if(.., |(_, since)| since.elapsed() >= age).collect();
        for (asked, _) in due {
            self.settle(asked).await;
        }
    }

    async fn settle(&mut self, (request, responder): Asked) {
        // A request may carry little more than the id of a call that came before.
        let (call, entries) = self.transcript.record_call(request.tool_call.clone());
        let question = Question::new(request, call, responder);
        self.log(entries).await;
        if self.winding_up {
            drop(question);
        } else if self.has_board && question.is_for_board {
            question.answer(true);
        } else {
            let (request, answered) = question.ask();
            self.questions.push(Box::pin(answered));
            let _ = self.updates.send(Update::Permission(request)).await;
        }
    }
}

fn slash_command(AvailableCommand { name, description, input, .. }: AvailableCommand) -> SlashCommand {
    let hint = match input {
        Some(AvailableCommandInput::Unstructured(input)) => Some(input.hint),
        _ => None,
    };
    SlashCommand { name, description: description.chars().take(DESCRIPTION_CHARS).collect(), hint }
}

fn why_early(reason: StopReason) -> Option<&'static str> {
    match reason {
        StopReason::MaxTokens => Some("The model reached its limit of tokens."),
        StopReason::MaxTurnRequests => Some("The agent reached its limit of requests for one turn."),
        StopReason::Refusal => Some("The model refused to go on."),
        // Codex does this when it is denied a command or an edit.
        StopReason::Cancelled => Some("The agent stopped early. A follow-up tells it how to go on."),
        _ => None,
    }
}
