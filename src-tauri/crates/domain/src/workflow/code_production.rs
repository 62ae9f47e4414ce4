//! `code-production`: builds a task through research, design, implementation, tests, a critic and security.

use super::documents::{code_of, logic_in, path_like_words};
use super::identity::Group;
use super::markdown::{fenced, table};
use super::run::{Flow, Halt, Reported, Run, need};
use super::{
    Access, Answer, Checked, Choice, Claim, Due, Expects, Finding, FindingId, FindingState, Path, Report,
    Request, RunDecision, RunEnding, Severity, Step, Work, Workflow, prompts,
};
use crate::RepoPath;

/// How often a stage is repeated for a failed gate.
const REPEATS: u32 = 3;
const MOST_CITED: usize = 200;
const NOTHING_FOUND: &str = "no prior implementation found";
const SPEC: &str = "Spec";
const INTERFACE: &str = "Interface";
const AMENDMENT: &str = "An accepted change to the interface";

pub(super) const WORKFLOW: Workflow = Workflow {
    name: "code-production",
    summary: "Builds a task through six gates: a spec, an interface, the code, its tests, an isolated critic and security.",
    stages: &["research", "design", "implement", "checks", "critic", "security"],
    roles: &["research", "design", "implement", "critic", "security"],
    options: &["hotfix"],
    prompts: prompts!("code-production": "research", "design", "design-critic", "implement", "critic", "security"),
    builds: true,
    agent_runs: |config| {
        5 + u32::from(config.design_critic)..=(3 + u32::from(config.design_critic)) * (1 + REPEATS) + 2
    },
    most_rounds: |_| None,
    play,
};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Research,
    Design,
    Implement,
    /// The test gate, the critic and security, all on one tree.
    Judge,
}

enum Gate {
    Go(Stage),
    /// The stage to repeat, and the raw failure.
    Failed(Stage, String),
    /// The person has sent the run back to a stage, with this feedback for its agent.
    SentBack(Stage, String),
    /// The person has accepted a change to the interface, which the designer is to write into it.
    Amended {
        is_built: bool,
    },
    Passed(RunEnding),
}

fn play(run: &mut Run) -> Flow<RunEnding> {
    run.begin_round();
    run.progress.path = Some(if run.brief.is_hotfix { Path::Hotfix } else { Path::Full });
    let start = run.survey()?;
    let mut is_built = run.brief.is_built && !start.is_empty();
    let mut stage = if is_built && (run.brief.is_hotfix || !start.has_code()) {
        Stage::Judge
    } else if run.brief.is_hotfix {
        Stage::Implement
    } else {
        Stage::Research
    };
    let mut feedback = String::new();
    let mut repeats = [0; 3];
    loop {
        let gate = match stage {
            Stage::Research => research(run, &start, &feedback)?,
            Stage::Design => {
                design(run, &start, &feedback, if is_built { Stage::Judge } else { Stage::Implement })?
            }
            Stage::Implement => implement(run, &feedback)?,
            Stage::Judge => judge(run)?,
        };
        is_built |= stage == Stage::Judge;
        let gate = match gate {
            Gate::Failed(stage, failure) => {
                run.fail_gate(&failure);
                repeats[stage as usize] += 1;
                if repeats[stage as usize] > REPEATS {
                    give_up(run, stage, &failure)?
                } else {
                    Gate::Failed(stage, failure)
                }
            }
            gate => gate,
        };
        (stage, feedback) = match gate {
            Gate::Go(next) => (next, String::new()),
            Gate::Failed(again, failure) => (again, failure),
            Gate::SentBack(to, feedback) => {
                run.begin_round();
                is_built = false;
                repeats = [0; 3];
                (to, feedback)
            }
            Gate::Amended { is_built: has_work } => {
                is_built = has_work;
                (Stage::Design, String::new())
            }
            Gate::Passed(ending) => return hand_off(run, &ending).map(|()| ending),
        };
    }
}

/// A planning step. It sees only the base, so that an existing change can't influence its own spec.
fn planning(name: &'static str, start: &Work, feedback: &str) -> Step {
    let access = Access::Sealed { tree: Some(start.content.base.clone()), diff: None };
    Step::new(name, name, access, Expects::Document).with("Why this stage is repeated", feedback)
}

