//! `iterative-review`: five reviewers, a filter and minimal fixes, until a round fixes nothing.

use super::finding::path_of;
use super::identity::Group;
use super::report::ReportVerdict;
use super::run::{Flow, Run};
use super::{
    Access, Checked, Expects, Finding, FindingId, FindingState, FindingSupport, Impact, Outcome, Report,
    RunEnding, Share, Step, Work, Workflow, WorkflowConfig, prompts,
};

const REVIEWERS: [&str; 5] = ["correctness", "security", "performance", "reliability", "quality"];
/// How much extra confidence a high-impact fix needs, where it is allowed at all.
const HIGH_IMPACT_COST: f64 = 0.15;
const MOST_FIXES: u32 = 2;
const TOO_WIDE: &str = "Blocked: High Impact";

pub(super) const WORKFLOW: Workflow = Workflow {
    name: "iterative-review",
    summary: "Five reviewers read the diff. What is serious, sure and small enough is fixed, and reviewed again.",
    stages: &["review", "fix", "checks"],
    roles: &["correctness", "security", "performance", "reliability", "quality", "fix"],
    options: &["maxIterations", "confidenceThreshold", "fixImpactLimit"],
    prompts: prompts!("iterative-review": "correctness", "security", "performance", "reliability", "quality", "fix"),
    builds: false,
    agent_runs: |config| 5..=config.max_iterations.get().saturating_mul(6).saturating_add(5),
    most_rounds: |config| Some(config.max_iterations.get()),
    play,
};

fn play(run: &mut Run) -> Flow<RunEnding> {
    let cap = run.brief.config.max_iterations.get();
    let mut seen = Vec::new();
    loop {
        // The review of the last round's fixes is part of that round.
        let is_past_the_cap = run.progress.rounds == cap;
        if !is_past_the_cap {
            run.begin_round();
        }
        let work = run.survey()?;
        seen.push(work.content.tree.clone());
        review(run, &work)?;

        let open = run.in_state(FindingState::Open);
        if let Some(id) = open.iter().find(|id| run.finding(**id).fixes >= MOST_FIXES) {
            return Ok(RunEnding::new(Outcome::Blocked, format!("Finding {id} has survived two fixes.")));
        }
        if open.is_empty() {
            return conclude(run, &work);
        }
        if is_past_the_cap {
            return Ok(RunEnding::new(
                Outcome::CapReached,
                format!("Findings are still open after round {cap}, the last."),
            ));
        }
        match fix(run, &open)? {
            Round::Fixed(after) if seen.contains(&after.content.tree) => {
                return Ok(RunEnding::new(
                    Outcome::Blocked,
                    "The fixes have led back to files that were seen before.",
                ));
            }
            Round::Fixed(_) | Round::Narrowed => {}
            Round::Barren => return conclude(run, &work),
        }
    }
}

fn conclude(run: &mut Run, work: &Work) -> Flow<RunEnding> {
    let checks = run.checks(work)?;
    let left = match run.progress.standing() {
        0 => return Ok(run.pass(work, "A round found nothing to fix.", &checks)),
        1 => "A finding that passed the filter is".to_owned(),
        many => format!("{many} findings that passed the filter are"),
    };
    Ok(RunEnding::new(Outcome::Blocked, format!("{left} left unfixed.")))
}

fn review(run: &mut Run, work: &Work) -> Flow<()> {
    let steps = REVIEWERS.map(|role| {
        let step = Step::new("review", role, Access::Copy(work.content.tree.clone()), Expects::Findings);
        step.prompted_by(role).with("The task", &run.brief.request)
    });
    let reports = run.agents(steps.into())?;
    let claims = REVIEWERS.iter().zip(&reports).flat_map(|(role, report)| report.claims(role));
    let claims = claims.filter(|(role, claim)| role != "quality" || claim.is_serious());

    let config = &run.brief.config;
    let earlier = run.progress.findings.clone();
    for id in run.admit(work, &Group::merging(claims), None)? {
        let before = earlier.iter().find(|finding| finding.id == id && finding.stands());
        let finding = run.finding(id);
        // A finding that passed the filter earlier is not filtered out now.
        match filtered_out(finding, work, config).filter(|_| before.is_none()) {
            _ if !finding.stands() => {}
            Some(why) => finding.set(FindingState::Noted, why),
            None if is_too_wide(finding, config) => finding.set(FindingState::Blocked, TOO_WIDE),
            None => {}
        }
    }
    Ok(())
}

fn filtered_out(finding: &Finding, work: &Work, config: &WorkflowConfig) -> Option<&'static str> {
    if !finding.claim.is_serious() {
        Some("It is neither critical nor high.")
    } else if !is_believed(finding, 0.0, config) {
        Some("Its confidence is below the threshold.")
    } else if !finding.claims().iter().any(|claim| work.covers(claim)) {
        Some("It is outside the diff.")
    } else {
        None
    }
}

