//! How far a run has come, as people are shown it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::identity::say_nothing_new;
use super::report::Perspective;
use super::{Choice, Finding, FindingId, Key};
use crate::{ObjectId, RevisionNumber};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "RunProgress")]
pub struct Progress {
    pub rounds: u32,
    pub steps: Vec<StepRecord>,
    /// Reproduced findings come first, and then the most severe.
    pub findings: Vec<Finding>,
    pub documents: Vec<Document>,
    /// What Muster or the person did along the way.
    pub notes: Vec<String>,
    pub path: Option<Path>,
    /// Set while the run waits for the person's answer.
    pub question: Option<Question>,
    pub ending: Option<RunEnding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StepRecord {
    pub key: Key,
    pub round: u32,
    /// One of its workflow's stages.
    pub name: String,
    /// `null` for what Muster does itself.
    pub role: Option<String>,
    pub state: StepState,
    /// The report's summary, or what the checks printed.
    pub summary: Option<String>,
    pub perspectives: Vec<Perspective>,
    /// Why each attempt failed, or why its gate did.
    pub failures: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum StepState {
    /// It is under way, or about to be, or the run ended first.
    Due,
    Done,
    Failed,
    NotRun,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RunDocument")]
pub struct Document {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "RunPath")]
pub enum Path {
    Full,
    Hotfix,
    /// The change has no code.
    DocsOnly,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RunQuestion")]
pub struct Question {
    pub key: Key,
    pub text: String,
    /// The change to the interface that it is about.
    pub code: Option<String>,
    pub choices: Vec<Choice>,
    /// The findings that the question is about.
    pub findings: Vec<FindingId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "RunOutcome")]
pub enum Outcome {
    Passed,
    /// It needs the person.
    Blocked,
    CapReached,
    Failed,
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunEnding {
    pub outcome: Outcome,
    /// Why it stopped.
    pub reason: String,
    /// The files that a pass is about.
    pub tree: Option<ObjectId>,
    pub revision: Option<RevisionNumber>,
    #[serde(default)]
    pub cause: Option<EndCause>,
}

/// A cause of a run's end that decides whether, and how, it can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum EndCause {
    /// It goes on once the budget is raised.
    OverBudget,
    /// The person gave it up, and it can't be resumed.
    Abandoned,
    /// The workflow's rules have changed since it began, so it can't be resumed.
    Outdated,
}

impl RunEnding {
    pub fn new(outcome: Outcome, reason: impl Into<String>) -> Self {
        Self { outcome, reason: reason.into(), tree: None, revision: None, cause: None }
    }

    pub fn caused_by(self, cause: EndCause) -> Self {
        Self { cause: Some(cause), ..self }
    }
}

impl Progress {
    pub fn outcome(&self) -> Option<Outcome> {
        self.ending.as_ref().map(|ending| ending.outcome)
    }

    pub fn standing(&self) -> u32 {
        self.findings.iter().filter(|finding| finding.stands()).count() as u32
    }

    /// Whether this continues `earlier`: it has each of its findings under the same number, and any question that it
    /// asked.
    pub(super) fn goes_on_from(&self, earlier: &Self) -> bool {
        let has = |old: &Finding| {
            let same = self.findings.iter().find(|finding| finding.id == old.id);
            same.is_some_and(|same| say_nothing_new(old.claims().iter(), same.claims()))
        };
        let asks = |old: &Question| {
            self.question.as_ref().is_some_and(|it| (&it.key, &it.findings) == (&old.key, &old.findings))
        };
        earlier.findings.iter().all(has) && earlier.question.iter().all(asks)
    }

    /// The stage that it is at, or ended in.
    pub fn stage(&self) -> Option<&str> {
        self.steps.last().map(|step| step.name.as_str())
    }
}
