use serde_json::json;

use super::sim::*;

const NAME: &str = "fresh-eyes";

fn b_in(rounds: &'static [u32]) -> impl FnMut(&Step) -> bool {
    move |step| (step.name, step.role) == ("check", "b") && rounds.contains(&step.round)
}

/// B reports `found` in the first round, and the step `name` says `report`.
fn with(found: &serde_json::Value, name: &str, report: &serde_json::Value) -> (Sim, Progress) {
    let mut sim = Sim::of(NAME);
    let progress = sim.play(|step, _| match () {
        () if b_in(&[1])(step) => found.clone(),
        () if step.name == name => report.clone(),
        () => json!({}),
    });
    (sim, progress)
}

/// B reports a P1 in `rounds`, and each fix, counted from 1, writes the word that `word_of` gives for it.
fn with_fixes(rounds: &'static [u32], word_of: impl Fn(u32) -> &'static str) -> (Sim, Progress) {
    let (mut sim, mut fixes) = (Sim::of(NAME), 0);
    let progress = sim.play(|step, files| {
        if step.name == "fix" {
            fixes += 1;
            files.insert("src/c.rs".into(), format!("{} {fixes}\n", word_of(fixes)));
        }
        only(b_in(rounds), finding("high"))(step, files)
    });
    (sim, progress)
}

#[test]
fn two_clean_rounds_pass_and_empty_reports_are_not_consolidated() {
    let mut sim = Sim::of(NAME);
    assert_eq!(sim.play(clean).rounds, 2);
    assert_eq!(sim.story(), "check check check check");
    assert_eq!(
        (&sim.steps[0].expects, &sim.steps[0].material),
        (&Expects::Perspectives(12), &sim.steps[1].material)
    );
}

#[test]
fn a_p0_or_p1_starts_the_count_again_and_a_p2_is_never_fixed() {
    for (severity, rounds, state) in [
        ("critical", 4, FindingState::Fixed),
        ("high", 4, FindingState::Fixed),
        ("medium", 2, FindingState::Noted),
    ] {
        let mut sim = Sim::of(NAME);
        let progress = sim.play(only(b_in(&[2]), finding(severity)));
        assert_eq!((progress.rounds, progress.findings[0].state), (rounds, state));
        assert_eq!(sim.count("fix"), usize::from(state == FindingState::Fixed));
    }
}

#[test]
fn a_fixes_nothing_and_b_verifies_nothing() {
    let (sim, _) = with(&finding("high"), "", &json!({}));
    let roles = ["consolidate", "fix", "verify"].map(|name| sim.last(name).role);
    assert_eq!((roles, &sim.last("consolidate").access), (["a", "b", "a"], &Access::NOTHING));
}

#[test]
fn clean_rounds_on_different_trees_do_not_count() {
    let progress = Sim::of(NAME).play(|step, files| {
        if b_in(&[1])(step) {
            append(files, FILE, "The person's edit");
        }
        json!({})
    });
    assert_eq!(progress.rounds, 3);
}

#[test]
fn ten_rounds_at_most() {
    let passed = Sim::of(NAME).play(only(b_in(&[1, 2, 3, 4, 5, 6, 7, 8]), finding("high")));
    assert_eq!((passed.outcome(), passed.rounds), (Some(Outcome::Passed), 10));
    let capped = Sim::of(NAME).play(only(b_in(&[1, 2, 3, 4, 5, 6, 7, 8, 9]), finding("high")));
    assert_eq!((capped.outcome(), capped.rounds), (Some(Outcome::CapReached), 10));
}

#[test]
fn a_p1_is_dropped_only_with_a_reason_and_if_its_reviewer_was_unsure() {
    let drop = |note| json!({ "outcomes": [{ "findingId": 1, "result": "dropped", "note": note }] });
    for (confidence, report, state) in [
        (0.69, json!({}), FindingState::Fixed),
        (0.69, drop(" "), FindingState::Fixed),
        (0.69, finding("low"), FindingState::Fixed),
        (0.69, drop("It is guarded above"), FindingState::Dropped),
        (0.70, drop("It is guarded above"), FindingState::Fixed),
    ] {
        let (_, progress) =
            with(&finding_with("high", &json!({ "confidence": confidence })), "consolidate", &report);
        assert_eq!(
            (progress.findings[0].claim.severity, progress.findings[0].state),
            (Severity::High, state),
            "{report}"
        );
    }
}

#[test]
fn anything_but_a_verified_fix_stays_open_though_nobody_reports_it_again() {
    for (found, name, report) in [
        (finding("high"), "verify", json!({ "result": "fail" })),
        (finding("high"), "verify", json!({ "result": "unverifiable" })),
        (finding_with("high", &repro("test")), "", json!({})),
    ] {
        let (_, progress) = with(&found, name, &report);
        assert_eq!(
            (progress.outcome(), progress.findings[0].state),
            (Some(Outcome::CapReached), FindingState::Open),
            "{report}"
        );
    }
}

