use serde_json::json;

use super::sim::*;

const NAME: &str = "code-production";

fn at(name: &'static str) -> impl FnMut(&Step) -> bool {
    move |step| step.name == name
}

fn hotfix(files: &[(&str, String)]) -> (Sim, Progress) {
    let mut sim = Sim::pending(NAME);
    sim.brief.is_hotfix = true;
    let progress = sim.play(|step, all| {
        all.extend(
            files
                .iter()
                .filter(|_| step.name == "implement")
                .map(|(path, text)| ((*path).to_owned(), text.clone())),
        );
        json!({})
    });
    (sim, progress)
}

#[test]
fn the_stages_run_in_order_and_end_in_a_note() {
    let mut sim = Sim::pending(NAME);
    let progress = sim.play(only(at("critic"), finding("low")));
    assert_ends(&progress, Outcome::Passed, "critic: APPROVE");
    assert_eq!(sim.story(), "research design implement critic security");
    assert_eq!((progress.path, sim.filed.len()), (Some(Path::Full), 0));
    let note = sim.hand_off.unwrap();
    assert!(["## Spec", "## Interface", "once too often"].iter().all(|part| note.contains(part)), "{note}");
}

#[test]
fn a_failed_gate_is_repeated_three_times_with_its_failure_and_then_asks() {
    for (stage, report, words) in [
        ("research", json!({ "document": "See `src/none.rs`." }), "cites no file"),
        ("research", json!({ "meddled": true }), "changed files"),
        ("design", json!({ "meddled": true }), "changed files"),
        ("design", json!({ "document": "```\nif (x) { y }\n```" }), "holds logic"),
        ("implement", json!({ "idle": true }), "No file was changed"),
    ] {
        let mut sim = Sim::pending(NAME);
        let progress = sim.play(only(at(stage), report));
        assert_ends(&progress, Outcome::Blocked, stage);
        assert_eq!((sim.count(stage), sim.steps.last().unwrap().name), (4, stage));
        assert!(material(sim.last(stage)).contains(words), "{words}");
        sim.answer(&progress, Choice::Retry);
        assert_ends(&sim.play(clean), Outcome::Passed, "");
    }
}

#[test]
fn finding_nothing_is_a_valid_spec() {
    let mut sim = Sim::pending(NAME);
    sim.play(only(at("research"), json!({ "document": "No prior implementation found." })));
    assert_eq!(sim.count("research"), 1);
}

#[test]
fn no_critic_starts_while_the_checks_fail() {
    let mut sim = Sim::pending(NAME);
    sim.checks = Some(Checked::Failed("raw failure".into()));
    assert_ends(&sim.play(clean), Outcome::Blocked, "implement");
    assert_eq!(sim.story(), "research design implement implement implement implement");
    assert!(material(sim.last("implement")).contains("raw failure"));
}

#[test]
fn with_no_checks_it_asks_for_some() {
    let mut sim = Sim::pending(NAME);
    sim.checks = Some(Checked::NotConfigured);
    let progress = sim.play(clean);
    assert_ends(&progress, Outcome::Blocked, "no checks");
    assert_eq!((sim.count("critic"), progress.steps.last().unwrap().state), (0, StepState::NotRun));
}

/// Up to the question about the implementer's change to the interface.
fn amended(is_idle: bool) -> (Sim, Progress) {
    let mut sim = Sim::pending(NAME);
    let document = "MARK\n```\n// MARK\nfn wider(x: u64);\nMARK\n```\nMARK";
    let asked =
        sim.play(only(at("implement"), json!({ "summary": "MARK", "document": document, "idle": is_idle })));
    assert_ends(&asked, Outcome::Blocked, "change the interface");
    assert!(asked.question.as_ref().unwrap().code.as_ref().unwrap().contains("fn wider"));
    assert_eq!(sim.story(), "research design implement");
    (sim, asked)
}

#[test]
fn the_critic_gets_four_things_and_none_of_the_implementers_words() {
    for choice in [Choice::Accept, Choice::Retry] {
        let (mut sim, asked) = amended(false);
        sim.answer(&asked, choice);
        assert_ends(&sim.play(clean), Outcome::Passed, "");
        for reviewer in ["critic", "security"].map(|name| sim.last(name)) {
            let headings = Vec::from_iter(reviewer.material.iter().map(|(heading, _)| *heading));
            assert_eq!(headings, ["Spec", "Interface", "What the checks printed"]);
            let text = material(reviewer);
            assert!(text.contains("raw output") && !text.contains("MARK") && !text.contains("request"));
            assert!(
                matches!(&reviewer.access, Access::Sealed { tree: Some(tree), diff: Some(_) } if *tree == sim.tree())
            );
        }
    }
}

