//! What is kept of a file's syntax tree. It is far smaller than the tree, so it can be cached.

mod declarations;
pub(crate) mod fingerprint;
mod line_breaks;
pub(crate) mod walk;

use std::ops::Range;

use muster_domain::text::{LineRange, Text};
use tree_sitter::Node;

pub(crate) use self::declarations::Declaration;
use self::walk::{Step, walk};
use crate::language::{Grammar, NodeKind};

/// A range of bytes.
pub(crate) type Span = Range<u32>;

/// Each list is in the order of the file.
#[derive(Debug, Default)]
pub(crate) struct Syntax {
    pub names: Spans,
    pub comments: Spans,
    pub literals: Spans,
    pub imports: Spans,
    pub arguments: Vec<Argument>,
    pub definitions: Vec<Definition>,
    pub declarations: Vec<Declaration>,
}

/// Spans that don't overlap.
#[derive(Debug, Default)]
pub(crate) struct Spans(Vec<Span>);

/// An argument of a call, or a parameter of a function.
#[derive(Debug)]
pub(crate) struct Argument {
    pub span: Span,
    /// The name right before the list.
    pub function: Span,
    /// Its place in the list, or `None` if it is passed by name.
    pub position: Option<u32>,
}

#[derive(Debug)]
pub(crate) struct Definition {
    pub name: Span,
    pub lines: LineRange,
    pub is_function: bool,
    /// It is inside a function.
    pub is_local: bool,
}

impl Spans {
    pub fn containing(&self, offset: u32) -> Option<&Span> {
        self.0.get(self.0.partition_point(|span| span.end <= offset)).filter(|span| span.contains(&offset))
    }

    pub fn cover(&self, offset: u32) -> bool {
        self.containing(offset).is_some()
    }

    /// Those that begin in `range`.
    pub fn within(&self, range: &Span) -> &[Span] {
        let [first, end] = [range.start, range.end].map(|at| self.0.partition_point(|span| span.start < at));
        &self.0[first..end]
    }

    /// A span inside the last one is left out.
    fn push(&mut self, span: Span) {
        if self.0.last().is_none_or(|last| last.end <= span.start) {
            self.0.push(span);
        }
    }
}

impl Syntax {
    pub fn parse(grammar: Grammar, text: &Text) -> Option<Self> {
        let tree = grammar.parse(text.bytes())?;
        let mut syntax = Self::default();
        // Where the outermost function that the walk has entered ends.
        let mut function_end = 0;
        walk(tree.root_node(), |step| {
            let Step::Enter(node) = step else { return false };
            let kind = grammar.kind_of(node);
            if kind != NodeKind::Other {
                syntax.note(grammar, text, node, node.start_byte() < function_end);
            }
            if matches!(kind, NodeKind::Function | NodeKind::Closure) {
                function_end = function_end.max(node.end_byte());
            }
            kind != NodeKind::Comment
        });
        syntax.arguments.sort_by_key(|argument| argument.span.start);
        syntax.definitions.sort_by_key(|definition| definition.name.start);
        syntax.declarations = declarations::of(grammar, tree.root_node(), text, &syntax);
        Some(syntax)
    }

    pub fn argument_at(&self, start: u32) -> Option<&Argument> {
        Some(&self.arguments[self.arguments.binary_search_by_key(&start, |it| it.span.start).ok()?])
    }

    pub fn defines_name_at(&self, start: u32) -> bool {
        self.definitions.binary_search_by_key(&start, |it| it.name.start).is_ok()
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let spans = [&self.names, &self.comments, &self.literals, &self.imports].map(|it| it.0.capacity());
        size_of::<Self>()
            + spans.iter().sum::<usize>() * size_of::<Span>()
            + self.arguments.capacity() * size_of::<Argument>()
            + self.definitions.capacity() * size_of::<Definition>()
            + self.declarations.capacity() * 2 * size_of::<Declaration>()
    }

    fn note(&mut self, grammar: Grammar, text: &Text, node: Node, is_local: bool) {
        let mut define = |is_function| {
            let definition = |name| Definition { name, lines: lines_of(node, text), is_function, is_local };
            self.definitions.extend(defined_name(grammar, node).map(definition));
        };
        match grammar.kind_of(node) {
            NodeKind::Function => define(true),
            // In C, `struct point` with no body only uses the name.
            NodeKind::Definition
                if node.kind().ends_with("_specifier") && node.child_by_field_name("body").is_none() => {}
            NodeKind::Definition => define(false),
            NodeKind::Variable => {
                define(
                    node.child_by_field_name("value")
                        .is_some_and(|it| grammar.kind_of(it) == NodeKind::Closure),
                );
            }
            NodeKind::Name if node.child_count() == 0 => self.names.push(span_of(node)),
            NodeKind::Comment => self.comments.push(span_of(node)),
            NodeKind::Literal => self.literals.push(span_of(node)),
            NodeKind::Import => self.imports.push(span_of(node)),
            NodeKind::Arguments | NodeKind::Parameters => self.note_list(node, text),
            NodeKind::Name | NodeKind::Closure | NodeKind::Other => {}
        }
    }

    fn note_list(&mut self, list: Node, text: &Text) {
        let adjoins =
            |name: &&Span| slice(text, &(name.end..list.start_byte() as u32)).trim_ascii().is_empty();
        let Some(function) = self.names.0.last().filter(adjoins) else { return };
        for (index, item) in (0..).zip(list.named_children(&mut list.walk()).filter(|item| !item.is_extra()))
        {
            let position = (item.kind() != "keyword_argument").then_some(index);
            self.arguments.push(Argument { span: span_of(item), function: function.clone(), position });
        }
    }
}

pub(crate) fn defined_name(grammar: Grammar, mut node: Node) -> Option<Span> {
    // C and C++ wrap the name in declarators.
    while grammar.kind_of(node) != NodeKind::Name {
        node =
            ["name", "declarator", "left"].into_iter().find_map(|field| node.child_by_field_name(field))?;
    }
    Some(span_of(node))
}

fn span_of(node: Node) -> Span {
    node.start_byte() as u32..node.end_byte() as u32
}

pub(crate) fn lines_of(node: Node, text: &Text) -> LineRange {
    LineRange::new(text.line_at(node.start_byte()), text.line_at(node.end_byte().saturating_sub(1)) + 1)
}

pub(crate) fn slice<'t>(text: &'t Text, span: &Span) -> &'t [u8] {
    &text.bytes()[span.start as usize..span.end as usize]
}

pub(crate) fn span_of_lines(text: &Text, lines: LineRange) -> Span {
    text.offset(lines.start) as u32..text.offset(lines.end) as u32
}
