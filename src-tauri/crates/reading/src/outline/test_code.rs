//! Recognises tests, by each language's conventions.

use std::iter::successors;

use muster_domain::text::{LineRange, Text};
use tree_sitter::Node;

use super::{TestDefinition, text_of};
use crate::language::Grammar;
use crate::syntax::lines_of;

pub(super) fn defined_by(grammar: Grammar, node: Node, text: &Text) -> Option<TestDefinition> {
    let name_of = |node: Node| node.child_by_field_name("name").map(|name| text_of(name, text));
    let name = match (grammar, node.kind()) {
        (Grammar::Python, "function_definition") => name_of(node).filter(|name| name.starts_with("test"))?,
        (Grammar::Go, "function_declaration") => {
            name_of(node).filter(|it| it.starts_with("Test") && it != "TestMain")?
        }
        (Grammar::Rust, "function_item") if attributes(node).any(|it| marks_a_test(&text_of(it, text))) => {
            name_of(node)?
        }
        (Grammar::Java, "method_declaration") if text_of(node.child(0)?, text).contains("Test") => {
            name_of(node)?
        }
        (Grammar::JavaScript | Grammar::TypeScript | Grammar::Tsx, "call_expression") => {
            title_of(node, text)?
        }
        _ => return None,
    };
    let mut outer = successors(node.parent(), Node::parent);
    let class =
        outer.find(|it| matches!(it.kind(), "class_definition" | "class_declaration")).and_then(name_of);
    Some(TestDefinition {
        name,
        class,
        first_line: lines_of(node, text).start,
        lines: lines_with_attributes(node, text),
    })
}

/// The lines of a Rust item that is compiled only for tests.
pub(super) fn inline_lines(grammar: Grammar, node: Node, text: &Text) -> Option<LineRange> {
    let is_item = grammar == Grammar::Rust && node.is_named() && node.kind() != "attribute_item";
    let is_for_tests = |attribute: String| attribute == "#[cfg(test)]" || marks_a_test(&attribute);
    (is_item && attributes(node).any(|it| is_for_tests(text_of(it, text))))
        .then(|| lines_with_attributes(node, text))
}

/// Such as `#[test]`, `#[tokio::test(…)]` and `#[rstest]`.
fn marks_a_test(attribute: &str) -> bool {
    attribute.split(['(', ']']).next().is_some_and(|path| path.ends_with("test"))
}

/// From the nearest.
fn attributes(item: Node) -> impl Iterator<Item = Node> {
    successors(item.prev_sibling(), Node::prev_sibling).take_while(|it| it.kind() == "attribute_item")
}

fn lines_with_attributes(node: Node, text: &Text) -> LineRange {
    let decorated = node.parent().filter(|parent| parent.kind() == "decorated_definition");
    lines_of(node, text).union(lines_of(decorated.or(attributes(node).last()).unwrap_or(node), text))
}

/// The title in `test("…", …)`, `it.skip("…", …)` and the like, unless it is computed.
fn title_of(call: Node, text: &Text) -> Option<String> {
    let callee = text_of(call.child_by_field_name("function")?, text);
    let (runner, modifier) = callee.split_once('.').unwrap_or((&callee, ""));
    if !matches!(runner, "test" | "it") || !matches!(modifier, "" | "only" | "skip" | "todo" | "concurrent") {
        return None;
    }
    let title =
        call.child_by_field_name("arguments")?.named_child(0).filter(|it| it.kind().contains("string"))?;
    let quoted = text_of(title, text);
    (!quoted.contains("${")).then(|| quoted[1..quoted.len() - 1].replace('\\', ""))
}
