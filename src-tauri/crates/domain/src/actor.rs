//! Who is acting. The actor comes from the connection, never from a request's parameters.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The name under which the person acts.
pub const PERSON: &str = "user";
/// The name under which the engine acts.
pub const SYSTEM: &str = "muster";
/// An agent that reaches the board through `muster mcp` without being a member.
pub const OUTSIDE: &str = "outside";
/// Names that address the lead, whatever its own name is.
pub const LEAD_ALIASES: [&str; 2] = ["lead", "team-lead"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "sqlx", derive(sqlx::Type), sqlx(rename_all = "camelCase"))]
pub enum Role {
    Lead,
    #[default]
    Developer,
    Reviewer,
}

/// Someone who acts on a task, and their relation to that task.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Actor {
    Person,
    /// The engine, carrying out what was asked earlier. It never gives a verdict.
    Muster,
    Agent {
        name: String,
        lead: bool,
        owner: bool,
    },
}

impl Actor {
    pub fn name(&self) -> &str {
        match self {
            Self::Person => PERSON,
            Self::Muster => SYSTEM,
            Self::Agent { name, .. } => name,
        }
    }

    pub fn is_person(&self) -> bool {
        *self == Self::Person
    }

    pub fn is_agent(&self) -> bool {
        matches!(self, Self::Agent { .. })
    }

    pub fn is_lead(&self) -> bool {
        matches!(self, Self::Agent { lead: true, .. })
    }

    pub fn is_owner(&self) -> bool {
        matches!(self, Self::Agent { owner: true, .. })
    }
}
