//! A project's board as a whole.

use muster_domain::lifecycle::Section;
use muster_domain::{CommentId, GoalId, TaskNumber};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Event, Goal, Member, Message, Project, Revision, RunSummary, Task, TaskDetail, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SearchQuery {
    /// Words, all of which a hit has. Case and accents make no difference.
    pub q: String,
    /// Search deleted tasks too.
    #[serde(default)]
    pub deleted: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchHit {
    pub task: TaskNumber,
    pub title: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
    /// The matching comment; `null` if the match is elsewhere.
    pub comment: Option<CommentId>,
    /// The match is in a reason for rejecting a hunk.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_reason: bool,
    /// One line from around the match; empty if only the title or a label has it.
    pub excerpt: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BoardExport {
    /// The format's version. It goes up only if a field is removed or changes its meaning.
    pub format: u32,
    pub exported_at: Timestamp,
    pub project: Project,
    pub members: Vec<Member>,
    /// Includes deleted tasks.
    pub tasks: Vec<ExportedTask>,
    pub goals: Vec<Goal>,
    pub messages: Vec<Message>,
    pub runs: Vec<RunSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExportedTask {
    #[serde(flatten)]
    pub detail: TaskDetail,
    pub revisions: Vec<Revision>,
    pub timeline: Vec<Event>,
}

/// A filter, and how many tasks of each section to list: by default 30 of a column, and none that have ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct BoardQuery {
    /// A task's number, or words that are all in its text, in one of its comments or in a rejection's reason.
    pub q: Option<String>,
    /// A member, an agent that has a task without a member, or `user`.
    pub owner: Option<String>,
    pub label: Option<String>,
    /// Only the tasks that need the person.
    pub needs: bool,
    /// Give only the cards of unfinished tasks. Any other card stays the same until a push names its task or its
    /// whole project, or a task is edited.
    pub unfinished: bool,
    pub todo: Option<u32>,
    pub in_progress: Option<u32>,
    pub completed: Option<u32>,
    pub review: Option<u32>,
    pub needs_fix: Option<u32>,
    pub approved: Option<u32>,
    pub merged: Option<u32>,
    pub closed: Option<u32>,
    pub deleted: Option<u32>,
}

/// The first tasks of each section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Board {
    /// How many tasks the project has, whatever the filter. Deleted ones count.
    pub total: u32,
    pub sections: Vec<BoardSection>,
    /// Those of the tasks that `sections` list.
    pub cards: Vec<Task>,
    /// For the listed tasks that match `q` only by a comment or a rejection's reason.
    pub excerpts: Vec<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BoardSection {
    pub section: Section,
    /// How many of its tasks pass the filter.
    pub count: u32,
    /// The first of those. Open tasks are in the person's order, and ended ones newest first.
    pub tasks: Vec<TaskNumber>,
    /// The first task that is left out.
    pub next: Option<TaskNumber>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    pub task: TaskNumber,
    pub text: String,
}

/// Which tasks to list. The first field that is given decides, and with none, all that are not deleted are listed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TaskQuery {
    /// List only these tasks, deleted or not. It may be repeated.
    pub id: Vec<TaskNumber>,
    /// List only this goal's tasks.
    pub goal: Option<GoalId>,
    /// List only the open tasks that are under way, belong to a goal, wait for another or are waited for.
    pub unfinished: bool,
    /// List only the deleted tasks.
    pub deleted: bool,
    /// Whether to check for merge conflicts before answering.
    pub fresh: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct OutlineQuery {
    /// List only these tasks. It may be repeated.
    pub id: Vec<TaskNumber>,
    /// List only the 20 newest tasks that have an agent and no owner, newest first.
    pub recent_agents: bool,
}

/// Enough of a task to name it, or to choose it from a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct TaskBrief {
    pub id: TaskNumber,
    pub title: String,
    pub section: Section,
    #[sqlx(json)]
    pub labels: Vec<String>,
    pub has_started: bool,
    pub owner: Option<String>,
    /// This and the next two are the task's own, and not its owner's.
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub updated_at: Timestamp,
}