fn is_too_wide(finding: &Finding, config: &WorkflowConfig) -> bool {
    let impact = finding.claim.impact;
    impact > config.fix_impact_limit
        || (impact == Impact::High && !is_believed(finding, HIGH_IMPACT_COST, config))
}

fn is_believed(finding: &Finding, cost: f64, config: &WorkflowConfig) -> bool {
    finding.evidence == FindingSupport::Reproduced
        || Share(finding.claim.confidence.0 - cost).reaches(config.confidence_threshold)
}

enum Round {
    Fixed(Work),
    /// The round was undone because one fix was too wide. The other fixes are still to be made.
    Narrowed,
    Barren,
}

fn fix(run: &mut Run, open: &[FindingId]) -> Flow<Round> {
    let before = run.survey()?;
    let was_passing = matches!(run.checks(&before)?, Checked::Passed(_));
    let step = Step::new("fix", "fix", Access::Worktree, Expects::Fixes(open.to_vec()))
        .with("The task", &run.brief.request)
        .with("How far a fix may reach", reach(run.brief.config.fix_impact_limit))
        .with("The findings", run.describe(open));
    let report = run.agent(step)?.report;
    let after = run.survey()?;
    // If a dependency was added, the whole round is undone below: reverting only the manifest would break the code.
    let dependencies = after.dependencies_since(&before);
    let after = if dependencies.is_empty() { confine(run, &before, after, &report, open)? } else { after };
    let claimed = run.claimed_fixes(&report, after.content != before.content);

    let config = &run.brief.config;
    let mut overreached = false;
    for ruling in &report.outcomes {
        let finding = run.finding(ruling.finding_id);
        finding.claim.impact = ruling.impact.unwrap_or(Impact::Low).max(finding.claim.impact);
        if is_too_wide(finding, config) {
            finding.set(FindingState::Blocked, TOO_WIDE);
            overreached |= ruling.result == ReportVerdict::Fixed;
        }
    }
    let added = format!("they added a dependency ({})", dependencies.join(", "));
    let fault = if after.content == before.content {
        return Ok(Round::Barren);
    } else if !dependencies.is_empty() {
        added.as_str()
    } else if claimed.is_empty() {
        "they fixed no finding"
    } else if overreached {
        "one was beyond the impact limit"
    } else if matches!(run.checks(&after)?, Checked::Failed(_)) && was_passing {
        "they broke the checks"
    } else {
        for id in claimed {
            run.finding(id).fixes += 1;
            run.confirm_fix(id, &after, report.ruling_on(id).map_or("", |ruling| &ruling.note))?;
        }
        return Ok(Round::Fixed(after));
    };
    run.restore(&before, after.changes_since(&before))?;
    run.note(format!("The edits of round {} were undone, because {fault}.", run.progress.rounds));
    for id in run.in_state(FindingState::Open).into_iter().filter(|id| claimed.contains(id)) {
        run.finding(id).set(FindingState::Open, format!("The round's edits were undone, because {fault}."));
    }
    Ok(if overreached && !run.in_state(FindingState::Open).is_empty() {
        Round::Narrowed
    } else {
        Round::Barren
    })
}

fn reach(limit: Impact) -> &'static str {
    match limit {
        Impact::Low => "Inside one function, whose signature stays. Decline a finding whose fix needs more.",
        Impact::Medium => {
            "Inside one module, whose public interface stays. Decline a finding whose fix needs more."
        }
        Impact::High => "Across modules and into a public interface, where no narrower fix will do.",
    }
}

/// Reverts edits to files outside the diff, except for the repros and for edits that the checks need to pass.
fn confine(run: &mut Run, before: &Work, mut after: Work, report: &Report, open: &[FindingId]) -> Flow<Work> {
    let repros = Vec::from_iter(open.iter().filter_map(|id| run.finding(*id).claim.repro.as_ref()?.path()));
    let outside = after
        .changes_since(before)
        .into_iter()
        .filter(|path| !before.touches(path) && !repros.contains(path));
    let (broken, mut strays): (Vec<_>, Vec<_>) =
        outside.partition(|path| report.broken_files.iter().any(|file| path_of(file) == *path));
    if !strays.is_empty() {
        after = run.restore(before, strays.clone())?;
    }
    if !broken.is_empty() {
        let without = run.restore(before, broken.clone())?;
        match run.checks(&without)? {
            Checked::Failed(_) => after = run.restore(&after, broken)?,
            _ => {
                after = without;
                strays = [strays, broken].concat();
            }
        }
    }
    for path in strays {
        run.note(format!("An edit to {path}, which is outside the diff, was taken out."));
    }
    Ok(after)
}
