//! Carries an agent's MCP messages from the site to the board. The turn's token is added here, and never leaves.

use muster_agent::Board;
use muster_api::mcp_relay::{INTERNAL_ERROR, PARSE_ERROR, error_reply, headers};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};

use crate::link::Link;
use crate::{Remote, Result};

/// Far above what the board accepts, so that it is the board that refuses.
const MESSAGE_BYTES: u64 = 64 << 20;
const JOIN_THE_PIPES: &str = r#"
    exec 3<&0
    cat <&3 >"$run/board-$pipes.down" &
    cat "$run/board-$pipes.up"
    rm -f "$run/board-$pipes.up" "$run/board-$pipes.down"
"#;

/// What the agent runs as the board's server.
pub(crate) fn relay_command(link: &Link, process: &str) -> Vec<String> {
    let mark = format!("{}/{process}", link.mark);
    ["/bin/sh", "-c", include_str!("../scripts/board.sh"), &link.run, process, &mark].map(String::from).into()
}

pub(crate) async fn relay(remote: Remote, board: Board, pipes: u32) {
    if let Err(error) = try_to_relay(&remote, &board, pipes).await {
        tracing::debug!(%error, "a relay to the board has ended");
    }
}

async fn try_to_relay(remote: &Remote, board: &Board, pipes: u32) -> Result<()> {
    let link = remote.link()?;
    let script = link.script().set("pipes", pipes.to_string());
    let script = script.export("MUSTER_PROCESS", &format!("{}/board", link.mark)).then(JOIN_THE_PIPES);
    let mut stream = link.start(&script).await?;
    let outward = remote.paths(&link).in_json();
    let inward = outward.reversed();
    let mut protocol = None;
    loop {
        let mut line = Vec::new();
        if (&mut stream.stdout).take(MESSAGE_BYTES).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        let reply = match serde_json::from_slice::<Value>(&inward.translate(&line)) {
            Ok(message) => match deliver(remote, board, &message, protocol.clone()).await {
                Ok(reply) => reply,
                // A notification has no id, and is never answered.
                Err(cause) => message.get("id").map(|id| error_reply(id, INTERNAL_ERROR, &cause)),
            },
            Err(_) if line.trim_ascii().is_empty() => None,
            Err(error) => Some(error_reply(&Value::Null, PARSE_ERROR, &error.to_string())),
        };
        if let Some(reply) = reply {
            protocol = reply["result"]["protocolVersion"].as_str().map(str::to_owned).or(protocol);
            stream.stdin.write_all(&outward.translate(format!("{reply}\n").as_bytes())).await?;
        }
    }
}

/// A tool has to see the files as the agent has left them, and the agent as the tool has.
async fn deliver(
    remote: &Remote,
    board: &Board,
    message: &Value,
    protocol: Option<String>,
) -> std::result::Result<Option<Value>, String> {
    let is_tool_call = message["method"] == "tools/call";
    if is_tool_call {
        remote.sync().await.map_err(|error| format!("The board could not get your files: {error}"))?;
    }
    let (board, message) = (board.clone(), message.clone());
    let reply = tokio::task::spawn_blocking(move || post(&board, &message, protocol.as_deref())).await;
    if is_tool_call {
        // The tool has acted, so its answer counts. If this fails, so does the next snapshot.
        let _ = remote.send_changes().await;
    }
    reply.map_err(|error| error.to_string())?
}

fn post(
    board: &Board,
    message: &Value,
    protocol: Option<&str>,
) -> std::result::Result<Option<Value>, String> {
    let client = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().new_agent();
    let mut request = client.post(&board.url).header("Authorization", format!("Bearer {}", board.token));
    for (name, value) in
        [("Accept", "application/json, text/event-stream")].into_iter().chain(headers(message, protocol))
    {
        request = request.header(name, value);
    }
    let mut response = request.send_json(message).map_err(|error| error.to_string())?;
    let body = response.body_mut().with_config().limit(MESSAGE_BYTES).read_to_string();
    let body = body.map_err(|error| error.to_string())?;
    match serde_json::from_str::<Value>(&body) {
        Ok(reply) if reply.get("jsonrpc").is_some() => Ok(Some(reply)),
        _ if response.status().is_success() => Ok(None),
        _ => Err(body),
    }
}
