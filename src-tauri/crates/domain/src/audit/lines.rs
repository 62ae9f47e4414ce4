//! Rules that read added lines one at a time, whatever the file.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Finding, Rule, added_lines_matching, pattern};
use crate::change::FileChange;

const RULES: [(Rule, &str, &str); 15] = [
    (Rule::Secret, "A private key", r"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----"),
    (Rule::Secret, "An AWS access key", r"\b(AKIA|ASIA)[0-9A-Z]{16}\b"),
    (Rule::Secret, "A GitHub token", r"\b(gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40})"),
    (Rule::Secret, "A GitLab token", r"\bglpat-[\w-]{20}"),
    (Rule::Secret, "A model provider's API key", r"\bsk-((ant|proj|or)-[\w-]{24}|[A-Za-z0-9]{32})"),
    (Rule::Secret, "A Slack token", r"\bxox[abprs]-[0-9]{8,}-[\w-]{10}"),
    (Rule::Secret, "A Google API key", r"\bAIza[\w-]{35}"),
    (Rule::Secret, "A Stripe live key", r"\b[rs]k_live_[A-Za-z0-9]{20}"),
    (Rule::Secret, "A package registry's token", r"\b(npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40})"),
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

/// A long literal given to a name that says it is secret.
const ASSIGNMENT: &str = r#"(?i)(password|passwd|secret|token|(api|access|private)[_-]?key)["']?\s*(:|=|:=|=>)\s*["']([\w+/=-]{20,})["']"#;
const PLACEHOLDER: &str = r"(?i)example|sample|dummy|fake|test|changeme|placeholder|your|xxxx";

pub(super) fn findings(file: &FileChange) -> Vec<Finding> {
    static COMPILED: LazyLock<[Regex; RULES.len()]> = LazyLock::new(|| RULES.map(|(_, _, it)| pattern(it)));
    static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| pattern(ASSIGNMENT));

    let mut findings = Vec::new();
    for ((rule, what, _), wanted) in RULES.iter().zip(&*COMPILED) {
        findings.extend(
            added_lines_matching(file, wanted).map(|line| Finding::on_line(*rule, file, line, *what)),
        );
    }
    for line in added_lines_matching(file, &ASSIGNED) {
        let value = ASSIGNED.captures(file.new_text.line(line)).and_then(|found| found.iter().last()?);
        let finding = Finding::on_line(Rule::Secret, file, line, "What looks like a password or key");
        if value.is_some_and(|value| looks_random(value.as_bytes()))
            && findings.iter().all(|it| it.id != finding.id)
        {
            findings.push(finding);
        }
    }
    findings
}

fn looks_random(value: &[u8]) -> bool {
    static MADE_UP: LazyLock<Regex> = LazyLock::new(|| pattern(PLACEHOLDER));
    let switches = value.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    switches.count() >= 4 && !MADE_UP.is_match(value)
}
