//! Puts together all that is worked out for one diff.

use std::collections::{BTreeSet, HashMap, HashSet};

use muster_domain::aids::{ChangedFunction, FileHunks, Group, GroupKind, Reading};
use muster_domain::change::{FileChange, Hunk};
use muster_domain::tour::Tour;
use muster_domain::{HunkId, RepoPath};
use rayon::prelude::*;

use crate::language::Language;
use crate::moved::describe::MovesOutOfFile;
use crate::source::{HunkAt, ParsedFile, size_of_hunk};
use crate::{Reader, functions, moved, order, repeated};

/// A diff with more changed lines, or with more text in its files, gets no groups.
const MOST_LINES: u32 = 50_000;
const MOST_BYTES: usize = 16 << 20;

/// What is known of a diff apart from its text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags {
    /// Files that are protected or have findings.
    pub read_first: BTreeSet<RepoPath>,
    pub generated: BTreeSet<RepoPath>,
    /// Hunks that the person has to see, whatever they do.
    pub never_folded: BTreeSet<HunkId>,
}

#[derive(Clone, Debug, Default)]
pub struct Analysis {
    pub groups: Vec<Group>,
    pub reading: Reading,
    pub functions: Vec<ChangedFunction>,
    /// How many files come first in the order because of their flags, and how many last.
    flagged: (usize, usize),
}

impl Analysis {
    /// The reading order, with what the tour leaves out first and then its chapters. Flagged files stay where they are.
    pub fn order_along(&self, tour: &Tour) -> Vec<String> {
        let ranks = tour.ranks(&self.groups.iter().flat_map(|group| &group.hunk_ids).collect());
        self.reordered(self.reading.order.clone(), |path| ranks.get(path).copied().unwrap_or(usize::MAX))
    }

    /// `order`, with the files that are not flagged sorted by `rank`.
    pub fn reordered<R: Ord>(&self, mut order: Vec<String>, rank: impl Fn(&str) -> R) -> Vec<String> {
        let unflagged = self.flagged.0..order.len() - self.flagged.1;
        order[unflagged].sort_by_key(|path| rank(path));
        order
    }
}

impl Reader {
    pub fn analyse(&self, files: &[FileChange], flags: &Flags) -> Analysis {
        let lines_in = |file: &FileChange| file.hunks.iter().map(size_of_hunk).sum::<u32>();
        let mut written =
            Vec::from_iter(files.iter().filter(|file| !flags.generated.contains(&file.entries.path)));
        if written.iter().copied().map(lines_in).sum::<u32>() > MOST_LINES
            || written.iter().map(|file| file.new_text.bytes().len()).sum::<usize>() > MOST_BYTES
        {
            written.clear();
        }
        let parsed: Vec<_> = written.par_iter().filter_map(|file| ParsedFile::new(file, self)).collect();

        let mut order = order::of(files, &parsed);
        let is_first = |path: &RepoPath| flags.read_first.contains(path);
        let is_last = |path: &RepoPath| !is_first(path) && flags.generated.contains(path);
        order.sort_by_key(|path| (!is_first(path), is_last(path)));
        let flagged =
            (order.partition_point(|path| is_first(path)), order.iter().filter(|it| is_last(it)).count());

        let mut grouping = Grouping {
            files: &parsed,
            place_of: order.iter().enumerate().map(|(place, path)| (*path, place)).collect(),
            taken: flags.never_folded.iter().cloned().collect(),
            groups: Vec::new(),
            folded_lines: 0,
        };
        grouping.add_format(self);
        let functions =
            functions::changed(&parsed, &grouping.groups.iter().flat_map(|it| &it.hunk_ids).collect());
        grouping.add_repeats();
        grouping.add_moves();

        let changed_lines = files.iter().map(lines_in).sum();
        let reading = Reading {
            order: order.iter().map(ToString::to_string).collect(),
            changed_lines,
            lines_to_read: changed_lines - grouping.folded_lines,
        };
        Analysis { groups: grouping.groups, reading, functions, flagged }
    }
}

struct Grouping<'a, 'd> {
    files: &'a [ParsedFile<'d>],
    place_of: HashMap<&'d RepoPath, usize>,
    /// The hunks that no further group may have.
    taken: HashSet<HunkId>,
    groups: Vec<Group>,
    folded_lines: u32,
}

impl<'d> Grouping<'_, 'd> {
    fn add_format(&mut self, reader: &Reader) {
        let of_file = |(at, file): (usize, &ParsedFile)| {
            // Plain text has no syntax tree to compare.
            let proven = if file.language == Language::PlainText {
                [].into()
            } else {
                reader.whitespace_only(file.change)
            };
            let proven: HashSet<_> = proven.iter().collect();
            // The proof is of these hunks together, so it doesn't hold for some of them.
            let is_whole = proven.iter().all(|id| !self.taken.contains(id));
            let hunks = file
                .change
                .hunks
                .iter()
                .enumerate()
                .filter(|(_, hunk)| is_whole && proven.contains(&hunk.id));
            Vec::from_iter(hunks.map(|(index, _)| (at, index)))
        };
        let members: Vec<_> = self.files.par_iter().enumerate().flat_map_iter(of_file).collect();
        if !members.is_empty() {
            self.add(GroupKind::Format, "Formatting only: the syntax tree is the same".to_owned(), members);
        }
    }

    fn add_repeats(&mut self) {
        for (repeat, members) in repeated::find(self.files, |hunk| !self.taken.contains(&hunk.id)) {
            self.add(GroupKind::Repeated, repeat.label(), members).old_names = repeat.old_names();
        }
    }

    fn add_moves(&mut self) {
        let all = moved::find(self.files, |hunk| !self.taken.contains(&hunk.id));
        for moves in all.chunk_by(|one, other| one.from.file == other.from.file) {
            let moves = MovesOutOfFile { files: self.files, moves };
            let mut members = moves.members();
            members.retain(|at| !self.taken.contains(&self.hunk(*at).id));
            self.folded_lines += moves.lines_folded_outside(&members);
            self.add(GroupKind::Moved, moves.label(), members).moves = moves.described();
        }
    }

    fn add(&mut self, kind: GroupKind, label: String, mut members: Vec<HunkAt>) -> &mut Group {
        members.sort_by_key(|(file, index)| (self.place_of[self.files[*file].path()], *index));
        // The first of a repeat is read, as its example. A comment would be a poor one for a change to code.
        if kind == GroupKind::Repeated
            && let Some(example) = members.iter().copied().find(|at| self.changes_a_name_in_code(*at))
        {
            members.sort_by_key(|at| (at.0 != example.0, *at != example));
        }
        let folded = members.iter().skip(usize::from(kind == GroupKind::Repeated));
        self.folded_lines += folded.map(|at| size_of_hunk(self.hunk(*at))).sum::<u32>();
        let hunks = Vec::from_iter(
            members.iter().map(|at| (self.files[at.0].path().to_string(), self.hunk(*at).id.clone())),
        );
        self.taken.extend(hunks.iter().map(|(_, id)| id.clone()));
        let index = self.groups.len();
        self.groups.push(Group::new(kind, label, FileHunks::gather(hunks)));
        &mut self.groups[index]
    }

    fn changes_a_name_in_code(&self, at: HunkAt) -> bool {
        let (ParsedFile { old, new, .. }, span) = (&self.files[at.0], self.hunk(at).span);
        new.syntax.is_some() && old.names_in(span.old) != new.names_in(span.new)
    }

    fn hunk(&self, (file, index): HunkAt) -> &'d Hunk {
        &self.files[file].change.hunks[index]
    }
}
