//! Decides whether a repro showed a failing test, or whether its command merely failed.
//!
//! An exit code can't tell: `node --test` gives 1 for a missing file, and `cargo test` gives 101 for a typo. So a
//! runner has to report a failed test or assertion, unless the test is a script that the command runs directly.
//! If the command writes the project's JUnit report, that says so. Otherwise its output has to.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::finding::path_of;
use super::{Repro, ReproResult};
use crate::audit::{is_test, pattern};
use crate::test_report::{CaseStatus, TestCase};

/// Exit codes from this one up come from the shell: it couldn't start the command, or a signal ended it.
const FIRST_SHELL_CODE: i32 = 126;
const LAST_SIGNAL_CODE: i32 = 192;

const A_TEST_FAILED: &[&str] = &[
    r"^(#|ℹ) fail +[1-9]|^not ok\b",                     // node --test, TAP
    r"^\s*Tests:? +[1-9]\d* failed",                     // Jest, Vitest
    r"^[= ]*[1-9]\d* (failed|failing)\b",                // pytest, Mocha
    r"^FAILED \((failures|errors)=",                     // unittest
    r"^\s*test result: FAILED",                          // cargo test
    r"^\s*--- FAIL: ",                                   // go test
    r"^\d+ (examples?|runs|tests?),.* [1-9]\d* failure", // RSpec, Minitest
    r"\bTests( run)?: \d+,.* Failures: [1-9]",           // Maven, PHPUnit
    r"^\d+ tests? completed, [1-9]\d* failed",           // Gradle
    r"^Failed! +- Failed: +[1-9]",                       // dotnet test
];
/// Signs that a test didn't load or crashed. Some runners count that as a failed test.
const NEVER_FINISHED: &[&str] = &[
    r"ModuleNotFoundError|unittest\.loader\._FailedTest|Cannot find (module|package) '",
    r"^\s*signal: 'SIG|worker '\w+' crashed",
];
/// How `node --test` reports a file whose process ended badly, for whatever reason.
const NODE_FILE_FAILED: &[&str] = &[r"^\s*(error: )?'test failed'$"];
const ASSERTION: &[&str] = &[r"^(# )?\s*AssertionError\b"];
const SCRIPT_IS_BROKEN: &[&str] = &[
    r"\b(Syntax|Indentation|Import|Load|Name|Reference)Error\b",
    r": (command )?not found$|No such file|Could not open input file|Permission denied",
    r"\b(Killed|Terminated|Segmentation fault)\b",
];
const NONE_PASSED: &[&str] = &[
    r"^(#|ℹ) pass +0$|^\s*0 passing|^test result: ok\. 0 passed|^Ran 0 tests|\[no test(s to run| files)\]",
    r"^([= ]*|\s*Tests:? +)\d+ skipped( in |, \d+ total| \()",
];
const SOME_PASSED: &[&str] = &[r"\b[1-9]\d* pass(ed|ing)\b|^(#|ℹ) pass +[1-9]|^ok\s+\S+\s+\S+$"];

const INTERPRETER: &str = r"(^|/)((ba|da|z)?sh|node|tsx|python[\d.]*|ruby|perl|php)$";

impl Repro {
    /// `exit_code` is `None` if the command was killed or ran out of time. `quoted` is what is kept of `output`.
    pub fn judge(
        &self,
        exit_code: Option<i32>,
        report: Option<&[TestCase]>,
        output: &str,
        quoted: String,
    ) -> ReproResult {
        let why_it_shows_nothing = match report.zip(exit_code) {
            Some((report, exit_code)) => why_the_report_shows_nothing(exit_code, report),
            None => self.why_it_shows_nothing(exit_code, output),
        };
        match (why_it_shows_nothing, exit_code) {
            (Some(why), _) => ReproResult::NotRun(format!("It shows nothing, because {why}.\n\n{quoted}")),
            (None, Some(0)) => ReproResult::Passed(quoted),
            (None, _) => ReproResult::Failed(quoted),
        }
    }

    /// Whether the command is one that names the test, so that no other test or step can be what fails.
    pub fn runs_only_its_test(&self) -> bool {
        let names_it = self.command.split_whitespace().any(|word| Some(path_of(word)) == self.path());
        names_it && !self.command.trim().contains([';', '&', '|', '\n'])
    }

    fn why_it_shows_nothing(&self, exit_code: Option<i32>, output: &str) -> Option<&'static str> {
        static PATTERNS: LazyLock<[Regex; 7]> = LazyLock::new(|| {
            [
                A_TEST_FAILED,
                NEVER_FINISHED,
                NODE_FILE_FAILED,
                ASSERTION,
                SCRIPT_IS_BROKEN,
                NONE_PASSED,
                SOME_PASSED,
            ]
            .map(|choices| pattern(&choices.join("|")))
        });
        let [a_test_failed, never_finished, node_file_failed, asserted, is_broken, none_passed, some_passed] =
            PATTERNS.each_ref().map(|pattern| pattern.is_match(output.as_bytes()));
        match exit_code {
            None | Some(FIRST_SHELL_CODE..=LAST_SIGNAL_CODE) => Some("its command did not run to its end"),
            Some(0) => (none_passed && !some_passed).then_some("no test ran"),
            _ if never_finished || (node_file_failed && !asserted) => {
                Some("its test could not be loaded, or was killed")
            }
            _ if a_test_failed => None,
            Some(1) if asserted || (self.ends_in_a_test_script() && !is_broken) => None,
            _ => Some("its command failed, but no test did"),
        }
    }

    /// Whether the last command runs a test script directly, like `sh tests/sum.sh` or `cd app && python3 test_sum.py`.
    fn ends_in_a_test_script(&self) -> bool {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(INTERPRETER));
        let last = self.command.trim().trim_end_matches("2>&1").rsplit([';', '&', '|', '\n']).next();
        let words = shell_words::split(last.unwrap_or_default()).unwrap_or_default();
        let mut words = words.iter().filter(|word| !word.contains('='));
        let script = match words.next() {
            Some(program) if PATTERN.is_match(program.as_bytes()) => words.next(),
            program => program.filter(|program| program.contains('/')),
        };
        script.map(|script| path_of(script)).is_some_and(|path| is_test(&path) || Some(path) == self.path())
    }
}

fn why_the_report_shows_nothing(exit_code: i32, report: &[TestCase]) -> Option<&'static str> {
    let has = |status| report.iter().any(|case| case.status == status);
    if has(CaseStatus::NotLoaded) || has(CaseStatus::FailedInSetup) {
        Some("its test could not be loaded or set up")
    } else if exit_code != 0 {
        (!has(CaseStatus::Failed)).then_some("its command failed, but no test did")
    } else if has(CaseStatus::Failed) {
        Some("a test failed, but its command hides that")
    } else {
        (!has(CaseStatus::Passed)).then_some("no test ran")
    }
}
