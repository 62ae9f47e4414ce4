//! Guesses a project's setup and checks from its committed files. Only a run shows whether they work.

mod cargo;
mod coverage;
mod folders;
mod node;
mod python;
mod reports;
mod subprojects;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Check, CheckTable, Config, InnerPath, Pattern, ShellCommand};

const TOOLCHAINS: [fn(&mut Config, &Survey); 4] = [cargo::suggest, node::suggest, python::suggest, go];

/// Without one of these at the root or one folder down, there is nothing to suggest.
const MANIFESTS: [&str; 9] = [
    "Cargo.toml",
    "package.json",
    "pnpm-workspace.yaml",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "requirements.txt",
    "go.mod",
    "Makefile",
];

/// The facts about a repository and this machine that suggestions are based on.
pub struct Survey<'a> {
    /// Every committed file.
    pub paths: BTreeSet<&'a str>,
    /// A committed file's text.
    pub read: &'a dyn Fn(&str) -> Option<String>,
    /// Whether this machine has a program.
    pub is_installed: &'a dyn Fn(&str) -> bool,
}

impl<'a> Survey<'a> {
    pub fn is_manifest(path: &str) -> bool {
        Self::is_root_manifest(path) || path.split_once('/').is_some_and(|(_, it)| Self::is_root_manifest(it))
    }

    fn is_root_manifest(path: &str) -> bool {
        MANIFESTS.contains(&path) || python::is_requirements_file(path)
    }

    /// Gives `look` the survey that has `folder` as its root.
    fn within<T>(&self, folder: &str, look: impl FnOnce(&Survey) -> T) -> T {
        let prefix = format!("{folder}/");
        look(&Survey {
            paths: self.paths.iter().filter_map(|path| path.strip_prefix(&prefix)).collect(),
            read: &|path| (self.read)(&format!("{prefix}{path}")),
            is_installed: self.is_installed,
        })
    }

    /// The folders below the root that have a file of this name.
    fn folders_with(&self, name: &str) -> Vec<&'a str> {
        let ending = format!("/{name}");
        self.paths.iter().filter_map(|path| path.strip_suffix(&ending)).collect()
    }

    fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    fn has_any(&self, paths: &[&str]) -> bool {
        paths.iter().any(|path| self.has(path))
    }

    /// For a file with many possible endings, or a folder.
    fn has_prefix(&self, prefix: &str) -> bool {
        self.paths.iter().any(|path| path.starts_with(prefix))
    }

    /// Empty if there is no such file.
    fn text(&self, path: &str) -> String {
        (self.read)(path).unwrap_or_default().trim_start_matches(super::BOM).to_owned()
    }
}

impl Config {
    /// These settings, with commands for the toolchains that the project uses.
    pub fn with_suggestions(mut self, survey: &Survey) -> Self {
        for suggest in TOOLCHAINS.into_iter().chain([subprojects::suggest, make]) {
            suggest(&mut self, survey);
        }
        // The checks of the whole repository come first.
        self.checks.sort_by(|_, a, _, b| a.dir().is_some().cmp(&b.dir().is_some()));
        self
    }

    fn suggest_check(&mut self, tool: &str, name: &str, command: &str) {
        let name = if self.checks.contains_key(name) { format!("{tool}-{name}") } else { name.to_owned() };
        self.add_check(&name, Check::Command(ShellCommand(command.to_owned())));
    }

    /// A check of the package in `folder`, named after that folder.
    fn suggest_check_in(&mut self, folder: &str, name: &str, command: &str, paths: Vec<Pattern>) {
        let short = format!("{}-{name}", folders::last_name(folder));
        let is_taken = self.checks.contains_key(&plain_name(&short));
        self.add_check_in(folder, &if is_taken { format!("{folder}-{name}") } else { short }, command, paths);
    }

    fn add_check_in(&mut self, folder: &str, name: &str, command: &str, paths: Vec<Pattern>) {
        let (command, dir) = (ShellCommand(command.to_owned()), Some(InnerPath(folder.to_owned())));
        self.add_check(&plain_name(name), Check::Table(CheckTable { command, paths, dir }));
    }

    /// A name that is taken gets a number, so that no check replaces another.
    fn add_check(&mut self, wanted: &str, check: Check) {
        let mut name = wanted.to_owned();
        let mut number = 1;
        while self.checks.contains_key(&name) {
            number += 1;
            name = format!("{wanted}-{number}");
        }
        self.checks.insert(name, check);
    }

    fn suggest_setup(&mut self, command: &str) {
        let earlier = self.worktree.setup.take().map(|earlier| format!("{earlier} && ")).unwrap_or_default();
        self.worktree.setup = Some(ShellCommand(earlier + command));
    }
}

/// `text` as a name that needs no quotes in a key or in a shell.
fn plain_name(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
}

/// Null if the file is missing or can't be read.
fn read_toml(survey: &Survey, path: &str) -> Value {
    toml_edit::de::from_str(&survey.text(path)).unwrap_or_default()
}

/// The strings of a list.
fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn go(config: &mut Config, survey: &Survey) {
    if !survey.has("go.mod") {
        return;
    }
    if survey.has("go.sum") && !survey.has("vendor/modules.txt") {
        config.suggest_setup("go mod download");
    }
    config.suggest_check("go", "test", "go test ./...");
    let has_golangci = survey.has_prefix(".golangci.") && (survey.is_installed)("golangci-lint");
    config.suggest_check("go", "lint", if has_golangci { "golangci-lint run" } else { "go vet ./..." });
}

/// Suggests `make` targets only if no other checks were found, since a Makefile usually wraps the toolchain.
fn make(config: &mut Config, survey: &Survey) {
    if !config.checks.is_empty() {
        return;
    }
    let rules = survey.text("Makefile");
    for name in ["test", "check", "lint"] {
        if rules.lines().any(|line| line.strip_prefix(name).is_some_and(|rest| rest.starts_with(':'))) {
            config.suggest_check("make", name, &format!("make {name}"));
        }
    }
}