#[test]
fn a_failed_audit_or_check_returns_to_fix_twice_and_never_reaches_verify() {
    for (word, failure) in [("secret", "A secret in"), ("broken", "raw failure")] {
        for (bad_fixes, outcome, verified) in [(2, Outcome::Passed, 1), (3, Outcome::Blocked, 0)] {
            let (sim, progress) = with_fixes(&[1], |fix| if fix <= bad_fixes { word } else { "fine" });
            assert_eq!(
                (progress.outcome(), sim.count("fix"), sim.count("verify")),
                (Some(outcome), 3, verified)
            );
            assert!(material(sim.last("fix")).contains(failure));
        }
    }
}

#[test]
fn a_project_has_its_own_perspectives_and_can_ask_for_all_of_itself() {
    let mut sim = Sim::of(NAME).set("perspectives = ['A lawyer']");
    sim.brief.whole_project = true;
    sim.play(clean);
    assert_eq!(sim.steps[0].expects, Expects::Perspectives(1));
    assert!(["1. A lawyer", "whole project"].iter().all(|words| material(&sim.steps[0]).contains(words)));
}

#[test]
fn concurrency_follows_memory_unless_it_is_set() {
    for (gigabytes, limit, below) in [(12, 2, 1), (24, 4, 2), (48, 6, 4)] {
        assert_eq!(
            [concurrency_for(gigabytes << 30), concurrency_for((gigabytes << 30) - 1)],
            [limit, below]
        );
    }
    for (mut sim, limit) in [(Sim::of(NAME), 2), (Sim::of(NAME).set("concurrency = 1"), 1)] {
        sim.play(clean);
        assert_eq!(sim.at_once[0], limit);
    }
}

#[test]
fn a_killed_worker_makes_its_batch_serial_and_two_such_batches_in_a_row_the_run() {
    for (killed_in, last_limit) in [([1, 2], 1), ([1, 3], 2)] {
        let mut sim = Sim::of(NAME);
        let progress = sim.play(|step, files| match (step.name, step.role, step.attempt) {
            ("check", "a", 1) if killed_in.contains(&step.round) => json!("killed"),
            ("check", "a", 2) => json!("crashed"),
            _ => only(b_in(&[1, 2]), finding("high"))(step, files),
        });
        assert_eq!((progress.outcome(), &sim.at_once[..4]), (Some(Outcome::Passed), &[2, 1, 1, 1][..]));
        assert_eq!(sim.at_once.last(), Some(&last_limit));
    }
}

#[test]
fn the_longest_run_takes_the_most_agent_runs_that_are_promised() {
    let every_round = &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
    let (sim, progress) = with_fixes(every_round, |fix| if fix % 3 == 0 { "fine" } else { "broken" });
    assert_eq!((progress.outcome(), progress.findings[0].fixes), (Some(Outcome::CapReached), 10));
    assert_eq!(4..=sim.steps.len() as u32, (sim.workflow.agent_runs)(&sim.brief.config));
}

#[test]
fn a_merged_finding_carries_only_the_claims_that_it_repeats() {
    let another = finding_with("high", &json!({ "file": "src/b.rs", "line": 1 }));
    for (found, merged, reporters) in [
        (finding("high"), finding("high"), json!([["a", "b"]])),
        (finding("low"), finding("low"), json!([["a", "b"]])),
        (finding("high"), another, json!([["a"], ["b"]])),
    ] {
        let (sim, progress) = with(&found, "consolidate", &merged);
        assert_eq!(json!(Vec::from_iter(progress.findings.iter().map(|it| &it.reporters))), reporters);
        assert_eq!(Vec::from_iter(sim.last("consolidate").material.iter().map(|it| it.0)), ["B's findings"]);
    }
}

#[test]
fn a_finding_that_is_open_is_not_dropped_by_a_later_round() {
    let progress = Sim::of(NAME).play(|step, files| match (step.name, step.round) {
        ("verify", _) => json!({ "result": "fail" }),
        ("consolidate", 2) => {
            json!({ "outcomes": [{ "findingId": 1, "result": "dropped", "note": "Intended" }] })
        }
        _ => only(b_in(&[1, 2]), finding("high"))(step, files),
    });
    assert_eq!(
        (progress.outcome(), progress.findings[0].state),
        (Some(Outcome::CapReached), FindingState::Open)
    );
}

#[test]
fn a_finding_says_why_its_fix_does_not_count() {
    for (report, note) in [
        (json!({ "result": "declined" }), "Declined"),
        (json!({ "idle": true }), "A fix was claimed, but no file changed."),
    ] {
        assert_eq!(with(&finding("high"), "fix", &report).1.findings[0].note.as_deref(), Some(note));
    }
}

