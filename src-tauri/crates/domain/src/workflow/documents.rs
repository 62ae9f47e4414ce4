//! Simple text checks on a spec or an interface.

use std::sync::LazyLock;

use regex::Regex;

const NOT_CODE: &str = r#"(?s)""".*?"""|/\*.*?\*/|"[^"\n]*"|//[^\n]*|#\s[^\n]*"#;
const LOGIC: &str = r"(?mx)
    (^|[{};=:>]|\breturn)\s*
    ( (if|elif|while|switch|unless|foreach)(\s*\([^:]*$|\s*\(.*\)\s*[{\w]|\s+[^\s:=?(])
    | for\s*(\(.*(;|\s(of|in)\s)|\s.*\sin\s|\s.*:=|\{)
    | (loop|else)\s*\{
    | match\s+[\w&*].*[{:]\s*$ )
    | \sif\s.*\selse\s";

/// Words that could be a file's path, without the punctuation and line number around them.
pub(super) fn path_like_words(text: &str) -> impl Iterator<Item = &str> {
    let is_break = |c: char| c.is_whitespace() || "`'\"()<>,;:*#|".contains(c);
    let quoted = text.split('`').skip(1).step_by(2).filter(|span| !span.contains('\n'));
    let bare =
        text.split(is_break).map(|word| word.trim_end_matches('.')).filter(|word| word.contains(['.', '/']));
    quoted.chain(bare).map(|word| word.trim_start_matches("./")).filter(|word| !word.is_empty())
}

/// The lines of its fenced blocks.
pub(super) fn code_of(markdown: &str) -> String {
    let mut is_inside = false;
    let is_code = |line: &&str| {
        let is_fence = ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        is_inside ^= is_fence;
        is_inside && !is_fence
    };
    Vec::from_iter(markdown.lines().filter(is_code)).join("\n")
}

/// The first line of its code that has a loop or a branch.
pub(super) fn logic_in(markdown: &str) -> Option<String> {
    static PATTERNS: LazyLock<[Regex; 2]> =
        LazyLock::new(|| [NOT_CODE, LOGIC].map(|pattern| Regex::new(pattern).expect("the pattern is valid")));
    let [not_code, logic] = &*PATTERNS;
    let code = code_of(markdown);
    not_code
        .replace_all(&code, "_")
        .lines()
        .find(|line| logic.is_match(line))
        .map(|line| line.trim().to_owned())
}
