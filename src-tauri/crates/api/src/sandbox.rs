//! Whether this machine has a sandbox, and what is open in it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Problem;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SandboxStatus {
    /// Why there is no sandbox, if there is none.
    pub problem: Option<Problem>,
    /// Whether agents and commands stop when there is none.
    pub required: bool,
    /// What every sandbox can read, besides the system's folders and its own project.
    pub toolchains: Vec<PathBuf>,
    /// The names of the variables that look like secrets, or that give access outside the sandbox.
    pub withheld: Vec<String>,
    pub openings: Vec<Opening>,
}

/// The extra access that the person has granted to one project or one agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Opening {
    pub opened_for: String,
    /// `false` if it runs with no sandbox at all.
    pub enabled: bool,
    pub readable: Vec<String>,
    pub writable: Vec<String>,
    pub env: Vec<String>,
}

impl Opening {
    pub fn opens_anything(&self) -> bool {
        !self.enabled || [&self.readable, &self.writable, &self.env].iter().any(|list| !list.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SandboxPolicy {
    pub required: bool,
}
