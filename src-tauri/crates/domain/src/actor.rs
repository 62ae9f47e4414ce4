//! Who is acting. The connection says so; no parameter can.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The name under which the person acts.
pub const PERSON: &str = "user";
/// The name on events that nobody asked for, such as an approval that lapsed.
pub const SYSTEM: &str = "muster";
/// An agent that reaches the board through `muster mcp` without being a member.
pub const OUTSIDE: &str = "outside";
/// A lead answers to these, whatever its name.
pub const LEAD_ALIASES: [&str; 2] = ["lead", "team-lead"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    Lead,
    #[default]
    Developer,
    Reviewer,
}

/// Someone, as they stand to one task.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Actor {
    Person,
    Agent { name: String, lead: bool, owner: bool },
}

impl Actor {
    pub fn name(&self) -> &str {
        match self {
            Self::Person => PERSON,
            Self::Agent { name, .. } => name,
        }
    }

    pub fn is_person(&self) -> bool {
        *self == Self::Person
    }

    pub fn is_lead(&self) -> bool {
        matches!(self, Self::Agent { lead: true, .. })
    }

    pub fn is_owner(&self) -> bool {
        matches!(self, Self::Agent { owner: true, .. })
    }
}
