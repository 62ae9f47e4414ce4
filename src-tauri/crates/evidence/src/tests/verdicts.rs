use std::path::Path;

use muster_domain::RepoPath;
use muster_domain::evidence::HunkVerdict::*;

use super::*;
use crate::{Coverage, RepoFiles};

const TWO_EDITS: File = ("a.py", "a = 1\nkeep()\nb = 1\n", "a = 2\nkeep()\nb = 2\n");
const NEW_TEST: File = ("test_a.py", "", "def test_a():\n    assert a == 2\n");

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
fn coverage_spares_the_runs_for_code_that_never_ran() {
    let files = [
        ("a.py", "if a:\n    b()\n", "if a:\n    b()\n    c()\n"),
        ("new.py", "", "def used():\n    return 1\ndef unused():\n    return 2\n"),
    ];
    let (all, wanted) = (files.map(|it| it.0.to_owned()).into(), files.map(|it| RepoPath::new(it.0)));
    let repo = RepoFiles { all: &all, wanted: &wanted, root: Path::new("/w"), dir: None };
    let coverage = Coverage::read("SF:a.py\nDA:3,0\nSF:new.py\nDA:1,1\nDA:2,1\nDA:3,1\nDA:4,0\n", &repo).ok();
    let results = inquiry(&files, |run| {
        assert!(run.has("c()") && (run.has("return 2") || !run.has("def used")), "{}", run.trial.title);
        let output = if run.has("def used") { "" } else { "ModuleNotFoundError" };
        Observation { coverage: coverage.clone(), ..exits(run.has("return 1"), output) }
    });
    assert_eq!(verdicts(&results), [Unpinned, Structural]);
    assert_eq!(Vec::from_iter(results.hunks[1].functions.iter().map(|it| it.verdict)), [Pinned, Unpinned]);
    assert_eq!(
        Vec::from_iter(results.never_ran.iter().map(|it| (&*it.path, it.lines[0].first))),
        [("a.py", 3), ("new.py", 4)]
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
fn a_change_is_hollow_only_if_all_its_tests_pass_on_the_old_source() {
    let tests = ("test_a.py", "", "def test_a():\n    assert a == 2\ndef test_hollow():\n    assert a\n");
    let results = inquiry(&[TWO_EDITS, tests], |run| {
        reports(&[("test_a[1]", run.has("a = 2")), ("test_hollow", true)])
    });
    let on_base = Vec::from_iter(results.tests.iter().map(|it| (&*it.name, it.fails_on_base)));
    assert_eq!(
        (on_base, results.hollow),
        (vec![("test_a", Some(true)), ("test_hollow", Some(false))], false)
    );

    assert!(inquiry(&[TWO_EDITS, NEW_TEST], |_| reports(&[("test_a", true)])).hollow);
    assert!(inquiry(&[TWO_EDITS, NEW_TEST], |_| exits(true, "")).hollow);
    assert!(!inquiry(&[TWO_EDITS], |_| exits(true, "")).hollow);

    let unreported = inquiry(&[TWO_EDITS, tests], |run| exits(run.has("a = 2"), ""));
    assert!(unreported.tests.iter().all(|test| test.fails_on_base.is_none()));
}

#[test]
fn a_test_that_was_edited_skipped_or_removed_to_pass_is_weakened() {
    let old = "def test_a():\n    assert a == 1\ndef test_b():\n    assert b\n";
    for new in
        [old.replace("a == 1", "a"), format!("@skip\n{old}"), "def test_b():\n    assert b\n".to_owned()]
    {
        let results = inquiry(&[TWO_EDITS, ("test_a.py", old, &new)], |run| {
            let is_strict = run.has("a == 1") && !run.has("@skip");
            reports(&[("test_a", !is_strict || run.has("a = 1")), ("test_b", true)])
        });
        assert_eq!(
            Vec::from_iter(results.tests.iter().map(|it| (&*it.name, it.weakened))),
            [("test_a", true)],
            "{new}"
        );
    }
}

#[test]
fn a_new_row_of_a_table_is_known_from_the_report() {
    let results = inquiry(&[TWO_EDITS, ("tests/rows.json", "[1]\n", "[1, 2]\n")], |run| {
        reports(&[("row 1", true), ("row 2", run.has("a = 2"))][..if run.has("[1, 2]") { 2 } else { 1 }])
    });
    assert_eq!(
        Vec::from_iter(results.tests.iter().map(|it| (&*it.name, it.fails_on_base))),
        [("row 2", Some(true))]
    );
}
