//! An error as it is stored and shown: a code, a message and a next step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Explain;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub code: String,
    pub message: String,
    /// What to do next.
    pub hint: String,
}

impl Problem {
    pub fn new(code: &str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), hint: hint.into() }
    }

    pub fn of(error: &impl Explain) -> Self {
        Self::new(error.code(), error.to_string(), error.hint())
    }
}

impl<E: Explain> From<E> for Problem {
    fn from(error: E) -> Self {
        Self::of(&error)
    }
}
