//! Seeded runs in which agents crash, say nothing, send nonsense or time out, and the engine restarts.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use super::sim::*;

const RUNS: u64 = 200;

#[test]
fn no_run_passes_without_every_report() {
    let mut outcomes = BTreeMap::<_, u32>::new();
    for seed in 0..RUNS {
        let (mut rng, workflow) = (Rng::with_seed(seed), ALL[seed as usize % ALL.len()]);
        let mut sim = if workflow.builds { Sim::pending(workflow.name) } else { Sim::of(workflow.name) };
        let (progress, reports) = play(&mut sim, &mut rng);
        *outcomes.entry((workflow.name, word(progress.outcome()))).or_default() += 1;
        if progress.outcome() != Some(Outcome::Passed) {
            continue;
        }
        assert_eq!(progress.standing(), 0, "seed {seed}");
        let tree = progress.ending.and_then(|ending| ending.tree).unwrap();
        assert_eq!(tree, sim.tree(), "seed {seed}");
        let is_of_it = |step: &&Step| match &step.access {
            Access::Copy(seen) | Access::Sealed { tree: Some(seen), .. } => *seen == tree,
            _ => false,
        };
        let readers = |name: &str| {
            BTreeSet::from_iter(
                reports.iter().filter(is_of_it).filter(|it| it.name == name).map(|it| (it.round, it.role)),
            )
        };
        let last = progress.rounds;
        let required = match workflow.name {
            "code-production" => vec![("critic", last, "critic"), ("security", last, "security")],
            "fresh-eyes" => [last - 1, last]
                .iter()
                .flat_map(|round| ["a", "b"].map(|role| ("check", *round, role)))
                .collect(),
            _ => workflow.roles[..5].iter().map(|role| ("review", last, *role)).collect(),
        };
        for (name, round, role) in required {
            assert!(
                readers(name).contains(&(round, role)),
                "seed {seed} passed with no {name} by {role} in round {round}"
            );
        }
        let has = |name| reports.iter().any(|step| step.name == name);
        assert!(!workflow.builds || ["research", "design", "implement"].into_iter().all(has), "seed {seed}");
    }
    for (workflow, outcome) in
        ALL.iter().flat_map(|it| ["passed", "failed"].map(|outcome| (it.name, outcome.to_owned())))
    {
        assert!(
            outcomes.get(&(workflow, outcome)) >= Some(&10),
            "the faults are too many or too few: {outcomes:?}"
        );
    }
}

/// Also returns the steps whose agents did report, by the agents' own account.
fn play(sim: &mut Sim, rng: &mut Rng) -> (Progress, Vec<Step>) {
    let mut reports = Vec::new();
    loop {
        let (progress, mut due) = sim.workflow.advance(&sim.brief, &sim.journal);
        if let Some(question) = &progress.question {
            sim.answer(
                &progress,
                if question.choices.contains(&Choice::Retry) { Choice::Retry } else { Choice::Abandon },
            );
            continue;
        }
        if progress.ending.is_some() {
            return (progress, reports);
        }
        let (key, request) = due.requests.swap_remove(rng.usize(..due.requests.len()));
        // What a restart leaves: the journal as it was stored, and whatever the step had done to the files.
        let stored = (rng.u8(..10) == 0).then(|| serde_json::to_string(&sim.journal).unwrap());
        sim.serve(&key, request, &mut |step, _| {
            fault(rng).unwrap_or_else(|| {
                reports.extend(stored.is_none().then(|| step.clone()));
                honest(step, rng)
            })
        });
        if let Some(stored) = stored {
            sim.journal = serde_json::from_str(&stored).unwrap();
        }
    }
}

fn fault(rng: &mut Rng) -> Option<Value> {
    let malformed = [
        json!({ "summary": "" }),
        json!({ "findings": "none" }),
        json!({ "outcomes": [{ "result": "pass" }] }),
    ];
    let faults = ["crashed", "ended with no report", "timed out", "killed"]
        .map(Value::from)
        .into_iter()
        .chain(malformed);
    rng.choice(Vec::from_iter(faults)).filter(|_| rng.u8(..4) == 0)
}

fn honest(step: &Step, rng: &mut Rng) -> Value {
    let is_a_review = matches!(step.expects, Expects::Findings | Expects::Perspectives(_));
    match rng.choice(["critical", "high", "low"]).filter(|_| is_a_review && rng.u8(..8) == 0) {
        Some(severity) => finding_with(severity, &json!({ "line": 10 })),
        None => json!({}),
    }
}
