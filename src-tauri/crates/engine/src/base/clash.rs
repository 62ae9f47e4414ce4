//! Keeps a save from overwriting a change that its author has not seen.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{Error, Result};

/// `before` has fields of `now` as they were when the edit began. Empty text and `null` count as the same.
pub(crate) fn require_unchanged(now: &impl Serialize, before: &Map<String, Value>) -> Result<()> {
    let now = json!(now);
    let is_blank = |value: &Value| value.is_null() || value == "";
    let mut changed = Vec::new();
    for (field, then) in before {
        let now = now.get(field).ok_or_else(|| {
            Error::invalid(
                format!("`before` has the unknown field {field:?}"),
                "Name fields as the JSON does.",
            )
        })?;
        if now != then && !(is_blank(now) && is_blank(then)) {
            changed.push(field.as_str());
        }
    }
    if changed.is_empty() { Ok(()) } else { Err(Error::Clash(changed.join(" and "))) }
}
