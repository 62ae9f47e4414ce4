//! Seeded runs full of different faults that are near each other and worded alike.
//!
//! The test keeps its own account of each fault, by a tag in its `why` that no rule reads: who reported it,
//! whether a fixer was shown it and mended it, and whether the person dismissed or overrode it.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use super::sim::*;

const RUNS: u64 = 300;
const FAULTS: usize = 6;
const SUBJECTS: [&str; 4] = ["user id", "admin token", "user name", "id"];
/// The last is outside the diff, and far enough from the others for one sentence to be about two faults.
const PLACES: [u32; 3] = [12, 22, 3];

struct Fault {
    subject: &'static str,
    line: u32,
    /// It was reported as critical or high, with enough confidence, and has not been mended since.
    is_owed: bool,
    is_dismissed: bool,
    is_overridden: bool,
}

struct World {
    rng: Rng,
    faults: Vec<Fault>,
}

#[test]
fn no_serious_confident_claim_ends_a_run_unless_it_is_fixed_dismissed_by_itself_or_blocks() {
    let mut fates = BTreeMap::<_, u32>::new();
    for seed in 0..RUNS {
        let (mut world, mut sim) = (World::new(seed), Sim::of(ALL[seed as usize % ALL.len()].name));
        sim.brief.config.max_iterations = 3.try_into().unwrap();
        let progress = world.play(&mut sim);
        let report = markdown(&progress);
        for (index, fault) in world.faults.iter().enumerate().filter(|(_, fault)| fault.is_owed) {
            let holders =
                progress.findings.iter().filter(|it| it.claims().iter().any(|it| it.why == tag(index)));
            let risk = holders.filter(|it| it.is_risk).min_by_key(|it| !it.stands());
            let fate = match risk {
                None if fault.is_dismissed => "dismissed",
                None => panic!("seed {seed} has lost fault {index}:\n{report}"),
                Some(_) if progress.outcome() != Some(Outcome::Passed) => "blocks the run",
                Some(finding) => {
                    // The only ways past a gate, and none of them is green.
                    let is_warning = finding.filed_as.is_some() && finding.claim.severity == Severity::High;
                    let is_outside = sim.workflow.name == "iterative-review" && fault.line < 10;
                    assert!(fault.is_overridden || is_warning || is_outside, "seed {seed}:\n{report}");
                    "blocks the recommendation"
                }
            };
            assert!(report.contains(&tag(index)), "seed {seed} hides fault {index}:\n{report}");
            assert!(risk.is_none() || objection(&progress).is_some(), "seed {seed}:\n{report}");
            *fates.entry(fate).or_default() += 1;
        }
        *fates.entry("fixed").or_default() += progress.count(|it| it.state == FindingState::Fixed);
        *fates.entry("merged").or_default() += progress.count(|it| it.reporters.len() > 1);
        *fates.entry("green").or_default() += u32::from(objection(&progress).is_none());
    }
    assert!(fates.len() == 6 && fates.values().all(|count| *count >= 10), "a case is too rare: {fates:?}");
}

fn tag(fault: usize) -> String {
    format!("Harm {fault}.")
}

