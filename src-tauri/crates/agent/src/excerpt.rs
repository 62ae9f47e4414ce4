//! Text of any length, kept to a bounded size.

use std::fmt;

/// The start and the end of a text that may still be growing. It says how much it leaves out.
pub(crate) struct Excerpt {
    limit: usize,
    head: String,
    omitted: usize,
    tail: String,
}

impl Excerpt {
    pub fn new(limit: usize) -> Self {
        Self { limit, head: String::new(), omitted: 0, tail: String::new() }
    }

    pub fn of(text: &str, limit: usize) -> String {
        let mut excerpt = Self::new(limit);
        excerpt.push(text);
        excerpt.to_string()
    }

    pub fn push(&mut self, text: &str) {
        let half = self.limit / 2;
        let room = if self.tail.is_empty() { half - self.head.len() } else { 0 };
        let (first, rest) = text.split_at(text.floor_char_boundary(room));
        self.head.push_str(first);
        self.tail.push_str(rest);

        let excess = self.tail.ceil_char_boundary(self.tail.len().saturating_sub(half));
        self.tail.drain(..excess);
        self.omitted += excess;
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.omitted {
            0 => write!(out, "{}{}", self.head, self.tail),
            bytes => write!(out, "{}\n… {bytes} bytes left out …\n{}", self.head, self.tail),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_within_the_limit_is_whole() {
        assert_eq!(Excerpt::of("12345678", 8), "12345678");
    }

    #[test]
    fn a_growing_text_keeps_both_ends_and_splits_no_character() {
        let mut excerpt = Excerpt::new(8);
        for piece in ["日本", "a", "語です"] {
            excerpt.push(piece);
        }
        assert_eq!(excerpt.to_string(), "日\n… 10 bytes left out …\nす");
    }
}
