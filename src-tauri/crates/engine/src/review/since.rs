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
        own.hunks.retain_mut(|hunk| {
            hunk.unchanged = !changes.iter().any(|change| !change.decidable && touches(change, hunk));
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
    file.hunks.retain(|change| change.decidable || !own.hunks.iter().any(|hunk| touches(change, hunk)));
    if file.hunks.is_empty() {
        *file = own;
    } else {
        file.hunks.extend(own.hunks);
        file.hunks.sort_by_key(|hunk| (hunk.kind == HunkKind::Lines, new_range(hunk)));
    }
}

fn touches(one: &Hunk, other: &Hunk) -> bool {
    let has_lines = |hunk: &Hunk| hunk.lines.old_lines + hunk.lines.new_lines > 0;
    match (one.kind, other.kind) {
        (HunkKind::Lines, HunkKind::Lines) => new_range(one).touches(new_range(other)),
        // A whole file's text covers all lines. A rename, a mode or a binary has none.
        _ => has_lines(one) == has_lines(other),
    }
}

fn new_range(hunk: &Hunk) -> LineRange {
    let lines = hunk.lines.new_range();
    LineRange::new(lines.start, lines.end)
}
