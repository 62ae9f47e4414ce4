//! JSON-RPC with an agent's process.

use std::io;
use std::time::Duration;

use agent_client_protocol::v1::schema::{
    RequestPermissionRequest, RequestPermissionResponse, SessionNotification, SessionUpdate,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{self as acp, Agent, Client, ErrorCode, JsonRpcRequest, Lines};
use futures::{Sink, Stream, sink, stream};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::excerpt::Excerpt;
use crate::process::{Diagnostics, Process};
use crate::{Error, Launch};

/// How long the last output of a process that has exited may take to arrive.
const LAST_OUTPUT: Duration = Duration::from_millis(500);
const CAUSE_BYTES: usize = 2_000;

/// What an agent sends unasked, in the order that it was sent.
pub(crate) enum Inbound {
    Update(Box<SessionUpdate>),
    Permission(Box<(RequestPermissionRequest, Responder<RequestPermissionResponse>)>),
}

pub(crate) type Inbox = mpsc::UnboundedReceiver<Inbound>;

pub(crate) struct Connection {
    pub agent: ConnectionTo<Agent>,
    pub program: String,
    process: Process,
    driver: AbortOnDropHandle<acp::Result<()>>,
}

impl Connection {
    /// Unknown notifications are ignored, and unknown requests are answered "method not found".
    pub async fn open(launch: &Launch) -> Result<(Self, Inbox), Error> {
        let (mut process, stdin, stdout) = Process::spawn(launch)?;
        let transport = Lines::new(outgoing(stdin), incoming(stdout, process.diagnostics.clone()));
        let (updates, inbox) = mpsc::unbounded_channel();
        let requests = updates.clone();
        let (connected, agent) = oneshot::channel();
        let client = Client
            .v1()
            .on_receive_notification(
                async move |notification: SessionNotification, _| {
                    let _ = updates.send(Inbound::Update(Box::new(notification.update)));
                    Ok(())
                },
                acp::on_receive_notification!(),
            )
            .on_receive_request(
                async move |request: RequestPermissionRequest, responder, _| {
                    let _ = requests.send(Inbound::Permission(Box::new((request, responder))));
                    Ok(())
                },
                acp::on_receive_request!(),
            )
            .connect_with(transport, async move |agent: ConnectionTo<Agent>| {
                let _ = connected.send(agent);
                std::future::pending().await
            });
        let driver = AbortOnDropHandle::new(tokio::spawn(client));
        let program = launch.program().to_owned();
        match agent.await {
            Ok(agent) => Ok((Self { agent, program, process, driver }, inbox)),
            Err(_) => Err(Error::Failed { program, cause: process.fate().await }),
        }
    }

    pub async fn request<R: JsonRpcRequest>(&mut self, request: R) -> Result<R::Response, Error> {
        let mut reply = std::pin::pin!(self.agent.send_request(request).block_task());
        let reply = tokio::select! {
            reply = &mut reply => Some(reply),
            // A child of the agent can hold the pipe open, so its end doesn't always end the connection.
            _ = self.process.exited() => timeout(LAST_OUTPUT, reply).await.ok(),
        };
        let program = self.program.clone();
        match reply {
            Some(Ok(response)) => Ok(response),
            Some(Err(error)) if error.code == ErrorCode::AUTH_REQUIRED => {
                Err(Error::NotSignedIn { program, cause: describe(&error) })
            }
            Some(Err(error)) if !is_lost(&error) => Err(Error::Failed { program, cause: describe(&error) }),
            _ => Err(Error::Failed { program, cause: self.process.fate().await }),
        }
    }

    pub fn failure(&self, cause: String) -> Error {
        Error::Failed { program: self.program.clone(), cause: self.process.diagnostics.appended_to(cause) }
    }

    pub async fn close(self) {
        let Self { process, driver, .. } = self;
        process.end(|| drop(driver)).await;
    }
}

fn is_lost(error: &acp::Error) -> bool {
    acp::is_incoming_transport_closed(error) || acp::is_connection_terminated(error)
}

/// The message is often just "Internal error", with the cause in the data.
fn describe(error: &acp::Error) -> String {
    let details = error
        .data
        .as_ref()
        .and_then(|data| [&data["details"], &data["message"], data].into_iter().find_map(Value::as_str));
    let cause = match details {
        Some(details) if !error.message.contains(details) => format!("{}: {details}", error.message),
        _ => error.message.clone(),
    };
    Excerpt::of(&cause, CAUSE_BYTES)
}

fn outgoing(stdin: impl AsyncWrite + Send + Unpin) -> impl Sink<String, Error = io::Error> + Send {
    sink::unfold(stdin, |mut stdin, line: String| async move {
        stdin.write_all((line + "\n").as_bytes()).await?;
        stdin.flush().await?;
        Ok(stdin)
    })
}

/// The messages on an agent's output, without the banners and logs that wrappers print there.
fn incoming(
    stdout: impl AsyncRead + Send + Unpin,
    diagnostics: Diagnostics,
) -> impl Stream<Item = io::Result<String>> + Send {
    #[derive(Deserialize)]
    struct Message {
        #[serde(rename = "jsonrpc")]
        _version: IgnoredAny,
    }

    let lines = BufReader::new(stdout).split(b'\n');
    stream::try_unfold((lines, diagnostics), |(mut lines, diagnostics)| async move {
        while let Some(line) = lines.next_segment().await? {
            let text = String::from_utf8_lossy(&line);
            if text.trim_start().starts_with('{') && serde_json::from_str::<Message>(&text).is_ok() {
                return Ok(Some((text.into_owned(), (lines, diagnostics))));
            }
            diagnostics.record(&line);
        }
        Ok(None)
    })
}
