//! What agents have used, as far as they report it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "sqlx", derive(sqlx::FromRow))]
pub struct Usage {
    pub turns: u32,
    /// `null` means unknown, not zero.
    pub dollars: Option<f64>,
    /// Turns whose cost is unknown. With any, `dollars` is only a lower bound.
    pub unpriced_turns: u32,
    /// The context use that the agent last reported.
    #[cfg_attr(feature = "sqlx", sqlx(json(nullable)))]
    pub context: Option<Context>,
}

/// How full a conversation is, in tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    pub used: u64,
    pub size: u64,
}
