//! Reads a `go.mod`, and carries changes of its requirements between versions of it.

use serde_json::{Map, Value, json};

use super::{Scope, line_ending};

/// One statement, whether it has a line of its own or stands in a block.
pub(in crate::packages) struct Directive<'a> {
    pub verb: &'a str,
    pub text: &'a str,
    comment: &'a str,
    line: usize,
}

#[derive(Clone, Copy)]
pub(in crate::packages) struct Requirement<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub is_indirect: bool,
    line: usize,
}

pub(in crate::packages) fn directives(text: &str) -> Vec<Directive<'_>> {
    let (mut found, mut block) = (Vec::new(), None);
    for (line, whole) in text.lines().enumerate() {
        let (code, comment) = whole.split_once("//").unwrap_or((whole, ""));
        let (code, comment) = (code.trim(), comment.trim());
        if let Some(verb) = code.strip_suffix('(') {
            block = Some(verb.trim());
        } else if code == ")" {
            block = None;
        } else if !whole.trim().is_empty() {
            let own_verb = || code.split_once(char::is_whitespace).unwrap_or((code, ""));
            let (verb, text) = block.filter(|_| !code.is_empty()).map_or_else(own_verb, |verb| (verb, code));
            found.push(Directive { verb, text, comment, line });
        }
    }
    found
}

pub(in crate::packages) fn requirements(text: &str) -> Option<Vec<Requirement<'_>>> {
    let mut required = Vec::new();
    for Directive { verb, text, comment, line } in directives(text) {
        if verb == "require" {
            let [name, version] = Vec::from_iter(text.split_whitespace())[..] else { return None };
            required.push(Requirement { name, version, is_indirect: comment.starts_with("indirect"), line });
        }
    }
    Some(required)
}

/// The direct requirements, in the form that the other manifests have.
pub(super) fn as_value(text: &str) -> Option<Value> {
    let direct = requirements(text)?.into_iter().filter(|it| !it.is_indirect);
    Some(json!({ "require": Map::from_iter(direct.map(|it| (it.name.to_owned(), it.version.into()))) }))
}

pub(super) fn carry(from: &str, to: &str, onto: &str, scope: Scope) -> Option<String> {
    if scope == Scope::Everything && other_directives(from) != other_directives(to) {
        return None;
    }
    let (before, wanted, present) = (requirements(from)?, requirements(to)?, requirements(onto)?);
    let mut lines = Vec::from_iter(onto.lines().map(|line| vec![line.to_owned()]));
    for name in super::keys_of(before.iter().map(|it| it.name), wanted.iter().map(|it| it.name)) {
        let [before, wanted, present] =
            [&before, &wanted, &present].map(|side| side.iter().find(|it| it.name == name));
        let [was, will_be, is] =
            [before, wanted, present].map(|side| side.map(|it| (it.version, it.is_indirect)));
        // Where both sides moved an indirect module, `go mod tidy` picks the version.
        let is_left_to_go = is != was && wanted.is_none_or(|it| it.is_indirect);
        if was == will_be || is_left_to_go || !scope.covers(name) {
            continue;
        }
        match (wanted, present) {
            (Some(wanted), Some(present)) => {
                lines[present.line] = vec![wanted.written_like(&lines[present.line][0])];
            }
            (Some(wanted), None) => {
                // It goes after a requirement of its kind. `go mod tidy` sorts them.
                let peer = requirements(onto)?.into_iter().rfind(|it| it.is_indirect == wanted.is_indirect);
                match peer.and_then(|peer| Some((peer.line, onto.lines().nth(peer.line)?))) {
                    Some((line, model)) => lines[line].push(wanted.written_like(model)),
                    None => lines.push(vec![String::new(), wanted.written_like("require")]),
                }
            }
            (None, Some(present)) => drop(lines[present.line].remove(0)),
            (None, None) => {}
        }
    }
    Some(lines.into_iter().flatten().map(|line| line + line_ending(onto)).collect())
}

impl Requirement<'_> {
    /// As a line of a block, or as a statement of its own, whichever `model` is.
    fn written_like(&self, model: &str) -> String {
        let start = if model.starts_with("require") { "require " } else { "\t" };
        format!("{start}{} {}{}", self.name, self.version, if self.is_indirect { " // indirect" } else { "" })
    }
}

fn other_directives(text: &str) -> Vec<(&str, &str, &str)> {
    let is_plain_requirement = |it: &Directive| it.verb == "require" && matches!(it.comment, "" | "indirect");
    let others = directives(text).into_iter().filter(|it| !is_plain_requirement(it));
    others.map(|it| (it.verb, it.text, it.comment)).collect()
}