#[test]
fn a_change_to_the_interface_waits_for_the_person_and_the_designer_writes_it_in() {
    for (is_idle, choice, rest, told) in [
        (false, Choice::Accept, "design critic security", "design"),
        (true, Choice::Accept, "design implement critic security", "design"),
        (false, Choice::Retry, "implement critic security", "implement"),
    ] {
        let (mut sim, asked) = amended(is_idle);
        sim.answer(&asked, choice);
        sim.play(only(at("design"), json!({ "document": "The new interface" })));
        assert_eq!(sim.story(), format!("research design implement {rest}"));
        assert!(["fn wider", "Because"].iter().all(|words| material(sim.last(told)).contains(words)));
        assert_eq!(material(sim.last("critic")).contains("The new interface"), choice == Choice::Accept);
    }
}

#[test]
fn a_hotfix_has_no_interface_to_ask_about() {
    let mut sim = Sim::pending(NAME);
    sim.brief.is_hotfix = true;
    let progress = sim.play(only(at("implement"), json!({ "document": "```\nMARK\n```" })));
    assert_ends(&progress, Outcome::Passed, "");
    assert!(!material(sim.last("critic")).contains("MARK"));
}

#[test]
fn the_verdicts_are_computed_from_the_findings() {
    for (role, severity, outcome, words, is_filed) in [
        ("critic", "medium", Outcome::Passed, "critic: APPROVE", false),
        ("critic", "high", Outcome::Passed, "critic: WARN", true),
        ("critic", "critical", Outcome::Blocked, "BLOCK", false),
        ("security", "low", Outcome::Passed, "", false),
        ("security", "medium", Outcome::Passed, "", true),
        ("security", "high", Outcome::Blocked, "BLOCK", false),
        ("security", "critical", Outcome::Blocked, "BLOCK", false),
    ] {
        let mut sim = Sim::pending(NAME);
        assert_ends(&sim.play(only(at(role), finding(severity))), outcome, words);
        assert_eq!(sim.filed == [1], is_filed, "{role} {severity}");
        assert_eq!(sim.count("implement"), 1, "nothing is retried unasked");
    }
}

#[test]
fn a_block_waits_for_one_of_the_persons_choices() {
    for (choice, outcome, rest) in [
        (Choice::Retry, Outcome::Passed, " implement critic security"),
        (Choice::Redesign, Outcome::Passed, " design implement critic security"),
        (Choice::Override, Outcome::Passed, " security"),
        (Choice::Abandon, Outcome::Stopped, ""),
    ] {
        let mut sim = Sim::pending(NAME);
        let blocked = sim.play(only(at("critic"), finding("critical")));
        assert_eq!(blocked.question.as_ref().unwrap().findings, [1]);
        sim.answer(&blocked, choice);
        let progress = sim.play(clean);
        assert_ends(&progress, outcome, "");
        assert_eq!(sim.story(), format!("research design implement critic{rest}"));
        let (finding, ending) = (&progress.findings[0], progress.ending.as_ref().unwrap());
        match choice {
            Choice::Override => {
                assert_eq!(finding.note.as_deref(), Some("Because"));
                assert_eq!(objection(&progress).unwrap(), "the person overrode finding 1");
                assert_eq!(ending.reason, "It went on only because the person overrode finding 1.");
            }
            Choice::Retry => assert!(material(sim.last("implement")).contains("once too often")),
            Choice::Redesign => assert!(material(sim.last("design")).contains("once too often")),
            _ => {}
        }
    }
}

#[test]
fn a_reproduced_block_stands_until_its_repro_passes_whatever_the_next_critic_says() {
    let mut sim = Sim::pending(NAME);
    let blocked = sim.play(only(at("critic"), finding_with("critical", &repro("test"))));
    sim.answer(&blocked, Choice::Retry);
    let again = sim.play(clean);
    assert_ends(&again, Outcome::Blocked, "BLOCK");
    sim.answer(&again, Choice::Retry);
    append(&mut sim.files, FILE, "mended");
    assert_eq!(sim.play(clean).findings[0].state, FindingState::Fixed);
}

#[test]
fn a_misunderstanding_returns_to_research_once_the_person_agrees() {
    let mut sim = Sim::pending(NAME);
    let progress = sim.play(only(at("implement"), json!({ "misunderstood": "It means uploads" })));
    assert_eq!((progress.outcome(), sim.count("research")), (Some(Outcome::Blocked), 1));
    sim.answer(&progress, Choice::Research);
    sim.play(clean);
    assert_eq!(sim.story(), "research design implement research design implement critic security");
    assert!(material(sim.last("research")).contains("It means uploads"));
}

#[test]
fn the_design_critic_reads_the_interface_alone() {
    let mut sim = Sim::pending(NAME).set("design_critic = true");
    let mut is_first = true;
    sim.play(only(|step| step.prompt == "design-critic" && std::mem::take(&mut is_first), finding("high")));
    assert_eq!(sim.story(), "research design critic design critic implement critic security");
    assert_eq!((&sim.steps[2].access, sim.steps[2].material.len()), (&Access::NOTHING, 1));
}

#[test]
fn work_that_exists_is_planned_from_its_base_and_not_written_again() {
    let mut sim = Sim::of(NAME);
    sim.play(clean);
    assert_eq!(sim.story(), "research design critic security");
    let base = Access::Sealed { tree: Some(crate::test_changes::object_id("base")), diff: None };
    assert!(sim.steps[..2].iter().all(|step| step.access == base));
}

