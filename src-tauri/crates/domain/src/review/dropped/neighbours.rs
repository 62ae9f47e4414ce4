//! What else is at the place of an accepted change.
//!
//! When the target rewrites or deletes a file, all of its accepted changes end up at one place. So this is gathered once
//! for each place, and no question to it goes over all of them.

use std::collections::HashMap;

use bstr::ByteSlice;

use super::acceptance::Acceptance;
use crate::review::Reviewed;
use crate::review::nearby::EditIndex;

/// An acceptance, and its position among all that stand.
type Numbered<'a> = (usize, &'a Acceptance);

pub struct Neighbours<'a> {
    pub hunks: Vec<Reviewed<'a>>,
    by_added_line: HashMap<&'a [u8], Vec<&'a Acceptance>>,
    in_rewritten_lines: Vec<Numbered<'a>>,
    /// An index of `in_rewritten_lines`, by where they were before the target's change.
    origins: EditIndex,
    others: Vec<Numbered<'a>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(accepted: Vec<Numbered<'a>>, hunks: Vec<Reviewed<'a>>) -> Self {
        let mut by_added_line = HashMap::<_, Vec<_>>::new();
        for &(_, acceptance) in &accepted {
            for line in acceptance.added().lines_with_terminator() {
                by_added_line.entry(line).or_default().push(acceptance);
            }
        }
        let (in_rewritten_lines, others): (Vec<_>, _) =
            accepted.into_iter().partition(|(_, it)| it.is_in_rewritten_lines());
        let origins = EditIndex::new(in_rewritten_lines.iter().map(|(_, it)| &it.mark.edit));
        Self { hunks, by_added_line, in_rewritten_lines, origins, others }
    }

    pub fn adding(&self, line: &[u8]) -> &[&'a Acceptance] {
        self.by_added_line.get(line).map_or(&[], Vec::as_slice)
    }

    /// The position of the newest acceptance that [can follow](Acceptance::can_follow) `own` and is `wanted`.
    pub fn newest_follower(&self, own: &Acceptance, wanted: impl Fn(Numbered) -> bool) -> Option<usize> {
        let qualifies = |it: &Numbered| it.1.can_follow(own) && wanted(*it);
        let touching = self.origins.touching(own.mark.edit.lines());
        let rewritten = touching.into_iter().map(|at| self.in_rewritten_lines[at]).find(qualifies);
        let other = self.others.iter().copied().find(qualifies);
        rewritten.into_iter().chain(other).map(|(position, _)| position).min()
    }
}