fn research(run: &mut Run, start: &Work, feedback: &str) -> Flow<Gate> {
    let Reported { report, meddled } =
        run.agent(planning("research", start, feedback).with("The task", &run.brief.request))?;
    let spec = report.document.unwrap_or_default();
    let cited =
        path_like_words(&spec).take(MOST_CITED).map(|word| (RepoPath::from_display(word), None)).collect();
    let is_grounded = run.locate(&start.content.base, cited)?.contains(&true)
        || spec.to_lowercase().contains(NOTHING_FOUND);
    let failure = if meddled {
        "Research changed files, which it may not.".to_owned()
    } else if !is_grounded {
        format!("The spec cites no file that exists, and doesn't say \"{NOTHING_FOUND}\".")
    } else {
        run.keep(SPEC, &spec);
        return Ok(Gate::Go(Stage::Design));
    };
    Ok(Gate::Failed(Stage::Research, failure))
}

fn design(run: &mut Run, start: &Work, feedback: &str, next: Stage) -> Flow<Gate> {
    let mut step = planning("design", start, feedback).with(SPEC, run.document(SPEC));
    let amendment = run.document(AMENDMENT);
    if !amendment.is_empty() {
        step = step.with(INTERFACE, run.document(INTERFACE)).with(AMENDMENT, amendment);
    }
    let Reported { report, meddled } = run.agent(step)?;
    if let Some(gate) = doubt(run, &report)? {
        return Ok(gate);
    }
    let interface = report.document.unwrap_or_default();
    if meddled {
        return Ok(Gate::Failed(Stage::Design, "Design changed files, which it may not.".to_owned()));
    }
    if let Some(line) = logic_in(&interface) {
        return Ok(Gate::Failed(Stage::Design, format!("The interface holds logic: `{line}`")));
    }
    if run.brief.config.design_critic {
        let step =
            Step::new("critic", "critic", Access::NOTHING, Expects::Findings).prompted_by("design-critic");
        let claims = run.agent(step.with(INTERFACE, &interface))?.report.findings.unwrap_or_default();
        let faults = Vec::from_iter(
            claims.iter().filter(|claim| claim.is_serious()).map(|claim| format!("- {}", claim.issue)),
        );
        if !faults.is_empty() {
            return Ok(Gate::Failed(
                Stage::Design,
                format!("A critic found faults in the interface:\n\n{}", faults.join("\n")),
            ));
        }
    }
    run.keep(INTERFACE, &interface);
    run.progress.documents.retain(|document| document.name != AMENDMENT);
    Ok(Gate::Go(next))
}

fn implement(run: &mut Run, feedback: &str) -> Flow<Gate> {
    let before = run.survey()?;
    let open = run.in_state(FindingState::Open);
    let step = Step::new("implement", "implement", Access::Worktree, Expects::Summary)
        .with("The task", &run.brief.request)
        .with(SPEC, run.document(SPEC))
        .with(INTERFACE, run.document(INTERFACE))
        .with("Findings to mend", run.describe(&open))
        .with("Why this stage is repeated", feedback);
    let report = run.agent(step)?.report;
    if let Some(gate) = doubt(run, &report)? {
        return Ok(gate);
    }
    let after = run.survey()?;
    let is_built = after.content != before.content && !after.is_empty();
    let declared = code_of(report.document.as_deref().unwrap_or_default());
    // A hotfix has no interface to change.
    if !declared.trim().is_empty() && !run.document(INTERFACE).is_empty() {
        return amend(run, &declared, is_built);
    }
    if !is_built {
        return Ok(Gate::Failed(
            Stage::Implement,
            format!("No file was changed.\n\n{feedback}").trim_end().to_owned(),
        ));
    }
    Ok(Gate::Go(Stage::Judge))
}

/// Asks the person about the implementer's change to the interface. The implementer's text goes only to the person and
/// the designer. The critic reads what the designer writes.
fn amend(run: &mut Run, declared: &str, is_built: bool) -> Flow<Gate> {
    let text = "The implementer asks to change the interface. A retry has it keep to the present one.";
    let choices = [Choice::Accept, Choice::Retry];
    let decision = run.ask_about("interface", text, Some(declared.to_owned()), &choices, Vec::new())?;
    let change = fenced("", declared);
    if decision.choice == Choice::Accept {
        let words =
            decision.reason.map(|reason| format!("\n\nThe person says: {reason}")).unwrap_or_default();
        run.keep(AMENDMENT, &format!("{change}{words}"));
        return Ok(Gate::Amended { is_built });
    }
    let refusal =
        format!("The person refused this change to the interface. Take it out of the code.\n\n{change}");
    Ok(sent_back(run, decision, Stage::Implement, &refusal))
}

