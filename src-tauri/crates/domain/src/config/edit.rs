//! Writes settings back, touching only the keys that differ, so that comments and layout stay.

use serde::Serialize;
use toml_edit::ser::ValueSerializer;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::{BOM, Config, Misread, plain};

impl Config {
    /// `written`, changed to say what this does.
    pub fn written_into(&self, written: &str) -> Result<String, Misread> {
        let before = Self::parse(written)?;
        let mut document: DocumentMut = plain(written).parse().expect("it has just been read");
        apply(document.as_table_mut(), &table_of(&before), &table_of(self));

        let mut text = document.to_string();
        if written.contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        Ok(if written.starts_with(BOM) { format!("{BOM}{text}") } else { text })
    }
}

fn table_of(config: &Config) -> InlineTable {
    match config.serialize(ValueSerializer::new()) {
        Ok(Value::InlineTable(table)) => table,
        _ => unreachable!("a config is a table of plain values"),
    }
}

fn apply(written: &mut dyn TableLike, before: &InlineTable, after: &InlineTable) {
    for (key, _) in before.iter().filter(|(key, _)| !after.contains_key(key)) {
        written.remove(key);
    }
    for (key, value) in after {
        match (before.get(key), value) {
            (Some(old), new) if old.to_string() == new.to_string() => {}
            (Some(Value::InlineTable(old)), Value::InlineTable(new)) => {
                let section = written.entry(key).or_insert(Item::Table(Table::new()));
                apply(section.as_table_like_mut().expect("it was read as a table"), old, new);
                if matches!(key, "checks" | "run") {
                    put_in_order(section, new);
                }
            }
            _ => set(written, key, value.clone()),
        }
    }
}

/// Only for tables of commands, in which the order means something.
fn put_in_order(section: &mut Item, wanted: &InlineTable) {
    let place = |key: &str| wanted.iter().position(|(other, _)| other == key);
    match section {
        Item::Table(table) => table.sort_values_by(|a, _, b, _| place(a).cmp(&place(b))),
        Item::Value(Value::InlineTable(table)) => table.sort_values_by(|a, _, b, _| place(a).cmp(&place(b))),
        _ => {}
    }
}

fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::ShellCommand;

    #[test]
    fn comments_order_and_line_ends_survive_an_edit() {
        let written =
            "\u{feff}# Ours\r\n[checks]\r\n# Slow\r\ntest = 'make'  # for now\r\nold = 'x'\r\nlint = 'l'\r\n";
        let mut config = Config::parse(written).unwrap();
        assert_eq!(config.written_into(written).unwrap(), written);

        config.checks.insert("test".into(), ShellCommand("make test".into()));
        config.checks.shift_remove("old");
        config.review.auto_merge = true;
        let expected = "\u{feff}# Ours\r\n[checks]\r\n# Slow\r\ntest = \"make test\"  # for now\r\nlint = 'l'\r\n\r\n\
                        [review]\r\nauto_merge = true\r\n";
        assert_eq!(config.written_into(written).unwrap(), expected);
    }

    #[test]
    fn checks_take_their_comments_along_into_a_new_order() {
        let wanted = Config::parse("checks = { b = 'b', a = 'a' }").unwrap();
        let written = wanted.written_into("[checks]\n# Slow\na = 'a'\nb = 'b'\n").unwrap();
        assert_eq!(written, "[checks]\nb = 'b'\n# Slow\na = 'a'\n");
    }

    #[test]
    fn every_spelling_of_a_table_reads_back_as_it_was_set() {
        let wanted =
            Config::parse("target = 'dev'\n[checks]\n'a b' = 'say \"x\"'\n[worktree]\nports = ['web']")
                .unwrap();
        for written in ["", "checks.z = 'z'", "checks = { z = 'z' }", "[worktree]\nsetup = 'x'\n[checks]"] {
            assert_eq!(Config::parse(&wanted.written_into(written).unwrap()).unwrap(), wanted, "{written}");
        }
    }
}
