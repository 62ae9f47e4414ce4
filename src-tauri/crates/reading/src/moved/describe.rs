//! Turns the moves out of one file into a group.

use std::collections::{BTreeSet, HashSet};

use muster_domain::aids::{CodeMove, LineSpan, MoveEdit, MoveEnd};
use muster_domain::anchor::Side;
use muster_domain::edit::Mode;
use muster_domain::naming;
use muster_domain::text::{LineRange, escaped};

use super::{End, Move, indentation};
use crate::source::{HunkAt, ParsedFile, Source};

/// A file's place among the parsed files, one of its sides, and a line there.
type Line = (usize, Side, u32);

pub(crate) struct MovesOutOfFile<'a, 'd> {
    pub files: &'a [ParsedFile<'d>],
    pub moves: &'a [Move],
}

impl<'d> MovesOutOfFile<'_, 'd> {
    /// The hunks that hold nothing but code that moved unedited, and blank lines.
    pub fn members(&self) -> Vec<HunkAt> {
        let exact = Vec::from_iter(self.moves.iter().filter(|it| it.is_folded && it.edits.is_empty()));
        let explained = self.folded_lines_of(exact.iter().copied());
        let mut hunks = BTreeSet::new();
        for (side, end) in exact.iter().flat_map(|it| it.ends()) {
            hunks.extend(self.source(side, end.file).hunks_in(end.lines).map(|(index, _)| (end.file, index)));
        }
        let is_explained = |(file, index): &HunkAt| {
            [Side::Old, Side::New].into_iter().all(|side| {
                let source = self.source(side, *file);
                source.lines_of(&self.files[*file].change.hunks[*index]).lines().all(|line| {
                    let is_blank =
                        source.text.line(line).trim_ascii().is_empty() && !source.is_in_literal(line);
                    is_blank || explained.contains(&(*file, side, line))
                })
            })
        };
        // The mode of a new file is part of its hunk.
        let is_plain = |(file, _): &HunkAt| {
            let entries = &self.files[*file].change.entries;
            entries.old.is_some() || entries.new.as_ref().is_some_and(|it| it.mode == Mode::File)
        };
        hunks.into_iter().filter(is_explained).filter(is_plain).collect()
    }

    /// How many changed lines are folded in hunks that are not among `members`.
    pub fn lines_folded_outside(&self, members: &[HunkAt]) -> u32 {
        let is_outside = |(file, side, line): &&Line| {
            let source = self.source(*side, *file);
            let mut hunks = source.hunks_in(LineRange::new(*line, line + 1));
            hunks.any(|(index, hunk)| {
                !source.lines_of(hunk).is_empty() && members.binary_search(&(*file, index)).is_err()
            })
        };
        self.folded_lines_of(self.moves.iter()).iter().filter(is_outside).count() as u32
    }

    pub fn label(&self) -> String {
        let names =
            Vec::from_iter(self.moves.iter().filter_map(|it| Some(format!("`{}`", it.name.as_ref()?))));
        let what = if names.len() == self.moves.len() {
            naming::list(&names)
        } else {
            naming::count(self.moves.iter().map(|it| it.from.lines.len()).sum(), "line")
        };
        let source = self.files[self.moves[0].from.file].path();
        let targets =
            Vec::from_iter(BTreeSet::from_iter(self.moves.iter().map(|it| self.files[it.to.file].path())));
        let mut label = match targets[..] {
            [only] if only == source => format!("{what} moved within {source}"),
            _ => format!("{what} moved from {source} to {}", naming::list(&targets)),
        };
        let edited = self.moves.iter().filter(|it| !it.edits.is_empty()).count();
        if edited > 0 {
            label += if self.moves.len() == 1 { ", with edits" } else { ", some with edits" };
        }
        for note in BTreeSet::from_iter(self.moves.iter().flat_map(|it| self.changes_of_setting(it))) {
            label = format!("{label}. {note}");
        }
        label
    }

    pub fn described(&self) -> Vec<CodeMove> {
        let describe = |found: &Move| {
            let (old, new) = (self.files[found.from.file].old.text, self.files[found.to.file].new.text);
            let edits = found.edits.iter().map(|edit| MoveEdit {
                line: edit.new.start + 1,
                removed: escaped(old.slice(edit.old)),
                added: escaped(new.slice(edit.new)),
            });
            let mut notes = self.changes_of_setting(found);
            if !found.is_folded {
                notes.push("It is not folded, since its place may decide what it does".to_owned());
            }
            let [from, to] = found.ends().map(|(side, end)| MoveEnd {
                path: self.files[end.file].path().to_string(),
                lines: span(end.lines),
                hunk_ids: self.source(side, end.file).hunk_ids_in(end.lines),
                folded: found.folded(side).into_iter().map(span).collect(),
            });
            CodeMove { name: found.name.clone(), from, to, notes, edits: edits.collect() }
        };
        self.moves.iter().map(describe).collect()
    }

    fn changes_of_setting(&self, found: &Move) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some((before, after)) = &found.scopes {
            notes.push(format!("The scope changes from {before} to {after}"));
        }
        let [before, after] = found.ends().map(|(side, end)| {
            let text = self.source(side, end.file).text;
            let lines =
                end.lines.lines().map(|line| text.line(line)).filter(|line| !line.trim_ascii().is_empty());
            Vec::from_iter(lines.map(indentation))
        });
        if before.first() != after.first() || (found.edits.is_empty() && before != after) {
            notes.push("The indentation changes".to_owned());
        }
        notes
    }

    fn folded_lines_of<'m>(&self, moves: impl Iterator<Item = &'m Move>) -> HashSet<Line> {
        let mut lines = HashSet::new();
        for found in moves {
            for (side, end) in found.ends() {
                let folded = found.folded(side).into_iter().flat_map(LineRange::lines);
                lines.extend(folded.map(|line| (end.file, side, line)));
            }
        }
        lines
    }

    fn source(&self, side: Side, file: usize) -> &Source<'d> {
        if side == Side::Old { &self.files[file].old } else { &self.files[file].new }
    }
}

impl Move {
    fn ends(&self) -> [(Side, End); 2] {
        [(Side::Old, self.from), (Side::New, self.to)]
    }

    /// The runs of lines between the edits.
    fn folded(&self, side: Side) -> Vec<LineRange> {
        if !self.is_folded {
            return Vec::new();
        }
        let lines = if side == Side::Old { self.from.lines } else { self.to.lines };
        let edits = self.edits.iter().map(|edit| if side == Side::Old { edit.old } else { edit.new });
        let mut start = lines.start;
        let between = |edit: LineRange| LineRange::new(std::mem::replace(&mut start, edit.end), edit.start);
        edits
            .chain([LineRange::new(lines.end, lines.end)])
            .map(between)
            .filter(|run| !run.is_empty())
            .collect()
    }
}

fn span(lines: LineRange) -> LineSpan {
    LineSpan { first: lines.start + 1, last: lines.end }
}