fn judge(run: &mut Run) -> Flow<Gate> {
    let work = run.survey()?;
    if work.is_empty() {
        return Ok(Gate::Failed(Stage::Implement, "The task has no change.".to_owned()));
    }
    if !work.has_code() {
        run.progress.path = Some(Path::DocsOnly);
        for id in run.in_state(FindingState::Open) {
            run.finding(id).set(FindingState::Noted, "The change no longer has any code.");
        }
        let reason = "The change is only docs, logic-free config or dependency bumps, so no gate applies.";
        return Ok(Gate::Passed(run.pass(&work, reason, &Checked::NotConfigured)));
    }
    let output = loop {
        match run.checks(&work)? {
            Checked::Passed(output) => break output,
            Checked::Failed(output) => return Ok(Gate::Failed(Stage::Implement, output)),
            _ => run.ask(
                "The project has no checks, so the test gate can't run. Add some, then retry.",
                &[Choice::Retry],
                Vec::new(),
            )?,
        };
    };
    if let Some(why) = work.why_no_hotfix().filter(|_| run.progress.path == Some(Path::Hotfix)) {
        run.note(format!("The change is no hotfix, because {why}. The full path runs."));
        run.progress.path = Some(Path::Full);
        return Ok(Gate::Go(Stage::Research));
    }

    let mut verdicts = Vec::new();
    for (role, blocking, filed) in
        [("critic", Severity::Critical, Severity::High), ("security", Severity::High, Severity::Medium)]
    {
        let found = review(run, &work, role, &output)?;
        let is_blocked = found.iter().any(|id| run.finding(*id).claim.severity <= blocking);
        if is_blocked && let Some(gate) = block(run, &work, role, &found, blocking)? {
            return Ok(gate);
        }
        let found =
            Vec::from_iter(found.into_iter().filter(|id| run.finding(*id).state != FindingState::Dismissed));
        let gravest = found.iter().map(|id| run.finding(*id).claim.severity).min();
        for id in found {
            if run.finding(id).state == FindingState::Open {
                run.finding(id).set(FindingState::Noted, "");
            }
            if run.finding(id).claim.severity == filed {
                run.file(id)?;
            }
        }
        let verdict = if gravest == Some(Severity::High) { "WARN" } else { "APPROVE" };
        verdicts.push(format!("{role}: {verdict}"));
    }
    let reason = format!("Every gate was passed ({}).", verdicts.join("; "));
    Ok(Gate::Passed(run.pass(&work, reason, &Checked::Passed(output))))
}

/// Runs one reviewer on the spec, the interface, the files with their diff, and the checks' output. Returns that
/// reviewer's findings that are still open.
fn review(run: &mut Run, work: &Work, role: &'static str, output: &str) -> Flow<Vec<FindingId>> {
    let spec =
        Some(run.document(SPEC)).filter(|spec| !spec.is_empty()).unwrap_or_else(|| run.brief.request.clone());
    let access = Access::Sealed { tree: Some(work.content.tree.clone()), diff: Some(work.content.clone()) };
    let step = Step::new(role, role, access, Expects::Findings)
        .with(SPEC, spec)
        .with(INTERFACE, run.document(INTERFACE))
        .with("What the checks printed", output);
    let report = run.agent(step)?.report;
    let found =
        run.admit(work, &Vec::from_iter(report.claims(role).map(|claim| Group(vec![claim]))), Some(role))?;

    let mut standing = Vec::new();
    for id in run.in_state(FindingState::Open) {
        let Finding { reporters, tree, .. } = run.finding(id);
        if !found.contains(&id) && *reporters == [role] && *tree != work.content.tree {
            run.confirm_fix(id, work, "A fresh reviewer did not find it again.")?;
        }
        let finding = run.finding(id);
        if finding.stands() && finding.reporters == [role] {
            standing.push(id);
        }
    }
    Ok(standing)
}

