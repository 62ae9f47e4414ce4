//! The parts of a file that mean the same wherever they stand among their siblings, such as functions and types.
//! A statement or a field is not one, since its place decides what runs first or how data is laid out.

use std::collections::HashMap;
use std::sync::Arc;

use bstr::ByteSlice;
use muster_domain::naming;
use muster_domain::text::{LineRange, Text, escaped};
use tree_sitter::Node;

use super::walk::{Step, walk};
use super::{Syntax, lines_of, slice};
use crate::language::{Grammar, NodeKind};

const DEEPEST_SCOPE: usize = 8;
const HEADER_CHARS: usize = 80;

#[derive(Debug)]
pub(crate) struct Declaration {
    pub name: String,
    /// With its attributes and decorators. It has these lines to itself.
    pub lines: LineRange,
    /// The first lines of the declarations that it is in, outermost first.
    pub scope: Arc<[String]>,
    /// Whether other declarations are inside it.
    pub has_members: bool,
    /// It gives a variable its value or runs a decorator, so its place within the file may matter.
    pub takes_effect_in_order: bool,
}

/// Each comes before those inside it.
pub(super) fn of(grammar: Grammar, root: Node, text: &Text, syntax: &Syntax) -> Vec<Declaration> {
    let mut collector = Collector { grammar, text, syntax, found: Vec::new() };
    collector.collect(root, &Arc::default());
    let mut found = collector.found;

    // In these languages, the last of several definitions of a name wins.
    if matches!(grammar, Grammar::Python | Grammar::JavaScript) {
        let mut counts = HashMap::<_, u32>::new();
        found.iter().for_each(|it| *counts.entry((it.scope.clone(), it.name.clone())).or_default() += 1);
        found.retain(|it| counts[&(it.scope.clone(), it.name.clone())] == 1);
    }
    found
}

struct Collector<'a> {
    grammar: Grammar,
    text: &'a Text,
    syntax: &'a Syntax,
    found: Vec<Declaration>,
}