#[test]
fn the_cap_on_rounds_can_be_set() {
    let mut sim = Sim::of(NAME).set("max_rounds = 3");
    let progress = sim.play(only(b_in(&[1, 2]), finding("high")));
    assert_ends(&progress, Outcome::CapReached, "3 rounds");
    assert_eq!((progress.rounds, (sim.workflow.agent_runs)(&sim.brief.config)), (3, 4..=21));
}

#[test]
fn a_fix_is_sent_back_only_for_harm_of_its_own() {
    for (there, written, fixes) in [
        ("secret", "moves it down", 1),
        ("secret", "secret", 3),
        ("secret", "another secret", 3),
        ("broken", "mends something else", 1),
    ] {
        let mut sim = Sim::of(NAME);
        append(&mut sim.files, "src/c.rs", there);
        sim.play(|step, files| {
            if step.name == "fix" {
                files.insert("src/c.rs".into(), format!("{written}\n{there}\n"));
            }
            only(b_in(&[1]), finding("high"))(step, files)
        });
        assert_eq!((sim.count("fix"), sim.count("verify")), (fixes, usize::from(fixes == 1)), "{written}");
    }
}

#[test]
fn a_fix_that_adds_a_dependency_is_sent_back() {
    let (mut sim, mut fixes) = (Sim::of(NAME), 0);
    let progress = sim.play(|step, files| {
        if step.name == "fix" {
            fixes += 1;
            files
                .insert("requirements.txt".into(), if fixes == 1 { "left-pad\n" } else { "# None\n" }.into());
        }
        only(b_in(&[1]), finding("high"))(step, files)
    });
    assert_eq!((progress.outcome(), fixes), (Some(Outcome::Passed), 2));
    assert!(material(sim.last("fix")).contains("left-pad in requirements.txt"));
}

#[test]
fn a_finding_that_the_fixer_leaves_goes_to_the_person_at_once() {
    for report in [json!({ "result": "declined" }), json!({ "result": "reverted" }), json!({ "idle": true })]
    {
        for (choice, state, rest) in [
            (Choice::Retry, FindingState::Fixed, "fix verify check"),
            (Choice::Dismiss, FindingState::Dismissed, "check"),
        ] {
            let (mut sim, asked) = with(&finding("high"), "fix", &report);
            assert_ends(&asked, Outcome::Blocked, "left finding 1 unfixed");
            assert_eq!((asked.rounds, &asked.question.as_ref().unwrap().findings[..]), (1, &[1][..]));
            sim.answer(&asked, choice);
            let progress = sim.play(clean);
            assert_eq!((progress.outcome(), progress.findings[0].state), (Some(Outcome::Passed), state));
            assert!(sim.story().starts_with(&format!("check check consolidate fix {rest}")));
            assert_eq!(material(sim.last("fix")).contains("Because"), choice == Choice::Retry);
        }
    }
}

#[test]
fn each_declined_finding_is_asked_about_alone_once_the_others_are_verified() {
    let found = ["Overflows", "Leaks", "Hangs"].into_iter().zip([10, 18, 26]);
    let found = found.map(|(issue, line)| claim("high", &json!({ "issue": issue, "line": line })));
    let outcomes = [(1, "declined"), (2, "fixed"), (3, "declined")]
        .map(|(id, result)| json!({ "findingId": id, "result": result }));
    let (mut sim, first) =
        with(&json!({ "findings": Vec::from_iter(found) }), "fix", &json!({ "outcomes": outcomes }));
    sim.answer(&first, Choice::Dismiss);
    let second = sim.play(clean);
    assert_eq!([&first, &second].map(|it| it.question.clone().unwrap().findings), [[1], [3]]);
    sim.answer(&second, Choice::Retry);
    let states = Vec::from_iter(sim.play(clean).findings.iter().map(|it| it.state));
    assert_eq!(states, [FindingState::Dismissed, FindingState::Fixed, FindingState::Fixed]);
    assert_eq!(sim.last("fix").expects, Expects::Fixes(vec![3]));
}

#[test]
fn a_journal_that_went_on_past_a_declined_finding_is_not_played_on() {
    let (mut sim, asked) = with(&finding("high"), "fix", &json!({ "result": "declined" }));
    let stored = Progress { question: None, ..asked.clone() };
    assert!(sim.workflow.replay(&sim.brief, &sim.journal, &stored).is_some());
    let position = &asked.question.unwrap().key[..3];
    sim.journal.insert(format!("{position}-survey"), sim.journal["001-survey"].clone());
    assert_eq!(sim.workflow.replay(&sim.brief, &sim.journal, &stored), None);
}

#[test]
fn an_audit_failure_that_was_stored_without_its_id_is_known_by_its_text() {
    let mut sim = Sim::of(NAME);
    append(&mut sim.files, FILE, "secret");
    sim.play(clean);
    let Answer::Work(now) = &sim.journal["001-survey"] else { panic!() };
    let mut stored = json!(now);
    stored["audit_failures"] = json!(["A secret in src/a.rs:30"]);
    assert_eq!(now.audit_failures_since(&serde_json::from_value(stored).unwrap()), [""; 0]);
}
