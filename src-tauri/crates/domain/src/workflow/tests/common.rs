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
fn a_step_that_was_killed_while_alone_gets_no_third_try() {
    let mut sim = Sim::of("code-production");
    let progress = sim.play(|_, _| json!("killed"));
    assert_eq!((progress.outcome(), sim.steps.len()), (Some(Outcome::Failed), 2));
}

#[test]
fn a_stored_report_that_is_not_what_its_step_expects_counts_for_nothing() {
    let mut sim = Sim::of("iterative-review");
    sim.play(clean);
    let report = Report { summary: "Done".into(), ..Report::default() };
    sim.journal.insert("002-review-correctness".into(), Answer::Reported { report, meddled: false });
    sim.play(clean);
    assert_eq!(Vec::from_iter(sim.steps[5..].iter().map(|step| step.role)), ["correctness"]);
}

#[test]
fn a_project_can_set_only_roles_that_exist() {
    let read = |role| toml_edit::de::from_str::<WorkflowConfig>(&format!("roles.{role}.model = 'm'"));
    assert_eq!(read("critic").unwrap().roles["critic"].model.as_deref(), Some("m"));
    assert!(read("critik").unwrap_err().to_string().contains("there is no role"));
}

#[test]
fn a_step_is_told_what_to_hand_in() {
    for (expects, words) in [(Expects::Summary, "`summary`"), (Expects::Perspectives(12), "each of 1 to 12")]
    {
        let text = expects.instructions();
        assert!(text.contains(words) && text.contains("report_submit"), "{text}");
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
        let progress = sim.play(clean);
        let ending = progress.ending.clone().unwrap();
        assert_eq!((ending.tree, objection(&progress)), (Some(sim.tree()), None));
        assert_eq!(ending.revision, Some(crate::RevisionNumber(2)));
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
        (Expects::Findings, with(repro(" ")), "command"),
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
        (Expects::Merged(2), json!({ "outcomes": [outcome(1, "duplicate")] }), "sameAs"),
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
    let report = markdown(&Sim::of("code-production").play(only(|step| step.name == "critic", hostile)));
    assert!(report.contains(r"| a \| b # c \<img src=x> !\[](y) |"), "{report}");
}
