//! JSON-RPC with an agent's process.

use std::io;
use std::time::Duration;

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::RequestPermissionRequest;
use agent_client_protocol::{self as acp, Agent, Client, JsonRpcRequest, Lines, UntypedMessage};
use futures::{Sink, sink};
use serde::Serialize;
use serde_json::Value;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::oneshot;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::inbound::{self, Inbound, Inbox};
use crate::process::{Diagnostics, Process};
use crate::{Error, Launch};

/// How long the last output of a process that has exited may take to arrive.
const LAST_OUTPUT: Duration = Duration::from_millis(500);

pub(crate) struct Connection {
    pub agent: ConnectionTo<Agent>,
    pub program: String,
    process: Process,
    driver: AbortOnDropHandle<acp::Result<()>>,
}

impl Connection {
    /// Unknown requests are answered "method not found".
    pub async fn open(launch: &Launch) -> Result<(Self, Inbox), Error> {
        let (mut process, stdin, stdout) = Process::spawn(launch).await?;
        let (requests, inbox) = inbound::channel();
        let incoming = inbound::messages(stdout, process.diagnostics.clone(), requests.clone());
        let transport = Lines::new(outgoing(stdin), incoming);
        let (connected, agent) = oneshot::channel();
        let client = Client
            .v1()
            .on_receive_request(
                async move |request: RequestPermissionRequest, responder, _| {
                    let _ = requests.send(Inbound::Permission(Box::new((request, responder)))).await;
                    Ok(())
                },
                acp::on_receive_request!(),
            )
            .connect_with(transport, async move |agent: ConnectionTo<Agent>| {
                let _ = connected.send(agent);
                std::future::pending().await
            });
        let driver = AbortOnDropHandle::new(tokio::spawn(client));
        let program = launch.name_in_errors().to_owned();
        match agent.await {
            Ok(agent) => Ok((Self { agent, program, process, driver }, inbox)),
            Err(_) => Err(process.fate(program).await),
        }
    }

    pub async fn request<R: JsonRpcRequest>(&mut self, request: R) -> Result<R::Response, Error> {
        let mut reply = std::pin::pin!(self.agent.send_request(request).block_task());
        let reply = tokio::select! {
            reply = &mut reply => Some(reply),
            // A child of the agent can hold the pipe open, so the agent's exit doesn't always close the connection.
            () = self.process.exited() => timeout(LAST_OUTPUT, reply).await.ok(),
        };
        let program = self.program.clone();
        match reply {
            Some(Ok(response)) => Ok(response),
            Some(Err(error)) if !is_lost(&error) => Err(Error::from_reply(program, &error)),
            _ => Err(self.process.fate(program).await),
        }
    }

    /// Sends an untyped request, for methods and fields that the protocol's types lack.
    pub async fn request_json(&mut self, method: &str, params: impl Serialize) -> Result<Value, Error> {
        self.request(UntypedMessage::new(method, params).expect("parameters are plain data")).await
    }

    pub fn failure(&self, cause: String) -> Error {
        Error::Failed { program: self.program.clone(), cause: self.process.diagnostics.appended_to(cause) }
    }

    pub fn board_relay(&self) -> Option<&[String]> {
        self.process.board_relay.as_deref()
    }

    pub fn output(&self) -> Diagnostics {
        self.process.diagnostics.clone()
    }

    pub async fn close(self) {
        let Self { process, driver, .. } = self;
        process.end(|| drop(driver)).await;
    }
}

fn is_lost(error: &acp::Error) -> bool {
    acp::is_incoming_transport_closed(error) || acp::is_connection_terminated(error)
}

fn outgoing(stdin: impl AsyncWrite + Send + Unpin) -> impl Sink<String, Error = io::Error> + Send {
    sink::unfold(stdin, |mut stdin, line: String| async move {
        stdin.write_all((line + "\n").as_bytes()).await?;
        stdin.flush().await?;
        Ok(stdin)
    })
}
