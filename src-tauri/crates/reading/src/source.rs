//! A changed file with the syntax of its two sides.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use muster_domain::anchor::Side;
use muster_domain::change::{FileChange, Hunk};
use muster_domain::edit::{Edit, Entry};
use muster_domain::text::{LineRange, Text};
use muster_domain::{HunkId, RepoPath};

use crate::Reader;
use crate::language::{Language, MOST_PARSED_BYTES};
use crate::syntax::{Spans, Syntax, slice, span_of_lines};
use crate::tokens;

pub(crate) struct ParsedFile<'d> {
    pub change: &'d FileChange,
    pub language: Language,
    pub old: Source<'d>,
    pub new: Source<'d>,
}

/// One side of a file.
pub(crate) struct Source<'d> {
    pub text: &'d Text,
    /// `None` unless the file is code.
    pub syntax: Option<Arc<Syntax>>,
    hunks: &'d [Hunk],
    side: Side,
    names: OnceLock<HashSet<&'d [u8]>>,
}

/// A hunk, by its file's place among the parsed files and its own in that file.
pub(crate) type HunkAt = (usize, usize);

impl<'d> ParsedFile<'d> {
    /// `None` for what is not text, is too large, or doesn't parse.
    pub fn new(change: &'d FileChange, reader: &Reader) -> Option<Self> {
        let entries = &change.entries;
        let language = Language::of(&entries.path);
        let is_text = !change.binary
            && !change.is_in_lfs
            && [&entries.old, &entries.new].into_iter().flatten().all(|entry| entry.mode.is_file())
            && change.hunks.iter().all(|hunk| !matches!(hunk.edit, Edit::Swap { .. }));
        let has_lines = change.hunks.iter().any(|hunk| size_of_hunk(hunk) > 0);
        if !is_text
            || !has_lines
            || change.new_text.bytes().len().max(change.old_text().bytes().len()) > MOST_PARSED_BYTES
        {
            return None;
        }
        let source = |side, path: &RepoPath, entry: &Option<Entry>, text: &'d Text| {
            let syntax = match (Language::of(path), entry) {
                (Language::Code(grammar), Some(entry)) => {
                    Some(reader.syntax(grammar, &entry.object, text)?)
                }
                (Language::Code(_), None) => Some(Arc::default()),
                _ => None,
            };
            Some(Source { text, syntax, hunks: &change.hunks, side, names: OnceLock::new() })
        };
        let (old, new) = rayon::join(
            || source(Side::Old, entries.base_path(), &entries.old, change.old_text()),
            || source(Side::New, &entries.path, &entries.new, &change.new_text),
        );
        Some(Self { change, language, old: old?, new: new? })
    }

    pub fn path(&self) -> &'d RepoPath {
        &self.change.entries.path
    }
}

impl<'d> Source<'d> {
    pub fn lines_of(&self, hunk: &Hunk) -> LineRange {
        if self.side == Side::Old { hunk.span.old } else { hunk.span.new }
    }

    /// The hunks that change any of `lines` or lie between two of them, each with its place in the file.
    pub fn hunks_in(&self, lines: LineRange) -> impl Iterator<Item = (usize, &'d Hunk)> {
        let first = self.hunks.partition_point(|hunk| self.lines_of(hunk).end <= lines.start);
        let from_here = self.hunks.iter().enumerate().skip(first);
        from_here.take_while(move |(_, hunk)| self.lines_of(hunk).start < lines.end)
    }

    pub fn hunk_ids_in(&self, lines: LineRange) -> Vec<HunkId> {
        self.hunks_in(lines).map(|(_, hunk)| hunk.id.clone()).collect()
    }

    /// The names in `lines`. In a file that is not code, those are its words.
    pub fn names_in(&self, lines: LineRange) -> Vec<&'d [u8]> {
        match &self.syntax {
            Some(syntax) => syntax
                .names
                .within(&span_of_lines(self.text, lines))
                .iter()
                .map(|it| slice(self.text, it))
                .collect(),
            None => tokens::words(self.text.slice(lines)).collect(),
        }
    }

    pub fn has_name(&self, name: &[u8]) -> bool {
        self.names.get_or_init(|| self.names_in(self.text.all_lines()).into_iter().collect()).contains(name)
    }

    pub fn defines(&self, name: &[u8]) -> bool {
        let mut definitions = self.syntax.iter().flat_map(|syntax| &syntax.definitions);
        definitions.any(|it| !it.is_local && slice(self.text, &it.name) == name)
    }

    /// Whether the line begins inside a string, so that its indentation is part of that.
    pub fn is_in_literal(&self, line: u32) -> bool {
        self.open_at(line).0
    }

    /// Whether the line begins inside a string, and whether inside a comment.
    pub fn open_at(&self, line: u32) -> (bool, bool) {
        let start = self.text.offset(line) as u32;
        let is_open = |spans: &Spans| spans.containing(start).is_some_and(|span| span.start < start);
        self.syntax
            .as_ref()
            .map_or((false, false), |syntax| (is_open(&syntax.literals), is_open(&syntax.comments)))
    }
}

pub(crate) fn size_of_hunk(hunk: &Hunk) -> u32 {
    hunk.span.old.len() + hunk.span.new.len()
}
