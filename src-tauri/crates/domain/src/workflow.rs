//! The review workflows. Agents do the steps, and these rules decide every gate.
//!
//! A workflow is a plain function over a [`Journal`] of answers. It is replayed from its beginning each time, and halts
//! at the first request that the journal has no answer for. The engine then carries out that request and adds the
//! answer. So a workflow reads from top to bottom, has no state of its own, and survives a restart.
//!
//! To add a workflow, write one module like the existing three and its prompts, and list it in [`ALL`].

mod code_production;
mod documents;
mod finding;
mod fresh_eyes;
mod glance;
mod identity;
mod iterative_review;
mod journal;
mod manifests;
mod markdown;
mod progress;
mod report;
mod reproduction;
mod run;
mod settings;
mod standing;
#[cfg(test)]
mod tests;
mod triage;
mod triggers;
mod work;

use std::ops::RangeInclusive;

pub use self::finding::{
    Claim, Finding, FindingId, FindingState, FindingSupport, Impact, Repro, Severity, Tally,
};
pub use self::glance::RunGlance;
pub use self::identity::{Dismissal, Spot};
pub use self::journal::{
    Access, Answer, Checked, Choice, Dismissed, Failure, Journal, Key, ReproResult, Request, RunDecision,
    Step, failure_key,
};
pub use self::markdown::{fenced, table_cell, word};
pub use self::progress::{
    Document, EndCause, Outcome, Path, Progress, Question, RunEnding, StepRecord, StepState,
};
pub use self::report::{Expects, Report};

use self::run::{Flow, Halt, Run};
pub use self::settings::{
    MaxRounds, RoleConfig, RunBrief, Share, WorkflowConfig, WorkflowName, concurrency_for,
};
pub use self::standing::Circumstances;
pub use self::triggers::calls_for_production;
pub use self::work::{AuditFailure, Work};

pub const ALL: [&Workflow; 3] =
    [&code_production::WORKFLOW, &fresh_eyes::WORKFLOW, &iterative_review::WORKFLOW];

pub struct Workflow {
    pub name: &'static str,
    pub summary: &'static str,
    /// In their usual order.
    pub stages: &'static [&'static str],
    /// Each can have an agent of its own.
    pub roles: &'static [&'static str],
    /// The options that can be set for one run, by their names in JSON.
    pub options: &'static [&'static str],
    /// Each prompt's name and built-in text.
    pub prompts: &'static [(&'static str, &'static str)],
    /// Whether it can take a task that has no work yet. Such a workflow doesn't apply to a change with no code.
    pub builds: bool,
    /// How many steps it gives to agents, before retries and before any answer of the person's.
    pub agent_runs: fn(&WorkflowConfig) -> RangeInclusive<u32>,
    /// Its cap on rounds, if it has one.
    pub most_rounds: fn(&WorkflowConfig) -> Option<u32>,
    play: fn(&mut Run) -> Flow<RunEnding>,
}

/// The requests that the engine should carry out now. Empty once the run has ended, or while it waits for the person.
#[derive(Debug, Default)]
pub struct Due {
    pub requests: Vec<(Key, Request)>,
    pub at_once: usize,
}

impl Workflow {
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.into_iter().find(|workflow| workflow.name == name)
    }

    pub fn advance(&self, brief: &RunBrief, journal: &Journal) -> (Progress, Due) {
        self.play_through(Run::new(brief, journal)).0
    }

    /// Replays the journal. `None` if the current rules read it differently from the rules that produced `stored`.
    ///
    /// Answers are keyed by position and name findings by number. Under changed rules, a fix or an override could be
    /// applied to the wrong finding.
    pub fn replay(&self, brief: &RunBrief, journal: &Journal, stored: &Progress) -> Option<Progress> {
        let ((progress, _), has_read_all) = self.play_through(Run::new(brief, journal));
        (has_read_all && progress.goes_on_from(stored)).then_some(progress)
    }

    /// Plays the run as far as its journal goes. The flag says whether every answer in the journal was read.
    fn play_through(&self, mut run: Run) -> ((Progress, Due), bool) {
        let (ending, due) = match (self.play)(&mut run) {
            Ok(ending) | Err(Halt::Ended(ending)) => (Some(ending), Due::default()),
            Err(Halt::Needs(due)) => (None, due),
        };
        let has_read_all = run.has_read_all();
        ((run.into_progress(ending), due), has_read_all)
    }

    /// Whether `work` has to pass this workflow in a project that requires it.
    pub fn applies_to(&self, work: &Work) -> bool {
        !work.is_empty() && (work.has_code() || !self.builds)
    }
}

macro_rules! prompts {
    ($workflow:literal: $($name:literal),+) => {
        &[$((concat!($workflow, "/", $name), include_str!(concat!("../../prompts/", $workflow, "/", $name, ".md")))),+]
    };
}
use prompts;
