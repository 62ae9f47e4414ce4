//! Tries a change's new tests on the old source.

use std::collections::BTreeSet;
use std::time::Duration;

use muster_domain::evidence::TestEvidence;
use muster_domain::test_report::{CaseStatus, TestCase};

use super::{Finding, Inquiry, MOST_TESTS};
use crate::outcome::{Outcome, flaw_of_intact, has_unloaded_files};
use crate::plan::ChangedTest;
use crate::{Lab, Trial};

/// Below this, starting the runner a second time costs more than running fewer tests saves.
const SLOW_SUITE: Duration = Duration::from_secs(2);
const NOT_RUN: &str = "It did not get to run on the old source.";

/// Whether a test fails on the old source, and the reason.
type OnBase = (Option<bool>, String);

pub(super) async fn try_on_old_source<L: Lab>(
    inquiry: &mut Inquiry<'_, L>,
    old_tests: Option<&Finding>,
) -> Result<(), L::Error> {
    if inquiry.plan.tests.iter().all(|test| test.line.is_none()) {
        return Ok(());
    }
    let trial = inquiry.trial("The new tests on the old source".to_owned(), inquiry.plan.old_source());
    let mut old_source = inquiry.confirmed(&Trial { wants_details: true, ..trial }).await?;
    if old_source.outcome == Outcome::Failed(BTreeSet::new()) && was_red_already(inquiry).await? {
        let why = "The old tests fail on the old source too, and no report tells this one from them.";
        old_source.outcome = Outcome::Unclear(why.to_owned());
    }

    let mut tests = named_in_source(inquiry, &old_source);
    let only_reported =
        old_tests.map(|old_tests| only_reported(inquiry, old_tests, &old_source)).unwrap_or_default();
    if !only_reported.is_empty() {
        tests.retain(|test| !is_whole_file(test));
    }
    tests.extend(only_reported);
    inquiry.results.hollow = tests.iter().all(|test| test.fails_on_base == Some(false));
    tests.truncate(MOST_TESTS);
    inquiry.results.tests = tests;
    Ok(())
}

/// Matters only if the change has one test, which a failure with no report would otherwise be put down to.
async fn was_red_already<L: Lab>(inquiry: &mut Inquiry<'_, L>) -> Result<bool, L::Error> {
    // The command may need a new script in order to run at all.
    if !matches!(&inquiry.plan.tests[..], [only] if !(only.is_new && only.is_whole_file)) {
        return Ok(false);
    }
    let trial = inquiry.trial("The old tests on the old source".to_owned(), inquiry.plan.base());
    let run = inquiry.run(&trial).await?;
    Ok(matches!(inquiry.outcome_of(&run), Outcome::Failed(_)))
}

fn is_whole_file(test: &TestEvidence) -> bool {
    test.path.as_ref() == Some(&test.name)
}

fn named_in_source<L>(inquiry: &Inquiry<'_, L>, old_source: &Finding) -> Vec<TestEvidence> {
    let present = Vec::from_iter(inquiry.plan.tests.iter().filter(|test| test.line.is_some()));
    let entry = |test: &&ChangedTest| {
        let (fails_on_base, reason) = on_base(inquiry, test, &present, old_source);
        TestEvidence {
            name: test.name.clone(),
            path: Some(test.path.clone()),
            line: test.line,
            fails_on_base,
            weakened: false,
            reason,
            experiment: Some(old_source.run.id),
        }
    };
    present.iter().map(entry).collect()
}

