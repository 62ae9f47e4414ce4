//! Pairs the declarations that a diff removes with those that it adds.

use std::collections::HashMap;

use muster_domain::audit::is_test;
use muster_domain::text::{LineEdit, LineRange};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{End, Finder, FreeLines, Move, indentation};
use crate::source::Source;
use crate::syntax::Declaration;
use crate::tokens::has_word;

/// An edited declaration has moved only if this many of its lines, and half of them, are as they were.
const LEAST_SAME_LINES: usize = 3;
/// Longer ones are not compared line by line, which can take time in proportion to the square of this.
const LONGEST_COMPARED: usize = 2_000;
/// Only this many added declarations of one name are considered.
const MOST_NAMESAKES: usize = 32;

struct Candidate<'f> {
    declaration: &'f Declaration,
    /// Its lines, with the changed comments right above them.
    end: End,
    /// Those lines, without its indentation.
    text: Vec<&'f [u8]>,
}

pub(super) fn pair(finder: &mut Finder) {
    let files = finder.files;
    let removed = candidates(files.iter().map(|file| &file.old), &finder.removed);
    let added = candidates(files.iter().map(|file| &file.new), &finder.added);
    let is_open = |finder: &Finder, from: &Candidate, to: &Candidate| {
        let (source, target) = (&files[from.end.file], &files[to.end.file]);
        let reorders_effects = from.end.file == to.end.file && from.declaration.takes_effect_in_order;
        let leaves_the_tests = is_test(source.path()) && !is_test(target.path());
        !reorders_effects
            && !leaves_the_tests
            && finder.removed.cover(from.end, &source.old)
            && finder.added.cover(to.end, &target.new)
            && !finder.is_in_place(from.end, to.end)
    };

    let (mut by_text, mut by_name) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for to in &added {
        by_text.entry(&to.text).or_default().push(to);
        by_name.entry(&to.declaration.name).or_default().push(to);
    }
    for from in &removed {
        let twins = by_text
            .get(&from.text)
            .into_iter()
            .flatten()
            .take(MOST_NAMESAKES)
            .filter(|to| is_open(finder, from, to));
        if let Some(to) = twins.min_by_key(|to| to.declaration.scope != from.declaration.scope) {
            finder.record(moved(from, to, Vec::new()));
        }
    }
    // An edited class is left to its members, most of which have been paired by now.
    for from in removed.iter().filter(|it| !it.declaration.has_members && it.text.len() <= LONGEST_COMPARED) {
        let namesakes = by_name.get(&from.declaration.name).into_iter().flatten().take(MOST_NAMESAKES);
        let namesakes = namesakes.filter(|to| to.text.len() <= LONGEST_COMPARED && is_open(finder, from, to));
        let compared = namesakes.filter_map(|to| Some((to, compare(from, to)?)));
        if let Some((to, (_, edits))) = compared.max_by_key(|(_, (same_lines, _))| *same_lines) {
            finder.record(moved(from, to, edits));
        }
    }
}

fn candidates<'f, 'd: 'f>(
    sources: impl Iterator<Item = &'f Source<'d>>,
    free: &FreeLines,
) -> Vec<Candidate<'f>> {
    let mut candidates = Vec::new();
    for (file, source) in sources.enumerate() {
        let Some(syntax) = &source.syntax else { continue };
        let is_comment = |line: u32| {
            let text = source.text.line(line);
            let start = source.text.offset(line);
            let ends = [indentation(text).len(), text.trim_ascii_end().len().saturating_sub(1)];
            !text.trim_ascii().is_empty() && ends.iter().all(|at| syntax.comments.cover((start + at) as u32))
        };
        for declaration in &syntax.declarations {
            if !free.cover(End { file, lines: declaration.lines }, source) {
                continue;
            }
            let comments =
                (0..declaration.lines.start).rev().take_while(|it| free.has(file, *it) && is_comment(*it));
            let lines =
                LineRange::new(comments.last().unwrap_or(declaration.lines.start), declaration.lines.end);
            let indent = indentation(source.text.line(declaration.lines.start));
            let text = lines.lines().map(|line| dedented(source, line, indent)).collect();
            candidates.push(Candidate { declaration, end: End { file, lines }, text });
        }
    }
    candidates
}

/// A line that can't lose `indent` keeps its line end too, so that it equals no line that has lost it.
fn dedented<'d>(source: &Source<'d>, line: u32, indent: &[u8]) -> &'d [u8] {
    let text = source.text.line(line);
    let without_end = text.strip_suffix(b"\n").unwrap_or(text);
    if source.is_in_literal(line) {
        text
    } else if text.trim_ascii().is_empty() {
        b""
    } else {
        without_end.strip_prefix(indent).unwrap_or(text)
    }
}

/// How many lines are the same, and the edits. `None` if too few are.
fn compare(from: &Candidate, to: &Candidate) -> Option<(usize, Vec<LineEdit>)> {
    let worded = |lines: &[&[u8]]| lines.iter().filter(|line| has_word(line)).count();
    let (mut same_lines, mut edits) = (0, Vec::new());
    for operation in capture_diff_slices(Algorithm::Myers, &from.text, &to.text) {
        let (tag, old, new) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            same_lines += worded(&from.text[old]);
        } else {
            edits.push(LineEdit {
                old: LineRange::new(old.start as u32, old.end as u32).shifted(from.end.lines.start),
                new: LineRange::new(new.start as u32, new.end as u32).shifted(to.end.lines.start),
            });
        }
    }
    let is_enough =
        same_lines >= LEAST_SAME_LINES && 2 * same_lines >= worded(&from.text).max(worded(&to.text));
    // As when it gains `pub` or `export`.
    let has_a_prefix = |(old, new): (&&[u8], &&[u8])| new.ends_with(old) || old.ends_with(new);
    let is_only_prefixed = edits.len() == 1
        && from.text.len() == to.text.len()
        && same_lines + 1 == worded(&from.text)
        && from.text.iter().zip(&to.text).all(has_a_prefix);
    (is_enough || is_only_prefixed).then_some((same_lines, edits))
}

fn moved(from: &Candidate, to: &Candidate, edits: Vec<LineEdit>) -> Move {
    let named = |scope: &[String]| match scope {
        [] => "the top level".to_owned(),
        scope => format!("`{}`", scope.join("` › `")),
    };
    let (before, after) = (&from.declaration.scope, &to.declaration.scope);
    Move {
        name: Some(to.declaration.name.clone()),
        from: from.end,
        to: to.end,
        edits,
        is_folded: true,
        scopes: (before != after).then(|| (named(before), named(after))),
    }
}
