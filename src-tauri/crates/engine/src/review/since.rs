//! Completes the diff since the last verdict, so that all of it can be decided and nothing unread is missing.

use std::collections::{HashMap, HashSet};

use muster_api::{DiffFile, Hunk, HunkKind};
use muster_domain::text::LineRange;

/// `since` is the plain comparison, and `own` the task's diff. One of the task's hunks is shown whole if `since`
/// shows only a piece of it, or if it `is_owed` a reading. A change that only undoes earlier work stays as it is.
pub(super) fn complete(
    mut since: Vec<DiffFile>,
    own: Vec<DiffFile>,
    is_owed: impl Fn(&Hunk) -> bool,
) -> Vec<DiffFile> {
    let places: HashMap<_, _> = since.iter().enumerate().map(|(at, file)| (file.path.clone(), at)).collect();
    for mut own in own {
        let place = places.get(&own.path).copied();
        let changes = place.map_or(&[][..], |place| &since[place].hunks);
        let shown: HashSet<_> = changes.iter().filter(|it| it.decidable).map(|it| it.id.clone()).collect();
        let pieces = Footprint::of(changes.iter().filter(|change| !change.decidable));
        own.hunks.retain_mut(|hunk| {
            hunk.unchanged = !pieces.touches(hunk);
            !shown.contains(&hunk.id) && (!hunk.unchanged || is_owed(hunk))
        });
        match place {
            _ if own.hunks.is_empty() => {}
            None => since.push(own),
            Some(place) => merge(&mut since[place], own),
        }
    }
    since.sort_by(|one, other| one.path.cmp(&other.path));
    since
}

/// Puts the hunks of `own` into `file`, in place of their pieces.
fn merge(file: &mut DiffFile, own: DiffFile) {
    let wholes = Footprint::of(own.hunks.iter());
    file.hunks.retain(|change| change.decidable || !wholes.touches(change));
    if file.hunks.is_empty() {
        *file = own;
    } else {
        file.hunks.extend(own.hunks);
        file.hunks.sort_by_key(|hunk| (hunk.kind == HunkKind::Lines, new_range(hunk)));
    }
}

/// The parts of a file that some of its hunks cover.
#[derive(Default)]
struct Footprint {
    /// In order, and apart.
    ranges: Vec<LineRange>,
    covers_all_lines: bool,
    /// A rename, a mode or a binary has no lines.
    has_other_change: bool,
}

impl Footprint {
    fn of<'h>(hunks: impl Iterator<Item = &'h Hunk>) -> Self {
        let mut footprint = Self::default();
        for hunk in hunks {
            match hunk.kind {
                HunkKind::Lines => footprint.ranges.push(new_range(hunk)),
                HunkKind::File if has_lines(hunk) => footprint.covers_all_lines = true,
                HunkKind::File => footprint.has_other_change = true,
            }
        }
        footprint
    }

    fn touches(&self, hunk: &Hunk) -> bool {
        match hunk.kind {
            HunkKind::Lines => {
                let own = new_range(hunk);
                let nearest = self.ranges.get(self.ranges.partition_point(|range| range.end < own.start));
                self.covers_all_lines || nearest.is_some_and(|range| range.touches(own))
            }
            HunkKind::File if has_lines(hunk) => self.covers_all_lines || !self.ranges.is_empty(),
            HunkKind::File => self.has_other_change,
        }
    }
}

fn has_lines(hunk: &Hunk) -> bool {
    hunk.lines.old_lines + hunk.lines.new_lines > 0
}

fn new_range(hunk: &Hunk) -> LineRange {
    let lines = hunk.lines.new_range();
    LineRange::new(lines.start, lines.end)
}
