//! A change with its changed words marked, as `git diff --word-diff` marks them.

use std::time::Duration;

use muster_api::ChangedLines;
use similar::{DiffTag, TextDiff};

use crate::page::{Page, Span, Tone, bad, dim, good, plain};

/// After this, what is left of a huge hunk is marked as replaced whole.
const PATIENCE: Duration = Duration::from_millis(500);

pub(super) fn write(page: &mut Page, change: &ChangedLines) {
    let (old, new) = (change.removed.as_str(), change.added.as_str());
    let diff = TextDiff::configure().timeout(PATIENCE).diff_unicode_words(old, new);
    let mut lines = Lines { page, number: change.new_range().start, spans: Vec::new() };
    for operation in diff.ops() {
        let (tag, old_words, new_words) = operation.as_tag_tuple();
        let (removed, added) = (diff.old_slices()[old_words].concat(), diff.new_slices()[new_words].concat());
        if tag == DiffTag::Equal {
            lines.push(&added, ("", ""), plain, true);
        } else {
            lines.push(&removed, ("[-", "-]"), bad, false);
            lines.push(&added, ("{+", "+}"), good, true);
        }
    }
    if !lines.spans.is_empty() {
        lines.end_line(!new.ends_with('\n') && !new.is_empty());
    }
}

struct Lines<'p> {
    page: &'p mut Page,
    /// In the new file.
    number: u32,
    spans: Vec<Span>,
}

impl Lines<'_> {
    fn push(&mut self, text: &str, (open, close): (&str, &str), tone: Tone, is_in_new_text: bool) {
        for line in text.split_inclusive('\n') {
            let words = line.strip_suffix('\n').unwrap_or(line);
            // An empty line that came or went has only its marks to show.
            if !words.is_empty() || self.spans.is_empty() {
                self.spans.push(tone(format!("{open}{words}{close}")));
            }
            if line.ends_with('\n') {
                self.end_line(is_in_new_text);
            }
        }
    }

    fn end_line(&mut self, is_in_new_text: bool) {
        let number = if is_in_new_text { self.number.to_string() } else { String::new() };
        self.number += u32::from(is_in_new_text);
        self.page.line([dim(format!("{number:>6} ~ "))].into_iter().chain(self.spans.drain(..)));
    }
}
