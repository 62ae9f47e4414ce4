//! Carries changes between versions of a `Cargo.toml` or a `pyproject.toml`, with their comments.

mod lines;

use std::collections::BTreeSet;

use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value};

use self::lines::Lines;
use super::{Manifest, Scope, keys_of, line_ending, python_name};

pub(super) fn carry(kind: Manifest, from: &str, to: &str, onto: &str, scope: Scope) -> Option<String> {
    let parse = |text: &str| text.parse::<DocumentMut>().ok();
    let (before, wanted, mut result) = (parse(from)?, parse(to)?, parse(onto)?);
    Carrier { kind, scope }.table(&[], before.as_table(), wanted.as_table(), result.as_table_mut())?;
    let text = result.to_string().replace("\r\n", "\n").replace('\n', line_ending(onto));
    // A comment that was edited on its own is no change of a value, and so has not been carried.
    let (before, present) = (comments(from), comments(&text));
    let has_comments = [to, onto].map(comments).iter().all(|side| {
        side.difference(&before).all(|added| present.contains(added))
            && before.difference(side).all(|removed| !present.contains(removed))
    });
    (has_comments || scope != Scope::Everything).then_some(text)
}

struct Carrier<'a> {
    kind: Manifest,
    scope: Scope<'a>,
}

impl Carrier<'_> {
    fn table(
        &self,
        path: &[&str],
        from: &dyn TableLike,
        to: &dyn TableLike,
        result: &mut dyn TableLike,
    ) -> Option<()> {
        let is_section = self.kind.is_section(path);
        let is_sorted = |table: &dyn TableLike| table.iter().map(|(key, _)| key).is_sorted();
        let keeps_sorted = is_section && is_sorted(to) && is_sorted(result);
        for key in keys_of(from.iter().map(|(key, _)| key), to.iter().map(|(key, _)| key)) {
            let (before, wanted) = (from.get(key), to.get(key));
            if plain(before) == plain(wanted) {
                continue;
            }
            if is_section {
                let renamed = wanted.or(before).and_then(|entry| entry.get("package")?.as_str());
                if self.scope.covers(&self.kind.package_of(key, renamed)) {
                    replace(key, from, to, result)?;
                }
                continue;
            }
            // What is on all sides is changed in place, so that the result's own comments in it stay.
            let path = [path, &[key]].concat();
            let is_container = |item: &Item| item.is_table_like() || self.kind.is_section(&path);
            let is_everywhere =
                [before, wanted, result.get(key)].iter().all(|side| side.is_some_and(is_container));
            if self.scope != Scope::Everything || is_everywhere || replace(key, from, to, result).is_none() {
                self.inside(&path, before, wanted, result)?;
            }
        }
        if keeps_sorted {
            result.sort_values();
        }
        Some(())
    }

    /// Carries the changes within the table or the list at `path`, whose parent in the result is `parent`.
    fn inside(
        &self,
        path: &[&str],
        from: Option<&Item>,
        to: Option<&Item>,
        parent: &mut dyn TableLike,
    ) -> Option<()> {
        let (key, shape) = (path.last()?, to.or(from)?);
        let is_left_empty = if shape.is_table_like() {
            let mut empty = Table::new();
            empty.set_implicit(true);
            let [from, to] =
                [from, to].map(|side| side.map_or(Some(&empty as &dyn TableLike), Item::as_table_like));
            let result = parent.entry(key).or_insert(Item::Table(empty.clone())).as_table_like_mut()?;
            self.table(path, from?, to?, result)?;
            result.is_empty()
        } else if shape.is_array() && self.kind.is_section(path) {
            let empty = Array::new();
            let [from, to] = [from, to].map(|side| side.map_or(Some(&empty), Item::as_array));
            let result = parent.entry(key).or_insert(toml_edit::value(empty.clone())).as_array_mut()?;
            self.list(from?, to?, result)?;
            result.is_empty()
        } else {
            return (self.scope != Scope::Everything).then_some(());
        };
        if is_left_empty && to.is_none() {
            parent.remove(key);
        }
        Some(())
    }

    /// A list of Python requirements.
    fn list(&self, from: &Array, to: &Array, result: &mut Array) -> Option<()> {
        let name = |entry: &Value| python_name(entry.as_str().unwrap_or_default());
        let others = |list: &Array| Vec::from_iter(list.iter().filter(|it| !it.is_str()).map(plain_value));
        if self.scope == Scope::Everything && others(from) != others(to) {
            return None;
        }
        let has = |list: &Array, entry: &Value| list.iter().any(|other| other.as_str() == entry.as_str());
        let is_carried = |entry: &Value| entry.is_str() && self.scope.covers(&name(entry));
        let is_sorted = to.iter().map(name).is_sorted() && result.iter().map(name).is_sorted();
        let (mut lines, wanted) = (Lines::of(result), Lines::of(to));
        if result.is_empty() {
            lines = Lines { entries: Vec::new(), ..wanted.clone() };
        }

        lines.entries.retain(|it| !(is_carried(&it.value) && has(from, &it.value) && !has(to, &it.value)));
        for entry in wanted.entries {
            if is_carried(&entry.value) && !has(from, &entry.value) && !has(result, &entry.value) {
                let later =
                    lines.entries.iter().position(|it| is_sorted && name(&it.value) > name(&entry.value));
                lines.insert(later.unwrap_or(lines.entries.len()), entry);
            }
        }
        lines.write_to(result);
        Some(())
    }
}

/// Gives `key` the value that it has in `to`. `None` if the result has changed it in another way.
fn replace(key: &str, from: &dyn TableLike, to: &dyn TableLike, result: &mut dyn TableLike) -> Option<()> {
    let present = plain(result.get(key));
    if present != plain(from.get(key)) && present != plain(to.get(key)) {
        return None;
    }
    match to.get_key_value(key) {
        Some((key, item)) => *result.entry_format(key).or_insert(Item::None) = item.clone(),
        None => drop(result.remove(key)),
    }
    Some(())
}

/// The value without its layout.
fn plain(item: Option<&Item>) -> Option<serde_json::Value> {
    plain_value(&item?.clone().into_value().ok()?)
}

fn plain_value(value: &Value) -> Option<serde_json::Value> {
    serde::Deserialize::deserialize(serde::de::IntoDeserializer::into_deserializer(value.clone())).ok()
}

fn comments(text: &str) -> BTreeSet<&str> {
    text.lines().filter_map(|line| Some(line.split_once('#')?.1.trim())).collect()
}
