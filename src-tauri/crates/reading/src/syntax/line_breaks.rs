//! The line breaks that a language minds and its grammar overlooks. A grammar is lenient, so that an editor can
//! colour code that is being typed, and gives the same tree for some code that would not run.

use bstr::ByteSlice;
use tree_sitter::Node;

use crate::language::Grammar;

/// In JavaScript and TypeScript, these mean something else, or nothing, at the end of a line.
const BOUND_TO_THE_NEXT_WORD: [&str; 11] = [
    "throw",
    "return",
    "yield",
    "async",
    "break",
    "continue",
    "abstract",
    "declare",
    "type",
    "namespace",
    "module",
];

pub(super) struct LineBreaks<'t> {
    grammar: Grammar,
    previous: Option<Node<'t>>,
    open_brackets: u32,
    /// Python's levels of indentation, outermost first.
    levels: Vec<&'t [u8]>,
}

#[derive(Hash)]
pub(super) enum Break {
    /// There is none, or it has no meaning.
    None,
    Plain,
    /// It begins a line of Python that is this many levels deep.
    Indented(usize),
    /// It begins a line of Python that matches no level.
    Misaligned,
}

impl<'t> LineBreaks<'t> {
    pub fn new(grammar: Grammar) -> Self {
        Self { grammar, previous: None, open_brackets: 0, levels: vec![b""] }
    }

    /// It must be called for each token but comments, in order.
    pub fn before(&mut self, token: Node<'t>, text: &'t [u8]) -> Break {
        let previous = self.previous.replace(token);
        let gap = text.get(previous.map_or(0, |it| it.end_byte())..token.start_byte()).unwrap_or_default();
        let is_in_brackets = self.open_brackets > 0;
        match token.kind() {
            "(" | "[" | "{" => self.open_brackets += 1,
            ")" | "]" | "}" => self.open_brackets = self.open_brackets.saturating_sub(1),
            _ => {}
        }
        let indentation = match gap.rsplit_once_str("\n") {
            Some((_, indentation)) => indentation,
            None if previous.is_none() => gap,
            None => return Break::None,
        };
        match self.grammar {
            Grammar::Python if !is_in_brackets => self.indent_to(indentation),
            Grammar::C | Grammar::Cpp if token.kind() == "preproc_arg" => Break::Plain,
            Grammar::JavaScript | Grammar::TypeScript | Grammar::Tsx
                if previous.is_some_and(|it| BOUND_TO_THE_NEXT_WORD.contains(&it.kind())) =>
            {
                Break::Plain
            }
            _ => Break::None,
        }
    }

    fn indent_to(&mut self, indentation: &'t [u8]) -> Break {
        match self.levels.iter().position(|level| *level == indentation) {
            Some(level) => self.levels.truncate(level + 1),
            None if self.levels.last().is_some_and(|last| indentation.starts_with(last)) => {
                self.levels.push(indentation);
            }
            None => return Break::Misaligned,
        }
        Break::Indented(self.levels.len())
    }
}
