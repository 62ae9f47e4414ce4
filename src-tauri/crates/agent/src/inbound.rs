//! Reads an agent's output. Notifications go straight to a short queue, so an agent that writes faster than its log is
//! saved has to wait, and the engine's memory use stays bounded.

use std::io;

use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{
    RequestPermissionRequest, RequestPermissionResponse, SessionNotification, SessionUpdate,
};
use futures::{Stream, stream};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::sync::mpsc;

use crate::excerpt::Excerpt;
use crate::process::Diagnostics;
use crate::readable::uncoloured;

const LINE_BYTES: u64 = 6 << 20;
/// How many lines that are no part of the protocol reach the log, and how much of each.
const NOTICES: u32 = 20;
const NOTICE_BYTES: usize = 500;

/// What an agent sends unasked, in the order that it was sent.
pub(crate) enum Inbound {
    Update(Box<SessionUpdate>),
    Permission(Box<Asked>),
    /// Whether the agent is signed in. Claude Code reports this long before a prompt would fail.
    SignedIn(bool),
    Stray(String),
}

pub(crate) type Asked = (RequestPermissionRequest, Responder<RequestPermissionResponse>);
pub(crate) type Inbox = mpsc::Receiver<Inbound>;

pub(crate) fn channel() -> (mpsc::Sender<Inbound>, Inbox) {
    mpsc::channel(1)
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "jsonrpc")]
    _version: IgnoredAny,
    id: Option<IgnoredAny>,
    method: Option<String>,
    #[serde(default)]
    params: Value,
}

struct Reader {
    stdout: BufReader<crate::Reader>,
    diagnostics: Diagnostics,
    inbox: mpsc::Sender<Inbound>,
    strays: u32,
}

/// The requests and replies, for the JSON-RPC library.
pub(crate) fn messages(
    stdout: crate::Reader,
    diagnostics: Diagnostics,
    inbox: mpsc::Sender<Inbound>,
) -> impl Stream<Item = io::Result<String>> + Send {
    let reader = Reader { stdout: BufReader::with_capacity(1 << 16, stdout), diagnostics, inbox, strays: 0 };
    stream::try_unfold(reader, |mut reader| async {
        Ok(reader.next().await?.map(|message| (message, reader)))
    })
}

impl Reader {
    async fn next(&mut self) -> io::Result<Option<String>> {
        let mut line = Vec::new();
        // The rest of a line that is too long reads as more lines, none of them a message.
        while (&mut self.stdout).take(LINE_BYTES).read_until(b'\n', &mut line).await? > 0 {
            let text = line.trim_ascii_start().starts_with(b"{").then(|| String::from_utf8_lossy(&line));
            let inbound = match text.as_deref().map(serde_json::from_str) {
                Some(Ok(Envelope { id: None, method: Some(method), params, .. }))
                    if !method.starts_with("$/") =>
                {
                    self.notification(&method, params)
                }
                Some(Ok(_)) => return Ok(text.map(Into::into)),
                _ if text.is_some() && line.len() as u64 == LINE_BYTES => self.stray(|| {
                    format!("A message of the agent's was over {} MiB, and was dropped.", LINE_BYTES >> 20)
                }),
                _ => {
                    self.diagnostics.record(&line);
                    let start = &line[..line.len().min(NOTICE_BYTES)];
                    self.stray(|| format!("The agent printed: {}", String::from_utf8_lossy(start).trim()))
                        .filter(|_| !start.trim_ascii().is_empty())
                }
            };
            if let Some(inbound) = inbound {
                // Sending fails only once the session has been dropped.
                let _ = self.inbox.send(inbound).await;
            }
            line.clear();
        }
        Ok(None)
    }

    fn notification(&mut self, method: &str, params: Value) -> Option<Inbound> {
        match method {
            "session/update" => {
                let kind = params["update"]["sessionUpdate"].to_string();
                match serde_json::from_value::<SessionNotification>(params) {
                    Ok(notification) => Some(Inbound::Update(Box::new(notification.update))),
                    Err(_) => {
                        self.stray(|| format!("The agent sent an update that Muster can't read: {kind}"))
                    }
                }
            }
            "_auth/status_update" => Some(Inbound::SignedIn(params["authStatus"]["kind"] != "none")),
            // Codex sends this in addition, but it carries nothing new.
            "auth/status_update" => None,
            _ => self.stray(|| format!("The agent sent a message that Muster doesn't know: {method}")),
        }
    }

    fn stray(&mut self, describe: impl FnOnce() -> String) -> Option<Inbound> {
        self.strays = self.strays.saturating_add(1);
        match self.strays {
            ..NOTICES => Some(Inbound::Stray(Excerpt::of(&uncoloured(&describe()), 2 * NOTICE_BYTES))),
            NOTICES => Some(Inbound::Stray("More of the kind is left out of the log.".to_owned())),
            _ => None,
        }
    }
}
