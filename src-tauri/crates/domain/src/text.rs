//! Lines of bytes, and ranges of them. A line ends after `\n` and keeps its terminator.

use std::sync::Arc;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

/// Lines `start..end`, counted from 0. An empty range is the gap before line `start`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LineRange {
    pub start: u32,
    pub end: u32,
}

impl LineRange {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    pub fn len(self) -> u32 {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn lines(self) -> std::ops::Range<u32> {
        self.start..self.end
    }

    /// Whether the two overlap or meet, so that a diff would join their edits.
    pub fn touches(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    /// Whether replacing both would conflict: they share a line, or one is a gap inside the other, or they are the same
    /// gap.
    pub fn overlaps(self, other: Self) -> bool {
        self == other || (self.start < other.end && other.start < self.end)
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn shifted(self, by: u32) -> Self {
        Self::new(self.start + by, self.end + by)
    }

    /// The start as a unified diff's header gives it: from 1, or the line before an empty range.
    pub fn header_start(self) -> u32 {
        self.start + u32::from(!self.is_empty())
    }

    /// Those of `edits` that touch this range. Here and below, edits are in the order of a diff.
    pub fn touched_by(self, edits: &[LineEdit]) -> &[LineEdit] {
        let from_here = &edits[edits.partition_point(|edit| edit.old.end < self.start)..];
        &from_here[..from_here.partition_point(|edit| edit.old.start <= self.end)]
    }

    /// Where this range is after `edits`, unless one of them touches it.
    pub fn carried_through(self, edits: &[LineEdit]) -> Option<Self> {
        if !self.touched_by(edits).is_empty() {
            return None;
        }
        let start = position_after(self.start, edits);
        Some(Self::new(start, start + self.len()))
    }

    /// Widens this range by the `edits` that it `meets`, and gives the result before (`old`) and after (`new`) all
    /// edits.
    pub fn widened_through(self, edits: &[LineEdit], meets: fn(Self, Self) -> bool) -> LineEdit {
        let met = Vec::from_iter(self.touched_by(edits).iter().filter(|edit| meets(edit.old, self)));
        let old = met.iter().fold(self, |range, edit| range.union(edit.old));
        let last_other = ending_by(old.start, edits).iter().rfind(|edit| !meets(edit.old, self));
        let start = moved_by(old.start, last_other);
        let (removed, added) =
            met.iter().fold((0, 0), |sum, it| (sum.0 + it.old.len(), sum.1 + it.new.len()));
        LineEdit { old, new: Self::new(start, start + old.len() + added - removed) }
    }
}

/// One unbroken run of changed lines: `old` became `new`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineEdit {
    pub old: LineRange,
    pub new: LineRange,
}

/// Where `line` is after `edits`, if it is still there.
pub fn surviving_line(line: u32, edits: &[LineEdit]) -> Option<u32> {
    edit_of(line, edits).is_none().then(|| position_after(line, edits))
}

/// Where `line` is after `edits`, or else what has taken its place. After a removal that is the line before.
pub fn succeeding_line(line: u32, edits: &[LineEdit]) -> u32 {
    match edit_of(line, edits) {
        Some(edit) => (edit.new.start + (line - edit.old.start)).min(edit.new.end.saturating_sub(1)),
        None => position_after(line, edits),
    }
}

fn edit_of(line: u32, edits: &[LineEdit]) -> Option<&LineEdit> {
    edits.get(ending_by(line, edits).len()).filter(|edit| edit.old.lines().contains(&line))
}

fn ending_by(line: u32, edits: &[LineEdit]) -> &[LineEdit] {
    &edits[..edits.partition_point(|edit| edit.old.end <= line)]
}

fn position_after(line: u32, edits: &[LineEdit]) -> u32 {
    moved_by(line, ending_by(line, edits).last())
}

fn moved_by(line: u32, last_before: Option<&LineEdit>) -> u32 {
    last_before.map_or(line, |edit| edit.new.end + (line - edit.old.end))
}

/// Bytes indexed by line. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Text {
    bytes: Arc<[u8]>,
    line_ends: Arc<[u32]>,
}

impl Text {
    pub fn new(bytes: &[u8]) -> Self {
        let line_ends = bytes.lines_with_terminator().scan(0, |end, line| {
            *end += line.len() as u32;
            Some(*end)
        });
        Self { bytes: bytes.into(), line_ends: line_ends.collect() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn line_count(&self) -> u32 {
        self.line_ends.len() as u32
    }

    pub fn all_lines(&self) -> LineRange {
        LineRange::new(0, self.line_count())
    }

    pub fn line(&self, line: u32) -> &[u8] {
        self.slice(LineRange::new(line, line + 1))
    }

    /// The line that has the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> u32 {
        self.line_ends.partition_point(|end| *end as usize <= offset) as u32
    }

    /// The bytes of `range`, cut off at the end of the text.
    pub fn slice(&self, range: LineRange) -> &[u8] {
        &self.bytes[self.offset(range.start)..self.offset(range.end)]
    }

    /// The lines of `region`, with each range replaced by its bytes. The ranges are in order and apart.
    pub fn splice(&self, region: LineRange, replacements: &[(LineRange, impl AsRef<[u8]>)]) -> Vec<u8> {
        let mut result = Vec::new();
        let mut next = region.start;
        for (range, bytes) in replacements {
            append_lines(&mut result, self.slice(LineRange::new(next, range.start)));
            append_lines(&mut result, bytes.as_ref());
            next = range.end;
        }
        append_lines(&mut result, self.slice(LineRange::new(next, region.end)));
        result
    }

    /// Where `line` begins.
    pub fn offset(&self, line: u32) -> usize {
        line.min(self.line_count())
            .checked_sub(1)
            .map_or(0, |previous| self.line_ends[previous as usize] as usize)
    }
}

/// Appends whole lines. A former last line gets the terminator it lacked, so that two never join.
pub(crate) fn append_lines(text: &mut Vec<u8>, lines: &[u8]) {
    if !lines.is_empty() && text.last().is_some_and(|&byte| byte != b'\n') {
        let crlf = text.contains_str("\r\n") || lines.contains_str("\r\n");
        text.extend_from_slice(if crlf { b"\r\n" } else { b"\n" });
    }
    text.extend_from_slice(lines);
}

/// Text to show. Each byte that is not UTF-8 becomes an escape such as `\xe9`, so that two of them can be told apart.
pub fn escaped(bytes: &[u8]) -> String {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.to_owned();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(old: (u32, u32), new: (u32, u32)) -> LineEdit {
        LineEdit { old: LineRange::new(old.0, old.1), new: LineRange::new(new.0, new.1) }
    }

    #[test]
    fn a_range_moves_with_edits_above_and_is_lost_to_edits_beside_it() {
        let range = LineRange::new(10, 12);
        assert_eq!(range.carried_through(&[edit((2, 2), (2, 5))]), Some(LineRange::new(13, 15)));
        assert_eq!(range.carried_through(&[edit((0, 9), (0, 0))]), Some(LineRange::new(1, 3)));
        assert_eq!(range.carried_through(&[edit((13, 14), (13, 20))]), Some(range));
        for old in [(9, 10), (10, 10), (11, 11), (11, 12), (12, 12), (12, 13)] {
            assert_eq!(range.carried_through(&[edit(old, (old.0, old.0 + 1))]), None, "{old:?}");
        }
    }

    #[test]
    fn splicing_after_an_unterminated_line_never_joins_two_lines() {
        let text = Text::new(b"a\r\nb");
        assert_eq!(text.splice(text.all_lines(), &[(LineRange::new(2, 2), "c")]), b"a\r\nb\r\nc");
    }
}
