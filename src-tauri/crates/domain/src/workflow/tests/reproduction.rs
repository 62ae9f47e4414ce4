//! When a repro has shown a test failing.

use super::sim::*;

fn judge(command: &str, exit_code: Option<i32>, output: &str) -> &'static str {
    let repro = Repro { file: Some("check.sh".into()), test: Some("x".into()), command: command.to_owned() };
    match repro.judge(exit_code, None, output, String::new()) {
        ReproResult::Passed(_) => "passed",
        ReproResult::Failed(_) => "failed",
        ReproResult::NotRun(_) => "nothing",
    }
}

#[test]
fn with_real_runners_a_test_that_is_missing_broken_skipped_or_killed_shows_nothing() {
    let recorded = Vec::from_iter(include_str!("runners.txt").split("\n@@ ").skip(1));
    assert!(recorded.len() > 90);
    let misjudged = recorded.iter().filter_map(|record| {
        let (heading, output) = record.split_once('\n').unwrap();
        let [_, test, exit_code, command] = heading.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{heading}")
        };
        let expected = match test {
            "fails" | "throws" | "bare" => "failed",
            "passes" => "passed",
            _ => "nothing",
        };
        let judged = judge(command, exit_code.parse().ok(), output);
        (judged != expected).then(|| format!("{heading}: {judged}"))
    });
    assert_eq!(Vec::from_iter(misjudged), [""; 0]);
}

#[test]
fn a_command_that_only_fails_is_no_test() {
    for (command, exit_code, output, expected) in [
        ("false", Some(1), "", "nothing"),
        ("grep -q sum tests/sum.sh", Some(1), "", "nothing"),
        ("sh add.sh", Some(1), "", "nothing"),
        ("sh check.sh", Some(1), "User not found in the list", "failed"),
        ("cd app && CI=1 ./tests/sum.sh 2>&1", Some(1), "", "failed"),
        ("pytest", None, "1 failed in 0.1s", "nothing"),
        ("pytest", Some(143), "1 failed in 0.1s", "nothing"),
        ("rspec", Some(1), "2 examples, 1 failure", "failed"),
        ("rspec", Some(1), "0 examples, 0 failures, 1 error occurred outside of examples", "nothing"),
        ("rake test", Some(1), "3 runs, 3 assertions, 1 failures, 0 errors, 0 skips", "failed"),
        ("mvn test", Some(1), "[ERROR] Tests run: 7, Failures: 1, Errors: 0, Skipped: 0", "failed"),
        ("phpunit", Some(1), "Tests: 1, Assertions: 1, Failures: 1.", "failed"),
        ("gradle test", Some(1), "4 tests completed, 1 failed", "failed"),
        ("dotnet test", Some(1), "Failed!  - Failed:     1, Passed:     0", "failed"),
    ] {
        assert_eq!(judge(command, exit_code, output), expected, "{command}: {output}");
    }
}

#[test]
fn a_report_outweighs_what_the_output_seems_to_say() {
    let repro = Repro { file: None, test: None, command: "make test".to_owned() };
    let judge = |exit_code, inside: &str| {
        let xml = format!("<testsuite><testcase name='a'>{inside}</testcase></testsuite>");
        let report = crate::test_report::read_junit(&xml).unwrap();
        repro.judge(Some(exit_code), Some(&report), "1 failed, 1 passed", String::new())
    };
    assert!(matches!(judge(2, "<failure/>"), ReproResult::Failed(_)));
    assert!(matches!(judge(0, ""), ReproResult::Passed(_)));
    let not_loaded = "<error message='collection failure'/>";
    for (exit_code, inside) in [(1, ""), (1, not_loaded), (0, "<skipped/>"), (0, "<failure/>")] {
        assert!(matches!(judge(exit_code, inside), ReproResult::NotRun(_)), "{inside}");
    }
}
