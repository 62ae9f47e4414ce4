//! Carries changes between versions of a `package.json`. A value that doesn't change keeps its bytes.

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Manifest, Scope, keys_of, line_ending};

/// An object's values, as they were written.
type Members = IndexMap<String, String>;

pub(super) fn carry(from: &str, to: &str, onto: &str, scope: Scope) -> Option<String> {
    let layout = Layout::of(onto);
    let [from, to, mut result] = [members(from)?, members(to)?, members(onto)?];
    for key in changed_keys(&from, &to) {
        if Manifest::PackageJson.is_section(&[key]) {
            let section = |file: &Members| file.get(key).map_or(Some(Members::new()), |text| members(text));
            let [before, wanted, present] = [section(&from)?, section(&to)?, section(&result)?];
            let merged = carry_section(&before, &wanted, present.clone(), scope)?;
            if merged.is_empty() && !to.contains_key(key) {
                result.shift_remove(key);
            } else if merged != present {
                put(&mut result, key, layout.object(&merged, 1), &to);
            }
        } else if scope == Scope::Everything {
            carry_member(key, &from, &to, &mut result)?;
        }
    }
    let (head, tail) = (&onto[..onto.find('{')?], &onto[onto.rfind('}')? + 1..]);
    Some(format!("{head}{}{tail}", layout.object(&result, 0)))
}

fn carry_section(from: &Members, to: &Members, mut result: Members, scope: Scope) -> Option<Members> {
    let is_sorted = to.keys().is_sorted() && result.keys().is_sorted();
    for key in changed_keys(from, to).filter(|key| scope.covers(key)) {
        carry_member(key, from, to, &mut result)?;
    }
    if is_sorted {
        result.sort_keys();
    }
    Some(result)
}

fn carry_member(key: &str, from: &Members, to: &Members, result: &mut Members) -> Option<()> {
    if value(result, key) != value(from, key) && value(result, key) != value(to, key) {
        return None;
    }
    match to.get(key) {
        Some(text) => put(result, key, text.clone(), to),
        None => drop(result.shift_remove(key)),
    }
    Some(())
}

/// A new key goes after the one that it follows in `order`.
fn put(object: &mut Members, key: &str, text: String, order: &Members) {
    let earlier = order.keys().take_while(|other| *other != key);
    let after_earlier =
        earlier.filter_map(|other| object.get_index_of(other)).last().map_or(0, |index| index + 1);
    object.shift_insert(object.get_index_of(key).unwrap_or(after_earlier), key.to_owned(), text);
}

fn changed_keys<'m>(from: &'m Members, to: &'m Members) -> impl Iterator<Item = &'m str> {
    let keys = keys_of(from.keys().map(String::as_str), to.keys().map(String::as_str));
    keys.into_iter().filter(|key| value(from, key) != value(to, key))
}

/// Without its spacing. The order of keys still counts, as it does in `exports`.
fn value(object: &Members, key: &str) -> Option<String> {
    Some(serde_json::from_str::<Value>(object.get(key)?).ok()?.to_string())
}

fn members(text: &str) -> Option<Members> {
    let object: IndexMap<String, &RawValue> =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    Some(object.into_iter().map(|(key, value)| (key, value.get().to_owned())).collect())
}

struct Layout<'a> {
    indent: &'a str,
    line_ending: &'a str,
}

impl<'a> Layout<'a> {
    fn of(text: &'a str) -> Self {
        let first_key = text.lines().find(|line| line.trim_start().starts_with('"'));
        let indent = first_key.and_then(|line| line.split('"').next()).unwrap_or("  ");
        Self { indent, line_ending: line_ending(text) }
    }

    fn object(&self, members: &Members, depth: usize) -> String {
        if members.is_empty() {
            return "{}".to_owned();
        }
        let new_line = |depth| format!("{}{}", self.line_ending, self.indent.repeat(depth));
        let member = |(key, text): (&String, _)| {
            format!("{}{}: {text}", new_line(depth + 1), Value::from(key.as_str()))
        };
        format!("{{{}{}}}", Vec::from_iter(members.iter().map(member)).join(","), new_line(depth))
    }
}
