//! What the person has seen and decided, kept without the engine's ids, marks or range mapping.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use muster_api::{Diff, Hunk};
use muster_domain::mark::Decision;

use crate::bench::git;

/// Every line of a base is unique, so a hunk is known by its text and by the base lines around it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    path: String,
    above: Option<String>,
    removed: String,
    added: String,
    below: Option<String>,
}

pub type Hunks = BTreeMap<Change, Hunk>;

impl Change {
    pub fn signed_lines(&self) -> impl Iterator<Item = String> {
        let removed = self.removed.lines().map(|line| format!("{} -{line}", self.path));
        removed.chain(self.added.lines().map(|line| format!("{} +{line}", self.path)))
    }
}

pub fn hunks_of(diff: Diff, checkout: &Path) -> Hunks {
    let mut hunks = Hunks::new();
    for file in diff.files {
        let base = git(checkout, &["show", &format!("{}:{}", diff.base, file.path)]).unwrap_or_default();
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

type Decisions = BTreeMap<Change, Decision>;

#[derive(Default)]
pub struct Oracle {
    pub seen: BTreeSet<Change>,
    decisions: Decisions,
    undone: Vec<Decisions>,
    earlier: Vec<Decisions>,
}

impl Oracle {
    pub fn decision(&self, change: &Change) -> Decision {
        self.decisions.get(change).copied().unwrap_or(Decision::Pending)
    }

    /// One step that can be undone.
    pub fn decide(&mut self, decisions: impl IntoIterator<Item = (Change, Decision)>) {
        self.earlier.push(self.decisions.clone());
        self.undone.clear();
        self.decisions.extend(decisions);
    }

    pub fn undo(&mut self) {
        let earlier = self.earlier.pop().expect("the engine undid a step that was never made");
        self.undone.push(std::mem::replace(&mut self.decisions, earlier));
    }

    pub fn redo(&mut self) {
        let later = self.undone.pop().expect("the engine redid a step that was never undone");
        self.earlier.push(std::mem::replace(&mut self.decisions, later));
    }

    pub fn check(&self, hunks: &Hunks) {
        for (change, hunk) in hunks {
            if hunk.decision == Decision::Accepted {
                assert!(self.seen.contains(change), "accepted, but never seen: {change:#?}");
            }
            assert_eq!(hunk.decision, self.decision(change), "the decision on {change:#?}");
        }
    }
}
