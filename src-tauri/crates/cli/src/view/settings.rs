//! A project's settings, under the keys that `muster config set` takes.

use muster_api::Settings;
use muster_domain::config::{Config, SandboxConfig};
use serde_json::{Value, json};

use crate::page::{Page, bold, dim, plain, waiting};

pub fn page(settings: &Settings, config: &Config) -> Page {
    let mut page = Page::of([dim(settings.path.display())]);
    let Value::Object(fields) = json!(config) else { return page };
    for (name, value) in fields {
        match value {
            Value::Object(table) => {
                table.iter().for_each(|(key, value)| entry(&mut page, &format!("{name}.{key}"), value));
            }
            value => entry(&mut page, &name, &value),
        }
    }
    page.append(next_step(settings));
    page
}

/// What trusting them allows, and what is suggested in their absence.
pub fn next_step(settings: &Settings) -> Page {
    let (heading, config, next) = match (&settings.config, &settings.suggested) {
        (Some(config), _) if settings.untrusted.is_some() => {
            ("These commands won't run until you trust them:", config, "muster project trust")
        }
        (_, Some(config)) => {
            ("The project has no checks. These would suit it:", config, "muster config suggest --write")
        }
        _ => return Page::default(),
    };
    let mut page = Page::of([waiting(heading)]);
    commands(&mut page, config);
    page.line([dim(format!("Next: {next}"))]);
    page
}

pub fn commands(page: &mut Page, Config { worktree, run, checks, sandbox, .. }: &Config) {
    let own = [("setup", &worktree.setup), ("teardown", &worktree.teardown)];
    let own =
        own.into_iter().filter_map(|(name, command)| Some((format!("worktree.{name}"), command.as_ref()?)));
    let named = [("run", run), ("checks", checks)].into_iter();
    let named = named
        .flat_map(|(table, all)| all.iter().map(move |(name, command)| (format!("{table}.{name}"), command)));
    for (key, command) in own.chain(named) {
        page.line([bold(format!("  {key}")), plain(format!(" = {command}"))]);
    }
    if *sandbox != SandboxConfig::default() {
        page.line([bold("  sandbox"), waiting(format!(" = {}", json!(sandbox)))]);
    }
}

fn entry(page: &mut Page, key: &str, value: &Value) {
    if !value.is_null() && *value != json!([]) {
        page.line([bold(key), plain(format!(" = {value}"))]);
    }
}
