//! `fresh-eyes`: rounds of blind review, fix and verification, until two in a row on one tree are clean.

use serde_json::Value;

use super::identity::Group;
use super::report::ReportVerdict;
use super::run::{Flow, Halt, Run, need};
use super::triage::as_json;
use super::{
    Access, Answer, Checked, Choice, Claim, Due, Expects, FindingId, FindingState, Outcome, Request,
    RunEnding, Step, Work, Workflow, prompts,
};

pub(super) const CLEAN_ROUNDS: u32 = 2;
/// How often a fix is sent back.
const RETURNS: u32 = 2;

const PERSPECTIVES: [&str; 12] = [
    "A stranger: can it be understood cold, with no one to ask?",
    "Enterprise IT: where does data go, who may do what, and how is it run and restored?",
    "A competitor: does it really do what it claims?",
    "A package user who reads no docs: do the defaults work, and do the errors say what to do?",
    "An open-source reviewer: does it keep the project's conventions and hygiene?",
    "The user's journey: walk the changed flow from its first step to its last.",
    "A red team: what can hostile input or a hostile caller make it do?",
    "A numbers detective: check each constant, limit, unit and stated figure.",
    "Perception: is there visible feedback, and can anything fail silently?",
    "Docs against behaviour: is what is written still true?",
    "A senior code reader: logic, edge cases, error paths and concurrency.",
    "A stranger to the file tree: is each thing where its name says, with nothing stray?",
];

pub(super) const WORKFLOW: Workflow = Workflow {
    name: "fresh-eyes",
    summary: "Two blind reviewers, a fix and its verification, round after round, until two rounds in a row are clean.",
    stages: &["check", "consolidate", "fix", "checks", "verify"],
    roles: &["a", "b"],
    options: &["wholeProject", "maxRounds"],
    prompts: prompts!("fresh-eyes": "check", "consolidate", "fix", "verify"),
    builds: false,
    agent_runs: |config| 2 * CLEAN_ROUNDS..=config.max_rounds.0.saturating_mul(2 + 1 + (1 + RETURNS) + 1),
    most_rounds: |config| Some(config.max_rounds.0),
    play,
};

fn play(run: &mut Run) -> Flow<RunEnding> {
    let cap = run.brief.config.max_rounds.0;
    let mut clean_trees = Vec::new();
    for _ in 0..cap {
        run.begin_round();
        let work = run.survey()?;
        review(run, &work)?;
        let open = run.in_state(FindingState::Open);
        if !open.is_empty() {
            clean_trees.clear();
            mend(run, open)?;
            continue;
        }
        clean_trees.retain(|tree| *tree == work.content.tree);
        clean_trees.push(work.content.tree.clone());
        if clean_trees.len() as u32 == CLEAN_ROUNDS {
            let checks = run.checks(&work)?;
            return Ok(run.pass(&work, "Two rounds in a row on the same files had no P0 or P1.", &checks));
        }
    }
    Ok(RunEnding::new(Outcome::CapReached, format!("{cap} rounds did not end with two clean ones.")))
}

