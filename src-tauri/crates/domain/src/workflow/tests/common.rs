use serde_json::json;

use super::sim::*;

#[test]
fn a_step_gets_one_retry_and_then_fails_the_run() {
    for workflow in ALL {
        let mut sim = Sim::of(workflow.name);
        assert_ends(&sim.play(only(|step| step.attempt == 1, json!("crashed"))), Outcome::Passed, "");
        assert!(material(&sim.steps[1]).contains("crashed"));

        let mut sim = Sim::of(workflow.name);
        assert_ends(&sim.play(|_, _| json!("crashed")), Outcome::Failed, "crashed");
        assert_eq!(sim.steps.len(), 2);
    }
}

#[test]
fn only_implement_and_fix_get_the_worktree() {
    for workflow in ALL {
        let mut sim = Sim::pending(workflow.name);
        append(&mut sim.files, FILE, &lines(19));
        sim.play(only(|step| step.round == 1 && ["a", "correctness"].contains(&step.role), finding("high")));
        for step in &sim.steps {
            assert_eq!(
                step.access == Access::Worktree,
                ["implement", "fix"].contains(&step.name),
                "{step:?}"
            );
            assert!(workflow.roles.contains(&step.role) && workflow.stages.contains(&step.name));
            assert!(workflow.prompts.iter().any(|(name, _)| name.ends_with(&format!("/{}", step.prompt))));
        }
    }
}

#[test]
fn a_pass_names_the_tree_that_was_reviewed() {
    for workflow in ALL {
        let mut sim = Sim::of(workflow.name);
        let ending = sim.play(clean).ending.unwrap();
        assert_eq!((ending.tree, ending.recommends_merge), (Some(sim.tree()), true));
    }
}

#[test]
fn a_clean_run_takes_the_fewest_agent_runs_that_are_promised() {
    for workflow in ALL {
        let mut sim = if workflow.builds { Sim::pending(workflow.name) } else { Sim::of(workflow.name) };
        sim.play(clean);
        assert_eq!(sim.steps.len() as u32, *(workflow.agent_runs)(&sim.brief.config).start());
    }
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
fn untrusted_checks_wait_for_the_person() {
    let mut sim = Sim::of("iterative-review");
    sim.checks = Some(Checked::Untrusted);
    let progress = sim.play(clean);
    assert_ends(&progress, Outcome::Blocked, "not trusted");
    sim.checks = None;
    sim.answer(&progress, Choice::Retry);
    assert_ends(&sim.play(clean), Outcome::Passed, "");
}

#[test]
fn what_is_not_a_report() {
    let flaw = |expects: Expects, mut report: serde_json::Value| {
        report["summary"] = report.get("summary").cloned().unwrap_or("Done".into());
        serde_json::from_value(report)
            .map_err(|error| error.to_string())
            .and_then(|it| expects.check(&it))
            .unwrap_err()
    };
    let with = |more| finding_with("high", &more);
    let outcome = |id, result| json!({ "findingId": id, "result": result });
    for (expects, report, words) in [
        (Expects::Summary, json!({ "summary": " " }), "summary"),
        (Expects::Document, json!({ "document": "" }), "document"),
        (Expects::Findings, json!({}), "findings"),
        (Expects::Findings, finding("severe"), "critical"),
        (Expects::Findings, with(json!({ "confidence": 90 })), "0 to 1"),
        (Expects::Findings, with(json!({ "line": 0 })), "line"),
        (Expects::Findings, with(json!({ "why": "" })), "why"),
        (Expects::Findings, with(json!({ "file": "/src/a.rs" })), "root"),
        (
            Expects::Findings,
            with(json!({ "repro": { "command": "x", "file": "../x", "test": "x" } })),
            "inside",
        ),
        (
            Expects::Findings,
            with(json!({ "repro": { "command": "x", "file": FILE, "test": "x" } })),
            "replace",
        ),
        (
            Expects::Perspectives(2),
            json!({ "findings": [], "perspectives": [{ "number": 1, "note": "x" }] }),
            "[2]",
        ),
        (Expects::Fixes(vec![1, 2]), json!({ "outcomes": [outcome(1, "fixed")] }), "[2]"),
        (Expects::Fixes(vec![1]), json!({ "outcomes": [outcome(1, "pass")] }), "fixed"),
        (Expects::Verdicts(vec![1]), json!({ "outcomes": [outcome(7, "pass")] }), "no finding 7"),
        (Expects::Verdicts(vec![1]), json!({ "outcomes": [outcome(1, "fail"), outcome(1, "pass")] }), "two"),
    ] {
        let flaw = flaw(expects, report);
        assert!(flaw.contains(words), "{flaw} lacks {words}");
    }
}

#[test]
fn an_agents_words_stay_in_their_cell_of_the_report() {
    let hostile = finding_with("low", &json!({ "issue": "a | b\n# c <img src=x> ![](y)" }));
    let report = Sim::of("code-production").play(only(|step| step.name == "critic", hostile)).to_markdown();
    assert!(report.contains(r"| a \| b # c \<img src=x> !\[](y) |"), "{report}");
}
