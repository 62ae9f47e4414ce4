//! Classifies the errors of a model's server. The tag that an agent puts on an error decides its kind. Many errors have
//! no tag, and are classified by their text.

use agent_client_protocol::{self as acp, ErrorCode};
use jiff::Zoned;
use serde_json::Value;

use crate::Error;
use crate::excerpt::Excerpt;
use crate::reset_time::wait_named_in;

const CAUSE_BYTES: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    SignedOut,
    /// A limit or an overload, which passes with time.
    Limit,
    /// A billing problem. It often has a rate limit's status code, but waiting doesn't help.
    Unpaid,
    UnknownModel,
    ContextFull,
}

/// The phrases that identify each kind, in lower case. The first kind that matches wins.
const WORDS: [(Kind, &[&str]); 5] = [
    (
        Kind::Unpaid,
        &[
            "insufficient_quota",
            "credit balance",
            "plan and billing",
            "out of credits",
            "spend cap",
            "to use codex with your chatgpt plan",
        ],
    ),
    (
        Kind::ContextFull,
        &[
            "prompt is too long",
            "context window",
            "context_length_exceeded",
            "maximum context length",
            "exceeds the maximum number of tokens",
        ],
    ),
    (
        Kind::Limit,
        &[
            "429",
            "503",
            "529",
            "rate limit",
            "rate_limit",
            "too many requests",
            "usage limit",
            "you've hit your",
            "you've reached your",
            "resource_exhausted",
            "overloaded",
            "is at capacity",
            "model is currently experiencing high demand",
        ],
    ),
    (
        Kind::SignedOut,
        &[
            "401",
            "invalid api key",
            "invalid x-api-key",
            "incorrect api key",
            "api key not valid",
            "api key expired",
            "api_key_invalid",
            "token has expired",
            "sign in again",
        ],
    ),
    (
        Kind::UnknownModel,
        &[
            "model_not_found",
            "model not found",
            "does not exist or you do not have access",
            "is not found for api version",
            "model is not supported",
        ],
    ),
];

impl Error {
    /// For an error with which the agent answered a request.
    pub(crate) fn from_reply(program: String, error: &acp::Error) -> Self {
        Self::classified(program, tagged_kind(error), &describe(error))
    }

    /// For a failure of which there is only the text.
    pub(crate) fn from_words(program: String, words: &str) -> Self {
        Self::classified(program, None, &Excerpt::of(words, CAUSE_BYTES))
    }

    fn classified(program: String, tagged: Option<Kind>, cause: &str) -> Self {
        let text = cause.to_lowercase().replace('’', "'");
        let wait = wait_named_in(cause, &Zoned::now());
        let kind = match tagged.or_else(|| worded_kind(&text)) {
            // Google's rate limits read like OpenAI's billing errors, but they say how long to wait.
            Some(Kind::Unpaid) if tagged.is_none() && wait.is_some() => Some(Kind::Limit),
            kind => kind,
        };
        let cause = plain(cause);
        match kind {
            Some(Kind::SignedOut) => Self::NotSignedIn { program, cause },
            Some(Kind::Limit) => Self::RateLimited { program, cause, wait },
            Some(Kind::UnknownModel) => Self::ModelRefused { program, cause },
            Some(Kind::ContextFull) => Self::ContextFull { program, cause },
            Some(Kind::Unpaid) | None => Self::Failed { program, cause },
        }
    }
}

/// Claude Code tags an error with `errorKind`, and OpenCode with `errorName`. Gemini CLI gives the server's HTTP
/// status as the code. Codex's only tag, `usageLimitExceeded`, is the same for a limit and for an unpaid bill.
fn tagged_kind(error: &acp::Error) -> Option<Kind> {
    if error.code == ErrorCode::AUTH_REQUIRED {
        return Some(Kind::SignedOut);
    }
    let tag = error.data.as_ref().and_then(|data| data["errorKind"].as_str().or(data["errorName"].as_str()));
    match (tag, i32::from(error.code)) {
        (Some("authentication_failed" | "oauth_org_not_allowed"), _) | (_, 401) => Some(Kind::SignedOut),
        (Some("rate_limit" | "overloaded"), _) | (_, 429 | 503) => Some(Kind::Limit),
        (Some("billing_error" | "account_on_hold"), _) => Some(Kind::Unpaid),
        (Some("model_not_found"), _) | (_, 404) => Some(Kind::UnknownModel),
        (Some("ContextOverflowError"), _) => Some(Kind::ContextFull),
        _ => None,
    }
}