fn review(run: &mut Run, work: &Work) -> Flow<()> {
    let own = Vec::from_iter(run.brief.config.perspectives.iter().map(String::as_str));
    let perspectives = if own.is_empty() { &PERSPECTIVES[..] } else { &own };
    let numbered =
        Vec::from_iter(perspectives.iter().zip(1..).map(|(text, number)| format!("{number}. {text}")));
    let scope = if run.brief.whole_project {
        "The whole project, as it is in your working directory."
    } else {
        "The task's change, which `task_diff` pages through, and whatever it affects."
    };
    let check = |role| {
        Step::new(
            "check",
            role,
            Access::Copy(work.content.tree.clone()),
            Expects::Perspectives(numbered.len() as u32),
        )
        .with("The task", &run.brief.request)
        .with("The scope", scope)
        .with("The perspectives", numbered.join("\n"))
    };
    let reports = run.agents(vec![check("a"), check("b")]);
    for noted in run.progress.steps.iter_mut().flat_map(|step| &mut step.perspectives) {
        let title = perspectives.get((noted.number as usize).wrapping_sub(1));
        noted.title = title.copied().unwrap_or_default().to_owned();
    }
    let reports = reports?;
    let claims = Vec::from_iter(reports[0].claims("a").chain(reports[1].claims("b")));

    let (groups, dropped) = if claims.is_empty() { Default::default() } else { consolidate(run, &claims)? };
    let kept = groups.len();
    let was_open = run.in_state(FindingState::Open);
    let (dropped, reasons): (Vec<_>, Vec<_>) = dropped.into_iter().unzip();
    let ids = run.admit(work, &[groups, dropped].concat(), None)?;
    let threshold = run.brief.config.confidence_threshold;
    for (index, id) in ids.into_iter().enumerate() {
        let finding = run.finding(id);
        match index.checked_sub(kept) {
            _ if finding.state != FindingState::Open || was_open.contains(&id) => {}
            // The consolidator has not seen the code, so it can't drop a serious, credible finding.
            Some(index) if finding.is_weighty(threshold) => {
                finding.set(FindingState::Open, format!("The consolidator doubts it: {}", reasons[index]));
            }
            Some(index) => finding.set(FindingState::Dropped, &reasons[index]),
            None if !finding.claim.is_serious() => {
                finding.set(FindingState::Noted, "P2 is reported, and never fixed.");
            }
            None => {}
        }
    }
    Ok(())
}

type Dropped = Vec<(Group, String)>;

/// Has an agent merge duplicates and drop mistaken claims. Whatever it reports, every claim ends up unchanged in one
/// group.
fn consolidate(run: &mut Run, claims: &[(String, Claim)]) -> Flow<(Vec<Group>, Dropped)> {
    let of = |role: &str| {
        let own = claims.iter().zip(1..).filter(|((by, _), _)| by == role);
        as_json(own.map(|((_, claim), id)| (id, claim.clone(), Value::Null)))
    };
    let step = Step::new("consolidate", "a", Access::NOTHING, Expects::Merged(claims.len() as u32));
    let report = run.agent(step.with("A's findings", of("a")).with("B's findings", of("b")))?.report;

    let mut groups = Group::merging(claims.iter().cloned());
    for ruling in report.outcomes.iter().filter(|ruling| ruling.result == ReportVerdict::Duplicate) {
        let [ours, theirs] = [ruling.finding_id, ruling.same_as.unwrap_or(ruling.finding_id)]
            .map(|id| &claims[id as usize - 1]);
        let [from, to] = [ours, theirs].map(|claim| groups.iter().position(|group| group.0.contains(claim)));
        if let Some((from, to)) = from.zip(to).filter(|(from, to)| from != to && ours.1.is_near(&theirs.1)) {
            let duplicate = groups[from].clone();
            groups[to].0.extend(duplicate.0);
            groups.remove(from);
        }
    }
    // The consolidator may also list findings of its own. Their groups come first.
    let mut kept = Vec::new();
    for listed in report.claims("a") {
        let distances =
            groups.iter().enumerate().filter_map(|(at, it)| Some((it.distance_to(&listed.1)?, at)));
        let repeated = distances.min().map(|(_, at)| groups.remove(at).0).unwrap_or_default();
        kept.push(Group([vec![listed], repeated].concat()));
    }

    let reason_to_drop = |made: &(String, Claim)| {
        let ruling = report.ruling_on(claims.iter().position(|it| it == made)? as FindingId + 1)?;
        Some(ruling.note.trim()).filter(|note| ruling.result == ReportVerdict::Dropped && !note.is_empty())
    };
    let mut dropped = Vec::new();
    for group in groups {
        match group.0.iter().map(reason_to_drop).collect::<Option<Vec<_>>>() {
            Some(reasons) => dropped.push((group, reasons.join(" "))),
            None => kept.push(group),
        }
    }
    Ok((kept, dropped))
}

