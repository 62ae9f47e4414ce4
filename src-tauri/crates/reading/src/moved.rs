//! Finds code that left one place and arrived in another.
//!
//! In code, only a whole declaration is folded. Moved statements are pointed out and left to be read, since they
//! now run at another moment.

mod declarations;
pub(crate) mod describe;
mod runs;

use muster_domain::change::Hunk;
use muster_domain::text::{LineEdit, LineRange};

use crate::source::{ParsedFile, Source};
use crate::tokens::has_word;

pub(crate) struct Move {
    pub name: Option<String>,
    pub from: End,
    pub to: End,
    /// What was changed on the way, by the lines of the two files.
    pub edits: Vec<LineEdit>,
    pub is_folded: bool,
    /// The enclosing scopes, before and after, if they differ.
    pub scopes: Option<(String, String)>,
}

#[derive(Clone, Copy)]
pub(crate) struct End {
    /// The file's place among the parsed files.
    pub file: usize,
    pub lines: LineRange,
}

pub(crate) fn find(files: &[ParsedFile], is_free: impl Fn(&Hunk) -> bool) -> Vec<Move> {
    let mut finder = Finder {
        files,
        removed: FreeLines::new(files, |file| &file.old, &is_free),
        added: FreeLines::new(files, |file| &file.new, &is_free),
        moves: Vec::new(),
    };
    declarations::pair(&mut finder);
    runs::pair(&mut finder);
    finder.moves.sort_by_key(|it| (it.from.file, it.from.lines));
    finder.moves
}

struct Finder<'f, 'd> {
    files: &'f [ParsedFile<'d>],
    removed: FreeLines,
    added: FreeLines,
    moves: Vec<Move>,
}

impl Finder<'_, '_> {
    /// Code that is reindented or rewritten where it stands has not moved.
    fn is_in_place(&self, from: End, to: End) -> bool {
        let ParsedFile { old, new, .. } = &self.files[from.file];
        from.file == to.file
            && old.hunks_in(from.lines).any(|(one, _)| new.hunks_in(to.lines).any(|(other, _)| one == other))
    }

    fn record(&mut self, found: Move) {
        self.removed.take(found.from);
        self.added.take(found.to);
        self.moves.push(found);
    }
}

/// For each line of each file, whether it is changed and nothing explains it yet.
struct FreeLines(Vec<Vec<bool>>);

impl FreeLines {
    fn new<'d>(
        files: &[ParsedFile<'d>],
        side: impl for<'f> Fn(&'f ParsedFile<'d>) -> &'f Source<'d>,
        is_free: impl Fn(&Hunk) -> bool,
    ) -> Self {
        let of_file = |file: &ParsedFile<'d>| {
            let mut lines = vec![false; side(file).text.line_count() as usize];
            for hunk in file.change.hunks.iter().filter(|hunk| is_free(hunk)) {
                side(file).lines_of(hunk).lines().for_each(|line| lines[line as usize] = true);
            }
            lines
        };
        Self(files.iter().map(of_file).collect())
    }

    fn has(&self, file: usize, line: u32) -> bool {
        self.0[file].get(line as usize) == Some(&true)
    }

    /// A diff may match a blank line or a lone bracket with that of other code, so those need not be changed.
    fn cover(&self, end: End, source: &Source) -> bool {
        end.lines.lines().all(|line| self.has(end.file, line) || !has_word(source.text.line(line)))
    }

    fn take(&mut self, End { file, lines }: End) {
        self.0[file][lines.start as usize..lines.end as usize].fill(false);
    }
}

fn indentation(line: &[u8]) -> &[u8] {
    &line[..line.iter().take_while(|byte| b" \t".contains(byte)).count()]
}
