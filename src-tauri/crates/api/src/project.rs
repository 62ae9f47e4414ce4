//! The engine, its projects, agents and members.

use std::path::PathBuf;

use muster_domain::ProjectId;
use muster_domain::actor::Role;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EngineInfo {
    pub version: String,
    pub pid: u32,
    pub url: String,
}

/// How to reach the engine as the person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Connection {
    pub url: String,
    pub token: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    pub path: PathBuf,
    /// The branch that tasks merge into unless they name another.
    pub target: String,
    /// The sample repository, whose agent is scripted and uses no model.
    pub demo: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct NewProject {
    /// An absolute path, anywhere inside the repository.
    pub path: PathBuf,
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub trust: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    pub name: String,
    /// For people: "Claude Code".
    pub title: String,
    pub command: Vec<String>,
    pub preset: bool,
    /// The demo's agent: a script, with no model.
    pub scripted: bool,
    pub installed: bool,
    /// Shell commands, for presets.
    pub install_command: Option<String>,
    pub sign_in_command: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct NewAgent {
    pub name: String,
    pub command: Vec<String>,
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub no_sandbox: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub id: String,
    pub name: String,
    /// What the agent uses when a task names no model.
    pub default: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    pub agent: String,
    pub model: Option<String>,
    pub role: Role,
    pub rubric: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct NewMember {
    pub name: String,
    pub agent: String,
    pub model: Option<String>,
    pub role: Option<Role>,
    pub rubric: Option<String>,
}

/// Asks for a token with which an outside program uses the board's MCP server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct NewMcpToken {
    /// Without one, it acts as an outside agent with a lead's rights.
    pub member: Option<String>,
}
