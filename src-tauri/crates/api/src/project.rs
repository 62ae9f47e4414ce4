//! The engine and its projects.

use std::path::PathBuf;

use muster_domain::ProjectId;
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

/// Asks for a token with which an outside program uses the board's MCP server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct NewMcpToken {
    /// Without one, it acts as an outside agent with a lead's rights.
    pub member: Option<String>,
}

/// Where a project's repository has moved to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Relocation {
    /// An absolute path, anywhere inside the repository.
    pub path: PathBuf,
}