/// Fixes and verifies the `open` findings. The person is asked about those that the fixer leaves, since another round
/// would only repeat the request.
fn mend(run: &mut Run, mut open: Vec<FindingId>) -> Flow<()> {
    let mut orders = Vec::new();
    while !open.is_empty() {
        let (fixed, claimed) = fix(run, &open, &orders.join("\n"))?;
        open.retain(|id| !claimed.contains(id));
        verify(run, &fixed, claimed)?;
        orders.clear();
        if !open.is_empty() {
            run.heed_dismissals()?;
        }
        for &id in &open {
            orders.extend(ask_about_unfixed(run, id)?);
        }
        open.retain(|id| run.finding(*id).stands());
    }
    Ok(())
}

/// Asks the person about an unfixed finding. Returns the instruction for the fixer, or `None` if the finding is
/// dismissed.
fn ask_about_unfixed(run: &mut Run, id: FindingId) -> Flow<Option<String>> {
    if !run.finding(id).stands() {
        return Ok(None);
    }
    let text = format!("The fixer has left finding {id} unfixed. A retry has it fix the finding after all.");
    let decision = run.ask_about("unfixed", &text, None, &[Choice::Retry, Choice::Dismiss], vec![id])?;
    run.heed_dismissals()?;
    let order = format!("- Finding {id} is to be fixed after all. {}", decision.reason.unwrap_or_default());
    Ok(run.finding(id).stands().then(|| order.trim_end().to_owned()))
}

/// Runs the fixer until its edits break nothing. Returns the work, and the findings that the fixer claims to have
/// fixed.
fn fix(run: &mut Run, open: &[FindingId], orders: &str) -> Flow<(Work, Vec<FindingId>)> {
    let before = run.survey()?;
    let mut failure = String::new();
    for _ in 0..=RETURNS {
        let step = Step::new("fix", "b", Access::Worktree, Expects::Fixes(open.to_vec()))
            .with("The task", &run.brief.request)
            .with("The findings", run.describe(open))
            .with("What the person says", orders)
            .with("Why the last fix was sent back", &failure);
        let report = run.agent(step)?.report;
        let after = run.survey()?;
        let is_changed = after.content != before.content;
        let claimed = run.claimed_fixes(&report, is_changed);
        let harm = if is_changed { harm_done(run, &before, &after)? } else { None };
        let Some(harm) = harm else { return Ok((after, claimed)) };
        run.fail_gate(&harm);
        failure = harm;
    }
    let reason =
        format!("The fix failed the audit or the checks, or added a dependency, {} times.", RETURNS + 1);
    Err(Halt::Ended(RunEnding::new(Outcome::Blocked, reason)))
}

/// What the fix broke, if anything. Failures from before the fix don't count.
fn harm_done(run: &mut Run, before: &Work, after: &Work) -> Flow<Option<String>> {
    let failures = after.audit_failures_since(before);
    let dependencies = after.dependencies_since(before);
    if !failures.is_empty() {
        return Ok(Some(format!("The audit failed:\n\n- {}", failures.join("\n- "))));
    }
    if !dependencies.is_empty() {
        return Ok(Some(format!(
            "A fix may add no dependency. Take out:\n\n- {}",
            dependencies.join("\n- ")
        )));
    }
    let Checked::Failed(output) = run.checks(after)? else { return Ok(None) };
    // This is not recorded as a step, because it would show as the latest result of the checks.
    let request = Request::Checks(before.content.clone());
    let failed_before = need!(run, "checks-before", request, Answer::Checked(checked) => matches!(checked, Checked::Failed(_)))?;
    Ok((!failed_before).then_some(output))
}

fn verify(run: &mut Run, work: &Work, claimed: Vec<FindingId>) -> Flow<()> {
    if claimed.is_empty() {
        return Ok(());
    }
    let findings = run.describe(&claimed);
    let step = Step::new("verify", "a", Access::Copy(work.content.tree.clone()), Expects::Verdicts(claimed));
    for ruling in run.agent(step.with("The findings that are said to be fixed", findings))?.report.outcomes {
        run.finding(ruling.finding_id).fixes += 1;
        match ruling.result {
            ReportVerdict::Pass => run.confirm_fix(ruling.finding_id, work, &ruling.note)?,
            _ => run.finding(ruling.finding_id).set(FindingState::Open, ruling.in_words()),
        }
    }
    Ok(())
}
