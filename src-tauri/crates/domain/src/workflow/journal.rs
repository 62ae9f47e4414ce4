//! What a workflow can ask of the engine, and the answers, which are all that is stored of a run.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Claim, Expects, Finding, FindingId, Report, Repro, Spot, Work};
use crate::lifecycle::Changeset;
use crate::{ObjectId, RepoPath, RevisionNumber, TaskNumber};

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
    Checks(Changeset),
    /// Whether each file, and line, exists in a tree.
    Locate(ObjectId, Vec<(RepoPath, Option<u32>)>),
    /// Like `Locate`, and also finds where each of the `earlier` lines is in that tree.
    Place {
        tree: ObjectId,
        places: Vec<(RepoPath, Option<u32>)>,
        earlier: Vec<Option<Spot>>,
    },
    /// Runs a repro. The test files are restored from `tests_of`, so that a fix can't weaken one.
    Repro {
        on: Changeset,
        repro: Repro,
        tests_of: ObjectId,
    },
    /// Which of these the person has dismissed so far, in any of the task's runs.
    Dismissed(Vec<Finding>),
    /// Restores these paths of the worktree from a tree.
    Restore(ObjectId, Vec<RepoPath>),
    /// Adds a follow-up task.
    File(Box<Finding>),
    /// Leaves a note on the revision that has passed, and completes the task.
    HandOff(RevisionNumber, String),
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
    Placed {
        located: Vec<bool>,
        moved: Vec<Option<u32>>,
    },
    Tried(ReproResult),
    Dismissed(Vec<Dismissed>),
    Filed(TaskNumber),
    Decided(RunDecision),
    Done,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dismissed {
    #[serde(flatten)]
    pub claim: Claim,
    /// Older journals have only the claim.
    pub id: Option<FindingId>,
}

/// One run of an agent within a workflow.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The agent gets this as `MUSTER_STEP`.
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
    Sealed { tree: Option<ObjectId>, diff: Option<Changeset> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub cause: String,
    /// By SIGKILL, which is what a lack of memory looks like.
    pub was_killed: bool,
}

/// The result of the checks, with what they printed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Checked {
    Passed(String),
    Failed(String),
    NotConfigured,
    Untrusted,
}

/// The result of a repro, with the end of its output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ReproResult {
    Passed(String),
    Failed(String),
    /// The repro neither confirms nor refutes the finding.
    NotRun(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Choice {
    /// Repeat the stage that failed. After a BLOCK, that is `implement`.
    Retry,
    /// Go back to `design`.
    Redesign,
    /// Go back to `research`.
    Research,
    /// Go on despite the gate. This needs a reason.
    Override,
    /// Accept the implementer's change to the interface.
    Accept,
    /// Dismiss the finding that the question is about.
    Dismiss,
    Abandon,
}

/// The person's answer to a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunDecision {
    pub choice: Choice,
    /// With a retry, this is passed to the next agent.
    pub reason: Option<String>,
}

impl Step {
    pub(super) fn new(name: &'static str, role: &'static str, access: Access, expects: Expects) -> Self {
        Self { name, role, prompt: name, access, material: Vec::new(), expects, round: 0, attempt: 0 }
    }

    /// Adds a section to the prompt, unless `text` is empty.
    pub(super) fn with(mut self, heading: &'static str, text: impl Into<String>) -> Self {
        self.material.extend(Some((heading, text.into())).filter(|(_, text)| !text.is_empty()));
        self
    }

    pub fn reviews_files(&self) -> bool {
        matches!(self.expects, Expects::Findings | Expects::Perspectives(_)) && self.access != Access::NOTHING
    }

    pub(super) fn prompted_by(self, prompt: &'static str) -> Self {
        Self { prompt, ..self }
    }
}

impl Access {
    pub(super) const NOTHING: Self = Self::Sealed { tree: None, diff: None };
}
