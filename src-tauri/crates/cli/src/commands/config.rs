//! `muster config`.

use clap::Subcommand;
use muster_api::{Problem, SaveSettings, Settings};
use muster_domain::config::Config;
use serde_json::{Value, json};

use crate::client::Client;
use crate::output::Output;
use crate::page::{Page, plain};
use crate::{Result, scope, view};

#[derive(Subcommand)]
pub enum Command {
    /// Show the settings, with their defaults
    Show,
    /// Set a key, keeping the file's comments
    Set {
        /// Such as `checks.test` or `review.auto_merge`
        key: String,
        /// The value; several for a list
        #[arg(required = true)]
        value: Vec<String>,
    },
    /// Put a key back to its default, or remove a check or a run command
    Unset {
        /// The key
        key: String,
    },
    /// Suggest a setup command and checks from the repository's files
    Suggest {
        /// Write them to muster.toml, and trust them
        #[arg(long)]
        write: bool,
    },
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        let project = scope::project()?;
        let (mut settings, config) = read(&project)?;
        let changed = match self {
            Self::Show => None,
            Self::Set { key, value } => Some(edited(&config, &key, Some(&value))?),
            Self::Unset { key } => Some(edited(&config, &key, None)?),
            Self::Suggest { .. } if settings.suggested.is_none() => {
                let why = if config.commands_digest().is_some() {
                    "The project has commands already."
                } else {
                    "Nothing to suggest."
                };
                return output.show(&settings, &Page::of([plain(why)]));
            }
            Self::Suggest { write: false } => {
                return output.show(&settings, &view::settings::next_step(&settings));
            }
            Self::Suggest { write: true } => settings.suggested.clone(),
        };
        if let Some(config) = changed.clone() {
            settings = project.put("/settings", &SaveSettings { config, version: settings.version })?;
        }
        output.show(&settings, &view::settings::page(&settings, &changed.unwrap_or(config)))
    }
}

/// A file that can't be read is an error here.
pub fn read(project: &Client) -> Result<(Settings, Config)> {
    let settings: Settings = project.get("/settings")?;
    match settings.problem.clone() {
        Some(problem) => Err(problem),
        None => Ok((settings.clone(), settings.config.unwrap_or_default())),
    }
}

/// The value that a key has now says whether `words` are a list, a number, a switch or text.
fn edited(config: &Config, key: &str, words: Option<&[String]>) -> Result<Config> {
    let invalid = |cause: String| {
        Problem::new("invalid_input", format!("{key}: {cause}"), "docs/configuration.md lists the keys.")
    };
    let mut json = json!(config);
    let (table, name) = match key.split_once('.') {
        Some(("workflow", rest)) if rest.starts_with("roles.") && rest.matches('.').count() == 2 => {
            let (role, name) = rest["roles.".len()..].split_once('.').unwrap_or_default();
            let role = &mut json["workflow"]["roles"][role];
            *role = if role.is_null() { json!({}) } else { role.take() };
            (Some(role), name)
        }
        Some((table, name)) => (json.get_mut(table), name),
        None => (Some(&mut json), key),
    };
    let table =
        table.and_then(Value::as_object_mut).ok_or_else(|| invalid("there is no such table".into()))?;
    let value = match (table.get(name), words) {
        (None, None) => return Err(invalid("there is no such key".into())),
        (_, None) => None,
        (Some(Value::Array(_)), Some(words)) => Some(json!(words)),
        (Some(Value::Bool(_) | Value::Number(_)), Some([word])) => {
            Some(word.parse().unwrap_or_else(|_| json!(word)))
        }
        (Some(Value::Null), Some([word]))
            if key.starts_with("budget.") || key.starts_with("workflow.") && !key.contains(".roles.") =>
        {
            Some(word.parse().unwrap_or_else(|_| json!(word)))
        }
        (_, Some([word])) => Some(json!(word)),
        (_, Some(_)) => return Err(invalid("it takes one value, so put a command in quotes".into())),
    };
    match value {
        Some(value) => table.insert(name.to_owned(), value),
        None => table.shift_remove(name),
    };
    serde_json::from_value(json).map_err(|error| invalid(error.to_string()))
}
