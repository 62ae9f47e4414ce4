//! The Markdown file that holds the rules. The person edits it too, so a change touches only that rule's lines.
//!
//! Each list item or paragraph is a rule. A line that begins with `pattern:` or `path:` narrows the rule above it.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;

use super::StandingRule;
use crate::Refusal;

pub const PATH: &str = ".muster/rules.md";
const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct RulesFile {
    text: String,
    /// Each rule, with the bytes of `text` that say it.
    entries: Vec<(StandingRule, Range<usize>)>,
}

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct BadRule {
    line: usize,
    cause: Refusal,
}

impl RulesFile {
    pub fn parse(text: &str) -> Result<Self, BadRule> {
        let text = text.trim_start_matches(BYTE_ORDER_MARK);
        let read = |span: Range<usize>| match read_rule(&text[span.clone()]) {
            Ok(rule) => Ok((rule, span)),
            Err(cause) => Err(BadRule { line: text[..span.start].matches('\n').count() + 1, cause }),
        };
        Ok(Self {
            text: text.to_owned(),
            entries: spans_of_rules(text).into_iter().map(read).collect::<Result<_, _>>()?,
        })
    }

    pub fn rules(&self) -> impl Iterator<Item = &StandingRule> {
        self.entries.iter().map(|(rule, _)| rule)
    }

    /// The file's text with `rule` at its end, unless it has that rule already.
    pub fn adding(&self, rule: &StandingRule) -> Result<String, Refusal> {
        let has_it = |file: &Self| file.rules().any(|other| other.id() == rule.id());
        if has_it(self) {
            return Ok(self.text.clone());
        }
        let before = match self.text.trim_end() {
            "" => "# Rules",
            text => text,
        };
        let lines = format!("\n\n{}", write_rule(rule));
        let text =
            before.to_owned() + &if before.contains("\r\n") { lines.replace('\n', "\r\n") } else { lines };
        if Self::parse(&text).is_ok_and(|file| has_it(&file)) {
            Ok(text)
        } else {
            Err(Refusal::invalid(
                format!("the rule would not be read back from {PATH} as it was given"),
                "Begin it with an ordinary word, and close any comment or code block at the end of that file.",
            ))
        }
    }

    /// The file's text without the rule. `None` if it has no such rule.
    pub fn removing(&self, id: &str) -> Option<String> {
        let mut text = self.text.clone();
        for (_, span) in self.entries.iter().rev().filter(|(rule, _)| rule.id() == id) {
            text.replace_range(span.clone(), "");
        }
        (text != self.text).then_some(text)
    }
}

/// The top-level list items and paragraphs that say something. One that begins with a setting joins the one just
/// before it.
fn spans_of_rules(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (event, span) in Parser::new(text).into_offset_iter() {
        let is_inside_last = spans.last().is_some_and(|last| span.start < last.end);
        let said = without_bullet(&text[span.clone()]);
        if !matches!(event, Event::Start(Tag::Item | Tag::Paragraph)) || is_inside_last || said.is_empty() {
            continue;
        }
        match spans.last_mut() {
            Some(last) if setting(said).is_some() && text[last.end..span.start].trim().is_empty() => {
                last.end = span.end;
            }
            _ => spans.push(span),
        }
    }
    spans
}

/// Refuses whatever could be meant in two ways, since a misread setting turns a rule off without a word.
fn read_rule(source: &str) -> Result<StandingRule, Refusal> {
    let (mut words, mut patterns, mut paths) = (Vec::new(), Vec::new(), Vec::new());
    for line in without_bullet(source).lines() {
        match setting(without_bullet(line)) {
            Some((Setting::Pattern, typed)) => patterns.push(value(typed)?),
            Some((Setting::Path, typed)) if typed.contains(' ') && !typed.starts_with('`') => {
                return Err(unclear(
                    "give each path a line of its own, and put backticks around one with a space",
                ));
            }
            Some((Setting::Path, typed)) => paths.push(value(typed)?),
            None => words.push(line),
        }
    }
    let has_own_list = words.iter().skip(1).any(|line| without_bullet(line) != line.trim_start());
    if has_own_list && !(patterns.is_empty() && paths.is_empty()) {
        return Err(unclear("a rule with a pattern or a path can't have other rules under it"));
    }
    if patterns.len() > 1 {
        return Err(unclear("the rule has more than one pattern; join them with `|`"));
    }
    StandingRule::new(&words.join(" "), patterns.first().map(String::as_str), &paths)
}

fn unclear(problem: &str) -> Refusal {
    Refusal::invalid(problem, "Mend the file, and try again.")
}

fn write_rule(rule: &StandingRule) -> String {
    let pattern = rule.pattern_text().map(|pattern| ("pattern", pattern));
    let settings = pattern.into_iter().chain(rule.paths().iter().map(|path| ("path", path.as_str())));
    let settings = settings.map(|(name, value)| format!("  - {name}: {}\n", code_span(value)));
    format!("- {}\n{}", rule.text(), String::from_iter(settings))
}

enum Setting {
    Pattern,
    Path,
}

/// Reads `name: value` from the first line. The name may be in bold.
fn setting(text: &str) -> Option<(Setting, &str)> {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(?:(?:pattern|path)s?\s*:|\*\*(?:pattern|path)s?(?::\*\*|\*\*:))")
            .expect("the pattern is valid")
    });
    let line = text.lines().next()?;
    let name = SETTING.find(line)?;
    let setting =
        if name.as_str().to_lowercase().contains("pattern") { Setting::Pattern } else { Setting::Path };
    Some((setting, line[name.end()..].trim()))
}

/// A value is plain text, or one code span.
fn value(typed: &str) -> Result<String, Refusal> {
    match Vec::from_iter(Parser::new(typed)).as_slice() {
        [_, Event::Code(code), _] => Ok(code.to_string()),
        _ if typed.is_empty() || typed.starts_with('`') => {
            Err(unclear("a pattern or a path needs one value on its line, and nothing after that"))
        }
        _ => Ok(typed.to_owned()),
    }
}

fn without_bullet(text: &str) -> &str {
    static BULLET: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\s*(([-+*]|\d+[.)])(\s+|$))?").expect("the pattern is valid"));
    &text[BULLET.find(text).map_or(0, |bullet| bullet.end())..]
}

/// Markdown takes one space off each end of a span, and ends the span at as many backticks as began it.
fn code_span(text: &str) -> String {
    let fence = "`".repeat(text.matches('`').count() + 1);
    let pad = if text.contains('`') || text.starts_with(' ') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}
