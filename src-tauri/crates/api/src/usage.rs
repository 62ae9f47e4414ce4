//! What agents have used, as far as they report it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub turns: u32,
    /// `null` is unknown, and never means nothing.
    pub dollars: Option<f64>,
    /// Turns whose cost is unknown. With any, `dollars` is only a lower bound.
    pub unpriced_turns: u32,
    /// As last reported.
    pub context: Option<Context>,
}

/// How full a conversation is, in tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    pub used: u64,
    pub size: u64,
}

/// A project's, over the last 30 days.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct UsageReport {
    pub today: Usage,
    /// Set from 80% of a budget for the day.
    pub warning: Option<String>,
    pub members: Vec<UsageRow>,
    /// For each day and member, oldest first.
    pub days: Vec<UsageRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct UsageRow {
    /// `YYYY-MM-DD`, in the engine's time zone.
    pub day: Option<String>,
    /// Or the agent, for a task that has no owner.
    pub member: String,
    #[serde(flatten)]
    pub usage: Usage,
}
