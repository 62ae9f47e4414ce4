//! Suggestions for projects that lie side by side in one repository, such as `frontend/` and `backend/`.

use std::collections::BTreeSet;

use super::coverage::{self, MOST_PACKAGES, Package};
use super::{Survey, TOOLCHAINS, node, plain_name};
use crate::config::{Config, InnerPath, Pattern, PortName, ShellCommand};

/// Beside a project at the root, only these folders count. Any other is likely to be a part of that project.
const USUAL_NAMES: [&str; 7] = ["frontend", "backend", "client", "server", "web", "api", "ui"];
const NEVER_A_PROJECT: [&str; 11] = [
    "docs",
    "doc",
    "example",
    "examples",
    "fixtures",
    "node_modules",
    "templates",
    "test",
    "tests",
    "third_party",
    "vendor",
];

pub(super) fn suggest(config: &mut Config, survey: &Survey) {
    let mut projects = Vec::new();
    let mut packages = Vec::new();
    for folder in candidates(survey, !config.checks.is_empty()) {
        let mut project = Config::default();
        survey.within(folder, |survey| TOOLCHAINS.iter().for_each(|suggest| suggest(&mut project, survey)));
        if !project.commands().is_empty() {
            projects.push(project);
            packages.push(Package { folder: folder.to_owned(), import_name: None, dependencies: Vec::new() });
        }
    }
    if projects.len() > MOST_PACKAGES {
        return;
    }
    let paths = coverage::paths_of(survey, &packages, &[]);
    for ((project, package), paths) in projects.into_iter().zip(&packages).zip(&paths) {
        add(config, project, &package.folder, paths);
    }
}

/// The folders at the top that have a manifest, and that the root's own commands don't reach.
fn candidates<'a>(survey: &Survey<'a>, root_has_checks: bool) -> BTreeSet<&'a str> {
    let in_node_workspace = node::workspace_folders(survey);
    let belongs_to_root = |folder: &str| {
        let both_have = |manifest: &str| survey.has(manifest) && survey.has(&format!("{folder}/{manifest}"));
        in_node_workspace.contains(folder) || both_have("Cargo.toml") || both_have("pyproject.toml")
    };
    let manifests = survey.paths.iter().filter_map(|path| path.split_once('/'));
    let folders = manifests.filter(|(_, file)| Survey::is_root_manifest(file)).map(|(folder, _)| folder);
    folders
        .filter(|folder| !folder.starts_with(['.', '-']) && !NEVER_A_PROJECT.contains(folder))
        .filter(|folder| !root_has_checks || USUAL_NAMES.contains(folder))
        .filter(|folder| !belongs_to_root(folder))
        .collect()
}

/// Adds what was suggested for the project in `folder` as if that were the root.
fn add(config: &mut Config, project: Config, folder: &str, paths: &[Pattern]) {
    let enter = format!("cd {}", shell_words::quote(folder));
    // With no subshell, a missing program can still be named.
    if let Some(setup) = &project.worktree.setup {
        config.suggest_setup(&format!("{enter} && {setup} && cd .."));
    }
    for (name, check) in &project.checks {
        let dir = check.dir().map_or_else(|| folder.to_owned(), |inner| format!("{folder}/{inner}"));
        config.add_check_in(&dir, &format!("{folder}-{name}"), check.command().as_str(), paths.to_vec());
    }
    for seed in project.worktree.seed {
        let seed = InnerPath(format!("{folder}/{seed}"));
        if !config.worktree.seed.contains(&seed) {
            config.worktree.seed.push(seed);
        }
    }
    for command in project.run.values() {
        let name = plain_name(folder);
        let port = PortName(name.clone());
        let command = command.as_str().replace("MUSTER_PORT_WEB", &PortName::variable(&name));
        if !config.run.contains_key(&name) {
            config.run.insert(name, ShellCommand(format!("{enter} && {command}")));
        }
        if !config.worktree.ports.contains(&port) {
            config.worktree.ports.push(port);
        }
    }
}