fn worded_kind(text: &str) -> Option<Kind> {
    let found = WORDS.iter().find(|(_, signs)| signs.iter().any(|sign| has_word(text, sign)));
    // Of Anthropic's answer to an unknown model, OpenCode passes on only "model: NAME".
    let is_only_a_model = text.starts_with("internal error: model: ");
    found.map(|(kind, _)| *kind).or(is_only_a_model.then_some(Kind::UnknownModel))
}

/// The message is often just "Internal error", with the cause in the data.
fn describe(error: &acp::Error) -> String {
    let details = error
        .data
        .as_ref()
        .and_then(|data| [&data["details"], &data["message"], data].into_iter().find_map(Value::as_str));
    let cause = match details {
        Some(details) if !error.message.contains(details) => format!("{}: {details}", error.message),
        _ => error.message.clone(),
    };
    let code = i32::from(error.code);
    let cause = if (400..600).contains(&code) { format!("{code} {cause}") } else { cause };
    Excerpt::of(&cause, CAUSE_BYTES)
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

/// Whether `text` contains `word`. A status code doesn't match inside a longer number or id.
fn has_word(text: &str, word: &str) -> bool {
    let is_apart = |beside: Option<char>| beside.is_none_or(|c| !c.is_alphanumeric() && c != '-');
    let is_number = word.starts_with(|c: char| c.is_ascii_digit());
    text.match_indices(word).any(|(at, _)| {
        !is_number
            || (is_apart(text[..at].chars().next_back()) && is_apart(text[at + word.len()..].chars().next()))
    })
}

#[cfg(test)]
mod tests {
    use muster_domain::Explain;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_tag_decides_whatever_the_words_are() {
        for (code, message, data, expected) in [
            (-32603, "You're out of extra usage", json!({ "errorKind": "rate_limit" }), "rate_limited"),
            (-32603, "429. Try again in 5s", json!({ "errorKind": "billing_error" }), "agent_failed"),
            (-32603, "Session too large", json!({ "errorName": "ContextOverflowError" }), "context_full"),
            (429, "Check your plan and billing details", Value::Null, "rate_limited"),
            (-32603, "Prompt is too long", json!({ "errorKind": "invalid_request" }), "context_full"),
            (-32603, "Internal error: model: claude-2", json!({ "errorName": "APIError" }), "unknown_model"),
        ] {
            let error = serde_json::from_value(json!({ "code": code, "message": message, "data": data }));
            assert_eq!(Error::from_reply(String::new(), &error.unwrap()).code(), expected, "{message}");
        }
    }

    #[test]
    fn a_cause_is_known_by_its_words_and_not_by_an_id_in_it() {
        for (cause, code) in [
            ("API Error: 429 {}", "rate_limited"),
            ("401 Unauthorized", "agent_not_signed_in"),
            ("429 insufficient_quota", "agent_failed"),
            ("Check your plan and billing details. Please retry in 23.4s.", "rate_limited"),
            ("500, request 14290-401a", "agent_failed"),
        ] {
            assert_eq!(Error::from_words(String::new(), cause).code(), code, "{cause}");
        }
    }

    #[test]
    fn a_cause_is_known_by_all_of_its_body_and_shown_without_it() {
        let body = r#"Internal error: 429 {"error": {"type": "insufficient_quota", "message": "Pay up"}}"#;
        assert_eq!(Error::from_words("x".into(), body).to_string(), "`x` failed: 429 Pay up");
    }
}
