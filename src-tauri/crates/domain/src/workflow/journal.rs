//! What a workflow can ask of the engine, and the answers, which are all that is stored of a run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Claim, Expects, Finding, Report, Repro, Work};
use crate::lifecycle::Content;
use crate::{ObjectId, RepoPath, TaskNumber};

/// A request's place in its run, and what it is: `007-review-security`. It is safe as a file's name.
pub type Key = String;

pub type Journal = BTreeMap<Key, Answer>;

/// Where a step's failed attempt is kept, counting from 1. Its report goes under its own key.
pub fn failure_key(step: &str, attempt: u32) -> Key {
    format!("{step}.failure-{attempt}")
}

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Takes a revision.
    Survey,
    Agent(Step),
    Checks(Content),
    /// Whether each file, and line, exists in a tree.
    Locate(ObjectId, Vec<(RepoPath, Option<u32>)>),
    /// The test files are put back as they are in `tests_of`, so that no fix can weaken one.
    Repro {
        on: Content,
        repro: Repro,
        tests_of: ObjectId,
    },
    /// What the person has dismissed on this task so far, in any run.
    Dismissed,
    /// Makes these paths of the worktree as they are in a tree.
    Restore(ObjectId, Vec<RepoPath>),
    /// Adds a follow-up task.
    File(Box<Finding>),
    /// Leaves a note on the task, and completes it.
    HandOff(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Answer {
    Work(Work),
    /// `meddled`: it changed files that were only there to be read.
    Reported {
        report: Report,
        meddled: bool,
    },
    Failed(Failure),
    Checked(Checked),
    Located(Vec<bool>),
    Tried(Trial),
    Dismissed(Vec<Claim>),
    Filed(TaskNumber),
    Decided(Decision),
    Done,
}

/// One process of an agent's.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// `MUSTER_STEP`.
    pub name: &'static str,
    pub role: &'static str,
    /// The last part of its prompt's name.
    pub prompt: &'static str,
    pub access: Access,
    /// Headings and texts, which follow the prompt.
    pub material: Vec<(&'static str, String)>,
    pub expects: Expects,
    pub round: u32,
    /// From 1.
    pub attempt: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    /// The task's worktree, and the task on the board.
    Worktree,
    /// A copy of a tree, and the task's diff.
    Copy(ObjectId),
    /// A copy of a tree, or nothing, and no way to the board or to git. `diff` is shown with the prompt.
    Sealed { tree: Option<ObjectId>, diff: Option<Content> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub cause: String,
    /// By SIGKILL, which is what a lack of memory looks like.
    pub was_killed: bool,
}

/// With what the checks printed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Checked {
    Passed(String),
    Failed(String),
    NotConfigured,
    Untrusted,
}

/// Of a repro, with the end of its output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Trial {
    Passed(String),
    Failed(String),
    /// It shows nothing either way.
    NotRun(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Choice {
    /// From the stage that failed; after a BLOCK, from `implement`.
    Retry,
    /// From `design`.
    Redesign,
    /// From `research`.
    Research,
    /// It needs a reason.
    Override,
    Abandon,
}

/// The person's answer to a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "RunDecision", optional_fields)]
pub struct Decision {
    pub choice: Choice,
    /// With a retry, the next agent is told it.
    pub reason: Option<String>,
}

impl Step {
    pub(super) fn new(name: &'static str, role: &'static str, access: Access, expects: Expects) -> Self {
        Self { name, role, prompt: name, access, material: Vec::new(), expects, round: 0, attempt: 0 }
    }

    /// Empty text is left out.
    pub(super) fn with(mut self, heading: &'static str, text: impl Into<String>) -> Self {
        self.material.extend(Some((heading, text.into())).filter(|(_, text)| !text.is_empty()));
        self
    }

    pub(super) fn prompted_by(self, prompt: &'static str) -> Self {
        Self { prompt, ..self }
    }
}

impl Access {
    pub(super) const NOTHING: Self = Self::Sealed { tree: None, diff: None };
}
