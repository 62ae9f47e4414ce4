//! `[workflow]` in `muster.toml`, and all else that is fixed when a run begins.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::fresh_eyes::CLEAN_ROUNDS;
use super::{ALL, Impact, Workflow};
use crate::config::Dollars;

const GB: u64 = 1 << 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WorkflowConfig {
    /// A task is approved only once each of these has passed on its files.
    pub required: Vec<WorkflowName>,
    /// Time spent waiting for the person's permission doesn't count.
    pub step_seconds: NonZeroU32,
    pub run_dollars: Option<Dollars>,
    pub run_turns: Option<NonZeroU32>,
    /// How many steps of one run may work at once.
    pub concurrency: Option<NonZeroU32>,
    /// For `code-production`: a critic reads the interface before it is implemented.
    pub design_critic: bool,
    /// For `fresh-eyes`: these replace the twelve built-in perspectives.
    pub perspectives: Vec<String>,
    /// For `fresh-eyes`.
    pub max_rounds: MaxRounds,
    /// These three are for `iterative-review`.
    pub max_iterations: NonZeroU32,
    pub confidence_threshold: Share,
    pub fix_impact_limit: Impact,
    #[serde(deserialize_with = "known_roles")]
    pub roles: BTreeMap<String, RoleConfig>,
}

impl Default for WorkflowConfig {
    fn default() -> Self {
        Self {
            required: Vec::new(),
            step_seconds: const { NonZeroU32::new(1800).unwrap() },
            run_dollars: None,
            run_turns: None,
            concurrency: None,
            design_critic: false,
            perspectives: Vec::new(),
            max_rounds: MaxRounds(10),
            max_iterations: const { NonZeroU32::new(8).unwrap() },
            confidence_threshold: Share(0.70),
            fix_impact_limit: Impact::Medium,
            roles: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RoleConfig {
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct WorkflowName(String);

impl WorkflowName {
    pub fn workflow(&self) -> &'static Workflow {
        Workflow::named(&self.0).expect("it was checked as it was read")
    }
}

impl TryFrom<String> for WorkflowName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match Workflow::named(&name) {
            Some(_) => Ok(Self(name)),
            None => Err(format!("there is no workflow {name:?}, only {}", ALL.map(|it| it.name).join(", "))),
        }
    }
}

/// A cap on rounds. It is at least the number of clean rounds that a pass needs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "u32")]
pub struct MaxRounds(pub(super) u32);

impl TryFrom<u32> for MaxRounds {
    type Error = String;

    fn try_from(rounds: u32) -> Result<Self, String> {
        if rounds < CLEAN_ROUNDS {
            return Err(format!("a pass takes {CLEAN_ROUNDS} clean rounds, so give {CLEAN_ROUNDS} or more"));
        }
        Ok(Self(rounds))
    }
}

/// From 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Share(pub(super) f64);

impl Share {
    /// Compares with a tolerance for floating-point error.
    pub(super) fn reaches(self, threshold: Self) -> bool {
        self.0 + 1e-9 >= threshold.0
    }
}

impl TryFrom<f64> for Share {
    type Error = String;

    fn try_from(share: f64) -> Result<Self, String> {
        (0.0..=1.0)
            .contains(&share)
            .then_some(Self(share))
            .ok_or_else(|| format!("{share} is not from 0 to 1"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunBrief {
    pub config: WorkflowConfig,
    /// The task's title and description.
    pub request: String,
    /// The task's work was handed in before the run began.
    pub is_built: bool,
    /// The person declares a bug in production.
    pub is_hotfix: bool,
    pub whole_project: bool,
    /// The machine's memory, in bytes.
    pub memory: u64,
}

pub fn concurrency_for(memory: u64) -> usize {
    match memory / GB {
        ..12 => 1,
        12..24 => 2,
        24..48 => 4,
        48.. => 6,
    }
}

fn known_roles<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, RoleConfig>, D::Error> {
    let roles = BTreeMap::<String, RoleConfig>::deserialize(from)?;
    let known = Vec::from_iter(ALL.iter().flat_map(|workflow| workflow.roles).copied());
    match roles.keys().find(|role| !known.contains(&role.as_str())) {
        Some(role) => Err(de::Error::custom(format!("there is no role {role:?}, only {}", known.join(", ")))),
        None => Ok(roles),
    }
}
