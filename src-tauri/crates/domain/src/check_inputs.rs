//! The files that decide what a check runs. A task that changes one could pass by weakening the check, so an agent's
//! approval of such a task waits for the person's. A task that changes what the setup runs could also read the setup's
//! keys, so its setup gets no keys until the task is approved.
//!
//! Tests and source code are not among these files: they are what a check judges.

mod programs;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;
use serde_json::Value;

use crate::RepoPath;
use crate::audit::pattern;
use crate::change::FileChange;
use crate::config::{Check, Config};
use crate::text::Text;

/// Files that hold only settings of a task runner, a test runner, a linter or a type checker.
const SETTINGS: &str = r"(?x) (^|/) (
      (GNUm|M|m)akefile | [^/]+\.mk | \.?[jJ]ustfile | Taskfile\.ya?ml | Rakefile | \.rspec | \.rubocop\.yml
    | (jest|vitest|vite|playwright|cypress|eslint|ava|karma|lint-staged|commitlint)\.(config|conf|workspace)\.\w+
    | \.(eslint|mocha|nyc|c8|lintstaged|commitlint|oxlint)rc(\.\w+)? | \.(eslint|prettier)ignore | biome\.jsonc?
    | tsconfig[\w.-]*\.json | deno\.jsonc? | turbo\.json | nx\.json | pnpm-workspace\.yaml | bunfig\.toml
    | \.npmrc | \.yarnrc(\.yml)? | \.pnpmfile\.cjs | node_modules/.+
    | tox\.ini | noxfile\.py | \.?pytest\.(ini|toml) | conftest\.py | setup\.cfg | \.coveragerc | \.flake8
    | \.?mypy\.ini | \.?ruff\.toml | pyrightconfig\.json
    | \.cargo/config(\.toml)? | \.config/nextest\.toml | \.?clippy\.toml | rust-toolchain(\.toml)?
    | \.golangci\.\w+ | phpunit\.xml(\.dist)? | CMakeLists\.txt | pom\.xml | (build|settings)\.gradle(\.kts)?
    ) $";

/// Files that a package manager runs as it installs, or that tell it where to send its keys.
const INSTALL_SETTINGS: &str = r"(?x) (^|/) (
      (GNUm|M|m)akefile | [^/]+\.mk | \.?[jJ]ustfile | Taskfile\.ya?ml
    | \.npmrc | \.yarnrc(\.yml)? | \.yarn/(plugins|releases)/.+ | \.pnpmfile\.[cm]js | pnpm-workspace\.yaml
    | bunfig\.toml | binding\.gyp | node_modules/.+
    | setup\.py | hatch_build\.py | pdm_build\.py | (uv|poetry|pdm)\.toml
    | Gemfile | [^/]+\.gemspec | \.bundle/config | \.cargo/config(\.toml)? | rust-toolchain(\.toml)?
    | pom\.xml | \.mvn/.+ | (build|settings)\.gradle(\.kts)?
    ) $";

