//! `muster mcp`: carries MCP messages between standard streams and the engine's `/mcp`.

use std::io::{self, BufRead};

use clap::Args;
use muster_api::mcp_relay::{INTERNAL_ERROR, PARSE_ERROR, error_reply, headers};
use muster_api::{Connection, NewMcpToken};
use muster_domain::ProjectId;
use serde_json::Value;

use crate::client::{Client, UNREACHABLE};
use crate::output::print_json;
use crate::{Result, scope};

#[derive(Args)]
pub struct Bridge {
    /// Act as this member; by default as an outside agent with a lead's rights
    #[arg(long, value_name = "NAME")]
    member: Option<String>,
}

impl Bridge {
    pub fn run(self) -> Result {
        let mut session = self.connect()?;
        for line in io::stdin().lock().split(b'\n').map_while(io::Result::ok) {
            if line.trim_ascii().is_empty() {
                continue;
            }
            let reply = match serde_json::from_slice(&line) {
                Ok(message) => session.reply_to(&message),
                Err(error) => Some(error_reply(&Value::Null, PARSE_ERROR, &error.to_string())),
            };
            if let Some(reply) = reply {
                print_json(&reply)?;
            }
        }
        Ok(())
    }

    fn connect(self) -> Result<Session> {
        if self.member.is_some() {
            scope::require_person("choose a member")?;
        }
        if let Some(connection) = scope::agent_run()? {
            return Ok(Session { client: Client::new(connection), grant: None, protocol: None });
        }
        let project = scope::locate(&scope::engine()?)?.id;
        let grant = Grant { project, request: NewMcpToken { member: self.member } };
        Ok(Session { client: grant.redeem()?, grant: Some(grant), protocol: None })
    }
}

/// What is needed to get a new token after the engine has restarted.
struct Grant {
    project: ProjectId,
    request: NewMcpToken,
}

impl Grant {
    fn redeem(&self) -> Result<Client> {
        let project = scope::engine()?.under("projects", self.project);
        let Connection { token, .. } = project.post("/mcp-tokens", &self.request)?;
        Ok(Client::new(Connection { url: project.connection().url.clone(), token }))
    }
}

struct Session {
    client: Client,
    /// `None` within an agent's run, whose token can't be renewed.
    grant: Option<Grant>,
    /// The version agreed in `initialize`.
    protocol: Option<String>,
}

impl Session {
    fn reply_to(&mut self, message: &Value) -> Option<Value> {
        match self.deliver(message) {
            Ok(reply) => {
                if let Some(version) = reply.as_ref()?["result"]["protocolVersion"].as_str() {
                    self.protocol = Some(version.to_owned());
                }
                reply
            }
            // A notification has no id, and is never answered.
            Err(problem) => {
                let text = format!("{}. {}", problem.message, problem.hint);
                Some(error_reply(message.get("id")?, INTERNAL_ERROR, &text))
            }
        }
    }

    fn deliver(&mut self, message: &Value) -> Result<Option<Value>> {
        let headers = headers(message, self.protocol.as_deref());
        match (self.client.mcp(message, &headers), &self.grant) {
            // After either error the message was not carried out, so it is safe to send again.
            (Err(problem), Some(grant)) if [UNREACHABLE, "unauthorized"].contains(&problem.code.as_str()) => {
                self.client = grant.redeem()?;
                self.client.mcp(message, &headers)
            }
            (result, _) => result,
        }
    }
}
