//! The review workflows. Agents do the steps, and these rules decide every gate.
//!
//! A workflow is a plain function over a [`Journal`] of answers. It is played from its beginning each time, and
//! halts at the first thing that the journal doesn't have, which the engine then does and adds. So its rules read
//! from top to bottom, it has no state of its own to lose, and a restart is nothing special.
//!
//! A new workflow is one file beside the three, its prompts, and a place in [`ALL`].

mod code_production;
mod documents;
mod finding;
mod fresh_eyes;
mod iterative_review;
mod journal;
mod markdown;
mod progress;
mod report;
mod run;
mod settings;
#[cfg(test)]
mod tests;
mod triage;
mod triggers;
mod work;

use std::ops::RangeInclusive;

pub use self::finding::{Claim, Evidence, Finding, FindingId, Impact, Repro, Severity, State, Tally};
pub use self::journal::{
    Access, Answer, Checked, Choice, Decision, Failure, Journal, Key, Request, Step, Trial, failure_key,
};
pub use self::markdown::{fenced, table_cell, word};
pub use self::progress::{Document, Ending, Outcome, Path, Progress, Question, StepRecord, StepState};
pub use self::report::{Expects, Report};
pub use self::run::ABANDONED;
use self::run::{Flow, Halt, Run};
pub use self::settings::{Brief, RoleConfig, Share, WorkflowConfig, WorkflowName, concurrency_for};
pub use self::triggers::calls_for_production;
pub use self::work::Work;

pub const ALL: [&Workflow; 3] =
    [&code_production::WORKFLOW, &fresh_eyes::WORKFLOW, &iterative_review::WORKFLOW];

pub struct Workflow {
    pub name: &'static str,
    pub summary: &'static str,
    /// In their usual order.
    pub stages: &'static [&'static str],
    /// Each can have an agent of its own.
    pub roles: &'static [&'static str],
    /// What can be chosen for one run of it, by the names in JSON.
    pub options: &'static [&'static str],
    /// Each prompt's name and built-in text.
    pub prompts: &'static [(&'static str, &'static str)],
    /// Whether it can take a task that has no work yet. Such a one doesn't apply to a change with no code.
    pub builds: bool,
    /// How many steps it gives to agents, before retries and before any answer of the person's.
    pub agent_runs: fn(&WorkflowConfig) -> RangeInclusive<u32>,
    play: fn(&mut Run) -> Flow<Ending>,
}

/// What the engine is to do now. There is nothing once the run has ended, or while it waits for the person.
#[derive(Debug, Default)]
pub struct Due {
    pub requests: Vec<(Key, Request)>,
    pub at_once: usize,
}

impl Workflow {
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.into_iter().find(|workflow| workflow.name == name)
    }

    pub fn advance(&self, brief: &Brief, journal: &Journal) -> (Progress, Due) {
        let mut run = Run::new(brief, journal);
        match (self.play)(&mut run) {
            Ok(ending) | Err(Halt::Ended(ending)) => (run.into_progress(Some(ending)), Due::default()),
            Err(Halt::Needs(due)) => (run.into_progress(None), due),
        }
    }

    /// Whether a project that requires it has `work` wait for a pass.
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
