//! Tells whether two tasks' edits of a file would conflict, without merging them.
//!
//! It is git's rule: edits conflict if they overlap or meet, unless they are the same edit.

use crate::edit::short_digest;
use crate::text::{LineEdit, LineRange, Text};

/// What one version of a file does to its base, in the order of its lines.
#[derive(Clone, Debug)]
pub struct Replacements(Vec<Replacement>);

#[derive(Clone, Debug, PartialEq)]
struct Replacement {
    range: LineRange,
    /// A digest of the new lines.
    added: String,
}

impl Replacements {
    pub fn new(edits: &[LineEdit], new: &Text) -> Self {
        let replacement =
            |edit: &LineEdit| Replacement { range: edit.old, added: short_digest(new.slice(edit.new)) };
        Self(edits.iter().map(replacement).collect())
    }

    /// The same on a base that has had `edits`. What those touch is left out, as the base has it or conflicts with it.
    pub fn carried_through(&self, edits: &[LineEdit]) -> Self {
        let carried =
            |it: &Replacement| Some(Replacement { range: it.range.carried_through(edits)?, ..it.clone() });
        Self(self.0.iter().filter_map(carried).collect())
    }

    /// Both must be of the same base.
    pub fn conflict_with(&self, other: &Self) -> bool {
        self.0.iter().any(|own| {
            let first = other.0.partition_point(|it| it.range.end < own.range.start);
            other.0[first..].iter().take_while(|it| it.range.touches(own.range)).any(|it| it != own)
        })
    }
}
