use std::fs;
use std::time::Duration;

use futures::FutureExt;
use muster_agent::{Board, Error, Launch, PermissionRequest, Session, TurnEnd, Update};
use muster_api::{LogEntry, ToolCall};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Puppet {
    pub launch: Launch,
    folder: TempDir,
}

pub struct Running {
    pub session: Session,
    pub cancel: CancellationToken,
    updates: mpsc::Receiver<Update>,
}

pub struct Played {
    pub end: Result<TurnEnd, Error>,
    pub log: Vec<LogEntry>,
}

impl Puppet {
    pub fn plain() -> Self {
        Self::answering(&json!({}))
    }

    pub fn answering(answers: &Value) -> Self {
        let folder = TempDir::new().unwrap();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/session/puppet.mjs");
        // The puppet never connects to it.
        let url = "http://127.0.0.1:1/mcp".to_owned();
        let launch = Launch {
            command: vec!["node".to_owned(), script.to_owned(), answers.to_string()],
            cwd: folder.path().to_owned(),
            board: Some(Board { url, token: "secret".to_owned(), program: "/bin/muster".into() }),
            ..Launch::default()
        };
        Self { launch, folder }
    }

    pub async fn try_open(&self) -> Result<Running, Error> {
        let (sender, updates) = mpsc::channel(1);
        // Spawned, which also shows that the future is `Send`.
        let session = tokio::spawn(Session::open(self.launch.clone(), sender)).await.unwrap()?;
        Ok(Running { session, cancel: CancellationToken::new(), updates })
    }

    pub async fn open(&self) -> Running {
        self.try_open().await.unwrap()
    }

    pub async fn play(&self, steps: &Value) -> Played {
        self.open().await.play(steps).await
    }

    pub async fn refusal(&self) -> Error {
        self.try_open().await.err().expect("the session opened")
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.path().join(file)).unwrap_or_default()
    }

    fn heard(&self) -> Vec<Value> {
        self.read("heard.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The parameters of each call of `method`.
    pub fn calls(&self, method: &str) -> Vec<Value> {
        self.heard()
            .iter()
            .filter(|heard| heard["method"] == method)
            .map(|call| call["params"].clone())
            .collect()
    }

    /// The replies to the puppet's own requests.
    pub fn replies(&self) -> Vec<Value> {
        self.heard().into_iter().filter(|heard| heard["method"].is_null()).collect()
    }
}

impl Running {
    pub async fn play(&mut self, steps: &Value) -> Played {
        self.play_answering(steps, |request| panic!("it asked: {request:?}")).await
    }

    pub async fn play_answering(
        &mut self,
        steps: &Value,
        mut answer: impl FnMut(PermissionRequest),
    ) -> Played {
        self.play_watching(steps, |update| match update {
            Update::Log(entry) => Some(entry),
            Update::Permission(request) => {
                answer(request);
                None
            }
            Update::Usage { .. } | Update::Commands(_) => None,
        })
        .await
    }

    pub async fn play_watching(
        &mut self,
        steps: &Value,
        mut watch: impl FnMut(Update) -> Option<LogEntry>,
    ) -> Played {
        let text = steps.to_string();
        let mut turn = timeout(PATIENCE, self.session.prompt(&text, &[], &self.cancel)).boxed();
        let mut log = vec![];
        let end = loop {
            tokio::select! {
                end = &mut turn => break end.expect("the turn hangs"),
                Some(update) = self.updates.recv() => log.extend(watch(update)),
            }
        };
        log.extend(self.updates.try_recv().ok().and_then(watch));
        Played { end, log }
    }
}

impl Played {
    pub fn said(&self) -> String {
        let pieces = self.log.iter().filter_map(|entry| match entry {
            LogEntry::Message { text } => Some(text.as_str()),
            _ => None,
        });
        pieces.collect()
    }

    pub fn last_call(&self) -> &ToolCall {
        let call = self.log.iter().rev().find_map(|entry| match entry {
            LogEntry::Tool { call } => Some(call),
            _ => None,
        });
        call.expect("no tool call was logged")
    }
}

pub fn say(text: &str) -> Value {
    json!({ "update": { "sessionUpdate": "agent_message_chunk", "content": { "type": "text", "text": text } } })
}

/// Begins or updates the call `c`.
pub fn tool(kind: &str, mut fields: Value) -> Value {
    fields["sessionUpdate"] = kind.into();
    fields["toolCallId"] = "c".into();
    json!({ "update": fields })
}

pub async fn until(what: &str, holds: impl Fn() -> bool) {
    let wait = async {
        while !holds() {
            sleep(Duration::from_millis(10)).await;
        }
    };
    timeout(PATIENCE, wait).await.unwrap_or_else(|_| panic!("timed out waiting until {what}"));
}
