//! Suggestions for a project with a `package.json`.

mod workspace;

use std::collections::BTreeSet;

use serde_json::Value;

use self::workspace::Workspace;
use super::Survey;
use crate::config::{Config, PortName, ShellCommand};

const DEPENDENCY_LISTS: [&str; 4] =
    ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
const TYPECHECK_SCRIPTS: [&str; 5] = ["typecheck", "type-check", "check-types", "check:types", "test:types"];
const SERVERS_WITH_A_PORT_FLAG: [&str; 4] = ["vite", "next", "astro", "nuxt"];

struct PackageCheck {
    name: &'static str,
    /// The script that it runs, unless it runs a tool directly.
    script: Option<&'static str>,
    command: String,
}

pub(super) fn suggest(config: &mut Config, survey: &Survey) {
    let manifest = manifest_in(survey, "");
    if manifest.is_null() && !survey.has("pnpm-workspace.yaml") {
        return;
    }
    let (tool, install) = package_manager(&manifest, survey);
    let has_dependencies = DEPENDENCY_LISTS.iter().any(|list| manifest.get(list).is_some());
    if has_dependencies || manifest.get("workspaces").is_some() || survey.has("pnpm-workspace.yaml") {
        config.suggest_setup(&format!("{tool} {install}"));
    }
    Workspace::new(survey, &manifest, tool).suggest_checks(config);
    if let Some(dev) = manifest["scripts"]["dev"].as_str() {
        suggest_preview(config, tool, dev);
    }
}

/// The folders of the workspace's packages, if the project is a workspace.
pub(super) fn workspace_folders<'a>(survey: &Survey<'a>) -> BTreeSet<&'a str> {
    let manifest = manifest_in(survey, "");
    workspace::member_folders(survey, &manifest, package_manager(&manifest, survey).0)
}

/// Null if it is missing or can't be read.
fn manifest_in(survey: &Survey, folder: &str) -> Value {
    survey.text(format!("{folder}/package.json").trim_start_matches('/')).parse().unwrap_or_default()
}

/// The checks of the package at the root of `survey`.
fn checks(survey: &Survey, manifest: &Value, tool: &str) -> Vec<PackageCheck> {
    // `npm init` writes a test script that only fails.
    let script =
        |name: &str| manifest["scripts"][name].as_str().filter(|it| !it.contains("no test specified"));
    let declares = |package: &str| DEPENDENCY_LISTS.iter().any(|list| manifest[list].get(package).is_some());
    let exec = match tool {
        "npm" => "npx --no-install".to_owned(),
        "pnpm" => "pnpm exec".to_owned(),
        _ => format!("{tool} run"),
    };
    let mut checks = Vec::new();
    let mut add = |name, script, command| checks.push(PackageCheck { name, script, command });
    if let Some(test) = script("test") {
        // Without `CI=true`, `react-scripts test` watches for changes and never ends.
        let once = if test.contains("react-scripts test") { "CI=true " } else { "" };
        add("test", Some("test"), format!("{once}{tool} run test"));
    }
    if script("lint").is_some() {
        add("lint", Some("lint"), format!("{tool} run lint"));
    } else if declares("@biomejs/biome") && survey.has_prefix("biome.json") {
        add("lint", None, format!("{exec} biome check ."));
    } else if declares("eslint") && (survey.has_prefix("eslint.config.") || survey.has_prefix(".eslintrc")) {
        add("lint", None, format!("{exec} eslint ."));
    }
    if let Some(name) = TYPECHECK_SCRIPTS.into_iter().find(|name| script(name).is_some()) {
        add("typecheck", Some(name), format!("{tool} run {name}"));
    } else if declares("typescript") && compiles_by_itself(survey) {
        add("typecheck", None, format!("{exec} tsc --noEmit"));
    }
    checks
}

/// The package manager and its install arguments. They must not write a lockfile, which would be in every task's diff.
fn package_manager(manifest: &Value, survey: &Survey) -> (&'static str, &'static str) {
    let named = manifest["packageManager"].as_str().unwrap_or_default();
    let yarn = if survey.has(".yarnrc.yml") || survey.text("yarn.lock").contains("\n__metadata:") {
        "install --immutable"
    } else {
        "install --frozen-lockfile"
    };
    let locked = [
        ("pnpm-lock.yaml", "pnpm", "install --frozen-lockfile"),
        ("yarn.lock", "yarn", yarn),
        ("bun.lock", "bun", "install --frozen-lockfile"),
        ("bun.lockb", "bun", "install --frozen-lockfile"),
        ("package-lock.json", "npm", "ci"),
        ("npm-shrinkwrap.json", "npm", "ci"),
    ];
    // With several lockfiles, prefer the manager that the project names, and then one that is installed.
    let best = locked
        .into_iter()
        .filter(|(lockfile, ..)| survey.has(lockfile))
        .min_by_key(|(_, tool, _)| (!named.starts_with(tool), !(survey.is_installed)(tool)));
    match best {
        Some((_, tool, install)) => (tool, install),
        None if named.starts_with("pnpm") || survey.has("pnpm-workspace.yaml") => {
            ("pnpm", "install --no-lockfile")
        }
        None => ("npm", "install --no-package-lock"),
    }
}

/// With `references`, plain `tsc` may check no file at all, and pass.
fn compiles_by_itself(survey: &Survey) -> bool {
    survey.has("tsconfig.json") && !survey.text("tsconfig.json").contains("\"references\"")
}

fn suggest_preview(config: &mut Config, tool: &str, dev_script: &str) {
    let separator = if tool == "npm" { " --" } else { "" };
    let command = if SERVERS_WITH_A_PORT_FLAG.iter().any(|server| dev_script.starts_with(server)) {
        format!("{tool} run dev{separator} --port $MUSTER_PORT_WEB")
    } else {
        format!("PORT=$MUSTER_PORT_WEB {tool} run dev")
    };
    config.run.insert("web".to_owned(), ShellCommand(command));
    if config.worktree.ports.iter().all(|name| name.as_str() != "web") {
        config.worktree.ports.push(PortName("web".to_owned()));
    }
}
