//! What one run on altered files shows, beside a run on the files as they are.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use muster_domain::test_report::{CaseStatus, TestCase};
use regex::RegexSet;

use crate::{Ending, Observation};

/// The shell's codes for a command that it can't find or start.
const NOT_STARTED: RangeInclusive<i32> = 126..=127;
const KILLED: RangeInclusive<i32> = 129..=192;

/// What compilers and loaders print. It is needed only where no report names a failed test.
const NOT_BUILT: [&str; 9] = [
    r"error: could not compile|error: failed to (parse|load) manifest|error: no test target", // Cargo
    r"\[(build|setup) failed\]",                                                              // Go
    r"errors? during collection|unittest\.loader\._FailedTest",                               // Python
    r"\b(Import|ModuleNotFound|Syntax|Indentation|Name|Reference)Error\b",
    r"no tests ran in|No tests? (files )?found",
    r"Cannot find (module|package) |Failed Suites \d|Test suite failed to run", // Node, Vitest, Jest
    r"\berror TS\d+",
    r"COMPILATION ERROR|Compilation failed",           // Maven, Gradle
    r":\d+: (fatal )?error: |undefined reference to ", // C, C++
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    Passed,
    /// With the tests' names, if there is a report.
    Failed(BTreeSet<String>),
    NotBuilt,
    /// With a sentence that says why.
    Unclear(String),
}

impl Outcome {
    /// `is_a_test` says whether a report's entry is a test that is known to exist. Runners also report a file that
    /// they could not load as an entry that failed.
    pub fn of(run: &Observation, intact: &Observation, is_a_test: impl Fn(&TestCase) -> bool) -> Self {
        let failures = Vec::from_iter(run.cases.iter().flatten().filter(|case| case.failure().is_some()));
        let failed_tests = failures.iter().filter(|case| case.has_failed() && is_a_test(case));
        let failed_tests = BTreeSet::from_iter(failed_tests.map(|case| case.full_name()));
        match &run.ending {
            Ending::SetupFailed => Self::NotBuilt,
            Ending::CutShort(how) => Self::Unclear(format!("The tests did not finish: {how}.")),
            _ if !failed_tests.is_empty() => Self::Failed(failed_tests),
            _ if !failures.is_empty() => Self::NotBuilt,
            Ending::Passed => Self::Passed,
            Ending::Exited(code) if NOT_STARTED.contains(code) || shows_a_failed_build(run, intact) => {
                Self::NotBuilt
            }
            Ending::Exited(code) if KILLED.contains(code) => {
                Self::Unclear(format!("The tests were killed (exit code {code})."))
            }
            Ending::Exited(code) if intact.cases.is_some() => Self::Unclear(format!(
                "The command failed (exit code {code}), but no report names a test that did."
            )),
            Ending::Exited(_) => Self::Failed(BTreeSet::new()),
        }
    }
}

/// Why a run on the files as they are can't serve as the measure for others.
pub(crate) fn flaw_of_intact(run: &Observation) -> Option<String> {
    if run.ending != Ending::Passed {
        return Some(run.ending.to_string());
    }
    let cases = run.cases.as_ref()?;
    match cases.iter().find_map(TestCase::failure) {
        Some(failed) => Some(format!("{} failed", failed.name)),
        None if cases.iter().any(|case| case.status == CaseStatus::Passed) => None,
        None => Some("no test ran".to_owned()),
    }
}

/// Jest leaves such a file out of its report, so the output counts too.
pub(crate) fn has_unloaded_files(run: &Observation, intact: &Observation) -> bool {
    run.cases.iter().flatten().any(|case| case.status == CaseStatus::NotLoaded)
        || shows_a_failed_build(run, intact)
}

/// A sign doesn't count if passing tests print it too.
fn shows_a_failed_build(run: &Observation, intact: &Observation) -> bool {
    static SIGNS: LazyLock<RegexSet> =
        LazyLock::new(|| RegexSet::new(NOT_BUILT).expect("the patterns are fixed"));
    let usual = SIGNS.matches(&intact.output);
    SIGNS.matches(&run.output).iter().any(|sign| !usual.matched(sign))
}
