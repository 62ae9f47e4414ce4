//! A file's functions, tests and comments, for whoever wants to alter one and leave the rest.

mod empty_body;
mod test_code;

use std::ops::Range;

use bstr::ByteSlice;
use muster_domain::RepoPath;
use muster_domain::text::{LineRange, Text, escaped};
use tree_sitter::Node;

use crate::language::{Grammar, Language, NodeKind};
use crate::syntax::walk::{Step, walk};
use crate::syntax::{defined_name, lines_of, slice};

#[derive(Debug, Default)]
pub struct Outline {
    /// Those that have a name and a body that does something, and are neither tests nor inside another function.
    pub functions: Vec<Function>,
    pub tests: Vec<TestDefinition>,
    /// The test code that a Rust file keeps beside its source, in order.
    pub inline_tests: Vec<LineRange>,
    /// Each line without its comments. `None` where that leaves nothing that counts.
    code: Vec<Option<Vec<u8>>>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub lines: LineRange,
    /// The lines that run only when it is called.
    pub inner_lines: LineRange,
    body: Range<usize>,
    empty_body: String,
}

#[derive(Clone, Debug)]
pub struct TestDefinition {
    pub name: String,
    /// The class that it is in.
    pub class: Option<String>,
    /// The line that has its name.
    pub first_line: u32,
    /// With its attributes and decorators.
    pub lines: LineRange,
}

/// Whether the file's name is that of a document.
pub fn is_prose(path: &RepoPath) -> bool {
    Language::of(path).is_prose()
}

impl Outline {
    /// `None` unless the file is code, and parses.
    pub fn of(path: &RepoPath, text: &Text) -> Option<Self> {
        let Language::Code(grammar) = Language::of(path) else { return None };
        let tree = grammar.parse(text.bytes())?;
        let mut outline = Self::default();
        let mut uncommented = text.bytes().to_vec();
        let mut lines_in_literals = vec![false; text.line_count() as usize];
        // Where the outermost function or test code that the walk has entered ends.
        let mut enclosing_end = 0;
        walk(tree.root_node(), |step| {
            let Step::Enter(node) = step else { return false };
            let kind = grammar.kind_of(node);
            if kind == NodeKind::Comment || is_docstring(grammar, node) {
                uncommented[node.byte_range()]
                    .iter_mut()
                    .filter(|byte| **byte != b'\n')
                    .for_each(|byte| *byte = b' ');
                return false;
            }
            if kind == NodeKind::Literal {
                let lines = lines_of(node, text);
                lines_in_literals[lines.start as usize..lines.end.max(lines.start + 1) as usize - 1]
                    .fill(true);
            }
            let test = test_code::defined_by(grammar, node, text);
            if node.start_byte() >= enclosing_end {
                let inline_tests = test_code::inline_lines(grammar, node, text);
                if inline_tests.is_some() || matches!(kind, NodeKind::Function | NodeKind::Closure) {
                    enclosing_end = node.end_byte();
                }
                if test.is_none() && inline_tests.is_none() {
                    outline.functions.extend(Function::at(grammar, node, text));
                }
                outline.inline_tests.extend(inline_tests);
            }
            outline.tests.extend(test);
            true
        });
        let code_of = |(line, ends_in_literal): (&[u8], bool)| {
            let code = if ends_in_literal { line } else { line.trim_ascii_end() };
            (ends_in_literal || !code.is_empty()).then(|| code.to_vec())
        };
        outline.code = uncommented.lines().zip(lines_in_literals).map(code_of).collect();
        Some(outline)
    }

    /// Those of `lines` that have more than comments and white space, each with its number and without its comments.
    pub fn code_in(&self, lines: LineRange) -> impl Iterator<Item = (u32, &[u8])> {
        lines.lines().filter_map(|line| Some((line, self.code.get(line as usize)?.as_deref()?)))
    }

    /// Those of `lines` whose code is more than brackets and other signs.
    pub fn statements_in(&self, lines: LineRange) -> impl Iterator<Item = u32> {
        self.code_in(lines)
            .filter(|(_, code)| code.iter().any(u8::is_ascii_alphanumeric))
            .map(|(line, _)| line)
    }

    /// Whether the two differ only in comments and blank lines.
    pub fn has_same_code(&self, other: &Self) -> bool {
        self.code.iter().flatten().eq(other.code.iter().flatten())
    }
}

impl Function {
    /// `text`, in which `functions` do nothing. They are in the order of the file.
    pub fn emptied_in(functions: &[&Self], text: &Text) -> Vec<u8> {
        let mut bytes = text.bytes().to_vec();
        for function in functions.iter().rev() {
            bytes.splice(function.body.clone(), function.empty_body.bytes());
        }
        bytes
    }

    fn at(grammar: Grammar, node: Node, text: &Text) -> Option<Self> {
        let named = match grammar.kind_of(node) {
            NodeKind::Function => node,
            NodeKind::Closure => {
                node.parent().filter(|parent| grammar.kind_of(*parent) == NodeKind::Variable)?
            }
            _ => return None,
        };
        let body = node.child_by_field_name("body")?;
        let empty_body = empty_body::of(grammar, node, body, text)?;
        let (lines, body_lines) = (lines_of(named, text), lines_of(body, text));
        Some(Self {
            name: escaped(slice(text, &defined_name(grammar, named)?)),
            lines,
            inner_lines: LineRange::new(
                body_lines.start.max(lines.start + 1),
                body_lines.end.max(lines.start + 1),
            ),
            body: body.byte_range(),
            empty_body,
        })
    }
}

/// In Python, a string that stands alone.
fn is_docstring(grammar: Grammar, node: Node) -> bool {
    grammar == Grammar::Python
        && node.kind() == "expression_statement"
        && node.child_count() == 1
        && node.child(0).is_some_and(|only| only.kind() == "string")
}

fn text_of(node: Node, text: &Text) -> String {
    escaped(&text.bytes()[node.byte_range()])
}
