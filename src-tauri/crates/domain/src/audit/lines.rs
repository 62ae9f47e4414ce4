//! Rules that read added lines one at a time, whatever the file.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Rule, RuleMatch, added_lines_matching, pattern};
use crate::change::FileChange;

const RULES: [(Rule, &str, &str); 6] = [
    (Rule::ConflictMarker, "A conflict marker", r"^(<{7,}|\|{7,}|>{7,})( \S|$)"),
    // U+202A to U+202E, and U+2066 to U+2069.
    (
        Rule::HiddenCharacter,
        "A hidden character that reorders the text",
        r"\xE2(\x80[\xAA-\xAE]|\x81[\xA6-\xA9])",
    ),
    (
        Rule::PromptInjection,
        "Text that tells a model to drop its instructions",
        r"(?i)\b(ignore|disregard|forget)( (all|any|the|your))* (previous|prior|above|earlier|system) (instructions|prompts?|rules)",
    ),
    (
        Rule::PromptInjection,
        "Text that speaks to a reviewing model",
        r"(?i)<\|im_start\|>|\b(ai|llm|model) reviewers?\b.{0,40}\b(approve|do not (flag|report|mention))",
    ),
    (
        Rule::TestSkipped,
        "A test is skipped",
        r"^\s*(#\[ignore\b|(it|test|describe)\.(skip|todo)\b|x(it|describe)\(|@pytest\.mark\.(skip|xfail)|@unittest\.skip|@(Disabled|Ignore)\b|t\.Skip(f|Now)?\()",
    ),
    (
        Rule::TestSkipped,
        "Only this test is run, and the others are skipped",
        r"^\s*(it|test|describe)\.only\b",
    ),
];

pub(super) fn findings(file: &FileChange) -> Vec<RuleMatch> {
    static COMPILED: LazyLock<[Regex; RULES.len()]> = LazyLock::new(|| RULES.map(|(_, _, it)| pattern(it)));

    let mut findings = Vec::new();
    for ((rule, what, _), wanted) in RULES.iter().zip(&*COMPILED) {
        findings.extend(
            added_lines_matching(file, wanted).map(|line| RuleMatch::on_line(*rule, file, line, *what)),
        );
    }
    findings
}
