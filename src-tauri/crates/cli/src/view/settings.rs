//! A project's settings, under the keys that `muster config set` takes.

use muster_api::{JobState, Settings, TargetCheck};
use muster_domain::config::{Config, LooseSetting, Pattern, SandboxConfig};
use serde_json::{Value, json};

use crate::page::{Page, bold, dim, plain, waiting};

pub fn page(settings: &Settings, config: &Config) -> Page {
    let mut page = Page::of([dim(settings.path.display())]);
    if let Some(branch) = &settings.branch {
        page.line([waiting(format!(
            "Your checkout is on another version of this file. These are the settings of {branch}, with your uncommitted edits."
        ))]);
    }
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

/// What the settings still need: commands to trust, suggested commands to try, or missing programs.
pub fn next_step(settings: &Settings) -> Page {
    let (heading, config, next) = match (&settings.config, &settings.suggested) {
        (Some(config), _) if settings.untrusted.is_some() => {
            ("None of this applies until you trust it:", config, "muster project trust")
        }
        (_, Some(config)) => (
            "The project has no checks. These are guessed from its files, and untried:",
            config,
            "muster project check --suggested --save, which runs them and saves those that pass",
        ),
        _ => return missing_programs(settings),
    };
    let mut page = Page::of([waiting(heading)]);
    if settings.untrusted.is_some() {
        untrusted(&mut page, settings, config);
    } else {
        commands(&mut page, config);
    }
    page.append(missing_programs(settings));
    page.line([dim(format!("Next: {next}"))]);
    page
}

pub fn suggested_reports(suggested: &Config) -> Page {
    let mut page =
        Page::of([waiting("With these, the tests write reports that Muster reads. They are untried:")]);
    commands(&mut page, suggested);
    entry(&mut page, "  evidence.junit", &json!(suggested.evidence.junit));
    entry(&mut page, "  evidence.coverage", &json!(suggested.evidence.coverage));
    page.line([dim("Next: muster config suggest --write")]);
    page
}

/// The suggested commands, and how each fared in `trial`.
pub fn tried(settings: &Settings, suggested: &Config, trial: &TargetCheck) -> Page {
    let mut page = Page::of([plain(format!("These were guessed, and tried on {}:", trial.target))]);
    commands(&mut page, suggested);
    for job in &trial.jobs {
        page.line(super::job::ending(job));
    }
    page.append(missing_programs(settings));
    page.line([dim(if trial.jobs.iter().any(|job| job.state == JobState::Passed) {
        "Next: muster config suggest --write, which saves those that passed"
    } else {
        "Next: muster project check --last, which shows their output"
    })]);
    page
}

/// The suggested checks that were not saved. They won't be suggested again, so this says how to add each.
pub fn left_out(trial: &TargetCheck, suggested: &Config) -> Page {
    let mut page = Page::default();
    for job in trial.jobs.iter().filter(|job| job.state == JobState::Failed) {
        let set = |field: &str, values: &[&str]| {
            format!("muster config set checks.{}{field} {}", job.name, shell_words::join(values))
        };
        let check = suggested.checks.get(&job.name);
        let mut commands =
            vec![set("", &[check.map_or(job.command.as_str(), |check| check.command().as_str())])];
        if let Some(check) = check {
            commands.extend(check.dir().map(|dir| set(".dir", &[dir.as_str()])));
            if !check.paths().is_empty() {
                commands.push(set(".paths", &Vec::from_iter(check.paths().iter().map(Pattern::as_str))));
            }
        }
        let command = commands.join(" && ");
        page.line([
            waiting(format!("{} failed, and is left out.", job.name)),
            dim(format!(" To add it: {command}")),
        ]);
    }
    page
}

fn missing_programs(settings: &Settings) -> Page {
    let mut page = Page::default();
    if let Some(problem) = &settings.missing_programs {
        page.line([waiting(format!("Not ready: {}.", problem.message))]);
        page.quote(2, plain, &problem.hint);
    }
    page
}

/// What waits for the person's trust.
pub fn untrusted(page: &mut Page, settings: &Settings, config: &Config) {
    if !settings.commands_trusted {
        commands(page, config);
    }
    for LooseSetting { key, value } in &settings.untrusted_settings {
        page.line([bold(format!("  {key}")), waiting(format!(" = {value}"))]);
    }
}

pub fn commands(page: &mut Page, config: &Config) {
    for (key, command) in config.commands() {
        page.line([bold(format!("  {key}")), plain(format!(" = {command}"))]);
    }
    for (name, check) in &config.checks {
        for (field, value) in [("dir", json!(check.dir())), ("paths", json!(check.paths()))] {
            entry(page, &format!("  checks.{name}.{field}"), &value);
        }
    }
    let sandbox = &config.sandbox;
    if *sandbox != SandboxConfig::default() {
        page.line([bold("  sandbox"), waiting(format!(" = {}", json!(sandbox)))]);
    }
}

fn entry(page: &mut Page, key: &str, value: &Value) {
    if !value.is_null() && *value != json!([]) {
        page.line([bold(key), plain(format!(" = {value}"))]);
    }
}
