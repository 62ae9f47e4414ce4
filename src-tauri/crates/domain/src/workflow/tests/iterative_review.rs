use serde_json::{Value, json};

use super::sim::*;

const NAME: &str = "iterative-review";

fn first_review(step: &Step) -> bool {
    (step.role, step.round) == ("correctness", 1)
}

/// The state that one finding of the first round ends in.
fn fate(settings: &str, severity: &str, more: &Value) -> FindingState {
    Sim::of(NAME).set(settings).play(only(first_review, finding_with(severity, more))).findings[0].state
}

/// With one finding in the first round, which `fixer` is given.
fn fixed_by(mut sim: Sim, found: &Value, mut fixer: impl FnMut(&mut Files) -> Value) -> (Sim, Progress) {
    let progress = sim.play(|step, files| match () {
        () if step.name == "fix" => fixer(files),
        () => only(first_review, found.clone())(step, files),
    });
    (sim, progress)
}

fn edit(files: &mut Files, line: &str) -> Value {
    append(files, FILE, line);
    json!({})
}

#[test]
fn as_many_of_the_five_reviewers_run_at_once_as_memory_allows() {
    for (gigabytes, settings, at_once) in [(8, "", 1), (16, "", 2), (32, "", 4), (8, "concurrency = 5", 5)] {
        let mut sim = Sim::of(NAME).set(settings);
        sim.brief.memory = gigabytes << 30;
        assert_eq!(sim.play(clean).rounds, 1);
        let roles = Vec::from_iter(sim.steps.iter().map(|step| step.role));
        assert_eq!(
            (roles, sim.at_once[0]),
            (vec!["correctness", "security", "performance", "reliability", "quality"], at_once)
        );
    }
}

#[test]
fn a_round_that_adds_a_dependency_is_undone_and_the_tasks_own_are_not_held_against_it() {
    for (own, fixers, is_undone) in [("a\n", "b", true), ("", "b", true), ("a\n", "# Why", false)] {
        let mut sim = Sim::of(NAME);
        sim.files.extend((!own.is_empty()).then(|| ("requirements.txt".to_owned(), own.to_owned())));
        let before = sim.files.clone();
        let (sim, progress) = fixed_by(sim, &finding("high"), |files| {
            append(files, "requirements.txt", fixers);
            edit(files, "mended")
        });
        assert_eq!(sim.files == before, is_undone);
        assert_eq!(progress.outcome(), Some(if is_undone { Outcome::Blocked } else { Outcome::Passed }));
        assert_eq!(progress.notes.concat().contains("added a dependency (b in requirements.txt)"), is_undone);
    }
}

#[test]
fn the_fixer_is_told_the_impact_limit_and_nothing_against_it() {
    for (limit, words) in
        [("low", "one function"), ("medium", "one module"), ("high", "into a public interface")]
    {
        let sim = Sim::of(NAME).set(&format!("fix_impact_limit = '{limit}'"));
        let (sim, _) = fixed_by(sim, &finding("high"), |_| json!({}));
        assert!(material(sim.last("fix")).contains(words));
        let (_, prompt) = sim.workflow.prompts.iter().find(|(name, _)| name.ends_with("/fix")).unwrap();
        assert!(!prompt.contains("interface"));
    }
}

#[test]
fn the_quality_reviewer_reports_only_what_is_serious() {
    let found = |severity| {
        Sim::of(NAME)
            .play(only(|step| (step.role, step.round) == ("quality", 1), finding(severity)))
            .findings
            .len()
    };
    assert_eq!([found("high"), found("medium")], [1, 0]);
}

