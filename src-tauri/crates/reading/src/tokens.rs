//! Cuts lines into words, runs of white space, and single signs.

use muster_domain::text::LineRange;

use crate::source::Source;
use crate::syntax::span_of_lines;

/// Words that are values or logic in many languages that have no grammar here. Replacing one is no rename.
const NOT_NAMES: [&str; 24] = [
    "true", "false", "yes", "no", "on", "off", "null", "nil", "none", "and", "or", "not", "if", "unless",
    "else", "while", "until", "return", "break", "continue", "allow", "deny", "always", "never",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Name,
    Comment,
    Literal,
    /// A keyword, a number, a sign or white space.
    Code,
    /// Anything in a file that is not code.
    Text,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'t> {
    pub bytes: &'t [u8],
    pub start: u32,
    pub role: Role,
    pub is_in_import: bool,
    /// It is white space between two tokens of a line, which formatters change to align things.
    is_padding: bool,
}

impl Token<'_> {
    pub fn is_same_as(&self, other: &Token) -> bool {
        self.role == other.role && (self.bytes == other.bytes || (self.is_padding && other.is_padding))
    }

    pub fn is_white_space(&self) -> bool {
        self.bytes[0].is_ascii_whitespace()
    }

    /// Whether putting another such word in its place is a rename.
    pub fn can_be_renamed(&self) -> bool {
        is_name(self.bytes)
            && match self.role {
                Role::Name | Role::Comment => true,
                Role::Literal => self.is_in_import,
                Role::Text => !NOT_NAMES.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(self.bytes)),
                Role::Code => false,
            }
    }
}

pub(crate) fn of<'t>(source: &Source<'t>, lines: LineRange) -> Vec<Token<'t>> {
    let belong_together = |a: &u8, b: &u8| {
        (is_in_word(*a) && is_in_word(*b)) || (a.is_ascii_whitespace() && b.is_ascii_whitespace())
    };
    let first = span_of_lines(source.text, lines).start;
    let mut next = first;
    let token = |bytes: &'t [u8]| {
        let start = next;
        next += bytes.len() as u32;
        let role = match &source.syntax {
            None => Role::Text,
            Some(syntax) if syntax.names.cover(start) => Role::Name,
            Some(syntax) if syntax.comments.cover(start) => Role::Comment,
            Some(syntax) if syntax.literals.cover(start) => Role::Literal,
            Some(_) => Role::Code,
        };
        let is_in_import = source.syntax.as_ref().is_some_and(|syntax| syntax.imports.cover(start));
        let is_padding =
            role == Role::Code && start > first && bytes.iter().all(|byte| b" \t".contains(byte));
        Token { bytes, start, role, is_in_import, is_padding }
    };
    source.text.slice(lines).chunk_by(belong_together).map(token).collect()
}

pub(crate) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

/// Whether this is one word of UTF-8 that doesn't begin with a digit.
pub fn is_name(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|first| !first.is_ascii_digit())
        && bytes.iter().copied().all(is_in_word)
        && str::from_utf8(bytes).is_ok()
}

pub(crate) fn words(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|byte| !is_in_word(*byte)).filter(|word| !word.is_empty())
}

pub(crate) fn has_word(bytes: &[u8]) -> bool {
    bytes.iter().copied().any(is_in_word)
}
