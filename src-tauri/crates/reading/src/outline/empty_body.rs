//! The body that makes a function do nothing, and that is likeliest still to build.

use muster_domain::text::Text;
use tree_sitter::Node;

use super::{is_docstring, text_of};
use crate::language::Grammar;

/// `None` if the function does nothing as it is.
pub(super) fn of(grammar: Grammar, function: Node, body: Node, text: &Text) -> Option<String> {
    let field = |name| function.child_by_field_name(name).map(|node| text_of(node, text));
    let empty = match grammar {
        Grammar::Python => "pass".to_owned(),
        Grammar::JavaScript | Grammar::Json => "{}".to_owned(),
        Grammar::TypeScript | Grammar::Tsx if field("return_type").is_none_or(|it| it.ends_with("void")) => {
            "{}".to_owned()
        }
        Grammar::TypeScript | Grammar::Tsx => "{ return undefined as never; }".to_owned(),
        Grammar::Rust => match field("return_type") {
            None => "{}".to_owned(),
            Some(result) if result.split('<').next()?.ends_with("Result") => {
                "{ Ok(Default::default()) }".to_owned()
            }
            Some(_) => "{ Default::default() }".to_owned(),
        },
        Grammar::Go => go(function, text),
        Grammar::Java | Grammar::C | Grammar::Cpp => {
            let is_pointer = function
                .child_by_field_name("declarator")
                .is_some_and(|it| it.kind() == "pointer_declarator");
            match field("type").as_deref() {
                None | Some("void") if !is_pointer => "{}",
                _ if grammar == Grammar::Cpp => "{ return {}; }",
                Some("boolean") => "{ return false; }",
                Some(class)
                    if grammar == Grammar::Java && class.contains(|c: char| !c.is_ascii_lowercase()) =>
                {
                    "{ return null; }"
                }
                _ => "{ return 0; }",
            }
            .to_owned()
        }
    };
    does_something(grammar, body, text).then_some(empty)
}

fn does_something(grammar: Grammar, body: Node, text: &Text) -> bool {
    let is_filler = |node: Node| {
        node.is_extra()
            || is_docstring(grammar, node)
            || matches!(text_of(node, text).as_str(), "pass" | "...")
    };
    let is_block = body.kind().ends_with("block") || body.kind() == "compound_statement";
    !is_block || !body.named_children(&mut body.walk()).all(is_filler)
}

/// Returns the zero value of each result.
fn go(function: Node, text: &Text) -> String {
    let Some(result) = function.child_by_field_name("result") else { return "{}".to_owned() };
    let mut types = vec![result];
    if result.kind() == "parameter_list" {
        let results = Vec::from_iter(result.named_children(&mut result.walk()));
        if results.iter().any(|it| it.child_by_field_name("name").is_some()) {
            return "{ return }".to_owned();
        }
        types = results.iter().filter_map(|it| it.child_by_field_name("type")).collect();
    }
    let zeros = Vec::from_iter(types.iter().map(|it| format!("*new({})", text_of(*it, text))));
    format!("{{ return {} }}", zeros.join(", "))
}
