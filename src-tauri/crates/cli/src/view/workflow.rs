//! Workflows, and their runs.

use muster_api::{PlacedFinding, RunGlance, RunSummary, WorkflowInfo, WorkflowRun};
use muster_domain::workflow::{
    Choice, Claim, EndCause, Finding, FindingState, FindingSupport, Outcome, StepRecord, StepState, Tally,
    word,
};

use super::{cost, count, time};
use crate::page::{Page, Span, accent, bad, bold, dim, good, plain, waiting};

pub fn list(workflows: &[WorkflowInfo]) -> Page {
    let mut page = Page::default();
    for WorkflowInfo { name, summary, fewest_runs, most_runs, required, requirement, .. } in workflows {
        let standing = requirement.map(|it| format!(": {}", word(it))).unwrap_or_default();
        page.gap();
        page.line([
            bold(name),
            waiting(if *required { format!("  required{standing}") } else { String::new() }),
        ]);
        page.quote(2, plain, summary);
        page.line([dim(format!("  {fewest_runs} to {most_runs} agent runs, before retries"))]);
    }
    page
}

pub fn ledger(runs: &[RunSummary]) -> Page {
    let rows = runs.iter().map(|RunSummary { glance, task, started_at, usage, .. }| {
        let Tally { critical, high, medium, low } = glance.found;
        [
            accent(glance.id),
            dim(time(*started_at)),
            plain(format!("#{task}")),
            plain(&glance.workflow),
            outcome(glance),
            plain(glance.rounds),
            plain(format!("{critical}/{high}/{medium}/{low}")),
            plain(cost(usage)),
        ]
    });
    let headings = ["RUN", "STARTED", "TASK", "WORKFLOW", "OUTCOME", "ROUNDS", "C/H/M/L", "COST"];
    Page::table(headings, rows, "No runs yet. Start one with `muster workflow run NAME ID`.")
}

pub fn outcome(run: &RunGlance) -> Span {
    match run.outcome {
        None => accent(run.stage.as_ref().map_or("starting".to_owned(), |stage| format!("at {stage}"))),
        Some(Outcome::Passed) => run.qualified_pass().map_or(good("passed"), waiting),
        Some(Outcome::Blocked) => waiting("blocked"),
        Some(Outcome::CapReached) => waiting("reached its cap"),
        Some(Outcome::Failed) => bad("failed"),
        Some(Outcome::Stopped) => dim("stopped"),
    }
}

pub fn step(StepRecord { key, round, state, failures, .. }: &StepRecord) -> Page {
    let state = match state {
        StepState::Due => accent("due"),
        StepState::Done => good("done"),
        StepState::Failed => bad("failed"),
        StepState::NotRun => dim("not run"),
    };
    let mut page = Page::of([dim(format!("round {round}  ")), plain(format!("{key:<26}")), state]);
    for failure in failures {
        page.quote(4, dim, failure.lines().next().unwrap_or_default());
    }
    page
}

/// A run's outcome and findings, without its steps.
pub fn result(run: &WorkflowRun) -> Page {
    let RunSummary { glance, task, title, usage, .. } = &run.summary;
    let mut page = Page::of([
        accent(format!("Run {} ", glance.id)),
        bold(&glance.workflow),
        plain(format!(" on #{task} {title}")),
    ]);
    let revision = glance.revision.map(|number| format!(", on revision {number}")).unwrap_or_default();
    let rounds = match run.most_rounds {
        Some(most) => format!("round {} of {most}", glance.rounds),
        None => count(glance.rounds, "round"),
    };
    let effort = format!("{rounds}, {}, cost {}", count(usage.turns, "agent run"), cost(usage));
    page.line([plain("  "), outcome(glance), dim(format!("{revision} · {effort}"))]);
    page.quote(2, plain, glance.reason.as_deref().unwrap_or_default());
    match &run.objection {
        None => page.quote(2, good, "Merge recommended."),
        Some(objection) if glance.outcome == Some(Outcome::Passed) => {
            page.quote(2, waiting, &format!("Merge not recommended, as {objection}."));
        }
        Some(_) => {}
    }
    if let Some(code) = run.question.as_ref().and_then(|question| question.code.as_ref()) {
        page.quote(4, plain, code);
    }
    run.notes.iter().for_each(|note| page.quote(2, dim, note));
    run.findings.iter().for_each(|it| page.append(finding(it, it.claim.place())));
    page.append(Page::of([dim(format!("Next: {}", next_step(run)))]));
    page
}

/// The findings to show with a diff: those fixed or still a risk, each at its code's current position.
pub fn placed(findings: &[PlacedFinding]) -> Page {
    let mut shown = Vec::from_iter(
        findings.iter().filter(|it| it.finding.is_risk || it.finding.state == FindingState::Fixed),
    );
    shown.sort_by_key(|it| it.run);
    let mut page = Page::default();
    for of_run in shown.chunk_by(|a, b| a.run == b.run) {
        page.gap();
        page.line([accent(format!("Run {} ", of_run[0].run)), bold(&of_run[0].workflow)]);
        for PlacedFinding { finding: it, file, line, .. } in of_run {
            let file = file.as_ref().unwrap_or(&it.claim.file);
            page.append(finding(it, line.map_or(file.clone(), |line| format!("{file}:{line}"))));
        }
    }
    page
}

fn finding(finding: &Finding, place: String) -> Page {
    let Finding { id, claim, evidence, state, note, filed_as, reporters, .. } = finding;
    let tone = if finding.is_risk { bad } else { plain };
    let mut page = Page::of([
        accent(format!("{id} ")),
        tone(format!("{} ", word(claim.severity))),
        bold(place),
        if *evidence == FindingSupport::Reproduced {
            waiting("  reproduced")
        } else {
            dim(format!("  {}", word(evidence)))
        },
        dim(format!(
            " · {} · {}, from {}{}",
            word(state),
            claim.category,
            reporters.join(", "),
            filed_as.map(|task| format!(" · filed as #{task}")).unwrap_or_default()
        )),
    ]);
    let others = finding.other_claims().into_iter().map(|other| ("Also reported as: ", other));
    for (opening, Claim { issue, why, fix, .. }) in [("", claim)].into_iter().chain(others) {
        page.quote(4, plain, &format!("{opening}{issue}"));
        if finding.is_risk {
            page.quote(4, plain, &format!("Why: {why}\nFix: {fix}"));
        }
    }
    page.quote(4, dim, note.as_deref().unwrap_or_default());
    page
}

fn next_step(WorkflowRun { summary, question, live, .. }: &WorkflowRun) -> String {
    let id = summary.glance.id;
    let task = summary.task;
    match (summary.glance.outcome, question) {
        (_, Some(question)) => {
            let reason = if question.choices.contains(&Choice::Override) { " [-m REASON]" } else { "" };
            format!(
                "muster workflow answer {id} {}{reason}",
                Vec::from_iter(question.choices.iter().map(word)).join("|")
            )
        }
        (None, _) if live.iter().any(|step| !step.run.permissions.is_empty()) => {
            format!("muster permission list {task}")
        }
        (None, _) => format!("muster workflow show {id} --wait"),
        _ if summary.glance.can_resume() && summary.glance.cause == Some(EndCause::OverBudget) => {
            format!("muster budget raise {task}")
        }
        _ if summary.glance.can_resume() => format!("muster workflow resume {id}"),
        (Some(_), _) => format!("muster diff {task}"),
    }
}
