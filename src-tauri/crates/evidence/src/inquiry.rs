//! The order of the experiments, and the rule that a failure counts only if it repeats.

mod hunks;
mod new_tests;
mod old_tests;
mod uncovered;

use std::collections::BTreeSet;
use std::time::Duration;

use muster_domain::config::ShellCommand;
use muster_domain::evidence::{EvidenceResults, HunkVerdict};
use muster_domain::takeout::TreeEdit;
use muster_domain::test_report::{CaseStatus, TestCase};

use crate::outcome::{Outcome, flaw_of_intact};
use crate::{Lab, Observation, Plan, Trial};

/// Altered code may never end, so it gets this many times as long as the intact code took.
const SLOWDOWN_ALLOWED: u32 = 5;
const SHORTEST_LIMIT: Duration = Duration::from_secs(10);
/// A table of cases can add thousands.
const MOST_TESTS: usize = 200;
const FLAKY: &str = "The tests are flaky: the same files gave different results.";

/// Fills in `results`, which begin as the plan's untried ones. After an error they hold what was found until then.
pub async fn inquire<L: Lab>(
    plan: &Plan<'_>,
    lab: &mut L,
    results: &mut EvidenceResults,
) -> Result<(), L::Error> {
    let subjects = plan.subjects();
    if subjects.is_empty() {
        return Ok(());
    }
    let mut inquiry = Inquiry {
        plan,
        lab,
        results,
        intact: Observation::default(),
        passing: BTreeSet::new(),
        suite_time: Duration::MAX,
        time_limit: None,
        quick_command: None,
        flaky: None,
    };
    if inquiry.prove_suite_sound().await? {
        uncovered::mark_lines(&mut inquiry, &subjects);
        let old_tests = old_tests::run(&mut inquiry).await?;
        new_tests::try_on_old_source(&mut inquiry, old_tests.as_ref()).await?;
        old_tests::flag_weakened(&mut inquiry, old_tests).await?;
        new_tests::choose_quick_command(&mut inquiry).await?;
        hunks::try_hunks(&mut inquiry, &subjects).await?;
        for subject in &subjects {
            hunks::try_functions(&mut inquiry, subject).await?;
        }
    }
    Ok(())
}

struct Inquiry<'a, L> {
    plan: &'a Plan<'a>,
    lab: &'a mut L,
    results: &'a mut EvidenceResults,
    /// The first run on the files as they are.
    intact: Observation,
    /// The names of the tests that passed in it.
    passing: BTreeSet<String>,
    /// The shortest run of the whole suite. The first may also have built it.
    suite_time: Duration,
    time_limit: Option<Duration>,
    /// Runs only the tests that are likeliest to fail.
    quick_command: Option<ShellCommand>,
    /// The tests that have both passed and failed on the same files. Empty if there is no report to name them.
    flaky: Option<BTreeSet<String>>,
}

/// An outcome that has been confirmed if it is a failure, and the run that it rests on.
struct Finding {
    outcome: Outcome,
    run: Observation,
}

