//! A TOML list whose entries keep their comments when they move.
//!
//! toml_edit stores the comment at the end of an entry's line as the start of the next entry.

use toml_edit::{Array, RawString, Value};

#[derive(Clone)]
pub(super) struct Lines {
    /// The rest of the line after `[`.
    pub opening: String,
    pub entries: Vec<Entry>,
    /// The lines before `]`.
    pub closing: String,
    pub has_trailing_comma: bool,
    pub is_on_one_line: bool,
}

#[derive(Clone)]
pub(super) struct Entry {
    /// From the line break before it.
    before: String,
    pub value: Value,
    /// The rest of its line.
    after: String,
}

impl Lines {
    pub fn of(list: &Array) -> Self {
        let text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or_default().to_owned();
        let mut gaps = Vec::from_iter(list.iter().map(|value| text(value.decor().prefix())));
        gaps.push(
            text(list.iter().last().and_then(|value| value.decor().suffix())) + &text(Some(list.trailing())),
        );
        let halves = Vec::from_iter(gaps.iter().map(|gap| gap.split_at(gap.find('\n').unwrap_or(0))));
        let entry = |(index, value): (usize, &Value)| Entry {
            before: halves[index].1.to_owned(),
            value: value.clone(),
            after: halves[index + 1].0.to_owned(),
        };
        Self {
            opening: halves[0].0.to_owned(),
            entries: list.iter().enumerate().map(entry).collect(),
            closing: halves[list.len()].1.to_owned(),
            has_trailing_comma: list.trailing_comma(),
            is_on_one_line: gaps.iter().all(|gap| !gap.contains('\n')),
        }
    }

    /// An entry from a list on one line gets a line of its own.
    pub fn insert(&mut self, index: usize, mut entry: Entry) {
        if !entry.before.contains('\n') {
            let indent =
                self.entries.iter().find_map(|it| it.before.rsplit_once('\n')).map_or("    ", |it| it.1);
            entry.before = format!("\n{indent}");
        }
        self.entries.insert(index, entry);
    }

    pub fn write_to(self, list: &mut Array) {
        list.clear();
        let mut rest_of_line = self.opening;
        for Entry { before, value, after } in self.entries {
            list.push_formatted(value.decorated(on_new_line(rest_of_line, &before), ""));
            rest_of_line = after;
        }
        list.set_trailing(on_new_line(rest_of_line, &self.closing));
        list.set_trailing_comma(self.has_trailing_comma);
        if self.is_on_one_line || list.is_empty() {
            list.fmt();
        }
    }
}

/// Makes sure that `next` doesn't become part of a comment in `rest_of_line`.
fn on_new_line(rest_of_line: String, next: &str) -> String {
    let needs_break = rest_of_line.contains('#') && !next.starts_with('\n');
    rest_of_line + if needs_break { "\n" } else { "" } + next
}
