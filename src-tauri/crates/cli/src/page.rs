//! Text for a terminal. It can only be built from [`Span`]s, and a span holds no control character,
//! so nothing that an agent or a repository wrote can move the cursor, recolour or forge a line.

use std::fmt::{self, Display};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

#[derive(Clone)]
pub struct Span {
    style: Style,
    text: String,
}

pub fn plain(text: impl Display) -> Span {
    Span::new(Style::new(), text)
}

pub fn bold(text: impl Display) -> Span {
    Span::new(Style::new().bold(), text)
}

pub fn dim(text: impl Display) -> Span {
    Span::new(Style::new().dimmed(), text)
}

pub fn accent(text: impl Display) -> Span {
    Span::new(AnsiColor::Cyan.on_default(), text)
}

pub fn good(text: impl Display) -> Span {
    Span::new(AnsiColor::Green.on_default(), text)
}

pub fn bad(text: impl Display) -> Span {
    Span::new(AnsiColor::Red.on_default(), text)
}

pub fn waiting(text: impl Display) -> Span {
    Span::new(AnsiColor::Yellow.on_default(), text)
}

/// One of the functions above.
pub type Tone = fn(String) -> Span;

impl Span {
    fn new(style: Style, text: impl Display) -> Self {
        let mut visible = String::new();
        for character in text.to_string().chars() {
            if character != '\t' && steers_terminal(character) {
                visible.extend(character.escape_default());
            } else {
                visible.push(character);
            }
        }
        Self { style, text: visible }
    }
}

/// Control characters, and the ones that reorder text so that code reads as something else.
pub fn steers_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[derive(Default)]
pub struct Page {
    lines: Vec<Vec<Span>>,
}

impl Page {
    pub fn of(spans: impl IntoIterator<Item = Span>) -> Self {
        Self { lines: vec![spans.into_iter().collect()] }
    }

    pub fn line(&mut self, spans: impl IntoIterator<Item = Span>) {
        self.lines.push(spans.into_iter().collect());
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// A blank line, unless the page is empty.
    pub fn gap(&mut self) {
        if !self.lines.is_empty() {
            self.line([]);
        }
    }

    /// Adds another page after a gap, unless that one is empty.
    pub fn append(&mut self, other: Self) {
        if !other.lines.is_empty() {
            self.gap();
            self.lines.extend(other.lines);
        }
    }

    /// Adds text of several lines. Each is indented, so that none can be mistaken for Muster's own output.
    pub fn quote(&mut self, indent: usize, tone: Tone, text: &str) {
        for line in text.lines() {
            self.line([tone(format!("{:indent$}{line}", ""))]);
        }
    }

    /// Aligned columns under their headings, or the line `empty` if there are no rows.
    pub fn table<const N: usize>(
        headings: [&str; N],
        rows: impl IntoIterator<Item = [Span; N]>,
        empty: &str,
    ) -> Self {
        let rows: Vec<_> = [headings.map(dim)].into_iter().chain(rows).collect();
        if rows.len() == 1 {
            return Self::of([plain(empty)]);
        }
        let widths: [usize; N] =
            std::array::from_fn(|column| rows.iter().map(|row| row[column].text.width()).max().unwrap_or(0));
        let mut page = Self::default();
        for mut row in rows {
            let last = row.iter().rposition(|cell| !cell.text.is_empty()).unwrap_or(0);
            for (cell, width) in row.iter_mut().zip(widths).take(last) {
                cell.text += &" ".repeat(width - cell.text.width() + 2);
            }
            page.line(row);
        }
        page
    }
}

/// Writes the page with colour codes. The output stream strips them where they aren't wanted.
impl Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in &self.lines {
            for Span { style, text } in line {
                write!(f, "{style}{text}{style:#}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

#[cfg(test)]
impl Page {
    pub fn uncoloured(&self) -> String {
        anstream::adapter::strip_str(&self.to_string()).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_steer_the_terminal_or_forge_a_line() {
        let page = Page::of([plain("a\x1b[2J\r\n\u{9b}\u{202e}\tb")]);
        assert_eq!(page.to_string(), "a\\u{1b}[2J\\r\\n\\u{9b}\\u{202e}\tb\n");
    }

    #[test]
    fn columns_line_up_around_wide_characters() {
        let page = Page::table(["NAME", "N"], [["看板看", "1"].map(plain), ["ab", ""].map(plain)], "");
        assert_eq!(page.uncoloured(), "NAME    N\n看板看  1\nab\n");
    }
}
