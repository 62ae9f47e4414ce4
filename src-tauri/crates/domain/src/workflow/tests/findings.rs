//! How findings are graded, and what becomes of one that is reported again.

use serde_json::{Value, json};

use super::sim::*;
use crate::test_changes::changes;

fn read(severity: &str, more: &Value) -> Claim {
    serde_json::from_value(claim(severity, more)).unwrap()
}

#[test]
fn evidence_is_graded_and_the_reproduced_sort_first() {
    let at = |line: u32, command: Option<&str>, severity| {
        let mut more = command.map_or(json!({}), repro);
        (more["line"], more["issue"]) = (line.into(), format!("w{line}").into());
        claim(severity, &more)
    };
    let findings = [
        at(30, None, "medium"),
        at(29, Some("true"), "medium"),
        at(10, Some("missing"), "medium"),
        at(1, Some("test"), "low"),
    ];
    let progress =
        Sim::of("code-production").play(only(|step| step.name == "critic", json!({ "findings": findings })));
    let graded = Vec::from_iter(progress.findings.iter().map(|it| (it.claim.line.unwrap(), it.evidence)));
    use FindingSupport::*;
    assert_eq!(graded, [(1, Reproduced), (29, Located), (10, Located), (30, Claimed)]);
    assert_eq!(Tally::of(&progress.findings), Tally { medium: 3, low: 1, ..Tally::default() });
    assert!(progress.findings.iter().all(|it| it.originals.is_empty()));
}

#[test]
fn a_dismissal_holds_in_every_workflow() {
    for (workflow, role) in
        [("code-production", "critic"), ("fresh-eyes", "a"), ("iterative-review", "security")]
    {
        let mut sim = Sim::of(workflow);
        sim.dismissed.push(serde_json::from_value(claim("critical", &json!({ "line": 17 }))).unwrap());
        let progress = sim.play(only(|step| step.role == role, finding("critical")));
        assert_ends(&progress, Outcome::Passed, "");
        assert_eq!(Vec::from_iter(progress.findings.iter().map(|it| it.state)), [FindingState::Dismissed]);
    }
}

#[test]
fn a_graver_fault_beside_a_dismissed_one_is_news() {
    let mut sim = Sim::of("code-production");
    sim.dismissed.push(serde_json::from_value(claim("low", &json!({ "issue": "An odd name" }))).unwrap());
    assert_ends(
        &sim.play(only(|step| step.name == "critic", finding("critical"))),
        Outcome::Blocked,
        "BLOCK",
    );
}

#[test]
fn a_dismissed_finding_is_not_filtered_into_a_note() {
    let mut sim = Sim::of("iterative-review");
    sim.dismissed.push(read("low", &json!({})));
    assert_eq!(
        sim.play(only(|step| step.role == "security", finding("low"))).findings[0].state,
        FindingState::Dismissed
    );
}

#[test]
fn a_finding_that_is_reported_again_keeps_the_strongest_of_each_report() {
    use FindingSupport::*;
    let (proof, none, unsure) = (repro("test"), json!({}), json!({ "confidence": 0.1 }));
    for (first, second, severity, evidence) in [
        (("high", &none), ("critical", &unsure), Severity::Critical, Located),
        (("critical", &none), ("low", &unsure), Severity::Critical, Located),
        (("high", &none), ("high", &proof), Severity::High, Reproduced),
        (("high", &proof), ("critical", &none), Severity::Critical, Reproduced),
    ] {
        let progress = Sim::of("fresh-eyes").play(|step, _| match (step.name, step.role, step.round) {
            ("check", "b", 1) => finding_with(first.0, first.1),
            ("check", "b", 2) => finding_with(second.0, second.1),
            ("verify", ..) => json!({ "result": "fail" }),
            _ => json!({}),
        });
        let [Finding { claim, evidence: graded, originals, .. }] = &progress.findings[..] else { panic!() };
        assert_eq!(
            (claim.severity, claim.confidence, *graded, originals.len()),
            (severity, Share(0.9), evidence, 2)
        );
    }
}

#[test]
fn a_finding_that_was_fixed_is_open_again_though_it_returns_milder() {
    let mut sim = Sim::of("fresh-eyes");
    let progress = sim.play(|step, _| match (step.name, step.role, step.round) {
        ("check", "b", 1) => finding("critical"),
        ("check", "b", 2) => finding("high"),
        _ => json!({}),
    });
    assert_eq!((progress.findings.len(), sim.count("fix")), (1, 2));
}

#[test]
fn security_does_not_take_over_what_the_critic_found() {
    let progress =
        Sim::of("code-production").play(only(|step| step.expects == Expects::Findings, finding("low")));
    assert_eq!(
        json!(Vec::from_iter(progress.findings.iter().map(|it| &it.reporters))),
        json!([["critic"], ["security"]])
    );
}

#[test]
fn a_repro_may_add_a_file_or_rewrite_a_test_and_only_a_changed_test_can_weaken_it() {
    for (path, old, new, may_make, weakens) in [
        ("src/new.rs", "", "a\n", true, false),
        ("tests/new.rs", "", "a\n", true, false),
        ("tests/old.rs", "a\n", "b\n", true, true),
        ("tests/old.rs", "a\n", "", false, true),
        ("src/old.rs", "a\n", "b\n", false, false),
    ] {
        let change = changes(&[(path, old, new)]).0.remove(0).entries;
        assert_eq!(Repro::could_be_weakened_by(&change), weakens, "{path}");
        assert_eq!(Repro::may_make(&[change]), may_make, "{path}");
    }
}