impl World {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut kinds =
            Vec::from_iter(SUBJECTS.iter().flat_map(|subject| PLACES.map(|line| (*subject, line))));
        rng.shuffle(&mut kinds);
        let fault = |(subject, line): &(&'static str, u32)| Fault {
            subject,
            line: line + rng.u32(..2),
            is_owed: false,
            is_dismissed: false,
            is_overridden: false,
        };
        Self { faults: kinds[..FAULTS].iter().map(fault).collect(), rng }
    }

    fn play(&mut self, sim: &mut Sim) -> Progress {
        loop {
            let (progress, due) = sim.workflow.advance(&sim.brief, &sim.journal);
            if self.rng.u8(..12) == 0
                && let Some(finding) = self.rng.choice(&progress.findings)
            {
                sim.dismiss(&progress, finding.id);
                self.each_fault_of(finding, |fault| fault.is_dismissed = true);
            }
            if let Some(question) = &progress.question {
                let choice = *self.rng.choice(&question.choices).unwrap();
                for finding in progress.findings.iter().filter(|it| question.findings.contains(&it.id)) {
                    self.each_fault_of(finding, |fault| fault.is_overridden |= choice == Choice::Override);
                    self.each_fault_of(finding, |fault| fault.is_dismissed |= choice == Choice::Dismiss);
                }
                sim.answer(&progress, choice);
            } else if let Some((key, request)) = due.requests.into_iter().next() {
                sim.serve(&key, request, &mut |step, _| self.act(step));
            } else {
                return sim.restated(&progress);
            }
        }
    }

    fn each_fault_of(&mut self, finding: &Finding, mut change: impl FnMut(&mut Fault)) {
        let shown =
            BTreeSet::from_iter(finding.other_claims().into_iter().chain([&finding.claim]).map(|it| &it.why));
        let faults = self.faults.iter_mut().enumerate();
        faults.filter(|(index, _)| shown.contains(&tag(*index))).for_each(|(_, fault)| change(fault));
    }

    fn act(&mut self, step: &Step) -> Value {
        match &step.expects {
            Expects::Findings | Expects::Perspectives(_) => self.review(step.round),
            Expects::Merged(count) => self.consolidate(*count),
            Expects::Fixes(_) => self.fix(step),
            Expects::Summary if step.access == Access::Worktree => {
                self.mend(&material(step));
                json!({})
            }
            _ => json!({}),
        }
    }

    /// Later rounds find less, so that runs end.
    fn review(&mut self, round: u32) -> Value {
        let mut claims = Vec::new();
        for (index, fault) in self.faults.iter_mut().enumerate() {
            if self.rng.u32(..4 * round * round) > 0 {
                continue;
            }
            let severity = self.rng.choice(["critical", "high", "medium", "low"]).unwrap();
            let confidence = self.rng.choice([0.3, 0.69, 0.7, 0.95]).unwrap();
            fault.is_owed |= ["critical", "high"].contains(&severity) && confidence >= 0.7;
            let more = json!({
                "issue": format!("The {} is not checked before it is used", fault.subject),
                "line": fault.line + self.rng.u32(..2),
                "why": tag(index),
                "confidence": confidence,
            });
            claims.push(claim(severity, &more));
        }
        json!({ "findings": claims })
    }

    /// It merges and drops at random.
    fn consolidate(&mut self, count: u32) -> Value {
        let outcomes = (1..=count).filter_map(|id| match self.rng.u32(1..=count * 2) {
            other if other == id => Some(json!({ "findingId": id, "result": "dropped", "note": "Doubtful" })),
            other if other <= count => {
                Some(json!({ "findingId": id, "result": "duplicate", "sameAs": other }))
            }
            _ => None,
        });
        json!({ "outcomes": Vec::from_iter(outcomes) })
    }

    /// It mends all that it is shown of a finding, or declines it.
    fn fix(&mut self, step: &Step) -> Value {
        let (_, findings) = step.material.iter().find(|(heading, _)| *heading == "The findings").unwrap();
        let findings: Vec<Value> =
            serde_json::from_str(findings.trim_start_matches("```json").trim_matches('`')).unwrap();
        let outcomes = findings.iter().map(|finding| {
            let is_declined = self.rng.u8(..6) == 0;
            if !is_declined {
                self.mend(&finding.to_string());
            }
            json!({ "findingId": finding["findingId"], "result": if is_declined { "declined" } else { "fixed" } })
        });
        json!({ "outcomes": Vec::from_iter(outcomes) })
    }

    fn mend(&mut self, shown: &str) {
        for (index, fault) in self.faults.iter_mut().enumerate() {
            fault.is_owed &= !shown.contains(&tag(index));
        }
    }
}
