//! A project's team.

use muster_domain::actor::Role;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Permissions;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    pub agent: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub role: Role,
    pub rubric: Option<String>,
    pub permissions: Permissions,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct NewMember {
    pub name: String,
    /// `agent` is required.
    #[serde(flatten)]
    pub settings: MemberEdit,
}

/// Absent fields stay as they are, and empty text clears one. A turn that is under way is not affected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct MemberEdit {
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub role: Option<Role>,
    pub rubric: Option<String>,
    pub permissions: Option<Permissions>,
}
