//! Suggestions for a project with a `Cargo.toml`.

use std::collections::BTreeSet;

use serde_json::Value;

use super::coverage::{self, MOST_PACKAGES, Package};
use super::folders::{self, is_within, resolve};
use super::{Survey, read_toml, texts};
use crate::config::{Config, InnerPath};

const DEPENDENCY_TABLES: [&str; 5] =
    ["dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies"];

pub(super) fn suggest(config: &mut Config, survey: &Survey) {
    if !survey.has("Cargo.toml") {
        return;
    }
    // Only the setup has the keys to a private registry. With no lockfile, fetching would add one to each diff.
    if survey.has("Cargo.lock") {
        config.suggest_setup("cargo fetch --locked");
    }
    suggest_tests(config, survey);
    if (survey.is_installed)("cargo-clippy") || survey.has_any(&["clippy.toml", ".clippy.toml"]) {
        config.suggest_check("cargo", "lint", "cargo clippy --workspace --all-targets");
    }
    if survey.has_any(&["rustfmt.toml", ".rustfmt.toml"]) {
        config.suggest_check("cargo", "format", "cargo fmt --all --check");
    }
    if config.worktree.seed.is_empty() {
        config.worktree.seed.push(InnerPath("target".to_owned()));
    }
}

/// A check for each member of a workspace, if that lets any be skipped.
fn suggest_tests(config: &mut Config, survey: &Survey) {
    let root = read_toml(survey, "Cargo.toml");
    let members = members(survey, &root);
    let patches =
        entries(&root["patch"]).flat_map(|(_, source)| entries(source)).chain(entries(&root["replace"]));
    let patched = Vec::from_iter(patches.filter_map(|(_, patch)| resolve("", patch["path"].as_str()?)));
    let paths = if members.len() > MOST_PACKAGES {
        Vec::new()
    } else {
        coverage::paths_of(survey, &members, &patched)
    };
    if paths.iter().all(Vec::is_empty) {
        return config.suggest_check("cargo", "test", "cargo test --workspace");
    }
    let mut the_rest = "cargo test --workspace".to_owned();
    for (Package { folder, .. }, paths) in members.iter().zip(paths) {
        config.suggest_check_in(folder, "test", "cargo test", paths);
        if let Some(name) = manifest_in(survey, folder)["package"]["name"].as_str() {
            the_rest += &format!(" --exclude {}", shell_words::quote(name));
        }
    }
    if root["package"].is_object() {
        config.suggest_check("cargo", "test", &the_rest);
    }
}

/// The members apart from the root: those that are listed, and every path dependency that isn't excluded.
fn members(survey: &Survey, root: &Value) -> Vec<Package> {
    let workspace = &root["workspace"];
    if !workspace.is_object() {
        return Vec::new();
    }
    let list = |key: &str| Vec::from_iter(texts(&workspace[key]).filter_map(|path| resolve("", path)));
    let (listed, excluded) = (list("members"), list("exclude"));
    let mut candidates = survey.folders_with("Cargo.toml");
    // A member that is listed without a glob counts even within an excluded folder.
    candidates.retain(|folder| {
        listed.iter().any(|it| is_within(folder, it)) || !excluded.iter().any(|it| is_within(folder, it))
    });

    let mut waiting = path_dependencies("", root, workspace);
    waiting.extend(listed.iter().flat_map(|glob| folders::matching(&candidates, glob)).map(str::to_owned));
    let mut seen = BTreeSet::new();
    let mut members = Vec::new();
    while let Some(folder) = waiting.pop() {
        if candidates.contains(&folder.as_str()) && seen.insert(folder.clone()) {
            let dependencies = path_dependencies(&folder, &manifest_in(survey, &folder), workspace);
            waiting.extend(dependencies.clone());
            members.push(Package { folder, import_name: None, dependencies });
        }
    }
    members.sort_by(|a, b| a.folder.cmp(&b.folder));
    members
}

/// The folders of the dependencies of every kind and platform, including those inherited from the workspace.
fn path_dependencies(folder: &str, manifest: &Value, workspace: &Value) -> Vec<String> {
    let platforms = entries(&manifest["target"]).map(|(_, platform)| platform).chain([manifest]);
    let declared =
        platforms.flat_map(|it| DEPENDENCY_TABLES.iter().flat_map(move |table| entries(&it[table])));
    let folder_of = |(name, dependency): (&String, &Value)| {
        if dependency["workspace"] == true {
            resolve("", workspace["dependencies"][name]["path"].as_str()?)
        } else {
            resolve(folder, dependency["path"].as_str()?)
        }
    };
    declared.filter_map(folder_of).collect()
}

fn manifest_in(survey: &Survey, folder: &str) -> Value {
    read_toml(survey, &format!("{folder}/Cargo.toml"))
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}
