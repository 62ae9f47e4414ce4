//! What the person has seen and decided, kept without the engine's ids, marks or range mapping.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use muster_api::{Diff, DroppedChange, Hunk};
use muster_domain::ObjectId;
use muster_domain::mark::Decision;

use crate::accepted::Acceptances;
use crate::bench::git;

/// Every line of a base is unique, so a hunk is known by its text and by the base lines around it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub path: String,
    above: Option<String>,
    pub removed: String,
    pub added: String,
    below: Option<String>,
}

pub type Hunks = BTreeMap<Change, Hunk>;

impl Change {
    pub fn signed_lines(&self) -> impl Iterator<Item = String> {
        let removed = self.removed.lines().map(|line| format!("{} -{line}", self.path));
        removed.chain(self.added.lines().map(|line| format!("{} +{line}", self.path)))
    }

    /// Whether the two change the same base lines, or neighbouring ones.
    pub fn meets(&self, other: &Self) -> bool {
        let shares = |own: &[_], others: &[_]| own.iter().any(|line| others.contains(line));
        let (own, others) = (self.base_lines(), other.base_lines());
        let (last, others_last) = (own.len() - 1, others.len() - 1);
        self.path == other.path
            && (shares(&own[..last], &others[..others_last]) || shares(&own[1..], &others[1..]))
    }

    /// Where the target has rewritten a change's lines, its place could be anywhere in the file.
    pub fn may_meet(&self, other: &Self, base: &str) -> bool {
        self.meets(other) || (self.path == other.path && !(self.fits(base) && other.fits(base)))
    }

    /// Whether the target has made this change too.
    pub fn is_made_in(&self, base: &str) -> bool {
        let has = |line: &str| base.lines().any(|other| other == line);
        !self.removed.lines().any(has) && self.added.lines().all(has)
    }

    fn fits(&self, base: &str) -> bool {
        let own = self.base_lines();
        let all: Vec<_> = [None].into_iter().chain(base.lines().map(Some)).chain([None]).collect();
        all.windows(own.len()).any(|lines| lines == own)
    }

    /// The removed lines, between their neighbours. `None` is an end of the file.
    fn base_lines(&self) -> Vec<Option<&str>> {
        let removed = self.removed.lines().map(Some);
        [self.above.as_deref()].into_iter().chain(removed).chain([self.below.as_deref()]).collect()
    }
}

pub fn base_text(checkout: &Path, base: &ObjectId, path: &str) -> String {
    git(checkout, &["show", &format!("{base}:{path}")]).unwrap_or_default()
}

pub fn hunks_of(diff: Diff, checkout: &Path) -> Hunks {
    let mut hunks = Hunks::new();
    for file in diff.files {
        let base = base_text(checkout, &diff.base, &file.path);
        let line = |index: Option<u32>| Some(base.lines().nth(index? as usize)?.to_owned());
        for hunk in file.hunks {
            let first = hunk.lines.old_start - u32::from(hunk.lines.old_lines > 0);
            let change = Change {
                path: file.path.clone(),
                above: line(first.checked_sub(1)),
                removed: hunk.lines.removed.clone(),
                added: hunk.lines.added.clone(),
                below: line(Some(first + hunk.lines.old_lines)),
            };
            hunks.insert(change, hunk);
        }
    }
    hunks
}

#[derive(Clone, Default)]
struct Decisions {
    by_change: BTreeMap<Change, Decision>,
    accepted: Acceptances,
    /// Changes that were, or may have been, given up with a dropped one. Those that were are pending again.
    given_up: BTreeSet<Change>,
    /// Rejected in part, and not yet taken out.
    divided: BTreeSet<Change>,
}

#[derive(Default)]
pub struct Oracle {
    pub seen: BTreeSet<Change>,
    decisions: Decisions,
    undone: Vec<Decisions>,
    earlier: Vec<Decisions>,
}

impl Oracle {
    pub fn decision(&self, change: &Change) -> Decision {
        self.decisions.by_change.get(change).copied().unwrap_or(Decision::Pending)
    }

    /// One step that can be undone.
    pub fn decide(&mut self, decisions: impl IntoIterator<Item = (Change, Decision)>) {
        self.earlier.push(self.decisions.clone());
        self.undone.clear();
        for (change, decision) in decisions {
            self.decisions.accepted.withdraw(&change);
            if decision == Decision::Accepted {
                self.decisions.accepted.add(change.clone(), false);
            }
            self.decisions.given_up.remove(&change);
            self.decisions.divided.remove(&change);
            self.decisions.by_change.insert(change, decision);
        }
    }

    /// The rejection just made was of some lines only.
    pub fn divide(&mut self, change: &Change) {
        self.decisions.accepted.add(change.clone(), true);
        self.decisions.divided.insert(change.clone());
    }

    /// The verdict just given has taken it out.
    pub fn take_out(&mut self, change: &Change) {
        self.decisions.accepted.withdraw(change);
        self.decisions.divided.remove(change);
    }

    /// The acceptances as the step just made leaves them.
    pub fn accepted(&mut self) -> &mut Acceptances {
        &mut self.decisions.accepted
    }

    /// One step that can be undone.
    pub fn agree(&mut self, dropped: &DroppedChange, hunks: &Hunks, base: &str) {
        self.decide([]);
        let gone = self.decisions.accepted.give_up(dropped, hunks, base);
        self.decisions.given_up.extend(gone);
    }

    pub fn undo(&mut self) {
        let earlier = self.earlier.pop().expect("the engine undid a step that was never made");
        self.undone.push(std::mem::replace(&mut self.decisions, earlier));
    }

    pub fn redo(&mut self) {
        let later = self.undone.pop().expect("the engine redid a step that was never undone");
        self.earlier.push(std::mem::replace(&mut self.decisions, later));
    }

    pub fn check(&mut self, hunks: &Hunks) {
        for (change, hunk) in hunks {
            if self.decisions.given_up.remove(change) && hunk.decision == Decision::Pending {
                self.decisions.by_change.remove(change);
            }
            // Its lines were chosen against the base, and it is now shown against a version accepted since.
            let is_outdated = self.decisions.divided.contains(change) && hunk.since_accepted.is_some();
            if is_outdated && hunk.decision == Decision::Pending {
                continue;
            }
            if hunk.decision == Decision::Accepted {
                assert!(self.seen.contains(change), "accepted, but never seen: {change:#?}");
            }
            assert_eq!(hunk.decision, self.decision(change), "the decision on {change:#?}");
        }
    }
}
