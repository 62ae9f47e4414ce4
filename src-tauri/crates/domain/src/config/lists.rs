//! Carries the comments inside a TOML list over to its edited version.
//!
//! toml_edit keeps the comment beside an item with the item that follows, so the list is taken apart and laid out anew.

use toml_edit::{Array, RawString, Value};

/// One item with its comments. With no value, it is the comments of an item that was removed.
#[derive(Clone, Default)]
struct Entry<'a> {
    above: Vec<&'a str>,
    value: Option<Value>,
    beside: Option<&'a str>,
}

pub(super) fn raw(text: Option<&RawString>) -> &str {
    text.and_then(RawString::as_str).unwrap_or_default()
}

/// Lays `wanted` out one item to a line if `written` is, with the comments that `written` has.
pub(super) fn lay_out_like(wanted: &mut Array, written: &Array) {
    if !Value::from(written.clone()).decorated("", "").to_string().contains('\n') {
        return;
    }
    let mut entries = entries_of(written);
    let (opening, closing) = (entries.remove(0), entries.pop().unwrap_or_default());
    let first_line = raw(written.get(0).and_then(|first| first.decor().prefix())).rsplit_once('\n');
    let indent = first_line.map_or("  ", |(_, indent)| indent);

    let mut laid_out = Array::new();
    let mut space = opening.beside.map(|comment| format!(" {comment}")).unwrap_or_default();
    for Entry { mut above, value, beside } in edited(entries, wanted).into_iter().chain([closing]) {
        if value.is_none() {
            above.extend(beside);
        }
        space.extend(above.iter().map(|comment| format!("\n{indent}{comment}")));
        if let Some(value) = value {
            laid_out.push_formatted(value.decorated(format!("{space}\n{indent}"), ""));
            space = beside.map(|comment| format!(" {comment}")).unwrap_or_default();
        }
    }
    laid_out.set_trailing_comma(true);
    laid_out.set_trailing(space + "\n");
    *wanted = laid_out;
}

/// The list's items, between one entry for the comment beside `[` and one for those above `]`.
fn entries_of(list: &Array) -> Vec<Entry<'_>> {
    let mut entries = vec![Entry::default()];
    let mut before_comma = "";
    let items = list.iter().map(|value| (raw(value.decor().prefix()), Some(value)));
    for (after_comma, value) in items.chain([(raw(Some(list.trailing())), None)]) {
        let mut entry = Entry { value: value.cloned(), ..Entry::default() };
        for space in [before_comma, after_comma] {
            for (number, line) in space.split('\n').enumerate().filter(|(_, line)| line.contains('#')) {
                match entries.last_mut().filter(|previous| number == 0 && previous.beside.is_none()) {
                    Some(previous) => previous.beside = Some(line.trim()),
                    None => entry.above.push(line.trim()),
                }
            }
        }
        entries.push(entry);
        before_comma = raw(value.and_then(|value| value.decor().suffix()));
    }
    entries
}

/// `written` in the order of `wanted`. An item that stands where a removed one stood takes over its comments.
fn edited<'a>(written: Vec<Entry<'a>>, wanted: &Array) -> Vec<Entry<'a>> {
    let holds = |entry: &Entry, value: &Value| entry.value.as_ref().and_then(Value::as_str) == value.as_str();
    let mut unused = Vec::from_iter(written.into_iter().map(Some));
    let mut entries = Vec::new();
    for (place, value) in wanted.iter().enumerate() {
        let same = unused.iter_mut().find_map(|slot| slot.take_if(|entry| holds(entry, value)));
        entries.push(same.unwrap_or_else(|| {
            let is_removed = |entry: &mut Entry| !wanted.iter().any(|other| holds(entry, other));
            let replaced = unused.get_mut(place).and_then(|slot| slot.take_if(is_removed));
            Entry { value: Some(value.clone()), ..replaced.unwrap_or_default() }
        }));
    }
    for (place, removed) in unused.into_iter().enumerate() {
        if let Some(removed) = removed {
            entries.insert(place.min(entries.len()), Entry { value: None, ..removed });
        }
    }
    entries
}