/// Asks the person about a BLOCK verdict. `None` if they override it, or have dismissed every blocking finding.
fn block(
    run: &mut Run,
    work: &Work,
    role: &str,
    found: &[FindingId],
    blocking: Severity,
) -> Flow<Option<Gate>> {
    let is_misread = |claim: &Claim| claim.category.to_lowercase().starts_with("requirement");
    let mut choices = vec![Choice::Retry, Choice::Redesign, Choice::Override];
    if found.iter().any(|id| is_misread(&run.finding(*id).claim)) {
        choices.push(Choice::Research);
    }
    run.fail_gate("Its verdict is BLOCK.");
    let decision = run.ask(&format!("The {role} step's verdict is BLOCK."), &choices, found.to_vec())?;
    run.heed_dismissals()?;
    let found = &Vec::from_iter(found.iter().copied().filter(|id| run.finding(*id).stands()));
    let is_cleared =
        decision.choice == Choice::Retry && found.iter().all(|id| run.finding(*id).claim.severity > blocking);
    if !is_cleared && decision.choice != Choice::Override {
        let findings = if decision.choice == Choice::Retry { String::new() } else { run.describe(found) };
        return Ok(Some(sent_back(
            run,
            decision,
            Stage::Implement,
            &format!("The {role} step blocked it.\n\n{findings}"),
        )));
    }
    if run.survey()?.content != work.content {
        run.note("The files were changed while it waited, so the gates judge them again.");
        return Ok(Some(Gate::Go(Stage::Judge)));
    }
    for id in found {
        if run.finding(*id).claim.severity <= blocking {
            run.finding(*id).set(FindingState::Overridden, decision.reason.clone().unwrap_or_default());
        }
    }
    Ok(None)
}

/// Asks the person if the report says that the spec misread the task. `None` means that the run goes on.
fn doubt(run: &mut Run, report: &Report) -> Flow<Option<Gate>> {
    let Some(how) = report.misunderstood.as_ref().filter(|how| !how.trim().is_empty()) else {
        return Ok(None);
    };
    let text = format!("An agent thinks that a requirement was misunderstood: {how}");
    let decision = run.ask(&text, &[Choice::Research, Choice::Override], Vec::new())?;
    Ok((decision.choice == Choice::Research).then(|| sent_back(run, decision, Stage::Research, &text)))
}

fn give_up(run: &mut Run, stage: Stage, failure: &str) -> Flow<Gate> {
    let choices: &[_] = match stage {
        Stage::Research => &[Choice::Retry],
        Stage::Design => &[Choice::Retry, Choice::Research],
        Stage::Implement | Stage::Judge => &[Choice::Retry, Choice::Redesign, Choice::Research],
    };
    let name = WORKFLOW.stages[stage as usize];
    let decision = run.ask(
        &format!("The {name} stage has failed its gate {} times.", REPEATS + 1),
        choices,
        Vec::new(),
    )?;
    Ok(sent_back(run, decision, stage, failure))
}

fn sent_back(
    run: &mut Run,
    RunDecision { choice, reason }: RunDecision,
    retried: Stage,
    failure: &str,
) -> Gate {
    let stage = match choice {
        Choice::Research => Stage::Research,
        // A hotfix has no spec to design from.
        Choice::Redesign if run.document(SPEC).is_empty() => Stage::Research,
        Choice::Redesign => Stage::Design,
        _ => retried,
    };
    if stage != Stage::Implement {
        run.progress.path = Some(Path::Full);
    }
    let words = reason.map(|reason| format!("\n\nThe person says: {reason}")).unwrap_or_default();
    Gate::SentBack(stage, format!("{}{words}", failure.trim_end()))
}

fn hand_off(run: &mut Run, ending: &RunEnding) -> Flow<()> {
    let revision = ending.revision.expect("a pass is about a revision");
    let left = run
        .progress
        .findings
        .iter()
        .filter(|it| matches!(it.state, FindingState::Noted | FindingState::Overridden));
    let verdict = format!("`code-production` has ended on revision {revision}. {}", ending.reason);
    let mut parts = vec![verdict, "This is for whoever writes the docs.".to_owned()];
    parts.extend(table(left).map(|table| format!("## Findings that are not fixed\n\n{table}")));
    parts.extend(run.progress.documents.iter().map(|it| format!("## {}\n\n{}", it.name, it.text)));
    need!(run, "hand-off", Request::HandOff(revision, parts.join("\n\n")), Answer::Done => ())
}