impl<L: Lab> Inquiry<'_, L> {
    /// Unless the tests pass twice on the files as they are, nothing can be learnt from a failure.
    async fn prove_suite_sound(&mut self) -> Result<bool, L::Error> {
        let trial =
            Trial { wants_details: true, ..self.trial("With nothing taken out".to_owned(), Vec::new()) };
        let first = self.run(&trial).await?;
        if let Some(flaw) = flaw_of_intact(&first) {
            self.give_up(format!("The tests don't pass as the files are ({flaw})."), first.id);
            return Ok(false);
        }
        if !self.plan.has_passed {
            let second = self.run(&Trial { is_repeat: true, wants_details: false, ..trial }).await?;
            if Outcome::of(&second, &first, |_| true) != Outcome::Passed {
                self.give_up(FLAKY.to_owned(), second.id);
                return Ok(false);
            }
        }
        self.results.notes.clone_from(&first.unread_reports);
        let passed = first.cases.iter().flatten().filter(|case| case.status == CaseStatus::Passed);
        self.passing = passed.map(TestCase::full_name).collect();
        self.time_limit = Some(SHORTEST_LIMIT.max(first.took * SLOWDOWN_ALLOWED));
        self.intact = first;
        Ok(true)
    }

    fn give_up(&mut self, reason: String, experiment: u32) {
        for hunk in self.results.hunks.iter_mut().filter(|hunk| hunk.untried) {
            hunk.reason.clone_from(&reason);
            hunk.experiment = Some(experiment);
            hunk.untried = false;
        }
        self.results.notes.push(reason);
    }

    fn trial(&self, title: String, edits: Vec<TreeEdit>) -> Trial {
        let command = self.plan.command.clone();
        Trial { title, edits, command, is_repeat: false, time_limit: self.time_limit, wants_details: false }
    }

    async fn run(&mut self, trial: &Trial) -> Result<Observation, L::Error> {
        let run = self.lab.run(trial, self.results).await?;
        if trial.command == self.plan.command
            && matches!(self.outcome_of(&run), Outcome::Passed | Outcome::Failed(_))
        {
            self.suite_time = self.suite_time.min(run.took);
        }
        Ok(run)
    }

    /// Runs `trial`, and again if it fails.
    async fn confirmed(&mut self, trial: &Trial) -> Result<Finding, L::Error> {
        let run = self.run(trial).await?;
        let mut outcome = self.outcome_of(&run);
        if matches!(outcome, Outcome::Failed(_) | Outcome::NotBuilt) {
            let repeat = self.run(&Trial { is_repeat: true, wants_details: false, ..trial.clone() }).await?;
            outcome = match (outcome, self.outcome_of(&repeat)) {
                (first, second) if first == second => first,
                (_, Outcome::Unclear(why)) => Outcome::Unclear(why),
                (Outcome::Failed(first), Outcome::Failed(second)) => {
                    self.distrust(&first ^ &second);
                    Outcome::Failed(&first & &second)
                }
                (Outcome::Failed(first), Outcome::Passed) => {
                    self.distrust(first);
                    Outcome::Unclear(FLAKY.to_owned())
                }
                _ => Outcome::Unclear(FLAKY.to_owned()),
            };
        }
        if let (Outcome::Failed(tests), Some(flaky)) = (&outcome, &self.flaky) {
            let steady = tests - flaky;
            outcome =
                if steady.is_empty() { Outcome::Unclear(FLAKY.to_owned()) } else { Outcome::Failed(steady) };
        }
        Ok(Finding { outcome, run })
    }

    fn outcome_of(&self, run: &Observation) -> Outcome {
        Outcome::of(run, &self.intact, |case| {
            self.passing.contains(&case.full_name())
                || self.plan.tests.iter().any(|test| test.is_named_by(case))
        })
    }

    /// A flaky test may have failed twice by chance, so what rests on `tests` alone is taken back.
    fn distrust(&mut self, tests: BTreeSet<String>) {
        let flaky = self.flaky.get_or_insert_default();
        flaky.extend(tests);
        let take_back = |verdict: &mut HunkVerdict, reason: &mut String, tests: &mut Vec<String>| {
            tests.retain(|test| !flaky.contains(test));
            if *verdict == HunkVerdict::Pinned && tests.is_empty() {
                *verdict = HunkVerdict::Unknown;
                FLAKY.clone_into(reason);
            }
        };
        for test in &mut self.results.tests {
            if flaky.is_empty() || flaky.iter().any(|name| name.contains(&test.name)) {
                (test.fails_on_base, test.weakened) = (None, false);
                FLAKY.clone_into(&mut test.reason);
            }
        }
        for hunk in &mut self.results.hunks {
            take_back(&mut hunk.verdict, &mut hunk.reason, &mut hunk.tests);
            for function in &mut hunk.functions {
                take_back(&mut function.verdict, &mut function.reason, &mut function.tests);
            }
        }
    }
}