fn on_base<L>(
    inquiry: &Inquiry<'_, L>,
    test: &ChangedTest,
    all: &[&ChangedTest],
    old_source: &Finding,
) -> OnBase {
    let own_cases =
        inquiry.intact.cases.as_ref().filter(|_| !test.is_whole_file).map(|cases| test.cases_among(cases));
    if own_cases.as_ref().is_some_and(|cases| cases.iter().all(|case| case.status != CaseStatus::Passed)) {
        return (None, "The test command skips it, or doesn't report it.".to_owned());
    }
    if let Some(known) = own_cases.and_then(|cases| by_report(&cases, old_source)) {
        return known;
    }
    let is_the_only_file = all.iter().all(|other| other.path == test.path);
    let is_its_file = is_the_only_file || old_source.run.output.contains(test.file_name());
    let has_report = inquiry.intact.cases.is_some() && !test.is_whole_file;
    match &old_source.outcome {
        Outcome::Unclear(why) => (None, why.clone()),
        _ if test.is_in_new_source => not_built(),
        Outcome::NotBuilt if is_its_file => not_built(),
        Outcome::Failed(_)
            if has_report && is_its_file && has_unloaded_files(&old_source.run, &inquiry.intact) =>
        {
            not_built()
        }
        Outcome::Passed if !has_report => passes(),
        Outcome::Failed(_) if !has_report && all.len() == 1 => fails(),
        Outcome::Failed(_) if !has_report => {
            (None, "Some test fails on the old source, but no report says whether this one does.".to_owned())
        }
        _ => (None, NOT_RUN.to_owned()),
    }
}

/// `None` if none of `cases` ran on the old source.
fn by_report(cases: &[&TestCase], Finding { outcome, run }: &Finding) -> Option<OnBase> {
    let names = BTreeSet::from_iter(cases.iter().map(|case| case.full_name()));
    if matches!(outcome, Outcome::Failed(failed) if !failed.is_disjoint(&names)) {
        return Some(fails());
    }
    let mut on_base = run.cases.iter().flatten().filter(|case| names.contains(&case.full_name())).peekable();
    (on_base.peek().is_some() && on_base.all(|case| case.status == CaseStatus::Passed)).then(passes)
}

fn fails() -> OnBase {
    (Some(true), "It fails on the old source.".to_owned())
}

fn passes() -> OnBase {
    (Some(false), "It passes on the old source too.".to_owned())
}

fn not_built() -> OnBase {
    (Some(true), "It doesn't build or load on the old source.".to_owned())
}

/// The new tests that the source doesn't name, such as the rows of a table.
fn only_reported<L>(
    inquiry: &Inquiry<'_, L>,
    old_tests: &Finding,
    old_source: &Finding,
) -> Vec<TestEvidence> {
    let is_complete = old_tests.outcome == Outcome::Passed;
    let Some(before) = old_tests.run.cases.as_ref().filter(|_| is_complete) else { return Vec::new() };
    let before = BTreeSet::from_iter(before.iter().map(TestCase::full_name));
    let is_unnamed_and_new = |case: &&TestCase| {
        case.status == CaseStatus::Passed
            && !before.contains(&case.full_name())
            && !inquiry.plan.tests.iter().any(|test| test.is_named_by(case))
    };
    let entry = |case: &TestCase| {
        let (fails_on_base, reason) = by_report(&[case], old_source).unwrap_or((None, NOT_RUN.to_owned()));
        let (name, experiment) = (case.full_name(), Some(old_source.run.id));
        TestEvidence { name, path: None, line: None, fails_on_base, weakened: false, reason, experiment }
    };
    inquiry.intact.cases.iter().flatten().filter(is_unnamed_and_new).take(MOST_TESTS).map(entry).collect()
}

/// The tests that fail on the old source are the likeliest to fail without one hunk. They are used only once they are
/// seen to pass by themselves, and to be much quicker than the suite.
pub(super) async fn choose_quick_command<L: Lab>(inquiry: &mut Inquiry<'_, L>) -> Result<(), L::Error> {
    let is_likely = |test: &&TestEvidence| {
        test.fails_on_base == Some(true) && test.path.is_some() && !is_whole_file(test)
    };
    let names = Vec::from_iter(inquiry.results.tests.iter().filter(is_likely).map(|test| test.name.as_str()));
    if names.is_empty() || inquiry.results.counts().total < 2 || inquiry.suite_time < SLOW_SUITE {
        return Ok(());
    }
    let Some(command) = inquiry.plan.command.narrowed_to(&names) else { return Ok(()) };

    let title = "Only the likeliest tests, with nothing taken out".to_owned();
    let trial = Trial { command, wants_details: true, ..inquiry.trial(title, Vec::new()) };
    let run = inquiry.run(&trial).await?;
    if flaw_of_intact(&run).is_none() && run.took * 2 <= inquiry.suite_time {
        inquiry.quick_command = Some(trial.command);
    }
    Ok(())
}
