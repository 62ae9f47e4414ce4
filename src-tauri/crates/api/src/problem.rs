//! Refusals and failures.

pub use muster_domain::Problem;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The body of every response that is not a success.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub error: Problem,
}
