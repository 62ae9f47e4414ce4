//! What a reviewer is shown of one hunk, and what is left when some of those lines are rejected.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Refusal;
use crate::edit::short_digest;
use crate::text::{LineEdit, LineRange, Text, append_lines};

/// Changed lines, by the numbers shown beside them: the old side's for removed, the new side's for added.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LineNumbers {
    pub removed: BTreeSet<u32>,
    pub added: BTreeSet<u32>,
}

/// The rejected lines of a partly accepted hunk, counted within the hunk so that they move with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RejectedLines {
    /// A digest of the text that the hunk was shown against. The line numbers are valid only for that text.
    against: String,
    removed: BTreeSet<u32>,
    added: BTreeSet<u32>,
}

/// How much of a hunk a choice of lines rejects.
pub enum Rejected {
    Nothing,
    Part(RejectedLines),
    Everything,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub before: Text,
    pub after: Text,
    pub edits: Vec<LineEdit>,
    /// How many of the file's lines come before `before`, and before `after`.
    pub old_offset: u32,
    pub new_offset: u32,
}

impl Comparison {
    pub fn rejecting(&self, chosen: &LineNumbers) -> Result<Rejected, Refusal> {
        let (removed, added) = self.changed_lines();
        Ok(self.extent(
            within(&chosen.removed, self.old_offset, &removed)?,
            within(&chosen.added, self.new_offset, &added)?,
        ))
    }

    /// Accepting some lines rejects the others.
    pub fn accepting(&self, chosen: &LineNumbers) -> Result<Rejected, Refusal> {
        let (removed, added) = self.changed_lines();
        Ok(self.extent(
            &removed - &within(&chosen.removed, self.old_offset, &removed)?,
            &added - &within(&chosen.added, self.new_offset, &added)?,
        ))
    }

    pub fn fits(&self, lines: &RejectedLines) -> bool {
        lines.against == short_digest(self.before.bytes())
    }

    pub fn numbers(&self, lines: &RejectedLines) -> LineNumbers {
        LineNumbers {
            removed: lines.removed.iter().map(|line| line + self.old_offset + 1).collect(),
            added: lines.added.iter().map(|line| line + self.new_offset + 1).collect(),
        }
    }

    /// `after`, with the rejected additions dropped and the rejected removals put back.
    pub fn without(&self, lines: &RejectedLines) -> Vec<u8> {
        let replacements: Vec<_> =
            self.edits.iter().map(|edit| (edit.old, self.remainder(*edit, lines))).collect();
        self.before.splice(self.before.all_lines(), &replacements)
    }

    /// What is left of `edit` without the rejected lines. A restored line takes the place of a dropped one, so
    /// rejecting both halves of a changed line keeps the order. If none is dropped, restored lines go first, as in the
    /// diff.
    fn remainder(&self, edit: LineEdit, lines: &RejectedLines) -> Vec<u8> {
        let mut restored = lines.removed.range(edit.old.lines()).map(|&line| self.before.line(line));
        let last_place = lines.added.range(edit.new.lines()).next_back().copied();
        let mut kept = Vec::new();
        if last_place.is_none() {
            kept.extend(restored.by_ref());
        }
        for line in edit.new.lines() {
            if Some(line) == last_place {
                kept.extend(restored.by_ref());
            } else if lines.added.contains(&line) {
                kept.extend(restored.next());
            } else {
                kept.push(self.after.line(line));
            }
        }
        kept.into_iter().fold(Vec::new(), |mut text, line| {
            append_lines(&mut text, line);
            text
        })
    }

    fn changed_lines(&self) -> (BTreeSet<u32>, BTreeSet<u32>) {
        let side = |range: fn(&LineEdit) -> LineRange| {
            self.edits.iter().flat_map(|edit| range(edit).lines()).collect()
        };
        (side(|edit| edit.old), side(|edit| edit.new))
    }

    fn extent(&self, removed: BTreeSet<u32>, added: BTreeSet<u32>) -> Rejected {
        let changed: u32 = self.edits.iter().map(|edit| edit.old.len() + edit.new.len()).sum();
        match removed.len() + added.len() {
            0 => Rejected::Nothing,
            count if count == changed as usize => Rejected::Everything,
            _ => Rejected::Part(RejectedLines { against: short_digest(self.before.bytes()), removed, added }),
        }
    }
}

fn within(numbers: &BTreeSet<u32>, offset: u32, changed: &BTreeSet<u32>) -> Result<BTreeSet<u32>, Refusal> {
    let line_of = |&number: &u32| {
        let line = number.checked_sub(offset + 1).filter(|line| changed.contains(line));
        line.ok_or(Refusal::LineNotInHunk(number))
    };
    numbers.iter().map(line_of).collect()
}
