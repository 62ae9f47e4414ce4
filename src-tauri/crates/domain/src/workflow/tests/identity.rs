//! Different findings are never taken for the same one.

use serde_json::{Value, json};

use super::sim::*;

fn at(line: u32, severity: &str, issue: &str) -> Value {
    claim(severity, &json!({ "line": line, "issue": issue }))
}

fn found(claims: &[&Value]) -> Value {
    json!({ "findings": claims })
}

/// Two reviewers of `iterative-review` make one claim each.
fn reviewed(first: &Value, second: &Value) -> (Sim, Progress) {
    let mut sim = Sim::of("iterative-review");
    let progress = sim.play(|step, _| match (step.role, step.round) {
        ("correctness", 1) => found(&[first]),
        ("security", 1) => found(&[second]),
        _ => json!({}),
    });
    (sim, progress)
}

fn states(progress: &Progress) -> Vec<FindingState> {
    let mut findings = Vec::from_iter(&progress.findings);
    findings.sort_by_key(|finding| finding.id);
    findings.iter().map(|finding| finding.state).collect()
}

#[test]
fn claims_merge_only_in_the_same_words_within_three_lines() {
    let first = at(15, "high", "The check `i < n` is wrong.");
    for (second, count) in [
        (json!({ "line": 18, "category": "other", "issue": "this check i < n is wrong" }), 1),
        (json!({ "line": 19, "issue": "The check `i < n` is wrong." }), 2),
        (json!({ "line": null, "issue": "The check `i < n` is wrong." }), 2),
        (json!({ "file": "src/b.rs", "issue": "The check `i < n` is wrong." }), 2),
        (json!({ "issue": "The check `i <= n` is wrong." }), 2),
        (json!({ "issue": "The check `n < i` is wrong." }), 2),
        (json!({ "issue": "Other words" }), 2),
    ] {
        assert_eq!(reviewed(&first, &claim("high", &second)).1.findings.len(), count, "{second}");
    }
}

#[test]
fn a_low_remark_does_not_weaken_a_critical_finding_beside_it_or_merged_with_it() {
    let injection = claim("critical", &json!({ "issue": "SQL injection", "confidence": 0.95 }));
    for (issue, expected) in [
        ("An odd name", &[FindingState::Fixed, FindingState::Noted][..]),
        ("SQL injection", &[FindingState::Fixed]),
    ] {
        let remark = claim("low", &json!({ "line": 16, "issue": issue, "confidence": 0.3 }));
        let (_, progress) = reviewed(&injection, &remark);
        assert_eq!((&states(&progress)[..], progress.findings[0].claim.confidence), (expected, Share(0.95)));
    }
}

#[test]
fn a_fix_of_one_finding_does_not_count_for_its_neighbour() {
    let claims =
        found(&[&at(20, "critical", "Division by zero"), &at(22, "high", "File handle is never closed")]);
    let progress = Sim::of("iterative-review").play(|step, _| match (step.role, step.round) {
        ("correctness", 1) => claims.clone(),
        ("fix", 1) => {
            json!({ "outcomes": [{ "findingId": 1, "result": "fixed" }, { "findingId": 2, "result": "reverted" }] })
        }
        ("fix", _) => json!({ "result": "reverted" }),
        _ => json!({}),
    });
    assert_eq!(
        (progress.outcome(), states(&progress)),
        (Some(Outcome::Blocked), vec![FindingState::Fixed, FindingState::Open])
    );
}

#[test]
fn the_fixer_and_the_report_get_the_text_of_every_merged_claim() {
    let other = claim("medium", &json!({ "why": "It skips the lock", "fix": "Take the lock" }));
    let (sim, progress) = reviewed(&claim("high", &json!({})), &other);
    assert_eq!(progress.findings[0].reporters, ["correctness", "security"]);
    for text in [material(sim.last("fix")), markdown(&progress)] {
        assert!(
            ["It reads past the end", "It skips the lock", "Take the lock"]
                .iter()
                .all(|it| text.contains(it))
        );
    }
}