#[test]
fn the_filter_keeps_what_is_serious_sure_and_inside_the_diff() {
    for (settings, severity, more, state) in [
        ("", "critical", json!({}), FindingState::Fixed),
        ("", "medium", json!({}), FindingState::Noted),
        ("", "high", json!({ "confidence": 0.70 }), FindingState::Fixed),
        ("", "high", json!({ "confidence": 0.69 }), FindingState::Noted),
        ("confidence_threshold = 0.95", "high", json!({}), FindingState::Noted),
        ("", "high", json!({ "line": 9 }), FindingState::Noted),
        ("", "high", json!({ "line": 10 }), FindingState::Fixed),
        ("", "high", json!({ "line": 29 }), FindingState::Fixed),
        ("", "high", json!({ "line": 30 }), FindingState::Noted),
        ("", "high", json!({ "file": "src/b.rs", "line": 1 }), FindingState::Noted),
    ] {
        assert_eq!(fate(settings, severity, &more), state, "{settings} {severity} {more}");
    }
}

#[test]
fn a_reproduced_finding_passes_any_threshold_and_is_fixed_only_when_its_repro_passes() {
    let mut doubted = repro("test");
    doubted["confidence"] = 0.1.into();
    let found = finding_with("high", &doubted);
    let (_, progress) = fixed_by(Sim::of(NAME), &found, |files| edit(files, "mended"));
    assert_eq!(
        (progress.outcome(), progress.findings[0].state),
        (Some(Outcome::Passed), FindingState::Fixed)
    );
    let (sim, progress) = fixed_by(Sim::of(NAME), &found, |_| json!({}));
    assert_ends(&progress, Outcome::Blocked, "survived two fixes");
    assert_eq!(sim.count("fix"), 2);
}

#[test]
fn a_fix_beyond_the_impact_limit_is_not_made() {
    let high = "fix_impact_limit = 'high'";
    for (settings, more, state) in [
        ("", json!({ "impact": "medium" }), FindingState::Fixed),
        ("", json!({ "impact": "high" }), FindingState::Blocked),
        ("fix_impact_limit = 'low'", json!({ "impact": "medium" }), FindingState::Blocked),
        (high, json!({ "impact": "high", "confidence": 0.85 }), FindingState::Fixed),
        (high, json!({ "impact": "high", "confidence": 0.84 }), FindingState::Blocked),
        (high, json!({ "impact": "medium", "confidence": 0.70 }), FindingState::Fixed),
    ] {
        assert_eq!(fate(settings, "high", &more), state, "{settings} {more}");
    }
    let (sim, progress) =
        fixed_by(Sim::of(NAME), &finding_with("high", &json!({ "impact": "high" })), |_| json!({}));
    assert_ends(&progress, Outcome::Blocked, "left unfixed");
    assert!(sim.count("fix") == 0 && markdown(&progress).contains("Blocked: High Impact"));
}

#[test]
fn a_round_is_undone_or_void_and_leaves_the_run_blocked() {
    let fixers: [fn(&mut Files) -> Value; 5] = [
        |_| json!({ "impact": "high" }),
        |files| edit(files, "broken"),
        |_| json!({ "idle": true }),
        |_| json!({ "result": "declined", "idle": true }),
        |_| json!({ "result": "reverted" }),
    ];
    for fixer in fixers {
        let (sim, progress) = fixed_by(Sim::of(NAME), &finding("high"), fixer);
        assert_ends(&progress, Outcome::Blocked, "left unfixed");
        assert_eq!((sim.files, progress.rounds), (Sim::of(NAME).files, 1));
    }
}

#[test]
fn checks_that_failed_before_undo_nothing_and_pass_nothing() {
    let mut sim = Sim::of(NAME);
    append(&mut sim.files, FILE, "broken");
    let (_, progress) = fixed_by(sim, &finding("high"), |_| json!({}));
    assert_ends(&progress, Outcome::Blocked, "checks fail");
    assert_eq!(progress.findings[0].state, FindingState::Fixed);
}

#[test]
fn edits_outside_the_diff_are_taken_out_unless_they_are_the_repro() {
    let (sim, progress) = fixed_by(Sim::of(NAME), &finding_with("high", &repro("test")), |files| {
        [FILE, "src/b.rs", "Cargo.toml", "tests/repro.rs", "src/c.rs"]
            .iter()
            .for_each(|path| append(files, path, "mended"));
        json!({ "brokenFiles": ["src/c.rs"] })
    });
    let mended = sim.files.iter().filter(|(_, text)| text.contains("mended")).map(|(path, _)| path);
    assert_eq!(
        (Vec::from_iter(mended), progress.notes.len()),
        (vec![&FILE.to_owned(), &"tests/repro.rs".to_owned()], 3)
    );
}