#[test]
fn a_change_with_no_code_needs_no_agent() {
    let mut sim = Sim::pending(NAME);
    sim.brief.is_built = true;
    append(&mut sim.files, "README.md", "Words");
    let progress = sim.play(clean);
    assert_eq!(
        (progress.outcome(), progress.path, sim.story()),
        (Some(Outcome::Passed), Some(Path::DocsOnly), String::new())
    );
}

#[test]
fn a_hotfix_is_two_files_and_twenty_lines_apart_from_tests() {
    let (sim, progress) =
        hotfix(&[("src/c.rs", lines(10)), ("src/d.rs", lines(10)), ("tests/e.rs", lines(99))]);
    assert_eq!((sim.story().as_str(), progress.path), ("implement critic security", Some(Path::Hotfix)));
    assert_eq!(sim.last("critic").material[0], ("Spec", "The request".to_owned()));

    let one = |path| vec![(path, lines(1))];
    for files in [
        vec![("src/c.rs", lines(10)), ("src/d.rs", lines(11))],
        [one("src/c.rs"), one("src/d.rs"), one("src/e.rs")].concat(),
        one("src/auth/user.rs"),
        one("src/crypto.rs"),
        one("migrations/1.sql"),
        one(".github/workflows/ci.yml"),
        vec![("src/c.rs", "serde_json::from_str(x)\n".to_owned())],
    ] {
        let (sim, progress) = hotfix(&files);
        assert_eq!(sim.story(), "implement research design critic security", "{files:?}");
        assert_eq!(progress.path, Some(Path::Full));
    }
    assert_eq!(hotfix(&one("src/author.rs")).1.path, Some(Path::Hotfix));
}

#[test]
fn a_blocked_hotfix_stays_one_unless_it_is_sent_back_to_be_designed() {
    for (choice, path, rest) in [
        (Choice::Retry, Path::Hotfix, "implement critic security"),
        (Choice::Redesign, Path::Full, "research design implement critic security"),
    ] {
        let mut sim = Sim::pending(NAME);
        sim.brief.is_hotfix = true;
        let blocked = sim.play(only(at("critic"), finding_with("critical", &json!({ "line": 10 }))));
        sim.answer(&blocked, choice);
        assert_eq!((sim.play(clean).path, sim.story()), (Some(path), format!("implement critic {rest}")));
    }
}

#[test]
fn a_stage_that_has_given_up_can_be_sent_back_to_research() {
    let mut sim = Sim::pending(NAME);
    let blocked = sim.play(only(at("design"), json!({ "meddled": true })));
    sim.answer(&blocked, Choice::Research);
    sim.steps.clear();
    sim.play(clean);
    assert_eq!(sim.story(), "research design implement critic security");
}

#[test]
fn a_block_whose_findings_are_dismissed_needs_no_new_code() {
    let (grave, slight) =
        (claim("critical", &json!({})), claim("low", &json!({ "line": 1, "issue": "Odd" })));
    let mut sim = Sim::of(NAME);
    let blocked = sim.play(only(at("critic"), json!({ "findings": [grave, slight] })));
    sim.dismissed.push(serde_json::from_value(grave).unwrap());
    sim.answer(&blocked, Choice::Retry);
    assert_ends(&sim.play(clean), Outcome::Passed, "");
    assert_eq!(sim.story(), "research design critic security");
}

#[test]
fn work_that_is_half_done_or_empty_is_still_to_be_implemented() {
    let (mut half_done, mut empty) = (Sim::of(NAME), Sim::pending(NAME));
    (half_done.brief.is_built, empty.brief.is_built) = (false, true);
    for mut sim in [half_done, empty] {
        assert_ends(&sim.play(only(at("implement"), json!({ "idle": true }))), Outcome::Blocked, "implement");
        assert_eq!(sim.story(), "research design implement implement implement implement");
    }
}

#[test]
fn the_promised_agent_runs_span_a_clean_run_and_one_that_barely_passes_each_gate() {
    for (settings, design_failure) in [("", "design"), ("design_critic = true", "design-critic")] {
        let runs = |failures: usize| {
            let (mut sim, mut tries) = (Sim::pending(NAME).set(settings), Vec::new());
            let progress = sim.play(|step, _| {
                tries.push(step.prompt);
                match step.prompt {
                    prompt if tries.iter().filter(|it| **it == prompt).count() > failures => json!({}),
                    "implement" => json!({ "idle": true }),
                    prompt if prompt != "research" && prompt != design_failure => json!({}),
                    "design-critic" => finding("high"),
                    _ => json!({ "meddled": true }),
                }
            });
            assert_ends(&progress, Outcome::Passed, "");
            let failed = progress.steps.iter().filter(|step| step.state == StepState::Failed);
            assert_eq!(failed.count(), 3 * failures);
            sim.steps.len() as u32
        };
        let sim = Sim::pending(NAME).set(settings);
        assert_eq!(runs(0)..=runs(3), (sim.workflow.agent_runs)(&sim.brief.config));
    }
}
