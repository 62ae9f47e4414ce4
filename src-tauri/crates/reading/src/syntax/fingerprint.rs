//! A number that two texts share only if they differ in nothing but white space that has no meaning.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;

use bstr::ByteSlice;
use yaml_rust2::parser::{Event, Parser};

use super::line_breaks::LineBreaks;
use super::walk::{Step, walk};
use crate::language::{Grammar, Language, MOST_PARSED_BYTES, NodeKind};

/// Random, so that nobody can write two files that collide.
static KEYS: LazyLock<RandomState> = LazyLock::new(RandomState::new);

/// `None` if the text can't be parsed.
pub(crate) fn of(language: Language, text: &[u8]) -> Option<u64> {
    let mut hasher = KEYS.build_hasher();
    // The system reads `#!` only at the very start, and up to the line feed.
    text.starts_with(b"#!").then(|| text.lines_with_terminator().next()).hash(&mut hasher);
    match language {
        Language::Code(grammar) => hash_tree(grammar, text, &mut hasher)?,
        Language::Json => hash_tree(Grammar::Json, text, &mut hasher)?,
        Language::Yaml => hash_yaml(text, &mut hasher)?,
        Language::PlainText => {
            let lines = text.lines().map(|line| Vec::from_iter(line.fields()));
            lines.filter(|words| !words.is_empty()).for_each(|words| words.hash(&mut hasher));
        }
        Language::Markup | Language::Other => return None,
    }
    Some(hasher.finish())
}

fn hash_tree(grammar: Grammar, text: &[u8], hasher: &mut impl Hasher) -> Option<()> {
    let tree = grammar.parse(text)?;
    let mut hashed_up_to = 0;
    let mut breaks = LineBreaks::new(grammar);
    walk(tree.root_node(), |step| match step {
        Step::Leave => {
            hasher.write_u16(u16::MAX);
            false
        }
        Step::Enter(node) => {
            hasher.write_u16(node.kind_id());
            let kind = grammar.kind_of(node);
            let is_whole = node.child_count() == 0 || matches!(kind, NodeKind::Comment | NodeKind::Literal);
            // The children of JSX may have spaces between them, which are shown unless a line ends there.
            let is_jsx = matches!(
                node.kind(),
                "jsx_element" | "jsx_self_closing_element" | "jsx_expression" | "jsx_closing_element"
            );
            let gap = text.get(hashed_up_to..node.start_byte()).unwrap_or_default();
            if is_jsx && !gap.contains(&b'\n') && node.parent().is_some_and(|it| it.kind() == "jsx_element") {
                gap.hash(hasher);
            }
            if is_whole {
                // Some grammars leave characters out of the tree.
                gap.fields().for_each(|hidden| hidden.hash(hasher));
                text[node.byte_range()].hash(hasher);
                if kind != NodeKind::Comment {
                    breaks.before(node, text).hash(hasher);
                }
                hashed_up_to = node.end_byte();
            }
            if kind == NodeKind::Comment {
                // A comment such as `// @ts-ignore` or `//go:build` applies to the line that it is on or above.
                let after = text[node.end_byte()..].iter().take_while(|byte| byte.is_ascii_whitespace());
                (gap.contains(&b'\n'), after.filter(|byte| **byte == b'\n').count().min(2)).hash(hasher);
            }
            !is_whole
        }
    });
    Some(())
}

fn hash_yaml(text: &[u8], hasher: &mut impl Hasher) -> Option<()> {
    let text = str::from_utf8(text).ok().filter(|text| text.len() <= MOST_PARSED_BYTES)?;
    let mut parser = Parser::new_from_str(text);
    loop {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => break,
            event => format!("{event:?}").hash(hasher),
        }
    }
    // The parser skips comments.
    text.lines().filter_map(|line| line.split_once('#')).for_each(|(_, rest)| rest.trim_end().hash(hasher));
    Some(())
}