#[test]
fn an_edit_to_a_file_that_the_change_broke_stays() {
    let mut sim = Sim::of(NAME);
    sim.checks = Some(Checked::Failed("b.rs calls the old name".into()));
    let (sim, _) = fixed_by(sim, &finding("high"), |files| {
        append(files, "src/b.rs", "mended");
        json!({ "brokenFiles": ["src/b.rs"] })
    });
    assert!(sim.files["src/b.rs"].contains("mended"));
}

#[test]
fn the_last_fixes_get_a_review_at_the_cap() {
    for (settings, cap) in [("", 8), ("max_iterations = 2", 2)] {
        for (faults, outcome) in [(cap, Outcome::Passed), (cap + 1, Outcome::CapReached)] {
            let (mut sim, mut reviews) = (Sim::of(NAME).set(settings), 0);
            let progress = sim.play(|step, _| {
                reviews += u32::from(step.role == "correctness");
                let fresh = json!({ "category": format!("c{reviews}"), "issue": format!("w{reviews}") });
                if step.role == "correctness" && reviews <= faults {
                    finding_with("high", &fresh)
                } else {
                    json!({})
                }
            });
            assert_eq!((progress.outcome(), progress.rounds, reviews), (Some(outcome), cap, cap + 1));
            assert_eq!(sim.steps.len() as u32, *(sim.workflow.agent_runs)(&sim.brief.config).end());
        }
    }
}

#[test]
fn a_finding_that_survives_two_fixes_blocks_the_run() {
    for (reported_until, outcome) in [(2, Outcome::Passed), (3, Outcome::Blocked)] {
        let mut sim = Sim::of(NAME);
        let progress =
            sim.play(only(|step| step.role == "security" && step.round <= reported_until, finding("high")));
        assert_eq!((progress.outcome(), sim.count("fix"), progress.findings.len()), (Some(outcome), 2, 1));
    }
}

#[test]
fn a_tree_seen_before_blocks_the_run() {
    let progress = Sim::of(NAME).play(|step, files| {
        if (step.name, step.round) == ("fix", 2) {
            *files = Sim::of(NAME).files;
        }
        only(|step| step.role == "security", finding("high"))(step, files)
    });
    assert_ends(&progress, Outcome::Blocked, "seen before");
}

#[test]
fn the_recommendation_is_green_only_with_checks_that_ran_and_the_report_has_what_was_skipped() {
    for (checks, words) in
        [(None, "recommendation: green"), (Some(Checked::NotConfigured), "recommendation: not green")]
    {
        let mut sim = Sim::of(NAME);
        sim.checks = checks;
        let report = markdown(&sim.play(only(first_review, finding("low"))));
        assert!(
            [words, "## Skipped", "neither critical nor high", "Rounds: 1"]
                .iter()
                .all(|it| report.contains(it)),
            "{report}"
        );
    }
}

#[test]
fn a_fix_that_changes_nothing_has_nothing_to_undo() {
    let (_, progress) = fixed_by(Sim::of(NAME), &finding("high"), |_| json!({ "idle": true }));
    assert_eq!(progress.notes, [""; 0]);
}

#[test]
fn only_what_has_been_kept_and_still_stands_escapes_the_filter() {
    let mut sure = claim("high", &repro("test"));
    sure["line"] = 10.into();
    let mut moved = sure.clone();
    moved["line"] = 8.into();
    let doubted = claim("high", &json!({ "line": 25, "issue": "Perhaps slow", "confidence": 0.1 }));
    let progress = Sim::of(NAME).play(|step, _| match (step.role, step.round) {
        ("correctness", 1) => json!({ "findings": [sure, doubted] }),
        ("correctness", _) => json!({ "findings": [moved, doubted] }),
        _ => json!({}),
    });
    assert_eq!(
        Vec::from_iter(progress.findings.iter().map(|it| it.state)),
        [FindingState::Open, FindingState::Noted]
    );
}
