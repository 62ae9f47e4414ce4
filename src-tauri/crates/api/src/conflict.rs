//! The conflicts that an update has left in a task.

use muster_domain::conflict::ConflictKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OpenConflict {
    pub path: String,
    pub kind: ConflictKind,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConflictDetail {
    pub path: String,
    pub kind: ConflictKind,
    pub description: String,
    /// Other paths that are resolved together with this one.
    pub resolved_with: Vec<String>,
    pub can_take_both: bool,
    /// The line of a leftover conflict marker in the worktree's file.
    pub marker_line: Option<u32>,
    pub mine: ConflictSide,
    pub base: ConflictSide,
    pub target: ConflictSide,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ConflictSide {
    /// What this side has at the path, such as "no file" or "binary, 120 bytes".
    pub summary: String,
    /// The conflicting passages. Each side that is text has the same ones, in the same order.
    pub excerpts: Vec<ConflictExcerpt>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ConflictExcerpt {
    /// The number of its first line, from 1.
    pub line: u32,
    pub text: String,
    /// How many more lines it has than `text` holds.
    pub omitted: u32,
}