#[test]
fn a_dismissal_holds_only_for_the_same_words_at_the_same_place_and_no_more_severe() {
    let words = "The user id is not checked before it is used";
    for (later, state) in [
        (at(11, "high", words), FindingState::Dismissed),
        (at(10, "low", words), FindingState::Dismissed),
        (at(10, "critical", words), FindingState::Fixed),
        (at(28, "high", words), FindingState::Fixed),
        (at(10, "high", "The admin token is not checked before it is used"), FindingState::Fixed),
        (at(28, "critical", "The admin token is not checked before it is used"), FindingState::Fixed),
    ] {
        let mut sim = Sim::of("iterative-review");
        sim.dismissed.push(serde_json::from_value(at(10, "high", words)).unwrap());
        let progress = sim.play(only(|step| (step.role, step.round) == ("security", 1), found(&[&later])));
        assert_eq!(states(&progress), [state], "{later}");
    }
}

#[test]
fn one_sentence_about_two_lines_is_two_findings_and_each_is_dismissed_by_itself() {
    let claims = found(&[&at(15, "critical", "Unchecked"), &at(16, "critical", "Unchecked")]);
    let mut sim = Sim::of("code-production");
    let blocked = sim.play(only(|step| step.name == "critic", claims.clone()));
    sim.dismiss(&blocked, 1);
    sim.answer(&blocked, Choice::Retry);
    let again = sim.play(only(|step| step.name == "critic", claims));
    assert_eq!(
        (again.outcome(), states(&again)),
        (Some(Outcome::Blocked), vec![FindingState::Dismissed, FindingState::Open])
    );
}

#[test]
fn neighbours_that_come_one_a_round_are_each_fixed_and_kept() {
    let issues = ["The name is not escaped", "The age may be negative", "The file is left open"];
    let progress = Sim::of("iterative-review").play(|step, _| match issues.get(step.round as usize - 1) {
        Some(issue) if step.role == "correctness" => found(&[&at(14 + step.round, "high", issue)]),
        _ => json!({}),
    });
    assert_eq!(
        (progress.outcome(), states(&progress)),
        (Some(Outcome::Passed), vec![FindingState::Fixed; 3])
    );
}

#[test]
fn a_finding_is_known_again_where_its_line_has_moved_to_and_not_where_it_was() {
    for (second_line, count) in [(25, 1), (15, 2)] {
        let progress = Sim::of("iterative-review").play(|step, files| match (step.role, step.round) {
            ("correctness", 1) => finding("high"),
            ("correctness", 2) => finding_with("high", &json!({ "line": second_line })),
            ("fix", 1) => {
                files.get_mut(FILE).unwrap().insert_str(0, &"header\n".repeat(10));
                json!({})
            }
            _ => json!({}),
        });
        assert_eq!(progress.findings.len(), count, "line {second_line}");
    }
}

#[test]
fn the_consolidator_merges_other_words_only_at_one_place_and_hides_none() {
    for (line, count) in [(18, 1), (19, 2)] {
        let mut sim = Sim::of("fresh-eyes");
        let progress = sim.play(|step, _| match (step.name, step.role, step.round) {
            ("check", "a", 1) => found(&[&at(15, "low", "Off by one")]),
            ("check", "b", 1) => found(&[&at(line, "critical", "It reads too far")]),
            ("consolidate", ..) => {
                json!({ "findings": null, "outcomes": [{ "findingId": 2, "result": "duplicate", "sameAs": 1 }] })
            }
            _ => json!({}),
        });
        assert_eq!(
            (progress.findings.len(), progress.findings[0].claim.severity),
            (count, Severity::Critical)
        );
        assert_eq!(material(sim.last("verify")).contains("Off by one"), count == 1);
    }
}

#[test]
fn a_journal_is_not_played_on_by_rules_that_number_its_findings_otherwise() {
    let (sim, progress) = reviewed(&at(15, "high", "One"), &at(16, "high", "Two"));
    let replay = |journal, stored| sim.workflow.replay(&sim.brief, journal, stored);
    assert_eq!(replay(&sim.journal, &progress).as_ref(), Some(&progress));

    let mut merged = progress.clone();
    merged.findings[0].originals = merged.findings.iter().map(|it| it.claim.clone()).collect();
    merged.findings.truncate(1);
    assert_eq!(replay(&sim.journal, &merged), None);

    let mut longer = sim.journal.clone();
    longer.insert("009-repro".into(), Answer::Tried(ReproResult::Passed(String::new())));
    assert_eq!(replay(&longer, &progress), None);
}
