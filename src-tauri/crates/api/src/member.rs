//! A project's team.

use muster_domain::ProjectId;
use muster_domain::actor::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Permissions, TurnView};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    pub agent: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// Where it runs. Absent for this machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner: Option<String>,
    pub role: Role,
    pub rubric: Option<String>,
    /// Added to every prompt that begins a conversation.
    pub instructions: Option<String>,
    pub permissions: Permissions,
    /// How many tasks it works on or reviews at once.
    pub max_tasks: u32,
    /// Whether it is one of the board's reviewers.
    pub reviews: bool,
    /// The state of its desk: the conversation for messages that are about none of its tasks. The lead plans there.
    #[sqlx(skip)]
    pub run: TurnView,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewMember {
    pub name: String,
    /// `agent` is required.
    #[serde(flatten)]
    pub settings: MemberEdit,
}

/// Absent fields stay as they are, and empty text clears one. A turn that is under way is not affected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MemberEdit {
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// A runner, or `local` for this machine.
    pub runner: Option<String>,
    pub role: Option<Role>,
    pub rubric: Option<String>,
    pub instructions: Option<String>,
    pub permissions: Option<Permissions>,
    pub max_tasks: Option<u32>,
    /// Follows the role unless it is given.
    pub reviews: Option<bool>,
    /// Fields as they were when the edit began. If one has changed since, the edit is refused with `edit_clash`.
    #[serde(default, skip_serializing_if = "serde_json::Map::is_empty")]
    pub before: serde_json::Map<String, serde_json::Value>,
}

/// Adds several members at once. An existing member with the same name is kept, and so is an existing lead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum NewTeam {
    /// One developer.
    Solo {
        agent: String,
    },
    /// A lead and two developers.
    Trio {
        agent: String,
    },
    /// A lead, two developers, and a reviewer on another agent.
    CrossReview {
        agent: String,
        reviewer_agent: String,
    },
    Copy {
        from: ProjectId,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum DeskCommand {
    /// Tries again after a failure or a stop.
    Start,
    Stop,
    AnswerPermission {
        id: u32,
        allow: bool,
        #[serde(default)]
        always: bool,
    },
}

/// One of the texts that begin an agent's conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PromptFile {
    pub name: String,
    pub text: String,
    /// Where the project's own version is, or would be, from the repository's root.
    pub path: String,
    pub overridden: bool,
}
