//! "While you were away": one account of a stretch of time, in every project.

pub use muster_domain::digest::Milestone;
use muster_domain::{GoalId, ProjectId, TaskNumber};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Timestamp, Usage};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DigestQuery {
    /// From this time until now. By default, the absence that the person has just returned from.
    pub since: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct News {
    /// `null` if the person has not been away, or nothing has happened.
    pub digest: Option<Digest>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Digest {
    pub since: Timestamp,
    pub goals_done: Vec<DoneGoal>,
    /// Those that have come furthest are first.
    pub finished: Vec<FinishedTask>,
    pub sent_back: Vec<SentBack>,
    /// Of the turns that agents were in during that time or since.
    pub usage: Usage,
    /// What needs the person now. Whatever frees the most tasks is first.
    pub waiting: Vec<WaitingStep>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DoneGoal {
    pub project: ProjectId,
    pub goal: GoalId,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FinishedTask {
    pub project: ProjectId,
    pub task: TaskNumber,
    pub title: String,
    pub reached: Milestone,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SentBack {
    pub project: ProjectId,
    pub task: TaskNumber,
    pub title: String,
    /// Who sent it back last: a reviewer, or `muster` for failed checks, a conflict or a failed merge.
    pub by: String,
    /// The first line of that last reason.
    pub reason: Option<String>,
    pub times: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WaitingStep {
    pub project: ProjectId,
    pub task: Option<TaskNumber>,
    /// What to do, such as "Review #3".
    pub step: String,
    /// The task's title, or the first line of the goal or the question.
    pub about: String,
    /// How many other tasks wait for it.
    pub frees: u32,
}
