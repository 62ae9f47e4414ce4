//! Writes settings back, touching only the keys that differ. No comment is lost, even if its key is.

use serde::Serialize;
use toml_edit::ser::ValueSerializer;
use toml_edit::{Decor, DocumentMut, InlineTable, Item, Key, Table, TableLike, Value};

use super::lists::{self, raw};
use super::{BOM, Config, Misread, plain};

/// toml_edit drops a key's comments with the key. So a key is removed by writing this after it, and then cutting its
/// line up to the mark. No TOML file holds this character.
const CUT: char = '\0';

impl Config {
    /// The file text `written`, edited to hold these settings.
    pub fn written_into(&self, written: &str) -> Result<String, Misread> {
        let before = Self::parse(written)?;
        let mut document: DocumentMut = plain(written).parse().expect("it has just been read");
        let mut text = edited(document.clone(), &before, self);
        // A `[checks.NAME]` section can't be moved, or come before a plain check, and the order counts.
        if !Self::parse(&text)?.checks.keys().eq(self.checks.keys()) {
            inline_sections(&mut document["checks"]);
            text = edited(document, &before, self);
        }
        if before.checks.is_empty() {
            let spread = with_check_sections(&text);
            if Self::parse(&spread).is_ok_and(|it| it.checks.keys().eq(self.checks.keys())) {
                text = spread;
            }
        }
        if written.contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        Ok(if written.starts_with(BOM) { format!("{BOM}{text}") } else { text })
    }
}

fn edited(mut document: DocumentMut, before: &Config, after: &Config) -> String {
    apply(document.as_item_mut(), &table_of(before), &table_of(after), &["checks", "run"]);
    without_cut_keys(&document.to_string())
}

/// Gives each check in braces a section, which is easier to read and to edit than one long line.
fn with_check_sections(text: &str) -> String {
    let mut document: DocumentMut = text.parse().expect("it has just been read");
    if let Some(checks) = document.get_mut("checks").and_then(Item::as_table_mut) {
        for (mut key, item) in checks.iter_mut() {
            if let Some(check) = item.as_inline_table() {
                key.leaf_decor_mut().clear();
                *item = Item::Table(check.clone().into_table());
            }
        }
    }
    document.to_string()
}

/// Turns each `[parent.NAME]` section into one line of `[parent]`, with the section's comments above that line.
fn inline_sections(parent: &mut Item) {
    let Some(parent) = parent.as_table_mut() else { return };
    for (mut key, item) in parent.iter_mut() {
        let Some(section) = item.as_table() else { continue };
        let mut around = vec![section.decor()];
        for (keys, value) in section.get_values() {
            around.extend(keys.last().map(|key| key.leaf_decor()).into_iter().chain([value.decor()]));
        }
        let lines =
            around.iter().flat_map(|decor| [raw(decor.prefix()), raw(decor.suffix())]).flat_map(str::lines);
        let comments =
            lines.map(str::trim).filter(|line| !line.is_empty()).map(|line| line.to_owned() + "\n");
        *key.leaf_decor_mut() = Decor::new(String::from_iter(comments), " ");
        item.make_value();
    }
}

fn table_of(config: &Config) -> InlineTable {
    match config.serialize(ValueSerializer::new()) {
        Ok(Value::InlineTable(table)) => table,
        _ => unreachable!("a config is a table of plain values"),
    }
}

fn as_table(section: &mut Item) -> &mut dyn TableLike {
    section.as_table_like_mut().expect("it was read as a table")
}

/// `command_tables` names the tables within `section` whose keys the person chooses.
fn apply(section: &mut Item, before: &InlineTable, after: &InlineTable, command_tables: &[&str]) {
    for (key, _) in before.iter().filter(|(key, _)| !after.contains_key(key)) {
        // A table in braces is one line, which can't be cut.
        if section.is_inline_table() {
            as_table(section).remove(key);
        } else if let Some(item) = as_table(section).get_mut(key) {
            cut(item);
        }
    }
    for (key, value) in after {
        match (before.get(key), value) {
            (Some(old), new) if old.to_string() == new.to_string() => {}
            (Some(Value::InlineTable(old)), Value::InlineTable(new)) => {
                let inner = as_table(section).entry(key).or_insert(Item::Table(Table::new()));
                if command_tables.contains(&key) {
                    apply_to_commands(inner, old, new);
                } else {
                    apply(inner, old, new, &[]);
                }
            }
            _ => set(as_table(section), key, value.clone()),
        }
    }
}

