//! Describes the board's MCP server to an agent.

use std::path::PathBuf;

use agent_client_protocol::v1::schema::{
    EnvVariable, HttpHeader, McpCapabilities, McpServer, McpServerHttp, McpServerStdio,
};

pub(crate) const SERVER_NAME: &str = "muster";

#[derive(Clone)]
pub struct Board {
    /// The MCP endpoint, which ends in `/mcp`.
    pub url: String,
    pub token: String,
    /// The absolute path of the `muster` binary, which relays for agents that have no HTTP transport.
    pub program: PathBuf,
}

impl Board {
    pub(crate) fn server_for(&self, agent: &McpCapabilities, relay: Option<&[String]>) -> McpServer {
        if let Some([program, args @ ..]) = relay {
            return McpServer::Stdio(McpServerStdio::new(SERVER_NAME, program).args(args.to_vec()));
        }
        if agent.http {
            let authorization = HttpHeader::new("Authorization", format!("Bearer {}", self.token));
            return McpServer::Http(McpServerHttp::new(SERVER_NAME, &self.url).headers(vec![authorization]));
        }
        let engine = self.url.strip_suffix("/mcp").unwrap_or(&self.url);
        let env = vec![EnvVariable::new("MUSTER_URL", engine), EnvVariable::new("MUSTER_TOKEN", &self.token)];
        McpServer::Stdio(
            McpServerStdio::new(SERVER_NAME, &self.program).args(vec!["mcp".to_owned()]).env(env),
        )
    }
}
