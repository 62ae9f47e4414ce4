//! Finds the edits of a file that are near some lines, without looking at all of them.

use crate::edit::Edit;
use crate::text::LineRange;

/// An index of a list of edits to one file. The edits may overlap.
#[derive(Default)]
pub(super) struct EditIndex {
    /// The positions of the edits that change the file as a whole.
    whole: Vec<usize>,
    /// The other edits' ranges and positions, by range.
    lines: Vec<(LineRange, usize)>,
    /// For each of `lines`, the furthest end of any range up to it.
    furthest: Vec<u32>,
}

impl EditIndex {
    pub fn new<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Self {
        let mut index = Self::default();
        for (position, edit) in edits.into_iter().enumerate() {
            match edit.lines() {
                Some(range) => index.lines.push((range, position)),
                None => index.whole.push(position),
            }
        }
        index.lines.sort_unstable();
        let mut furthest = 0;
        for (range, _) in &index.lines {
            furthest = range.end.max(furthest);
            index.furthest.push(furthest);
        }
        index
    }

    /// The positions, in order, of the edits that touch `lines`. `None` stands for the whole file.
    pub fn touching(&self, lines: Option<LineRange>) -> Vec<usize> {
        let Some(lines) = lines else { return Vec::from_iter(0..self.whole.len() + self.lines.len()) };
        let first = self.furthest.partition_point(|end| *end < lines.start);
        let near = self.lines[first..].iter().take_while(|(range, _)| range.start <= lines.end);
        let mut positions = self.whole.clone();
        positions.extend(near.filter(|(range, _)| range.touches(lines)).map(|(_, position)| position));
        positions.sort_unstable();
        positions
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::Mode;
    use crate::{ObjectId, RepoPath};

    #[test]
    fn it_finds_what_a_look_at_every_edit_finds() {
        let path = RepoPath::new("a");
        let ranges =
            (0..6).rev().flat_map(|start| [0, 1, 4].map(|length| LineRange::new(start, start + length)));
        let of_lines =
            |range| Edit::Lines { path: path.clone(), blob: ObjectId::none(), range, added: Vec::new() };
        let mut edits = Vec::from_iter(ranges.map(of_lines));
        edits.insert(3, Edit::Mode { path: path.clone(), new: Mode::Executable });

        let index = EditIndex::new(&edits);
        for edit in &edits {
            let expected = Vec::from_iter((0..edits.len()).filter(|other| edits[*other].touches(edit)));
            assert_eq!(index.touching(edit.lines()), expected, "{edit:?}");
        }
    }
}
