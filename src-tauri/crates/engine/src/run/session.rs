//! The talk with the agent's process. The task is not locked meanwhile, so the agent can use the board.

use std::pin::pin;

use muster_agent::{Board, Launch, Session, TurnEnd, Update};
use muster_api::{LogEntry, Progress, Push};
use muster_store::{Conversation, TaskKey};
use tokio::sync::mpsc;

use super::turn::Turn;
use super::{LiveRun, prompts};
use crate::job::port_variables;
use crate::task::TaskHandle;
use crate::{Engine, Grant, Result};

/// An agent that writes faster than its log is written waits.
const UPDATE_BACKLOG: usize = 64;

impl Engine {
    /// Returns once the process, and all that it started, has gone.
    pub(super) async fn converse(&self, key: TaskKey, turn: &mut Turn, live: &LiveRun) -> Result<TurnEnd> {
        let task = self.load_own(key).await?;
        let (sender, mut updates) = mpsc::channel(UPDATE_BACKLOG);
        task.show_activity(live, Some(&format!("Starting {}", turn.worker.agent.title)));
        let opening = Session::open(task.launch(turn), sender);
        let Some(mut session) = live.cancel.run_until_cancelled(opening).await.transpose()? else {
            return Ok(TurnEnd::Cancelled);
        };
        task.show_activity(live, None);

        let text = prompts::for_turn(&task.record, &turn.prompts, session.resumed());
        task.append_log(
            turn.number,
            LogEntry::Prompt { agent: turn.worker.agent.name.clone(), text: text.clone() },
        );
        let conversation =
            Conversation { agent: turn.worker.agent.name.clone(), session: session.id().to_owned() };
        let outcome = {
            let mut prompt = pin!(session.prompt(&text, &live.cancel));
            loop {
                tokio::select! {
                    outcome = &mut prompt => break outcome,
                    Some(update) = updates.recv() => task.relay(update, turn, &conversation, live).await?,
                }
            }
        };
        while let Ok(update) = updates.try_recv() {
            task.relay(update, turn, &conversation, live).await?;
        }
        if matches!(outcome, Ok(TurnEnd::Finished)) {
            task.note_heard(turn, &conversation).await?;
        }
        task.show_activity(live, None);
        session.close().await;
        Ok(outcome?)
    }
}

impl TaskHandle<'_> {
    fn launch(&self, Turn { worker, worktree, .. }: &Turn) -> Launch {
        let engine = self.engine;
        let grant = Grant {
            name: worker.name.clone(),
            project: self.project.id,
            lead: worker.lead,
            task: Some(self.record.key),
        };
        let token = engine.tokens.issue(grant);
        let env = [
            ("MUSTER_TASK", self.record.number.to_string()),
            ("MUSTER_MEMBER", worker.name.clone()),
            ("MUSTER_URL", engine.url.clone()),
            ("MUSTER_TOKEN", token.clone()),
        ];
        let conversation = self.record.assignment.conversation.clone();
        Launch {
            command: worker.agent.command.clone(),
            cwd: worktree.clone(),
            env: [
                env.map(|(name, value)| (name.to_owned(), value)).into(),
                port_variables(&self.record.workspace.ports),
            ]
            .concat(),
            board: Some(Board { url: engine.mcp_url(), token, program: engine.program.clone() }),
            model: worker.model.clone(),
            resume: conversation.filter(|it| it.agent == worker.agent.name).map(|it| it.session),
        }
    }

    async fn relay(
        &self,
        update: Update,
        turn: &mut Turn,
        conversation: &Conversation,
        live: &LiveRun,
    ) -> Result<()> {
        if !matches!(update, Update::Log(LogEntry::Notice { .. })) {
            self.note_heard(turn, conversation).await?;
        }
        match update {
            Update::Permission(request) => {
                live.ask(self.engine.runs.next_request_id(), request);
                self.push_run();
            }
            Update::Log(entry) => {
                if let LogEntry::Tool { call } = &entry {
                    let is_running = matches!(call.status, Progress::Pending | Progress::InProgress);
                    self.show_activity(live, is_running.then_some(&call.title));
                }
                if live.forget_withdrawn() {
                    self.push_run();
                }
                self.append_log(turn.number, entry);
            }
        }
        Ok(())
    }

    /// A conversation is worth resuming only once the agent has taken its briefing in.
    async fn note_heard(&self, turn: &mut Turn, conversation: &Conversation) -> Result<()> {
        if !std::mem::replace(&mut turn.was_heard, true) {
            let mut task = self.engine.lock_own(self.record.key).await?;
            task.record.assignment.conversation = Some(conversation.clone());
            task.save().await?;
        }
        Ok(())
    }

    fn show_activity(&self, live: &LiveRun, activity: Option<&str>) {
        if live.set_activity(activity) {
            self.push_run();
        }
    }

    fn push_run(&self) {
        self.engine.push(Push::Run { project: self.record.project, task: self.record.number });
    }
}
