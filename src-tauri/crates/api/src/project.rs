//! The engine and its projects.

use std::path::PathBuf;

use muster_domain::ProjectId;
use muster_domain::config::TrustDigest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EngineInfo {
    pub version: String,
    pub pid: u32,
    pub url: String,
}

/// How to reach the engine as the person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Connection {
    pub url: String,
    pub token: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    #[sqlx(try_from = "String")]
    pub path: PathBuf,
    /// The branch that tasks merge into unless they name another.
    pub target: String,
    /// The sample repository, whose agent is scripted and uses no model.
    pub demo: bool,
    /// What the person has trusted of its `muster.toml`. Clients read that from its settings.
    #[serde(skip)]
    #[sqlx(try_from = "String")]
    pub trusted: TrustDigest,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewProject {
    /// An absolute path, anywhere inside the repository.
    pub path: PathBuf,
    #[serde(default)]
    pub trust: bool,
}

/// Asks for a token with which an outside program uses the board's MCP server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewMcpToken {
    /// Without one, it acts as an outside agent with a lead's rights.
    pub member: Option<String>,
}

/// Where a project's repository has moved to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Relocation {
    /// An absolute path, anywhere inside the repository.
    pub path: PathBuf,
}