/// Manifests by name, with JSON pointers to the parts that say what runs. Dependencies and versions are not included.
type Parts = [(&'static str, &'static [&'static str])];

const INSTALL_PARTS: &Parts = &[
    ("package.json", &["/scripts", "/packageManager"]),
    ("composer.json", &["/scripts"]),
    (
        "pyproject.toml",
        &[
            "/build-system",
            "/tool/uv/index",
            "/tool/poetry/source",
            "/tool/poetry/build",
            "/tool/pdm/source",
            "/tool/pdm/scripts",
        ],
    ),
];

const CHECK_PARTS: &Parts = &[
    (
        "package.json",
        &[
            "/scripts",
            "/config",
            "/workspaces",
            "/jest",
            "/mocha",
            "/ava",
            "/c8",
            "/nyc",
            "/eslintConfig",
            "/lint-staged",
        ],
    ),
    ("composer.json", &["/scripts"]),
    (
        "pyproject.toml",
        &[
            "/tool/pytest",
            "/tool/coverage",
            "/tool/tox",
            "/tool/mypy",
            "/tool/pyright",
            "/tool/ruff",
            "/tool/pylint",
            "/tool/poe",
            "/tool/pdm/scripts",
            "/tool/hatch/envs",
        ],
    ),
    (
        "Cargo.toml",
        &[
            "/lints",
            "/lib",
            "/test",
            "/package/autotests",
            "/features/default",
            "/workspace/lints",
            "/workspace/members",
            "/workspace/default-members",
            "/workspace/exclude",
        ],
    ),
];

/// Reads a file as it was before the task.
pub type ReadBase<'a> = &'a dyn Fn(&RepoPath) -> Option<Vec<u8>>;

/// The first of `files` that changes what a check runs. Every run of the checks begins with the setup.
pub fn changed_for_checks(config: &Config, files: &[FileChange], read: ReadBase) -> Option<RepoPath> {
    let of_setup = changed_for_setup(config, files, read);
    if of_setup.is_some() || config.checks.is_empty() {
        return of_setup;
    }
    let folder_of = |check: &Check| check.dir().map(|dir| dir.path().to_string()).unwrap_or_default();
    let commands = config.checks.values().map(|check| (check.command().as_str(), folder_of(check)));
    let programs = programs::started_by(commands, read);
    first_input(files, changes_settings, &programs)
}

/// The first of `files` that changes what the setup runs.
pub fn changed_for_setup(config: &Config, files: &[FileChange], read: ReadBase) -> Option<RepoPath> {
    let programs =
        programs::started_by([(config.worktree.setup.as_ref()?.as_str(), String::new())].into_iter(), read);
    first_input(files, changes_install_settings, &programs)
}

/// The first of `files` that changes what a package manager runs.
pub fn changes_install(files: &[FileChange]) -> Option<RepoPath> {
    first_input(files, changes_install_settings, &BTreeSet::new())
}

fn changes_install_settings(file: &FileChange) -> bool {
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| pattern(INSTALL_SETTINGS));
    changes_any(file, &WHOLE, INSTALL_PARTS)
}

/// Whether `file` changes a checking tool's settings, regardless of which commands the project has.
pub(crate) fn changes_settings(file: &FileChange) -> bool {
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| pattern(SETTINGS));
    changes_any(file, &WHOLE, CHECK_PARTS)
}

fn first_input(
    files: &[FileChange],
    is_setting: impl Fn(&FileChange) -> bool,
    programs: &BTreeSet<RepoPath>,
) -> Option<RepoPath> {
    let is_input =
        |file: &&FileChange| is_setting(file) || paths_of(file).iter().any(|path| programs.contains(path));
    files.iter().find(is_input).map(|file| file.entries.base_path().clone())
}

fn changes_any(file: &FileChange, whole_files: &Regex, parts: &Parts) -> bool {
    paths_of(file).iter().any(|path| {
        let parts = parts.iter().find(|(name, _)| path.file_name() == name.as_bytes());
        whole_files.is_match(path.as_bytes())
            || parts.is_some_and(|(name, parts)| changes_parts(file, name, parts))
    })
}

fn changes_parts(file: &FileChange, name: &str, parts: &[&str]) -> bool {
    let parse = |text: &Text| parse_manifest(name, text.bytes());
    // A manifest that was moved or can't be parsed counts as changed.
    let is_plain_edit = !file.binary && file.entries.renamed_from.is_none();
    match parse(file.old_text()).zip(parse(&file.new_text)).filter(|_| is_plain_edit) {
        Some((old, new)) => parts.iter().any(|part| old.pointer(part) != new.pointer(part)),
        None => true,
    }
}

/// Empty text parses as an empty manifest.
fn parse_manifest(name: &str, text: &[u8]) -> Option<Value> {
    let text = text.to_str().ok()?.trim_start_matches('\u{feff}');
    if text.is_empty() || name.ends_with(".toml") {
        toml_edit::de::from_str(text).ok()
    } else {
        serde_json::from_str(text).ok()
    }
}

fn paths_of(file: &FileChange) -> Vec<RepoPath> {
    let members = file.members().into_iter();
    members.flat_map(|member| [Some(member.path), member.renamed_from]).flatten().collect()
}
