//! The programs that work on tasks, and whether this machine is ready for them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Problem, ProjectProblem, SandboxStatus};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    pub name: String,
    /// The display name, such as "Claude Code".
    pub title: String,
    pub command: Vec<String>,
    pub preset: bool,
    /// The demo's agent: a script, with no model.
    pub scripted: bool,
    pub installed: bool,
    /// Shell commands, for presets.
    pub install_command: Option<String>,
    pub sign_in_command: Option<String>,
    /// Whether it runs in the sandbox, where there is one.
    pub sandbox: bool,
    /// Where an added agent keeps its own state.
    pub writable: Vec<PathBuf>,
    /// What else an added agent reads, such as its settings.
    pub readable: Vec<PathBuf>,
    /// The secret variables that an added agent gets.
    pub env: Vec<String>,
    /// Set if Muster installed it from the ACP registry.
    pub version: Option<String>,
    /// Where Muster installed it, if it did.
    pub folder: Option<PathBuf>,
    /// The variables that the registry sets for it.
    pub variables: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewAgent {
    pub name: String,
    /// The program and its arguments.
    #[serde(default)]
    pub command: Vec<String>,
    /// The same as one line, quoted as for a shell. If it is given, `command` is not read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command_line: Option<String>,
    #[serde(default)]
    pub no_sandbox: bool,
    /// Absolute paths.
    #[serde(default)]
    pub writable: Vec<PathBuf>,
    #[serde(default)]
    pub readable: Vec<PathBuf>,
    /// Names of variables. A trailing `*` matches any ending.
    #[serde(default)]
    pub env: Vec<String>,
}

/// A model, or a level of effort.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub id: String,
    pub name: String,
    /// What the agent uses when a task names none.
    pub default: bool,
}

/// What an agent lets one choose. The levels of effort may depend on the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    pub models: Vec<Model>,
    pub efforts: Vec<Model>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Doctor {
    /// Why there is no sandbox, if there is none.
    pub sandbox: Option<Problem>,
    pub sandbox_status: SandboxStatus,
    pub git: Option<Problem>,
    pub agents: Vec<AgentHealth>,
    /// The projects whose commands can't run on this machine.
    pub projects: Vec<ProjectProblem>,
    /// Absent if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runners: Vec<crate::RunnerHealth>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentHealth {
    #[serde(flatten)]
    pub agent: Agent,
    /// `null` if it opened a session. Some agents find that they are signed out only at their first prompt.
    pub problem: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AddedAgent {
    #[serde(flatten)]
    pub agent: Agent,
    /// The agent or preset that had the name until now.
    pub replaced: Option<Agent>,
}
