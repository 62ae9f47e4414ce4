//! A run says what is true now.

use serde_json::json;

use super::sim::*;

fn too_wide(issues: &[&str]) -> (Sim, Progress) {
    let claims =
        Vec::from_iter(issues.iter().map(|it| claim("high", &json!({ "issue": it, "impact": "high" }))));
    let mut sim = Sim::of("iterative-review");
    let progress = sim.play(only(|step| step.role == "security", json!({ "findings": claims })));
    (sim, progress)
}

#[test]
fn a_pass_recommends_no_merge_once_the_files_the_audit_or_the_checks_are_against_it() {
    let (progress, fine) = (Sim::of("iterative-review").play(clean), Circumstances::default());
    for (now, words) in [
        (fine, "green. No finding stands"),
        (Circumstances { is_stale: true, ..fine }, "not green, as the task's files have changed"),
        (Circumstances { audit_fails: true, ..fine }, "not green, as the audit fails"),
        (Circumstances { checks_fail: true, ..fine }, "not green, as the checks have failed"),
    ] {
        let report = progress.to_markdown(None, now);
        assert!(report.contains(&format!("- Merge recommendation: {words}")), "{report}");
    }
}

#[test]
fn a_serious_finding_that_a_pass_only_reports_keeps_it_from_green_until_it_is_dismissed() {
    for (workflow, role, line) in [("code-production", "critic", 15), ("iterative-review", "security", 1)] {
        let mut sim = Sim::of(workflow);
        let progress =
            sim.play(only(|step| step.role == role, finding_with("high", &json!({ "line": line }))));
        assert_ends(&progress, Outcome::Passed, "");
        assert_eq!(objection(&progress).unwrap(), "it leaves finding 1 unfixed");
        sim.dismiss(&progress, 1);
        assert_eq!(objection(&sim.restated(&progress)), None);
    }
}

#[test]
fn the_reason_for_a_block_follows_the_dismissals() {
    let (mut sim, progress) = too_wide(&["One", "Two"]);
    sim.dismiss(&progress, 2);
    assert_ends(
        &sim.restated(&progress),
        Outcome::Blocked,
        "dismissed finding 2. That leaves finding 1 unfixed.",
    );
    sim.dismiss(&progress, 1);
    let report = markdown(&sim.restated(&progress));
    assert!(report.contains("No finding stands") && !report.contains("unfixed"), "{report}");
    sim.dismissals.clear();
    assert_eq!(sim.restated(&progress), progress);
}

#[test]
fn a_pass_that_rested_on_a_dismissal_falls_with_it() {
    let mut sim = Sim::of("code-production");
    let blocked = sim.play(only(|step| step.name == "critic", finding("critical")));
    sim.dismiss(&blocked, 1);
    sim.answer(&blocked, Choice::Retry);
    let passed = sim.play(clean);
    assert_ends(&sim.restated(&passed), Outcome::Passed, "Every gate was passed (critic: APPROVE;");
    sim.dismissals.clear();
    let now = sim.restated(&passed);
    assert_ends(&now, Outcome::Passed, "whose dismissal no longer holds");
    assert_eq!((now.standing(), objection(&now).is_some()), (1, true));
}

#[test]
fn files_that_are_edited_during_a_block_go_through_the_gates_again() {
    for (edit, rest, outcome) in
        [("mended", "critic security", Outcome::Passed), ("other", "critic", Outcome::Blocked)]
    {
        let mut sim = Sim::of("code-production");
        let blocked = sim.play(only(|step| step.name == "critic", finding_with("critical", &repro("test"))));
        append(&mut sim.files, FILE, edit);
        sim.answer(&blocked, Choice::Override);
        sim.steps.clear();
        let progress = sim.play(clean);
        assert_eq!((sim.story().as_str(), progress.outcome()), (rest, Some(outcome)));
        assert!(progress.ending.unwrap().tree.is_none_or(|tree| tree == sim.tree()));
    }
}

#[test]
fn the_report_has_the_counts_and_each_findings_category_reason_and_reporter() {
    let claims = [claim("high", &json!({})), claim("low", &json!({ "issue": "An odd name" }))];
    let is_first = |step: &Step| (step.role, step.round) == ("security", 1);
    let report = markdown(&Sim::of("iterative-review").play(only(is_first, json!({ "findings": claims }))));
    for line in [
        "- Rounds: 2 of 8",
        "- Findings: 1 fixed, 1 skipped, 0 left",
        "| 1 | high | located | 0.90 | logic | src/a.rs:15 | The loop runs once too often | It reads past the end \
         | Stop earlier | security | fixed |",
    ] {
        assert!(report.lines().any(|it| it == line), "{report}");
    }
}
