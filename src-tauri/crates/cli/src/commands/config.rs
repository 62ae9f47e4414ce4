//! `muster config`.

use clap::Subcommand;
use muster_api::{Problem, SaveSettings, Settings};
use muster_domain::config::{Check, Config};
use serde_json::{Value, json};

use super::project::check::finished_trial;
use crate::client::Client;
use crate::output::Output;
use crate::page::{Page, dim, plain, waiting};
use crate::{Result, scope, view};

#[derive(Subcommand)]
pub enum Command {
    /// Show the settings, with their defaults
    Show,
    /// Set a key, keeping the file's comments
    Set {
        /// Such as `checks.test`, `checks.test.paths` or `review.auto_merge`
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
    /// Suggest a setup command and checks from the target's files, or else test reports for evidence; nothing is run
    Suggest {
        /// Write them to muster.toml, and trust them; once they have been tried, only those that passed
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
            Self::Suggest { write } => return suggest(&project, &settings, &config, write, output),
        };
        if let Some(config) = changed.clone() {
            settings = project.put("/settings", &SaveSettings { config, version: settings.version })?;
        }
        output.show(&settings, &view::settings::page(&settings, &changed.unwrap_or(config)))
    }
}

fn suggest(project: &Client, settings: &Settings, config: &Config, write: bool, output: Output) -> Result {
    if let (None, Some(suggested)) = (&settings.suggested, &settings.suggested_evidence) {
        return suggest_reports(project, settings, suggested, write, output);
    }
    let Some(suggested) = &settings.suggested else {
        let why = why_no_suggestion(settings, config);
        return output.show(settings, &Page::of([plain(format!("Nothing to suggest: {why}."))]));
    };
    // An agent's run may read the settings, and not the person's checks.
    let trial = if scope::agent_run()?.is_some() { None } else { finished_trial(project)? };
    if !write {
        let page = match &trial {
            Some(trial) => view::settings::tried(settings, suggested, trial),
            None => view::settings::next_step(settings),
        };
        return output.show(settings, &page);
    }
    let saved: Settings = if trial.is_some() {
        project.post("/check/save", &json!({}))?
    } else {
        let version = settings.version.clone();
        project.put("/settings", &SaveSettings { config: suggested.clone(), version })?
    };
    let mut page = view::settings::page(&saved, saved.config.as_ref().unwrap_or(suggested));
    if let Some(trial) = &trial {
        page.append(view::settings::left_out(trial, suggested));
    } else {
        page.line([waiting("These commands are untried.")]);
        page.line([dim("Next: muster project check")]);
    }
    output.show(&saved, &page)
}

fn suggest_reports(
    project: &Client,
    settings: &Settings,
    suggested: &Config,
    write: bool,
    output: Output,
) -> Result {
    if !write {
        return output.show(settings, &view::settings::suggested_reports(suggested));
    }
    let saved: Settings = project
        .put("/settings", &SaveSettings { config: suggested.clone(), version: settings.version.clone() })?;
    let mut page = view::settings::page(&saved, suggested);
    page.line([dim("Next: muster project check")]);
    output.show(&saved, &page)
}

pub fn why_no_suggestion(settings: &Settings, config: &Config) -> &'static str {
    if config.is_set_up() {
        "the project has commands already"
    } else if settings.untrusted.is_some() {
        "muster.toml waits for `muster project trust`"
    } else {
        "the target has no files from which Muster can guess commands"
    }
}

/// Reads the settings, and fails if `muster.toml` can't be read.
pub fn read(project: &Client) -> Result<(Settings, Config)> {
    let settings: Settings = project.get("/settings")?;
    match settings.problem.clone() {
        Some(problem) => Err(problem),
        None => Ok((settings.clone(), settings.config.unwrap_or_default())),
    }
}

/// Sets `key`, or unsets it for `None`. Its current value decides whether `words` are a list, number, boolean or text.
fn edited(config: &Config, key: &str, words: Option<&[String]>) -> Result<Config> {
    let invalid = |cause: String| {
        Problem::new("invalid_input", format!("{key}: {cause}"), "docs/configuration.md lists the keys.")
    };
    let mut json = json!(config);
    let (table, name) = match key.split_once('.') {
        Some(("checks", rest)) => match field_of_check(config, rest, words.is_some()) {
            Some((name, field)) => {
                json["checks"][name] = check_as_table(config, name, field)?;
                (json["checks"].get_mut(name), field)
            }
            None => (json.get_mut("checks"), rest),
        },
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

/// Splits `web.paths` into a check and one of its keys. Setting a check that is a table sets only its command.
fn field_of_check<'a>(config: &Config, key: &'a str, is_being_set: bool) -> Option<(&'a str, &'a str)> {
    match config.checks.get(key) {
        Some(Check::Table(_)) if is_being_set => Some((key, "command")),
        Some(_) => None,
        None => key.rsplit_once('.').filter(|(_, field)| ["command", "paths", "dir"].contains(field)),
    }
}

/// The check's long form, with every key, in which `field` is about to be changed.
fn check_as_table(config: &Config, name: &str, field: &str) -> Result<Value> {
    match config.checks.get(name) {
        Some(check) => Ok(json!({ "command": check.command(), "paths": check.paths(), "dir": check.dir() })),
        None if field == "command" => Ok(json!({})),
        None => Err(Problem::new(
            "invalid_input",
            format!("there is no check named {name:?}"),
            format!("First run `muster config set checks.{name} COMMAND`."),
        )),
    }
}
