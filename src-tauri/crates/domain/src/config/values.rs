//! Values in `muster.toml` that are validated while parsing, so that an error can name their line.

use std::fmt;
use std::path::{Component, Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::RepoPath;
use crate::protection::Protection;

macro_rules! checked_text {
    ($name:ident, $is_valid:expr, $otherwise:literal) => {
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(try_from = "String")]
        pub struct $name(pub(super) String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                if $is_valid(&text) { Ok(Self(text)) } else { Err(format!("{text:?} {}", $otherwise)) }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

checked_text!(ShellCommand, is_command, "is not a command");
checked_text!(InnerPath, is_inner, "is not a path inside the repository");
checked_text!(OuterPath, is_outer, "is not a path that begins with `/` or `~/`");
checked_text!(PortName, is_word, "is not a name of letters, digits, `-` and `_`");
checked_text!(VariableName, is_variable, "is not a variable's name, or the start of one and a `*`");
checked_text!(Pattern, is_glob, "is not a valid pattern");

/// An amount above zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Dollars(pub f64);

impl TryFrom<f64> for Dollars {
    type Error = String;

    fn try_from(amount: f64) -> Result<Self, String> {
        if amount.is_finite() && amount > 0.0 {
            Ok(Self(amount))
        } else {
            Err(format!("{amount} is not an amount above 0"))
        }
    }
}

impl InnerPath {
    pub fn path(&self) -> RepoPath {
        RepoPath::new(self.0.trim_start_matches("./").trim_end_matches('/'))
    }
}

impl PortName {
    /// `web` is `MUSTER_PORT_WEB`.
    pub fn variable(name: &str) -> String {
        format!("MUSTER_PORT_{}", name.to_ascii_uppercase().replace('-', "_"))
    }
}

fn is_command(text: &str) -> bool {
    !text.trim().is_empty() && !text.contains('\0')
}

fn is_inner(text: &str) -> bool {
    let parts: Vec<_> = Path::new(text).components().filter(|part| *part != Component::CurDir).collect();
    let is_plain = |part: &Component| matches!(part, Component::Normal(name) if *name != ".git");
    !parts.is_empty() && parts.iter().all(is_plain) && !text.contains('\0')
}

fn is_outer(text: &str) -> bool {
    (text.starts_with('/') || text.starts_with("~/")) && !text.contains('\0')
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
}

fn is_variable(text: &str) -> bool {
    is_word(text.strip_suffix('*').unwrap_or(text))
}

fn is_glob(text: &str) -> bool {
    Protection::new(&[text.to_owned()]).is_ok()
}
