//! Runners, and what trying one has shown.

pub use muster_domain::runner::{Cluster, Runner, RunnerTarget};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Problem;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunnerHealth {
    pub name: String,
    /// `null` if it can be reached, and has the programs that Muster needs.
    pub problem: Option<Problem>,
    /// What only some work needs, each as a sentence.
    pub lacks: Vec<String>,
    /// The agents whose programs it has.
    pub agents: Vec<String>,
}
