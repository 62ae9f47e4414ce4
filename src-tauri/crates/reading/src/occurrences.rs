//! Finds a name in a file, and says what it is there. It goes by the name alone, and knows no types or scopes.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use muster_domain::aids::NameRole;
use muster_domain::text::Text;
use muster_domain::{ObjectId, RepoPath};

use crate::Reader;
use crate::language::Language;
use crate::tokens::is_in_word;

impl Reader {
    /// The lines, from 0, that have `name` as a whole word.
    pub fn occurrences(
        &self,
        name: &str,
        path: &RepoPath,
        blob: &ObjectId,
        text: &Text,
    ) -> BTreeMap<u32, NameRole> {
        let syntax = match Language::of(path) {
            Language::Code(grammar) => Some(self.syntax(grammar, blob, text)),
            _ => None,
        };
        let bytes = text.bytes();
        let mut lines = BTreeMap::new();
        for start in bytes.find_iter(name) {
            let (before, after) = (&bytes[..start], &bytes[start + name.len()..]);
            if before.last().into_iter().chain(after.first()).any(|byte| is_in_word(*byte)) {
                continue;
            }
            let is_call = after.starts_with(b"(") || after.starts_with(b"!(") || after.starts_with(b"::<");
            let as_code = if is_call { NameRole::Call } else { NameRole::Use };
            let at = start as u32;
            let role = match &syntax {
                Some(Some(syntax)) if syntax.defines_name_at(at) => NameRole::Definition,
                Some(Some(syntax)) if syntax.names.cover(at) => as_code,
                Some(Some(syntax)) if syntax.comments.cover(at) || syntax.literals.cover(at) => {
                    NameRole::Mention
                }
                // Code that doesn't parse may still call it.
                Some(_) => as_code,
                None if is_call && !Language::of(path).is_prose() => NameRole::Call,
                None => NameRole::Mention,
            };
            let known = lines.entry(text.line_at(start)).or_insert(role);
            *known = role.min(*known);
        }
        lines
    }
}
