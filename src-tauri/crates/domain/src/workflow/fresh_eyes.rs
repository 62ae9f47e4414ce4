//! `fresh-eyes`: rounds of blind review, fix and verification, until two in a row on one tree are clean.

use serde_json::Value;

use super::finding::Group;
use super::report::Verdict;
use super::run::{Flow, Halt, Run};
use super::triage::as_json;
use super::{
    Access, Checked, Claim, Ending, Expects, FindingId, Outcome, State, Step, Work, Workflow,
    concurrency_for, prompts,
};

const MOST_ROUNDS: u32 = 10;
const CLEAN_ROUNDS: u32 = 2;
/// How often a failed audit returns to `fix`.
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
    options: &["wholeProject"],
    prompts: prompts!("fresh-eyes": "check", "consolidate", "fix", "verify"),
    builds: false,
    agent_runs: |_| 2 * CLEAN_ROUNDS..=MOST_ROUNDS * (2 + 1 + (1 + RETURNS) + 1),
    play,
};

fn play(run: &mut Run) -> Flow<Ending> {
    let mut clean_trees = Vec::new();
    for _ in 0..MOST_ROUNDS {
        run.begin_round();
        let work = run.survey()?;
        review(run, &work)?;
        let open = run.in_state(State::Open);
        if !open.is_empty() {
            clean_trees.clear();
            let (fixed, claimed) = fix(run, &open)?;
            verify(run, &fixed, claimed)?;
            continue;
        }
        clean_trees.retain(|tree| *tree == work.content.tree);
        clean_trees.push(work.content.tree.clone());
        if clean_trees.len() as u32 == CLEAN_ROUNDS {
            let checks = run.checks(&work)?;
            return Ok(run.pass(&work, "Two rounds in a row on the same files had no P0 or P1.", &checks));
        }
    }
    Ok(Ending::new(Outcome::CapReached, format!("{MOST_ROUNDS} rounds did not end with two clean ones.")))
}

fn review(run: &mut Run, work: &Work) -> Flow<()> {
    let own = Vec::from_iter(run.brief.config.perspectives.iter().map(String::as_str));
    let perspectives = if own.is_empty() { &PERSPECTIVES[..] } else { &own };
    let numbered =
        Vec::from_iter(perspectives.iter().zip(1..).map(|(text, number)| format!("{number}. {text}")));
    let scope = match run.brief.whole_project {
        true => "The whole project, as it is in your working directory.",
        false => "The task's change, which `task_diff` pages through, and whatever it affects.",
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
    let reports = run.agents(vec![check("a"), check("b")], concurrency_for(run.brief.memory));
    for noted in run.progress.steps.iter_mut().flat_map(|step| &mut step.perspectives) {
        let title = perspectives.get((noted.number as usize).wrapping_sub(1));
        noted.title = title.copied().unwrap_or_default().to_owned();
    }
    let reports = reports?;
    let claims = Vec::from_iter(reports[0].claims("a").chain(reports[1].claims("b")));

    let (groups, dropped) = if claims.is_empty() { Default::default() } else { consolidate(run, claims)? };
    let (kept, was_open) = (groups.len(), run.in_state(State::Open));
    let (dropped, reasons): (Vec<_>, Vec<_>) = dropped.into_iter().unzip();
    let ids = run.admit(work, &[groups, dropped].concat(), None)?;
    for (index, id) in ids.into_iter().enumerate() {
        let finding = run.finding(id);
        match index.checked_sub(kept) {
            _ if finding.state != State::Open || was_open.contains(&id) => {}
            Some(index) => finding.set(State::Dropped, &reasons[index]),
            None if !finding.claim.is_serious() => {
                finding.set(State::Noted, "P2 is reported, and never fixed.");
            }
            None => {}
        }
    }
    Ok(())
}

type Dropped = Vec<(Group, String)>;

/// A claim that is neither carried over nor dropped with a reason is kept as it was made.
fn consolidate(run: &mut Run, claims: Vec<(String, Claim)>) -> Flow<(Vec<Group>, Dropped)> {
    let of = |role: &str| {
        let own = claims.iter().zip(1..).filter(|((by, _), _)| by == role);
        as_json(own.map(|((_, claim), id)| (id, claim.clone(), Value::Null)))
    };
    let step = Step::new("consolidate", "a", Access::NOTHING, Expects::Merged(claims.len() as u32));
    let report = run.agent(step.with("A's findings", of("a")).with("B's findings", of("b")))?.report;

    let mut groups = Vec::from_iter(report.claims("a").map(|claim| Group(vec![claim])));
    let mut dropped = Vec::new();
    for ((role, claim), id) in claims.into_iter().zip(1..) {
        let reason = report.ruling_on(id).map(|ruling| ruling.note.trim()).filter(|note| !note.is_empty());
        let carries = |group: &&mut Group| {
            let merged = &group.0[0].1;
            claim.repeats(merged) && (merged.is_serious() || !claim.is_serious())
        };
        match (groups.iter_mut().find(carries), reason) {
            (Some(group), _) => group.0.push((role, claim)),
            (None, Some(reason)) => dropped.push((Group(vec![(role, claim)]), reason.to_owned())),
            (None, None) => groups.push(Group(vec![(role, claim)])),
        }
    }
    Ok((groups, dropped))
}

/// Returns the work once it has passed the audit and the checks, and the findings that it is said to fix.
fn fix(run: &mut Run, open: &[FindingId]) -> Flow<(Work, Vec<FindingId>)> {
    let (before, mut failure) = (run.survey()?, String::new());
    for _ in 0..=RETURNS {
        let step = Step::new("fix", "b", Access::Worktree, Expects::Fixes(open.to_vec()))
            .with("The task", &run.brief.request)
            .with("The findings", run.describe(open))
            .with("Why the last fix was sent back", &failure);
        let report = run.agent(step)?.report;
        let after = run.survey()?;
        let is_changed = after.content != before.content;
        let claimed = run.claimed_fixes(&report, is_changed);
        if !is_changed {
            return Ok((after, claimed));
        }
        failure = match after.audit_failures.as_slice() {
            [] => match run.checks(&after)? {
                Checked::Failed(output) => output,
                _ => return Ok((after, claimed)),
            },
            failures => format!("The audit failed:\n\n- {}", failures.join("\n- ")),
        };
        run.fail_gate(&failure);
    }
    let reason = format!("The fix failed the audit or the checks {} times.", RETURNS + 1);
    Err(Halt::Ended(Ending::new(Outcome::Blocked, reason)))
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
            Verdict::Pass => run.confirm_fix(ruling.finding_id, work, &ruling.note)?,
            _ => run.finding(ruling.finding_id).set(State::Open, ruling.in_words()),
        }
    }
    Ok(())
}
