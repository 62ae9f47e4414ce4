//! Fits Markdown into the body of a commit message.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

const WIDTH: usize = 72;
/// The body is cut off here, since a description may be a whole specification. The task keeps the full text.
const MOST_CHARS: usize = 2_000;

/// The beginning of `text`, with long lines wrapped. Code and tables are not wrapped.
pub fn body(text: &str) -> String {
    let text = text.trim();
    let code = code_blocks(text);
    let mut lines = Vec::new();
    let mut line_start = 0;
    let mut room = MOST_CHARS;
    for line in text.split_inclusive('\n') {
        let line_end = line_start + line.len();
        let is_code = code.iter().any(|block| block.start < line_end && line_start < block.end);
        line_start = line_end;
        let line = line.trim_end();
        // `git am` takes this for the end of a message.
        if line.len() >= 3 && line.chars().all(|c| c == '-') {
            continue;
        }
        let is_verbatim = is_code || line.starts_with(['\t', '|']) || line.starts_with("    ");
        // `git rebase -i` would drop a heading as a comment.
        let heading = line.strip_prefix('#').and_then(|rest| rest.trim_start_matches('#').strip_prefix(' '));
        for line in if is_verbatim { vec![line.to_owned()] } else { wrapped(heading.unwrap_or(line)) } {
            let Some(left) = room.checked_sub(line.chars().count() + 1) else {
                return format!("{}\n[…]", lines.join("\n").trim_end()).trim_start().to_owned();
            };
            room = left;
            lines.push(line.replace('\0', ""));
        }
    }
    lines.join("\n").trim_end().to_owned()
}

/// The byte ranges of the code blocks, with their fences.
fn code_blocks(text: &str) -> Vec<Range<usize>> {
    let events = Parser::new(text).into_offset_iter();
    events
        .filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))))
        .map(|(_, range)| range)
        .collect()
}

fn wrapped(line: &str) -> Vec<String> {
    let text = line.trim_start();
    let indent = &line[..line.len() - text.len()];
    let hanging = if text.starts_with("- ") || text.starts_with("* ") { "  " } else { "" };

    // A forge reads `Fixes #12` only on one line.
    let mut words = Vec::<String>::new();
    for word in text.split(' ') {
        match words.last_mut() {
            Some(last) if word.contains('#') || word.contains("/issues/") => *last = format!("{last} {word}"),
            _ => words.push(word.to_owned()),
        }
    }
    let mut lines = Vec::<String>::new();
    for word in words {
        match lines.last_mut() {
            Some(last) if last.chars().count() + word.chars().count() < WIDTH => {
                *last = format!("{last} {word}");
            }
            Some(_) => lines.push(format!("{indent}{hanging}{word}")),
            None => lines.push(format!("{indent}{word}")),
        }
    }
    lines
}
