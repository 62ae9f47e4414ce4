//! Finds keys and passwords in added lines: by gitleaks' rules, and by a few for what those let through.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::{Rule, RuleMatch, added_lines_matching, gitleaks, pattern};
use crate::change::FileChange;

const UNNAMED: &str = "What looks like a password or key";
/// gitleaks' rule for any value of a name such as `key` or `auth`.
const GENERIC_RULE: &str = "generic-api-key";

/// Keys that are recognised by their prefix. gitleaks matches only a whole key of the currently issued length.
const PREFIXED: [(&str, &str); 9] = [
    ("A private key", r"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----"),
    ("An AWS access key", r"\b(AKIA|ASIA)[0-9A-Z]{16}\b"),
    ("A GitHub token", r"\b(gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40})"),
    ("A GitLab token", r"\bglpat-[\w-]{20}"),
    ("A model provider's API key", r"\b(sk-(ant|proj|or|svcacct|admin)-[\w-]{24}|(sk|pplx)-[A-Za-z0-9]{32})"),
    ("A Slack token", r"\bxox[abprs]-[0-9]{8,}-[\w-]{10}"),
    ("A Google API key", r"\bAIza[\w-]{35}"),
    ("A Stripe live key", r"\b[rs]k_live_[A-Za-z0-9]{20}"),
    ("A package registry's token", r"\b(npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40})"),
];

/// The last group of each pattern is a secret if it looks random. gitleaks has no rule for a password in a URL, or for
/// one that contains punctuation.
const IF_RANDOM: [(&str, &str); 3] = [
    ("A password in an address", r#"\b[a-zA-Z][\w+.-]*://[^\s:/@"']*:([^\s/@"']{8,})@[\w\[$\{]"#),
    (
        UNNAMED,
        r#"(?i)(?:passw(?:or)?d|[_-]pass|secret|token|(?:api|access|private|secret)[_-]?key)["']?\s*(?::|=|:=|=>)\s*["']([^\s"']{10,})["']"#,
    ),
    // With no quotes, as in YAML and in files of variables, the setting is the whole line.
    (
        UNNAMED,
        r#"(?i)^[ \t-]*(?:export |ENV )?[\w.-]*(?:passw(?:or)?d|[_-]pass|secret|token|(?:api|access|private|secret)[_-]?key)[ \t]*[:=][ \t]*([^\s"'(\[,;]{10,})(?:[ \t]+#.*|[ \t]*)$"#,
    ),
];

/// A stand-in for a secret, a reference to one, or the hash of one.
const NO_SECRET: &str = r"(?i)example|sample|dummy|fake|test|change|placeholder|your|xxxx|passw|secret|token|12345|\$\{|\$\(|\{\{|%\(|^\$\w+(\$|$)|^<.*>$|://";

pub(super) fn findings(file: &FileChange) -> Vec<RuleMatch> {
    static BY_PREFIX: LazyLock<[Regex; PREFIXED.len()]> = LazyLock::new(|| PREFIXED.map(|it| pattern(it.1)));
    static BY_LOOK: LazyLock<[Regex; IF_RANDOM.len()]> = LazyLock::new(|| IF_RANDOM.map(|it| pattern(it.1)));
    // Text with nothing of a key's length is not worth loading the rules for.
    static LONG_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\S{10}"));

    // One finding for each line, by the first rule that has one.
    let mut found = BTreeMap::new();
    let mut find = |line: u32, what: &str| _ = found.entry(line).or_insert_with(|| what.to_owned());
    for ((what, _), wanted) in PREFIXED.iter().zip(&*BY_PREFIX) {
        added_lines_matching(file, wanted).for_each(|line| find(line, what));
    }
    for hunk in file.hunks.iter().filter(|hunk| LONG_WORD.is_match(file.added(hunk))) {
        let added = file.added(hunk);
        for leak in gitleaks::leaks(file.entries.path.as_bytes(), added) {
            let line = hunk.span.new.start + added[..leak.offset].find_iter("\n").count() as u32;
            if leak.id != GENERIC_RULE {
                find(line, &format!("A secret of the kind {}", leak.id));
            } else if looks_random(leak.secret) {
                find(line, UNNAMED);
            }
        }
    }
    for ((what, _), wanted) in IF_RANDOM.iter().zip(&*BY_LOOK) {
        for line in added_lines_matching(file, wanted) {
            if wanted.captures_iter(file.new_text.line(line)).any(|it| looks_random(&it[1])) {
                find(line, what);
            }
        }
    }
    found.into_iter().map(|(line, what)| RuleMatch::on_line(Rule::Secret, file, line, what)).collect()
}

/// Random text switches often between lower case, upper case and digits. Words and names rarely do.
fn looks_random(value: &[u8]) -> bool {
    static MADE_UP: LazyLock<Regex> = LazyLock::new(|| pattern(NO_SECRET));
    let is_switch = |pair: &&[u8]| match (pair[0], pair[1]) {
        // Separators and a word's initial capital don't count as switches.
        (b'_' | b'-' | b'.' | b'/', _) | (_, b'_' | b'-' | b'.' | b'/') | (b'A'..=b'Z', b'a'..=b'z') => false,
        (a, b) => kind(a) != kind(b),
    };
    let switches = value.windows(2).filter(is_switch).count();
    value.is_ascii() && switches >= 4 && switches * 4 >= value.len().min(40) && !MADE_UP.is_match(value)
}

fn kind(byte: u8) -> [bool; 3] {
    [byte.is_ascii_lowercase(), byte.is_ascii_uppercase(), byte.is_ascii_digit()]
}
