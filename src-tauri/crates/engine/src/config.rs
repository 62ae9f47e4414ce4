//! `muster.toml`. It is read from the user's checkout and never from a worktree, where an agent writes.

use std::io::ErrorKind;
use std::path::Path;

use muster_domain::edit::short_digest;
use muster_domain::protection::Protection;
use serde::Deserialize;

use crate::{Error, Result};

pub(crate) struct Config {
    pub target: Option<String>,
    pub protection: Protection,
    pub digest: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Written {
    target: Option<String>,
    review: ReviewTable,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ReviewTable {
    protected: Vec<String>,
}

impl Config {
    pub fn read(checkout: &Path) -> Result<Self> {
        let path = checkout.join("muster.toml");
        let bad = |cause: &dyn ToString| Error::BadConfig { path: path.clone(), cause: cause.to_string() };
        let text = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            other => other.map_err(|error| bad(&error))?,
        };
        let written: Written = toml_edit::de::from_str(&text).map_err(|error| bad(&error))?;
        Ok(Self {
            target: written.target,
            protection: Protection::new(&written.review.protected).map_err(|error| bad(&error))?,
            digest: short_digest(text.as_bytes()),
        })
    }
}
