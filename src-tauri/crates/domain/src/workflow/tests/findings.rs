//! How findings are graded, and when one is the same as another.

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
    use Evidence::*;
    assert_eq!(graded, [(1, Reproduced), (29, Located), (10, Located), (30, Claimed)]);
    assert_eq!(Tally::of(&progress.findings), Tally { medium: 3, low: 1, ..Tally::default() });
    assert!(progress.findings.iter().all(|it| it.originals.is_empty()));
}

#[test]
fn a_dismissed_finding_stays_dismissed_though_its_line_has_moved() {
    for (workflow, role) in
        [("code-production", "critic"), ("fresh-eyes", "a"), ("iterative-review", "security")]
    {
        let mut sim = Sim::of(workflow);
        sim.dismissed.push(serde_json::from_value(claim("critical", &json!({ "line": 25 }))).unwrap());
        let progress = sim.play(only(|step| step.role == role, finding("critical")));
        assert_ends(&progress, Outcome::Passed, "");
        assert_eq!(Vec::from_iter(progress.findings.iter().map(|it| it.state)), [State::Dismissed]);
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
fn a_dismissal_covers_the_same_words_at_any_severity_and_other_words_up_to_its_own() {
    let dismissed = read("medium", &json!({}));
    let reworded = json!({ "issue": "Off by one" });
    let claims = [read("critical", &json!({})), read("medium", &reworded), read("high", &reworded)];
    assert_eq!(claims.map(|it| it.is_dismissed_with(&dismissed)), [true, true, false]);
}

#[test]
fn a_dismissed_finding_is_not_filtered_into_a_note() {
    let mut sim = Sim::of("iterative-review");
    sim.dismissed.push(read("low", &json!({})));
    assert_eq!(
        sim.play(only(|step| step.role == "security", finding("low"))).findings[0].state,
        State::Dismissed
    );
}

#[test]
fn claims_are_twins_on_more_than_half_of_their_words_and_a_whole_file_is_near_no_line() {
    let at = |line: Option<u32>, category, issue| {
        read("high", &json!({ "line": line, "category": category, "issue": issue }))
    };
    let whole = at(None, "a", "one two three");
    let others = [at(None, "b", "one two"), at(None, "b", "one two four"), at(Some(1), "a", "one two three")];
    assert_eq!(others.each_ref().map(|it| it.is_twin_of(&whole)), [true, false, false]);
    assert_eq!([whole.place(), others[2].place()], ["src/a.rs", "src/a.rs:1"]);
}

#[test]
fn a_finding_that_stands_is_replaced_only_by_a_report_that_is_no_weaker() {
    let (proof, none) = (repro("test"), json!({}));
    for (first, second, is_replaced) in [
        (("high", &none), ("high", &none), true),
        (("high", &none), ("critical", &none), true),
        (("high", &none), ("high", &proof), true),
        (("high", &proof), ("high", &proof), true),
        (("critical", &none), ("high", &none), false),
        (("high", &proof), ("critical", &none), false),
    ] {
        let progress = Sim::of("fresh-eyes").play(|step, _| match (step.name, step.role, step.round) {
            ("check", "b", 1) => finding_with(first.0, first.1),
            ("check", "b", 2) => finding_with(second.0, second.1),
            ("fix", ..) => json!({ "result": "declined" }),
            _ => json!({}),
        });
        let rounds = Vec::from_iter(progress.findings.iter().map(|it| it.round));
        assert_eq!(rounds, [if is_replaced { 2 } else { 1 }], "{first:?} {second:?}");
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
