//! Picks the parts of a conflicted file that are worth reading side by side.

use crate::text::{LineEdit, LineRange};

const CONTEXT_LINES: u32 = 2;

/// The same place in the three versions of a file.
#[derive(Debug, PartialEq)]
pub struct Passage {
    pub base: LineRange,
    pub mine: LineRange,
    pub target: LineRange,
}

/// The places that both sides have edited, with some context. If there are none, the places that either side has
/// edited.
pub fn passages(base_lines: u32, mine: &[LineEdit], target: &[LineEdit]) -> Vec<Passage> {
    let with_context = |edit: &LineEdit| {
        let end = base_lines.min(edit.old.end + CONTEXT_LINES);
        LineRange::new(edit.old.start.saturating_sub(CONTEXT_LINES), end)
    };
    let mut edited: Vec<_> = mine.iter().chain(target).map(with_context).collect();
    edited.sort();
    let mut places = Vec::<LineRange>::new();
    for range in edited {
        match places.last_mut() {
            Some(last) if last.touches(range) => *last = last.union(range),
            _ => places.push(range),
        }
    }
    let is_shared = |place: &LineRange| {
        [mine, target].iter().all(|edits| edits.iter().any(|edit| edit.old.touches(*place)))
    };
    if places.iter().any(is_shared) {
        places.retain(is_shared);
    }
    let passage = |base| Passage { base, mine: after(base, mine), target: after(base, target) };
    places.into_iter().map(passage).collect()
}

/// Where `place` is after `edits`, each of which is wholly inside it or apart from it.
fn after(place: LineRange, edits: &[LineEdit]) -> LineRange {
    let moved = |line: u32, last: Option<&LineEdit>| last.map_or(line, |it| it.new.end + (line - it.old.end));
    LineRange::new(
        moved(place.start, edits.iter().rfind(|edit| edit.old.end < place.start)),
        moved(place.end, edits.iter().rfind(|edit| edit.old.end <= place.end)),
    )
}
