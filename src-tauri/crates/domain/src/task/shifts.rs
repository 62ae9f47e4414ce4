//! Who has taken which of a task's turns, so that each agent's turns are numbered from one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shifts {
    /// Each agent that has taken the task over, with the task's turn in which it did.
    owners: Vec<(String, u32)>,
    /// How many turns each reviewer has had.
    reviewers: BTreeMap<String, u32>,
}

impl Shifts {
    /// The place of the task's `turn` among the turns of the agent that took it.
    pub fn own_turn(&self, turn: u32) -> u32 {
        let taker = |turn| self.owners.iter().rfind(|(_, first)| *first <= turn).map(|(name, _)| name);
        (1..=turn).filter(|earlier| taker(*earlier) == taker(turn)).count() as u32
    }

    pub fn reviews_by(&self, reviewer: &str) -> u32 {
        self.reviewers.get(reviewer).copied().unwrap_or_default()
    }

    pub(super) fn note_turn(&mut self, worker: &str, turn: u32) {
        match self.owners.last() {
            Some((last, _)) if last == worker => {}
            Some(_) => self.owners.push((worker.to_owned(), turn)),
            None => self.owners.push((worker.to_owned(), 1)),
        }
    }

    pub(super) fn note_review(&mut self, reviewer: &str) {
        *self.reviewers.entry(reviewer.to_owned()).or_default() += 1;
    }
}

#[test]
fn each_agent_counts_its_own_turns_across_hand_overs() {
    let mut shifts = Shifts::default();
    for (turn, worker) in (1..).zip(["ann", "ann", "bob", "ann", "bob"]) {
        shifts.note_turn(worker, turn);
    }
    assert_eq!([1, 2, 3, 4, 5].map(|turn| shifts.own_turn(turn)), [1, 2, 1, 3, 2]);
}
