//! Replacing some lines of a file with text that a person has typed, or that a reviewer has suggested.

use std::collections::HashMap;

use bstr::ByteSlice;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::text::{LineRange, Text, escaped};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The file is not UTF-8, so the bytes that this character should be are not known.
#[derive(Debug, PartialEq, Eq)]
pub struct UnknownEncoding(pub char);

/// The whole file with `typed` in place of `range`. A line that is typed as it was shown keeps its very bytes. Any
/// other gets the line end of those around it. A byte order mark stays, and so does a missing last line end.
pub fn replace_lines(file: &Text, range: LineRange, typed: &str) -> Result<Vec<u8>, UnknownEncoding> {
    let has_mark = range.start == 0 && file.bytes().starts_with(BYTE_ORDER_MARK.as_bytes());
    let start = if has_mark { BYTE_ORDER_MARK.len() } else { file.offset(range.start) };
    let end = file.offset(range.end).max(start);
    let replaced = &file.bytes()[start..end];
    let as_shown: HashMap<_, _> =
        replaced.lines_with_terminator().map(|line| (escaped(without_end(line)), line)).collect();
    let line_end = line_end_near(file, range.start);
    let is_utf8 = file.bytes().is_utf8();

    let mut lines = Vec::new();
    for line in typed.trim_start_matches(BYTE_ORDER_MARK).lines() {
        let bytes = match as_shown.get(line) {
            Some(same) => same.to_vec(),
            None if is_utf8 => line.as_bytes().to_vec(),
            None => unescaped(line, replaced)?,
        };
        lines.extend_from_slice(&bytes);
        if !bytes.ends_with(b"\n") {
            lines.extend_from_slice(line_end);
        }
    }
    let (before, after) = (&file.bytes()[..start], &file.bytes()[end..]);
    let lacks_last_end = !replaced.is_empty() && !replaced.ends_with(b"\n");
    Ok([before, if lacks_last_end { without_end(&lines) } else { &lines }, after].concat())
}

fn without_end(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line)
}

fn line_end_near(file: &Text, line: u32) -> &'static [u8] {
    let nearest =
        [line, line.saturating_sub(1)].map(|at| file.line(at)).into_iter().find(|it| it.ends_with(b"\n"));
    if nearest.is_some_and(|line| line.ends_with(b"\r\n")) { b"\r\n" } else { b"\n" }
}

/// For a file that is not UTF-8. An escape such as `\xe9` becomes its byte, if `replaced` showed that byte so.
fn unescaped(line: &str, replaced: &[u8]) -> Result<Vec<u8>, UnknownEncoding> {
    if let Some(unknown) = line.chars().find(|it| !it.is_ascii() && !replaced.contains_str(it.to_string())) {
        return Err(UnknownEncoding(unknown));
    }
    let mut bytes = line.as_bytes().to_vec();
    for byte in replaced.utf8_chunks().flat_map(|chunk| chunk.invalid()) {
        bytes = bytes.replace(escaped(&[*byte]), [*byte]);
    }
    Ok(bytes)
}

/// The lines of the first code block in a comment that is marked `suggestion`.
pub fn suggestion_in(comment: &str) -> Option<String> {
    let opens = |event: &Event| matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if info.trim() == "suggestion");
    let mut events = Parser::new(comment);
    events.find(opens)?;
    let texts = events.take_while(|event| *event != Event::End(TagEnd::CodeBlock));
    Some(
        texts
            .filter_map(|event| if let Event::Text(text) = event { Some(text.to_string()) } else { None })
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(file: &[u8], (start, end): (u32, u32), typed: &str, expected: &[u8]) {
        let result = replace_lines(&Text::new(file), LineRange::new(start, end), typed).unwrap();
        assert_eq!(result.as_bstr(), expected.as_bstr());
    }

    #[test]
    fn line_ends_are_those_of_the_file_however_the_text_was_typed() {
        check(b"a\r\nb\r\nc\r\n", (1, 2), "x\n\ny", b"a\r\nx\r\n\r\ny\r\nc\r\n");
        check(b"a\nb\nc\n", (1, 2), "x\r\ny\r\n", b"a\nx\ny\nc\n");
        check(b"a\nb\r\nc\n", (0, 3), "x\nb\nc\n", b"x\nb\r\nc\n");
        check(b"a\r\nb", (1, 2), "b\nc\n", b"a\r\nb\r\nc");
        check(b"a\nb\n", (0, 1), "", b"b\n");
        check(b"a\nb\n", (1, 1), "x", b"a\nx\nb\n");
    }

    #[test]
    fn a_byte_order_mark_stays_once() {
        for typed in ["x", "\u{feff}x"] {
            check("\u{feff}a\nb\n".as_bytes(), (0, 1), typed, "\u{feff}x\nb\n".as_bytes());
        }
    }

    #[test]
    fn another_encoding_is_kept_and_never_guessed() {
        check(b"caf\xe9 1\n", (0, 1), "caf\\xe9 2", b"caf\xe9 2\n");
        check(b"a\n", (0, 1), "\"\\xe9\"", b"\"\\xe9\"\n");
        let typed = replace_lines(&Text::new(b"caf\xe9\nb\n"), LineRange::new(1, 2), "th\u{e9}");
        assert_eq!(typed, Err(UnknownEncoding('\u{e9}')));
    }

    #[test]
    fn only_a_block_marked_as_a_suggestion_is_one() {
        assert_eq!(
            suggestion_in("Try:\n```js\nno\n```\n```suggestion\n  a\n\nb\n```\n").unwrap(),
            "  a\n\nb\n"
        );
        assert_eq!(suggestion_in("```suggestion\n```").unwrap(), "");
        assert_eq!(suggestion_in("A `suggestion`"), None);
    }
}
