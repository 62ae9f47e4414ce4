//! Guesses from its text whether a task that has not been started needs `code-production`.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::documents::path_like_words;
use crate::audit::{is_source, pattern};

const MOST_LINES: u32 = 50;
const IMPLEMENTATION: &str =
    r"(?i)\b(implement|write|build|create|refactor)\b|\badd\b.*\bfeature|\bfix\b.*\bbug";
const NO_CODE: &str =
    r"(?i)\b(docs?|documentation|document|readme|changelog|typos?|bump|config|configuration)\b";
const LINES: &str = r"(\d+) lines";

/// True in doubt. A task that is exempted here is judged again by its diff.
pub fn calls_for_production(request: &str) -> bool {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| [IMPLEMENTATION, NO_CODE, LINES].map(pattern));
    let [implementation, no_code, lines] = &*PATTERNS;
    let text = request.as_bytes();
    let sources: HashSet<_> = path_like_words(request).filter(|word| is_source(word.as_bytes())).collect();
    let mut sizes =
        lines.captures_iter(text).filter_map(|found| str::from_utf8(&found[1]).ok()?.parse::<u32>().ok());
    implementation.is_match(text)
        || sources.len() > 1
        || sizes.any(|size| size > MOST_LINES)
        || !no_code.is_match(text)
}
