//! The person's acceptances on a manifest or a lockfile that Muster has written again.

use std::collections::HashSet;

use bstr::ByteSlice;
use indexmap::IndexMap;

use super::{Review, Reviewed};
use crate::RepoPath;
use crate::change::Hunk;
use crate::mark::{Decision, Mark};
use crate::packages::Manager;

/// Withdraws the acceptances on `paths`, so that the hunks which Muster replaces don't count as dropped. One that was
/// dropped in `before` stays so. `marks` are as they were recorded.
pub fn withdrawals(before: &Review, marks: &[Mark], paths: &[RepoPath]) -> Vec<Mark> {
    let own = marks.iter().filter(|mark| mark.is_by_person() && paths.contains(mark.edit.path()));
    let mut latest = IndexMap::<_, _>::from_iter(own.map(|mark| (mark.edit.id(), mark)));
    for dropped in before.dropped().iter().flat_map(|it| &it.withdrawals) {
        latest.shift_remove(&dropped.edit.id());
    }
    let accepted = latest.into_values().filter(|mark| mark.decision == Decision::Accepted);
    accepted.map(|mark| Mark { decision: Decision::Pending, ..mark.clone() }).collect()
}

/// The hunks of `after`, in `paths`, that the person need not read again: those that change only lines which they had
/// accepted, and all of a lockfile that they had read whole.
pub fn still_accepted<'a>(before: &Review, after: &'a Review, paths: &[RepoPath]) -> Vec<&'a Hunk> {
    let mut accepted = Vec::new();
    for path in paths {
        let earlier = Vec::from_iter(before.hunks().filter(|it| it.file.entries.path == *path));
        let is_read_lockfile = Manager::of_lockfile(path).is_some()
            && !earlier.is_empty()
            && earlier.iter().all(Reviewed::is_read);
        let known =
            ChangedLines::of(earlier.iter().filter(|it| it.is_read() && it.decision() == Decision::Accepted));
        for new in after.hunks().filter(|it| it.file.entries.path == *path && !it.is_read()) {
            if is_read_lockfile || ChangedLines::of([&new]).are_among(&known) {
                accepted.push(new.hunk);
            }
        }
    }
    accepted
}

/// Each without its indent and its last comma, which depends on what follows it.
#[derive(Default)]
struct ChangedLines<'a> {
    removed: HashSet<&'a [u8]>,
    added: HashSet<&'a [u8]>,
}

impl<'a> ChangedLines<'a> {
    fn of<'r>(hunks: impl IntoIterator<Item = &'r Reviewed<'a>>) -> Self
    where
        'a: 'r,
    {
        let bare = |line: &'a [u8]| line.trim_ascii().trim_end_with(|it| it == ',');
        let mut lines = Self::default();
        for Reviewed { file, hunk, .. } in hunks.into_iter().copied() {
            lines.removed.extend(hunk.removed.lines().map(bare));
            lines.added.extend(file.added(hunk).lines().map(bare));
        }
        lines
    }

    /// A hunk with no lines, such as a change of mode, is among none.
    fn are_among(&self, known: &Self) -> bool {
        !known.is_empty()
            && !self.is_empty()
            && self.added.difference(&self.removed).all(|line| known.added.contains(line))
            && self.removed.difference(&self.added).all(|line| known.removed.contains(line))
    }

    fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }
}
