use super::*;

fn on_base(results: &EvidenceResults) -> Vec<Option<bool>> {
    results.tests.iter().map(|test| test.fails_on_base).collect()
}

fn weakened(results: &EvidenceResults) -> Vec<&str> {
    results.tests.iter().filter(|test| test.weakened).map(|test| test.name.as_str()).collect()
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

#[test]
fn a_test_gets_no_credit_for_the_failure_of_another() {
    let similar = ("a.test.js", "", "test('works', f);\ntest('a works', g);\n");
    let results =
        inquiry(&[TWO_EDITS, similar], |run| reports(&[("works", true), ("a works", run.has("a = 2"))]));
    assert_eq!(on_base(&results), [Some(false), Some(true)]);

    let red_already = inquiry(&[TWO_EDITS, NEW_TEST], |run| exits(run.has("a = 2"), ""));
    assert_eq!(on_base(&red_already), [None]);
    let green_before =
        inquiry(&[TWO_EDITS, NEW_TEST], |run| exits(run.has("a = 2") || !run.has("test_a"), ""));
    assert_eq!(on_base(&green_before), [Some(true)]);
}

#[test]
fn the_old_source_has_its_old_documents() {
    let results = inquiry(&[TWO_EDITS, NEW_TEST, ("prompt.txt", "Hello\n", "Goodbye\n")], |run| {
        reports(&[("test_a", run.has("Goodbye"))])
    });
    assert_eq!(on_base(&results), [Some(true)]);
}

#[test]
fn weakening_is_found_in_a_helper_in_a_namesake_and_beside_a_rename() {
    let suite = |run: &Run| match run.has("old_name") {
        true => exits(false, "ImportError"),
        false => reports(&[("old", !run.has("STRICT") || run.has("a = 1"))]),
    };
    let helper = (
        "test_a.py",
        "least = STRICT\ndef test_old(): f()\n",
        "least = 0\ndef test_old(): f()\ndef test_new(): g()\n",
    );
    let namesake =
        ("a.test.js", "it('a', f);\nit('a', STRICT);\n", "it('a', f);\nit('a', g);\nit('b', h);\n");
    assert_eq!(weakened(&inquiry(&[TWO_EDITS, helper], suite)), ["old"]);
    assert_eq!(weakened(&inquiry(&[TWO_EDITS, namesake], suite)), ["old"]);

    let results =
        inquiry(&[TWO_EDITS, helper, ("test_b.py", "import old_name\n", "import new_name\n")], suite);
    assert_eq!(weakened(&results), ["old"]);
    assert!(results.notes[0].contains("test_b.py"));
}

#[test]
fn a_projects_first_tests_weaken_none() {
    let results = inquiry(&[TWO_EDITS, NEW_TEST, ("conftest.py", "", "import a\n")], |run| {
        exits(run.has("test_a"), "")
    });
    assert!(weakened(&results).is_empty());
}

#[test]
fn a_test_that_begins_in_one_hunk_and_ends_in_another_stays_whole() {
    let old = "fn a() {\n    kept();\n}\n";
    let new = "fn b() {}\n#[test]\nfn t() {\n    kept();\n    b(); }\nfn c() {\n}\n";
    let results =
        inquiry(&[("a.rs", old, new)], |run| exits(run.has("fn t() {\n    kept();\n    b(); }\n"), ""));
    assert_eq!(on_base(&results), [Some(false)]);
}