impl Collector<'_> {
    fn collect(&mut self, body: Node, outer: &Arc<[String]>) {
        let mut first_attribute = None;
        let mut scope = outer.clone();
        for node in body.named_children(&mut body.walk()).filter(|node| !node.is_extra()) {
            if matches!(node.kind(), "attribute_item" | "decorator") {
                first_attribute.get_or_insert(node);
                continue;
            }
            if node.kind() == "access_specifier" {
                scope = within(outer, self.header_of(node));
            }
            let first = first_attribute.take().unwrap_or(node);
            let inner = unwrapped(node);
            let members = members_of(inner).filter(|_| scope.len() < DEEPEST_SCOPE);
            if members.is_none() && !self.is_declaration(inner, scope.is_empty()) {
                continue;
            }

            let index = self.found.len();
            let has_own_lines = self.has_own_lines(first, node);
            if has_own_lines {
                let lines = lines_of(first, self.text).union(lines_of(node, self.text));
                let name = self.name_of(inner);
                let takes_effect_in_order = node.kind() == "decorated_definition" || is_variable(inner);
                self.found.push(Declaration {
                    name,
                    lines,
                    scope: scope.clone(),
                    has_members: false,
                    takes_effect_in_order,
                });
            }
            if let Some(members) = members {
                // An attribute such as `#[cfg(unix)]` applies to all that is inside.
                let attributes = escaped(&self.text.bytes()[first.start_byte()..node.start_byte()]);
                let header = naming::one_line(&format!("{attributes} {}", self.header_of(inner)));
                self.collect(members, &within(&scope, header));
            }
            if has_own_lines {
                self.found[index].has_members = self.found.len() > index + 1;
            }
        }
    }

    fn is_declaration(&self, node: Node, is_at_top: bool) -> bool {
        match node.kind() {
            "type_declaration" => true,
            // Go numbers the constants of a block by their place, so only a whole block counts.
            "const_declaration" | "var_declaration" | "lexical_declaration" | "declaration" => {
                is_at_top && !self.runs_code(node)
            }
            "expression_statement" => {
                let assignment = node.named_child(0).filter(|it| it.kind() == "assignment");
                let target = assignment.and_then(|it| it.child_by_field_name("left"));
                let is_assignment = target.is_some_and(|it| it.kind() == "identifier");
                let is_test =
                    ["test(", "it(", "describe("].iter().any(|it| self.header_of(node).starts_with(it));
                is_at_top && (is_test || (is_assignment && !self.runs_code(node)))
            }
            // A macro applies only below its definition.
            "macro_definition" | "preproc_def" | "preproc_function_def" => false,
            _ => matches!(self.grammar.kind_of(node), NodeKind::Function | NodeKind::Definition),
        }
    }

    /// Whether a variable's value takes a call, whose moment would move with it.
    fn runs_code(&self, node: Node) -> bool {
        let mut found = false;
        walk(node, |step| {
            let Step::Enter(node) = step else { return false };
            found |= self.grammar.kind_of(node) == NodeKind::Arguments || node.kind().starts_with("await");
            self.grammar.kind_of(node) != NodeKind::Closure
        });
        found
    }

    fn has_own_lines(&self, first: Node, last: Node) -> bool {
        let bytes = self.text.bytes();
        let before = &bytes[self.text.offset(lines_of(first, self.text).start)..first.start_byte()];
        let after = &bytes[last.end_byte()..self.text.offset(lines_of(last, self.text).end)];
        let is_harmless = |(offset, byte): (usize, &u8)| {
            byte.is_ascii_whitespace() || *byte == b';' || self.syntax.comments.cover(offset as u32)
        };
        before.trim_ascii().is_empty() && (last.end_byte()..).zip(after).all(is_harmless)
    }

    /// The name that it defines on its first line, or else that whole line.
    fn name_of(&self, node: Node) -> String {
        let definitions = &self.syntax.definitions;
        let next =
            definitions.get(definitions.partition_point(|it| (it.name.start as usize) < node.start_byte()));
        match next.filter(|it| it.lines.start == lines_of(node, self.text).start) {
            Some(definition) => escaped(slice(self.text, &definition.name)),
            None => self.header_of(node),
        }
    }

    fn header_of(&self, node: Node) -> String {
        // In Java, annotations come first.
        let mut lines = self.text.bytes()[node.byte_range()].lines().map(<[u8]>::trim_ascii);
        let header = escaped(lines.find(|line| !line.starts_with(b"@")).unwrap_or_default());
        header.trim_end_matches(['{', ':', ' ']).chars().take(HEADER_CHARS).collect()
    }
}

fn within(scope: &[String], header: String) -> Arc<[String]> {
    scope.iter().cloned().chain([header]).collect()
}

fn is_variable(node: Node) -> bool {
    matches!(node.kind(), "lexical_declaration" | "declaration")
        || node.named_child(0).is_some_and(|it| it.kind() == "assignment")
}

/// What an `export`, a decorator or a `template` is put on.
fn unwrapped(node: Node) -> Node {
    let inner = match node.kind() {
        "export_statement" => node.child_by_field_name("declaration"),
        "decorated_definition" => node.child_by_field_name("definition"),
        "template_declaration" => node.named_children(&mut node.walk()).last(),
        _ => None,
    };
    inner.unwrap_or(node)
}

/// The node whose children are the members of a class, a module or the like.
fn members_of(node: Node) -> Option<Node> {
    match node.kind() {
        "impl_item"
        | "trait_item"
        | "mod_item"
        | "class_definition"
        | "class_declaration"
        | "abstract_class_declaration"
        | "interface_declaration"
        | "class_specifier"
        | "namespace_definition"
        | "linkage_specification" => node.child_by_field_name("body"),
        "preproc_ifdef" | "preproc_if" => Some(node),
        _ => None,
    }
}
