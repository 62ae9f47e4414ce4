//! A project's team.

use muster_domain::ProjectId;
use muster_domain::actor::Role;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Permissions, Run};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    pub agent: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub role: Role,
    pub rubric: Option<String>,
    /// Added to every prompt that begins a conversation.
    pub instructions: Option<String>,
    pub permissions: Permissions,
    /// How many tasks it works on or reviews at once.
    pub max_tasks: u32,
    /// Whether it is one of the board's reviewers.
    pub reviews: bool,
    /// Its desk, where it reads messages that are about no task of its own. The lead plans there.
    pub run: Run,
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
    pub instructions: Option<String>,
    pub permissions: Option<Permissions>,
    pub max_tasks: Option<u32>,
    /// Follows the role unless it is given.
    pub reviews: Option<bool>,
}

/// Adds several members at once. A name that is taken is left as it is, and so is a lead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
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
    /// Those three, and a reviewer on another agent.
    CrossReview {
        agent: String,
        reviewer_agent: String,
    },
    Copy {
        from: ProjectId,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "action", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum DeskCommand {
    /// Tries again after a failure or a stop.
    Start,
    Stop,
    AnswerPermission {
        id: u32,
        allow: bool,
        #[serde(default)]
        #[ts(as = "Option<_>", optional)]
        always: bool,
    },
}

/// One of the texts that begin an agent's conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PromptFile {
    pub name: String,
    pub text: String,
    /// Where the project's own version is, or would be, from the repository's root.
    pub path: String,
    pub overridden: bool,
}