/// Commands are named by the person, so they can be renamed, and their order matters.
fn apply_to_commands(section: &mut Item, before: &InlineTable, after: &InlineTable) {
    let mut order = Vec::from_iter(after.iter().map(|(name, _)| name));
    let mut added =
        Vec::from_iter(after.iter().enumerate().filter(|(_, (name, _))| !before.contains_key(name)));
    let mut previous = None;
    let mut renamed = before.clone();
    for (place, (name, command)) in before.iter().enumerate() {
        if after.contains_key(name) {
            previous = Some(name);
            continue;
        }
        let same_command = added.iter().position(|(_, (_, other))| other.to_string() == command.to_string());
        let same_place = added.iter().position(|(other, _)| *other == place);
        if let Some(index) = same_command.or(same_place) {
            let (_, (new_name, _)) = added.remove(index);
            rename(as_table(section), name, new_name);
            renamed.remove(name);
            renamed.insert(new_name, command.clone());
            previous = Some(new_name);
        } else {
            // The comments of a removed command stay where it was.
            let after_previous =
                order.iter().position(|other| Some(*other) == previous).map_or(0, |at| at + 1);
            order.insert(after_previous, name);
            previous = Some(name);
        }
    }
    apply(section, &renamed, after, &[]);

    let place = |name: &str| order.iter().position(|other| *other == name);
    match section {
        Item::Table(table) => table.sort_values_by(|a, _, b, _| place(a).cmp(&place(b))),
        Item::Value(Value::InlineTable(table)) => table.sort_values_by(|a, _, b, _| place(a).cmp(&place(b))),
        _ => {}
    }
}

fn rename(table: &mut dyn TableLike, from: &str, to: &str) {
    let Some(decor) = table.key(from).map(|key| key.leaf_decor().clone()) else { return };
    let item = table.remove(from).unwrap_or_default();
    table.entry_format(&Key::new(to).with_leaf_decor(decor)).or_insert(item);
}

fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) else {
        table.insert(key, Item::Value(value));
        return;
    };
    if let (Value::Array(written), Value::Array(wanted)) = (&*old, &mut value) {
        lists::lay_out_like(wanted, written);
    } else if old.as_str().is_some_and(|text| value.as_str() == Some(text)) {
        return;
    }
    *value.decor_mut() = old.decor().clone();
    *old = value;
}

/// Marks a key, or a table's header and keys, for [`without_cut_keys`].
fn cut(item: &mut Item) {
    let mark = |decor: &mut Decor| decor.set_suffix(format!("{CUT}{}", raw(decor.suffix())));
    match item {
        Item::Table(table) => {
            mark(table.decor_mut());
            table.iter_mut().for_each(|(_, inner)| cut(inner));
        }
        Item::Value(value) => {
            // The value may span several lines, so a short one takes its place.
            let mut decor = value.decor().clone();
            mark(&mut decor);
            *value = Value::from(0);
            *value.decor_mut() = decor;
        }
        Item::None | Item::ArrayOfTables(_) => {}
    }
}

