//! What agents have used, as far as they report it.

use std::num::NonZeroU32;

use muster_domain::TaskNumber;
pub use muster_domain::budget::{Raised, Scope, Unit};
use muster_domain::config::Dollars;
pub use muster_domain::usage::{Context, Usage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A project's usage over the last 30 days.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UsageReport {
    pub today: Usage,
    /// Set once 80% of a daily budget is spent.
    pub warning: Option<String>,
    pub members: Vec<UsageRow>,
    /// For each day and member, oldest first.
    pub days: Vec<UsageRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct UsageRow {
    /// `YYYY-MM-DD`, in the engine's time zone.
    pub day: Option<String>,
    /// The member's name, or the agent's for a task that has no owner.
    pub member: String,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub usage: Usage,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BudgetQuery {
    /// The budgets of this task and of its latest run count too, and not only today's.
    pub task: Option<TaskNumber>,
}

/// One limit on what agents may use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BudgetView {
    pub scope: Scope,
    pub unit: Unit,
    pub limit: f64,
    /// How much of it is used, in words.
    pub reading: String,
    /// How much more it allows if it is raised with no amount.
    pub usual_raise: f64,
}

/// Raises each spent budget for that one run, task or day. muster.toml stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RaiseBudget {
    /// The budgets of this task and of its latest run count too, and not only today's.
    pub task: Option<TaskNumber>,
    /// How many more dollars to allow. By default, half of the limit in muster.toml.
    pub dollars: Option<Dollars>,
    /// How many more turns to allow, with the same default.
    pub turns: Option<NonZeroU32>,
}
