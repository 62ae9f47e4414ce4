//! The demo's agent as an ACP program.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, ContentBlock, ContentChunk, Implementation, InitializeRequest,
    InitializeResponse, McpCapabilities, NewSessionRequest, NewSessionResponse, PromptRequest,
    PromptResponse, ResumeSessionRequest, ResumeSessionResponse, SessionCapabilities, SessionNotification,
    SessionResumeCapabilities, SessionUpdate, StopReason,
};
use agent_client_protocol::{self as acp, Agent, ByteStreams, Client};
use tokio_util::compat::{TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt};
use tokio_util::sync::CancellationToken;

use crate::board::Board;
use crate::stage::Stage;
use crate::{lead, owner, reviewer, step};

const NO_MODEL: &str = "I am the demo's script, so I can't read your question. A real agent answers here, from a \
                        read-only copy of its change.";

/// The agent remembers nothing: each turn works from the task and the files, so any session resumes.
#[derive(Clone, Default)]
struct Session {
    cwd: PathBuf,
    board: Option<Board>,
    cancel: CancellationToken,
}

/// Serves one client on standard input and output, until it hangs up.
pub async fn run_agent() -> io::Result<()> {
    let session = Mutex::new(Session::default());
    let open = |cwd, servers| {
        *lock(&session) = Session { cwd, board: Board::among(servers), ..Session::default() };
    };
    Agent
        .v1()
        .on_receive_request(
            async |_: InitializeRequest, responder, _| responder.respond(introduction()),
            acp::on_receive_request!(),
        )
        .on_receive_request(
            async |request: NewSessionRequest, responder, _| {
                open(request.cwd, request.mcp_servers);
                responder.respond(NewSessionResponse::new("demo"))
            },
            acp::on_receive_request!(),
        )
        .on_receive_request(
            async |request: ResumeSessionRequest, responder, _| {
                open(request.cwd, request.mcp_servers);
                responder.respond(ResumeSessionResponse::new())
            },
            acp::on_receive_request!(),
        )
        .on_receive_request(
            async |request: PromptRequest, responder, client: ConnectionTo<Client>| {
                lock(&session).cancel = CancellationToken::new();
                let reply = answer(request, lock(&session).clone(), client.clone());
                client
                    .spawn(async move { responder.respond_with_result(reply.await.map(PromptResponse::new)) })
            },
            acp::on_receive_request!(),
        )
        .on_receive_notification(
            async |_: CancelNotification, _| {
                lock(&session).cancel.cancel();
                Ok(())
            },
            acp::on_receive_notification!(),
        )
        .connect_to(ByteStreams::new(tokio::io::stdout().compat_write(), tokio::io::stdin().compat()))
        .await
        .map_err(io::Error::other)
}

fn lock(session: &Mutex<Session>) -> MutexGuard<'_, Session> {
    session.lock().unwrap_or_else(PoisonError::into_inner)
}

fn introduction() -> InitializeResponse {
    let capabilities = AgentCapabilities::new()
        .mcp_capabilities(McpCapabilities::new().http(true))
        .session_capabilities(SessionCapabilities::new().resume(SessionResumeCapabilities::new()));
    InitializeResponse::new(ProtocolVersion::V1)
        .agent_capabilities(capabilities)
        .agent_info(Implementation::new("muster-demo", env!("CARGO_PKG_VERSION")))
}

async fn answer(
    request: PromptRequest,
    session: Session,
    client: ConnectionTo<Client>,
) -> acp::Result<StopReason> {
    let failure = |cause: String| acp::Error::new(acp::ErrorCode::INTERNAL_ERROR, cause);
    if std::env::var("MUSTER_SEAT").is_ok_and(|seat| seat == "answer") {
        let words = SessionUpdate::AgentMessageChunk(ContentChunk::new(NO_MODEL.to_owned().into()));
        client.send_notification(SessionNotification::new(request.session_id, words))?;
        return Ok(StopReason::EndTurn);
    }
    let Some(board) = session.board else {
        return Err(failure("the demo's agent works only on what Muster gives it".to_owned()));
    };
    let texts = request.prompt.iter().filter_map(|block| match block {
        ContentBlock::Text(block) => Some(block.text.as_str()),
        _ => None,
    });
    let prompt = String::from_iter(texts);
    let mut stage = Stage::new(client, request.session_id, session.cwd, board);
    match session.cancel.run_until_cancelled(play(&mut stage, &prompt)).await {
        Some(Ok(())) => Ok(StopReason::EndTurn),
        Some(Err(error)) => Err(failure(error.to_string())),
        None => Ok(StopReason::Cancelled),
    }
}

async fn play(stage: &mut Stage, prompt: &str) -> io::Result<()> {
    stage.say("I am the demo's scripted agent: no model is involved.").await;
    let variable = |name| std::env::var(name).unwrap_or_default();
    match (variable("MUSTER_SEAT").as_str(), variable("MUSTER_MEMBER").as_str()) {
        ("desk", "lead") => lead::play(stage, prompt).await,
        ("desk", _) => Ok(()),
        ("step", _) => step::play(stage, (&variable("MUSTER_STEP"), &variable("MUSTER_ROLE")), prompt).await,
        ("reviewer", _) => reviewer::play(stage).await,
        _ => owner::play(stage).await,
    }
}
