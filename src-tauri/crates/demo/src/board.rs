//! A client of the board's MCP server, which is stateless and answers in plain JSON.

use std::io;
use std::time::Duration;

use agent_client_protocol::v1::schema::{McpServer, McpServerHttp};
use serde_json::{Value, json};

const MCP_VERSION: &str = "2025-06-18";
const DEADLINE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Board(McpServerHttp);

impl Board {
    pub fn among(servers: Vec<McpServer>) -> Option<Self> {
        servers.into_iter().find_map(|server| match server {
            McpServer::Http(server) if server.name == "muster" => Some(Self(server)),
            _ => None,
        })
    }

    /// Calls a tool and returns the text of its result. A refusal becomes an error with the board's message.
    pub async fn call(&self, tool: &str, arguments: &Value) -> io::Result<String> {
        let params = json!({ "name": tool, "arguments": arguments });
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        let board = self.clone();
        let reply = tokio::task::spawn_blocking(move || board.post(&request)).await?;
        let reply = reply.map_err(ureq::Error::into_io)?;
        match reply["result"]["content"][0]["text"].as_str() {
            Some(text) if reply["result"]["isError"] != true => Ok(text.to_owned()),
            Some(refusal) => Err(io::Error::other(refusal)),
            None => Err(io::Error::other(format!("{tool} failed: {}", reply["error"]))),
        }
    }

    fn post(&self, message: &Value) -> Result<Value, ureq::Error> {
        let mut request = ureq::post(&self.0.url)
            .header("Accept", "application/json, text/event-stream")
            .header("MCP-Protocol-Version", MCP_VERSION);
        for header in &self.0.headers {
            request = request.header(&header.name, &header.value);
        }
        let request = request.config().proxy(None).timeout_global(Some(DEADLINE)).build();
        request.send_json(message)?.body_mut().read_json()
    }
}
