//! The programs that work on tasks, and whether this machine is ready for them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Problem;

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
    /// Whether it runs in the sandbox, where there is one.
    pub sandbox: bool,
    /// Where an added agent keeps its own state.
    pub writable: Vec<PathBuf>,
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
    /// Absolute paths.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub writable: Vec<PathBuf>,
}

/// A model, or a level of effort.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub id: String,
    pub name: String,
    /// What the agent uses when a task names none.
    pub default: bool,
}

/// What an agent lets one choose. The levels of effort may depend on the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    pub models: Vec<Model>,
    pub efforts: Vec<Model>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Doctor {
    /// Why there is no sandbox, if there is none.
    pub sandbox: Option<Problem>,
    pub git: Option<Problem>,
    pub agents: Vec<AgentHealth>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentHealth {
    #[serde(flatten)]
    pub agent: Agent,
    /// `null` if it opened a session. Some agents find that they are signed out only at their first prompt.
    pub problem: Option<Problem>,
}
