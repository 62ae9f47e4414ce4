//! Pairs runs of removed lines with runs of added ones that read the same, whatever their indentation.

use std::collections::HashMap;

use muster_domain::text::LineRange;

use super::{End, Finder, Move};
use crate::tokens::{has_word, is_in_word};

const LEAST_LINES: usize = 3;
/// As in `git diff --color-moved`.
const LEAST_LETTERS: usize = 20;
/// A line that is added in more places than this is looked for only in the first of them.
const MOST_PLACES: usize = 16;

pub(super) fn pair(finder: &mut Finder) {
    let files = finder.files;
    let mut places = HashMap::<_, Vec<_>>::new();
    for (at, file) in files.iter().enumerate() {
        for line in file.new.text.all_lines().lines().filter(|line| finder.added.has(at, *line)) {
            let text = file.new.text.line(line).trim_ascii();
            if has_word(text) {
                places.entry(text).or_default().push((at, line));
            }
        }
    }

    for (at, file) in files.iter().enumerate() {
        let mut line = 0;
        while line < file.old.text.line_count() {
            let places =
                places.get(file.old.text.line(line).trim_ascii()).filter(|_| finder.removed.has(at, line));
            let runs =
                places.into_iter().flatten().take(MOST_PLACES).map(|to| longest_run(finder, (at, line), *to));
            let Some((from, to)) = runs.max_by_key(|(from, _)| from.lines.len()) else {
                line += 1;
                continue;
            };
            let is_long_enough = is_long_enough(finder, from);
            if is_long_enough && !finder.is_in_place(from, to) {
                finder.record(moved(finder, from, to));
            }
            line = if is_long_enough { from.lines.end } else { line + 1 };
        }
    }
}

fn longest_run(finder: &Finder, from: (usize, u32), to: (usize, u32)) -> (End, End) {
    let (old, new) = (finder.files[from.0].old.text, finder.files[to.0].new.text);
    let goes_on = |step: &u32| {
        let (removed, added) = (from.1 + step, to.1 + step);
        finder.removed.has(from.0, removed)
            && finder.added.has(to.0, added)
            && old.line(removed).trim_ascii() == new.line(added).trim_ascii()
    };
    let length = (0..).take_while(goes_on).count() as u32;
    let end = |(file, start)| End { file, lines: LineRange::new(start, start + length) };
    (end(from), end(to))
}

fn is_long_enough(finder: &Finder, End { file, lines }: End) -> bool {
    let text = finder.files[file].old.text;
    lines.lines().filter(|line| has_word(text.line(*line))).count() >= LEAST_LINES
        && text.slice(lines).iter().filter(|byte| is_in_word(**byte)).count() >= LEAST_LETTERS
}

fn moved(finder: &Finder, from: End, to: End) -> Move {
    let (source, target) = (&finder.files[from.file], &finder.files[to.file]);
    let is_exact = source.old.text.slice(from.lines) == target.new.text.slice(to.lines);
    let is_code = source.old.syntax.is_some() || target.new.syntax.is_some();
    // Within a script or a list of steps, the order is the behaviour.
    let reorders_steps = from.file == to.file && !source.language.is_prose();
    Move {
        name: None,
        from,
        to,
        edits: Vec::new(),
        is_folded: is_exact && !is_code && !reorders_steps,
        scopes: None,
    }
}