fn without_cut_keys(text: &str) -> String {
    let remainder = |line| str::split_once(line, CUT).map_or(line, |(_, comment)| comment.trim_start());
    text.split_inclusive('\n').map(remainder).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Check, ShellCommand};

    #[test]
    fn comments_order_and_line_ends_survive_an_edit() {
        let written =
            "\u{feff}# Ours\r\n[checks]\r\n# Slow\r\ntest = 'make'  # for now\r\nold = 'x'\r\nlint = 'l'\r\n";
        let mut config = Config::parse(written).unwrap();
        assert_eq!(config.written_into(written).unwrap(), written);

        config.checks.insert("test".into(), Check::Command(ShellCommand("make test".into())));
        config.checks.shift_remove("old");
        config.review.auto_merge = true;
        let expected = "\u{feff}# Ours\r\n[checks]\r\n# Slow\r\ntest = \"make test\"  # for now\r\nlint = 'l'\r\n\r\n\
                        [review]\r\nauto_merge = true\r\n";
        assert_eq!(config.written_into(written).unwrap(), expected);
    }

    #[test]
    fn every_kind_of_edit_keeps_the_comments() {
        let checks = "[checks]\n# Slow\na = 'a' # 2 min\n# Quick\nb = 'b'\n";
        let list =
            "[worktree]\ncopy = [ # Local\n  # Keys\n  '.env', # ours\n  'b', # theirs\n  # More?\n]\n";
        let cases = [
            (
                checks,
                "checks = { b = 'b', a = 'a' }",
                "[checks]\n# Quick\nb = 'b'\n# Slow\na = 'a' # 2 min\n",
            ),
            (
                checks,
                "checks = { b = 'b', z = 'a' }",
                "[checks]\n# Quick\nb = 'b'\n# Slow\nz = 'a' # 2 min\n",
            ),
            (
                checks,
                "checks = { z = 'z', b = 'b' }",
                "[checks]\n# Slow\nz = \"z\" # 2 min\n# Quick\nb = 'b'\n",
            ),
            (checks, "checks = { b = 'b' }", "[checks]\n# Slow\n# 2 min\n# Quick\nb = 'b'\n"),
            (checks, "checks = { a = 'a' }", "[checks]\n# Slow\na = 'a' # 2 min\n# Quick\n"),
            ("[worktree]\n# Why\nsetup = '''\nmake\n''' # How\n", "", "[worktree]\n# Why\n# How\n"),
            ("# Hard\n[workflow.roles.critic] # Ours\n# Best\nmodel = 'm'\n", "", "# Hard\n# Ours\n# Best\n"),
            (
                list,
                "worktree.copy = ['b', '.env', 'c']",
                "[worktree]\ncopy = [ # Local\n  'b', # theirs\n  # Keys\n  '.env', # ours\n  \"c\",\n  # More?\n]\n",
            ),
            (
                list,
                "worktree.copy = ['.env.local', 'b']",
                "[worktree]\ncopy = [ # Local\n  # Keys\n  \".env.local\", # ours\n  'b', # theirs\n  # More?\n]\n",
            ),
            (list, "", "[worktree]\ncopy = [ # Local\n  # Keys\n  # ours\n  # theirs\n  # More?\n]\n"),
        ];
        for (written, wanted, expected) in cases {
            let wanted = Config::parse(wanted).unwrap();
            assert_eq!(wanted.written_into(written).unwrap(), expected);
            assert_eq!(Config::parse(expected).unwrap(), wanted);
        }
    }

    #[test]
    fn checks_in_sections_keep_their_comments_and_take_any_order() {
        let sections = "[checks]\n# One\na = 'a'\n\n# Two\n[checks.web] # Three\n# Four\ncommand = 'w' # Five\ndir = 'web'\n";
        let web = "{ command = 'w', dir = 'web' }";
        for (wanted, stays_a_section) in [
            ("a = 'a', web = { command = 'w', paths = ['web'] }".to_owned(), true),
            (format!("a = {{ command = 'a', dir = 'a' }}, web = {web}"), true),
            (format!("a = 'a', ui = {web}"), true),
            (format!("web = {web}, a = 'a'"), false),
            (format!("a = 'a', web = {web}, run = 'z'"), false),
            ("a = 'a'".to_owned(), false),
        ] {
            let wanted = Config::parse(&format!("checks = {{ {wanted} }}")).unwrap();
            let text = wanted.written_into(sections).unwrap();
            assert_eq!(Config::parse(&text).unwrap().commands_digest(), wanted.commands_digest(), "{text}");
            assert_eq!(text.matches('#').count(), 5, "{text}");
            assert_eq!(text.contains("[checks."), stays_a_section, "{text}");
        }
    }

    #[test]
    fn every_spelling_of_a_table_reads_back_as_it_was_set() {
        let wanted =
            Config::parse("target = 'dev'\n[checks]\n'a b' = 'say \"x\"'\n[worktree]\nports = ['web']")
                .unwrap();
        let spellings = [
            "",
            "checks.z = 'z'\nchecks.y = 'y'",
            "checks = { z = 'z', y = 'y' }",
            "[worktree]\nsetup = 'x'\n[checks]",
        ];
        for written in spellings {
            assert_eq!(Config::parse(&wanted.written_into(written).unwrap()).unwrap(), wanted, "{written}");
        }
    }
}
