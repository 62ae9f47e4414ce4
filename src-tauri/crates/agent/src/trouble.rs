//! Tells a model server's refusals apart. Agents pass them on as text, each in its own words.

use std::time::Duration;

use serde_json::Value;

use crate::Error;

const LIMITED: [&str; 9] = [
    "429",
    "529",
    "rate limit",
    "rate_limit",
    "too many requests",
    "usage limit",
    "hit your limit",
    "overloaded",
    "resource_exhausted",
];
/// OpenCode passes on a provider's words without the status.
const SIGNED_OUT: [&str; 5] =
    ["401", "invalid api key", "invalid x-api-key", "incorrect api key", "api key not valid"];
/// Waiting doesn't pay a bill.
const UNPAID: [&str; 2] = ["insufficient_quota", "credit balance"];
/// How Codex begins an error, which it sends as if its model had said it.
const NOT_THE_MODELS: [&str; 8] = [
    r#"{"error""#,
    r#"{"type":"error""#,
    "exceeded retry limit",
    "rate limit exceeded:",
    "unexpected status",
    "stream disconnected",
    "we're currently experiencing high demand",
    "you've hit your usage limit",
];
const BEFORE_A_WAIT: [&str; 4] = ["try again in ", "retry in ", "retry after ", "retry-after: "];

impl Error {
    pub(crate) fn classified(program: String, cause: &str) -> Self {
        let text = cause.to_lowercase();
        let cause = plain(cause);
        let says = |signs: &[&str]| signs.iter().any(|sign| has_word(&text, sign));
        match () {
            () if says(&LIMITED) && !says(&UNPAID) => {
                Self::RateLimited { program, wait: wait_in(&text), cause }
            }
            () if says(&SIGNED_OUT) => Self::NotSignedIn { program, cause },
            () => Self::Failed { program, cause },
        }
    }

    /// The failure that a turn's last message reports, if it is one.
    pub(crate) fn in_last_words(program: &str, words: &str) -> Option<Self> {
        let text = words.trim().to_lowercase().replace('’', "'");
        let is_error = NOT_THE_MODELS.iter().any(|opening| text.starts_with(opening));
        is_error.then(|| Self::classified(program.to_owned(), words.trim()))
    }
}

/// A server's message without the JSON around it. "Internal error" is only the protocol's name for any failure.
fn plain(cause: &str) -> String {
    let cause = cause.strip_prefix("Internal error: ").unwrap_or(cause);
    let (opening, body) = cause.split_at(cause.find('{').unwrap_or(0));
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    body["error"]["message"]
        .as_str()
        .map_or_else(|| cause.to_owned(), |message| format!("{opening}{message}"))
}

/// Not as part of a longer number or id.
fn has_word(text: &str, word: &str) -> bool {
    let is_apart = |beside: Option<char>| beside.is_none_or(|c| !c.is_alphanumeric() && c != '-');
    let is_number = word.starts_with(|c: char| c.is_ascii_digit());
    text.match_indices(word).any(|(at, _)| {
        !is_number
            || (is_apart(text[..at].chars().next_back()) && is_apart(text[at + word.len()..].chars().next()))
    })
}

/// Reads "20s", "1.5 seconds", "250ms" and "1h 5m".
fn wait_in(text: &str) -> Option<Duration> {
    let mut rest = BEFORE_A_WAIT.iter().find_map(|opening| Some(text.split_once(opening)?.1))?;
    let mut seconds = 0.0;
    while let digits @ 1.. = rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len())
        && let Ok(number) = rest[..digits].parse::<f64>()
    {
        rest = rest[digits..].trim_start();
        let units = [("ms", 0.001), ("milli", 0.001), ("m", 60.0), ("h", 3600.0), ("d", 86_400.0)];
        seconds +=
            number * units.iter().find(|(unit, _)| rest.starts_with(unit)).map_or(1.0, |(_, length)| *length);
        rest = rest.trim_start_matches(char::is_alphabetic).trim_start();
    }
    Duration::try_from_secs_f64(seconds).ok().filter(|wait| !wait.is_zero())
}

#[cfg(test)]
mod tests {
    use muster_domain::Explain;

    use super::*;

    #[test]
    fn a_cause_is_known_by_its_words_and_not_by_an_id_in_it() {
        for (cause, code) in [
            ("API Error: 429 {}", "rate_limited"),
            ("401 Unauthorized", "agent_not_signed_in"),
            ("429 insufficient_quota", "agent_failed"),
            ("500, request 14290-401a", "agent_failed"),
        ] {
            assert_eq!(Error::classified(String::new(), cause).code(), code, "{cause}");
        }
        assert!(Error::in_last_words("", "I added a retry for 429 and its rate limit.").is_none());
    }

    #[test]
    fn a_cause_is_known_by_all_of_its_body_and_shown_without_it() {
        let body = r#"Internal error: 429 {"error": {"type": "insufficient_quota", "message": "Pay up"}}"#;
        assert_eq!(Error::classified("x".into(), body).to_string(), "`x` failed: 429 Pay up");
    }

    #[test]
    fn a_wait_is_read_in_any_unit() {
        for (text, millis) in [
            ("try again in 1.5s.", 1_500),
            ("retry in 250ms", 250),
            ("try again in 1 hour 5 minutes.", 3_900_000),
        ] {
            assert_eq!(wait_in(text), Some(Duration::from_millis(millis)), "{text}");
        }
        assert_eq!(wait_in("try again in a while"), None);
    }
}
