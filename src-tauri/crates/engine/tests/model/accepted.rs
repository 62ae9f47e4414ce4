//! The third rule: no change that the person accepted leaves the task unseen.

use muster_api::DroppedChange;
use muster_domain::mark::Decision;

use crate::oracle::{Change, Hunks};

/// What the person has accepted, wholly or in part, and has not given up since. Oldest first.
#[derive(Clone, Default)]
pub struct Acceptances(Vec<Acceptance>);

#[derive(Clone)]
struct Acceptance {
    change: Change,
    is_partial: bool,
}

impl Acceptance {
    fn is_listed_as(&self, dropped: &DroppedChange) -> bool {
        let change = &self.change;
        change.path == dropped.path
            && change.removed == dropped.removed
            && (self.is_partial || change.added == dropped.added)
    }
}

impl Acceptances {
    pub fn add(&mut self, change: Change, is_partial: bool) {
        self.0.push(Acceptance { change, is_partial });
    }

    /// Also where the target has since changed a line beside it.
    pub fn withdraw(&mut self, change: &Change) {
        self.0.retain(|Acceptance { change: own, .. }| {
            !(own.removed == change.removed && own.added == change.added && own.meets(change))
        });
    }

    /// The person agrees that `dropped` is gone. Returns the changes that may go with it: itself and its
    /// earlier versions. `base` is today's text of the file.
    pub fn give_up(&mut self, dropped: &DroppedChange, hunks: &Hunks, base: &str) -> Vec<Change> {
        let mut gone = Vec::<Change>::new();
        for own in self.0.iter().rev().filter(|it| !hunks.contains_key(&it.change)) {
            if own.is_listed_as(dropped) || gone.iter().any(|later| own.change.may_meet(later, base)) {
                gone.push(own.change.clone());
            }
        }
        assert!(!gone.is_empty(), "dropped, but never accepted: {dropped:#?}");
        self.0.retain(|it| !gone.contains(&it.change));
        gone
    }

    /// `base_of` gives today's base text of a file.
    pub fn check(&self, hunks: &Hunks, dropped: &[DroppedChange], base_of: impl Fn(&str) -> String) {
        for (index, own) in self.0.iter().enumerate() {
            let change = &own.change;
            if hunks.contains_key(change) || dropped.iter().any(|it| own.is_listed_as(it)) {
                continue;
            }
            let base = base_of(&change.path);
            let is_replaced = hunks.iter().any(|(other, hunk)| {
                let is_to_be_read = hunk.decision == Decision::Pending;
                let brings_it_back = hunk.decision == Decision::Rejected && hunk.since_accepted.is_some();
                (is_to_be_read || brings_it_back) && change.may_meet(other, &base)
            });
            let has_later_version = self.0[index + 1..].iter().any(|it| change.may_meet(&it.change, &base));
            assert!(
                is_replaced || has_later_version || change.is_made_in(&base),
                "accepted, and gone unseen: {change:#?}"
            );
        }
    }
}
