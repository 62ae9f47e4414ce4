use std::path::Path;

use muster_domain::RepoPath;
use muster_domain::evidence::HunkVerdict::*;

use super::*;
use crate::{Coverage, RepoFiles};

#[test]
fn a_hunk_is_pinned_by_the_tests_that_fail_without_it() {
    let results = inquiry(&[TWO_EDITS], |run| reports(&[("a", run.has("a = 2")), ("other", true)]));
    assert_eq!(verdicts(&results), [Pinned, Unpinned]);
    assert_eq!(results.hunks[0].tests, ["a"]);
    assert_eq!(verdicts(&inquiry(&[TWO_EDITS], |run| exits(run.has("b = 2"), ""))), [Unpinned, Pinned]);
}

#[test]
fn nothing_is_learnt_from_a_suite_that_is_red_flaky_or_empty() {
    let suites: [fn(&Run) -> Observation; 4] = [
        |_| exits(false, ""),
        |run| exits(run.number == 1, ""),
        |_| reports(&[]),
        |_| Observation { ending: Ending::Passed, ..reports(&[("a", true), ("hidden", false)]) },
    ];
    for suite in suites {
        let results = inquiry(&[TWO_EDITS], suite);
        assert_eq!((verdicts(&results), results.notes.len()), (vec![Unknown; 2], 1));
    }
}

#[test]
fn a_failure_that_does_not_repeat_takes_back_what_rests_on_the_same_test() {
    // Both runs without the first hunk fail, and the first run without the second.
    let is_unlucky = |run: &Run| (3..=5).contains(&run.number);
    assert_eq!(verdicts(&inquiry(&[TWO_EDITS], |run| exits(!is_unlucky(run), ""))), [Unknown; 2]);

    let results =
        inquiry(&[TWO_EDITS], |run| reports(&[("flaky", !is_unlucky(run)), ("a", run.has("a = 2"))]));
    assert_eq!(verdicts(&results), [Pinned, Unknown]);
    assert_eq!(results.hunks[0].tests, ["a"]);
}

#[test]
fn a_failure_of_anything_but_a_test_pins_nothing() {
    let failures = [
        (reports(&[("a.py", false)]), Structural),
        (exits(false, "ImportError: no name a"), Structural),
        (exits(false, "ReferenceError: a is not defined"), Structural),
        (Observation { ending: Ending::SetupFailed, ..exits(false, "") }, Structural),
        (Observation { ending: Ending::Exited(1), ..reports(&[("a", true)]) }, Unknown),
        (Observation { ending: Ending::Exited(137), ..exits(false, "") }, Unknown),
        (Observation { ending: Ending::CutShort("timed out".into()), ..reports(&[("a", false)]) }, Unknown),
    ];
    for (failure, verdict) in failures {
        let results =
            inquiry(
                &[TWO_EDITS],
                |run| if run.has("a = 2") { reports(&[("a", true)]) } else { failure.clone() },
            );
        assert_eq!(verdicts(&results), [verdict, Unpinned], "{failure:?}");
    }
}

#[test]
fn code_that_never_ran_is_tried_together_and_apart_only_if_a_test_notices() {
    let files = [
        ("a.py", "if a:\n    b()\n", "if a:\n    c()\n    b()\n    d()\n"),
        ("new.py", "", "def used():\n    return 1\ndef unused():\n    return 2\n"),
    ];
    let (all, wanted) = (files.map(|it| it.0.to_owned()).into(), files.map(|it| RepoPath::new(it.0)));
    let repo = RepoFiles { all: &all, wanted: &wanted, root: Path::new("/w"), dir: None };
    let coverage =
        Coverage::read("SF:a.py\nDA:2,0\nDA:4,0\nSF:new.py\nDA:1,1\nDA:2,1\nDA:3,1\nDA:4,0\n", &repo).ok();
    let unmeasured =
        inquiry(&files, |run| Observation { coverage: coverage.clone(), ..exits(run.has(" d()"), "") });
    assert_eq!(verdicts(&unmeasured)[..2], [Unpinned, Pinned]);

    let results = inquiry(&files, |run| {
        assert_eq!(run.has(" c()"), run.has(" d()"));
        let output = if run.has("def used") { "" } else { "ModuleNotFoundError" };
        Observation { coverage: coverage.clone(), ..exits(run.has("return 1"), output) }
    });
    assert_eq!(verdicts(&results), [Unpinned, Unpinned, Structural]);
    assert_eq!(Vec::from_iter(results.hunks[2].functions.iter().map(|it| it.verdict)), [Pinned, Unpinned]);
    assert_eq!(
        Vec::from_iter(results.never_ran.iter().map(|it| (&*it.path, it.lines[0].first))),
        [("a.py", 2), ("new.py", 4)]
    );
}

#[test]
fn a_slow_suite_runs_whole_only_where_the_new_tests_pass() {
    let mut whole_runs = Vec::new();
    let results = inquiry(&[TWO_EDITS, NEW_TEST], |run| {
        if run.trial.command.as_str() == "pytest -k test_a" {
            return reports(&[("test_a", run.has("a = 2"))]);
        }
        whole_runs.push(run.trial.title.clone());
        Observation {
            took: Duration::from_secs(60),
            ..reports(&[("test_a", run.has("a = 2")), ("b", run.has("b = 2"))])
        }
    });
    assert_eq!(verdicts(&results), [Pinned, Pinned, Skipped]);
    whole_runs.retain(|title| title.starts_with("Without"));
    assert_eq!(whole_runs, ["Without the hunk at a.py:3"; 2]);
}

#[test]
fn a_build_that_fails_only_once_shows_nothing() {
    let results =
        inquiry(&[TWO_EDITS], |run| exits(run.number != 3, if run.number == 3 { "ImportError" } else { "" }));
    assert_eq!(verdicts(&results), [Unknown, Unpinned]);
}
