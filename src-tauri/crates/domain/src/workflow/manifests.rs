//! What a change to a package manager's manifest does to the dependencies that it lists.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;
use serde_json::Value;

use crate::RepoPath;
use crate::audit::pattern;
use crate::change::FileChange;
use crate::text::Text;

const JSON: &str = r"(^|/)(package|composer)\.json$";
const TOML: &str = r"(^|/)(Cargo\.toml|pyproject\.toml|Pipfile)$";
/// In those JSON and TOML files, the keys that lead to a table or a list of dependencies, joined by `/`.
const LISTS: &str = r"(?x) ^(
      (dev|peer|optional)?[dD]ependencies | require(-dev)? | (dev-)?packages
    | (workspace/|target/[^/]+/)?(dev[-_]|build[-_])?dependencies
    | project/dependencies | project/optional-dependencies/[^/]+ | dependency-groups/[^/]+ | build-system/requires
    | tool/(poetry|uv)/(group/[^/]+/|dev-)?dependencies | tool/pdm/dev-dependencies/[^/]+ )$";
const OWN_VERSION: &str = r"^((workspace/)?package/|project/|tool/poetry/)?version$";
const VERSION: &str = r"^[\s^~<>=!v]*[\d*][\w\s.*+^~<>=!|,-]*$";
/// Another package of the same repository.
const LOCAL: &str = r"^(workspace|file|link):";

/// Matches a Python requirement, such as `requests[socks]>=2.0,<3`.
macro_rules! requirement {
    () => {
        r"(?<name>[A-Za-z0-9][\w.-]*((\+\w+)?://\S+)?)(\[[^\]\n]*\])?[ \t]*(?<version>[<>=!~]=?[\w.*+!<>=~, ]*)?"
    };
}

/// Manifests that are read as text: the file, the parts of it that list dependencies, and one entry there.
const TEXTS: [[&str; 3]; 8] = [
    [
        r"(^|/)((requirements|constraints)[\w.-]*|requirements/[^/]+|[\w.-]+-requirements)\.(txt|in)$",
        ALL,
        concat!(r"^(-e[ \t]+)?", requirement!()),
    ],
    [
        r"(^|/)setup\.py$",
        r#"(?s)_requires?\s*=\s*[\[{(]("[^"]*"|'[^']*'|[^"'=)}])*"#,
        concat!(r#"["']"#, requirement!(), r#"[^"'\n]*["']"#),
    ],
    [
        r"(^|/)setup\.cfg$",
        r"^\w+_requires?[ \t]*=.*(\r?\n[ \t]+.*)*",
        concat!(r"(\A\w+[ \t]*=[ \t]*|^[ \t]+)", requirement!()),
    ],
    [r"(^|/)go\.mod$", ALL, r"^[ \t]*(require[ \t]+)?(?<name>\S+\.\S+)[ \t]+(?<version>v\d\S*)"],
    [
        r"(^|/)Gemfile$|\.gemspec$",
        ALL,
        r#"^[ \t]*(gem|\w+\.add_\w*dependency)[ (]+["'](?<name>[^"']+)["'](?<version>(,[ \t]*["'][~<>=! ]*\d[\w.]*["'])*)"#,
    ],
    [
        r"(^|/)pom\.xml$",
        r"(?s)<dependency>.*?</dependency>",
        r"<artifactId>(?<name>[^<]+)</artifactId>(\s*<version>(?<version>\d[\w.-]*)<)?",
    ],
    [
        r"\.gradle(\.kts)?$",
        ALL,
        r#"^[ \t]*\w+[ (]+["'](?<name>[\w.-]+:[\w.-]+)(:(?<version>\d[\w.+-]*))?[^"'\n]*["']"#,
    ],
    [
        r"\.(cs|fs|vb)proj$",
        ALL,
        r#"<PackageReference\s+Include="(?<name>[^"]+)"(\s+Version="(?<version>\d[\w.*-]*)")?"#,
    ],
];
const ALL: &str = r"(?s).+";

pub(super) struct ManifestChange {
    /// Nothing differs but the versions of its dependencies, or its own.
    pub is_bump: bool,
    /// The outside packages that only the new side lists.
    pub added: Vec<String>,
}

impl ManifestChange {
    /// `None` if the file is no manifest.
    pub fn of(change: &FileChange) -> Option<Self> {
        let read = |text| Manifest::read(&change.entries.path, text);
        let (old, new) = (read(change.old_text())?, read(&change.new_text)?);
        Some(Self {
            is_bump: !change.binary && old.without_versions == new.without_versions,
            added: new.names.difference(&old.names).cloned().collect(),
        })
    }
}

#[derive(Default)]
struct Manifest {
    names: BTreeSet<String>,
    without_versions: Vec<u8>,
}

impl Manifest {
    fn read(path: &RepoPath, text: &Text) -> Option<Self> {
        static DATA_FILES: LazyLock<[Regex; 2]> = LazyLock::new(|| [JSON, TOML].map(pattern));
        static TEXT_FILES: LazyLock<[[Regex; 3]; TEXTS.len()]> =
            LazyLock::new(|| TEXTS.map(|patterns| patterns.map(pattern)));
        let [json, toml] = &*DATA_FILES;
        let path = path.as_bytes();
        let text = text.bytes().strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text.bytes());
        let data = if json.is_match(path) {
            serde_json::from_slice(text).ok()
        } else if toml.is_match(path) {
            toml_edit::de::from_slice(text).ok()
        } else {
            let [_, lists, entry] = TEXT_FILES.iter().find(|[files, ..]| files.is_match(path))?;
            return Some(Self::of_text(text, lists, entry));
        };
        // A manifest that can't be parsed lists nothing, and a change to it never counts as a bump.
        let mut manifest = Self { without_versions: text.to_vec(), ..Self::default() };
        if let Some(mut data) = data {
            manifest.take_versions("", &mut data);
            manifest.without_versions = data.to_string().into_bytes();
        }
        Some(manifest)
    }

    fn of_text(text: &[u8], lists: &Regex, entry: &Regex) -> Self {
        let mut manifest = Self::default();
        let mut copied = 0;
        for list in lists.find_iter(text) {
            for found in entry.captures_iter(list.as_bytes()) {
                manifest.names.insert(found["name"].to_str_lossy().to_lowercase());
                // Each version is replaced by a placeholder. Removing a pin removes the placeholder, so it is not a
                // bump.
                if let Some(version) = found.name("version").filter(|version| !version.is_empty()) {
                    manifest.without_versions.extend(&text[copied..list.start() + version.start()]);
                    manifest.without_versions.push(0);
                    copied = list.start() + version.end();
                }
            }
        }
        manifest.without_versions.extend(&text[copied..]);
        manifest
    }

    /// Blanks each version in `value`, which is at `keys`, and notes the names.
    fn take_versions(&mut self, keys: &str, value: &mut Value) {
        static PATTERNS: LazyLock<[Regex; 3]> =
            LazyLock::new(|| [LISTS, OWN_VERSION, concat!(r"\A", requirement!())].map(pattern));
        let [lists, own_version, requirement] = &*PATTERNS;
        let is_list = lists.is_match(keys.as_bytes());
        match value {
            Value::Object(table) if is_list => {
                for (name, wanted) in table {
                    self.names.extend(package_of(name, wanted));
                    match wanted.get_mut("version") {
                        Some(version) => blank(version),
                        None => blank(wanted),
                    }
                }
            }
            Value::Array(list) if is_list => {
                for item in list {
                    let Some(text) = item.as_str() else { continue };
                    let entry = Self::of_text(text.as_bytes(), requirement, requirement);
                    self.names.extend(entry.names);
                    *item = entry.without_versions.into();
                }
            }
            Value::Object(table) => {
                for (key, inner) in table {
                    self.take_versions(format!("{keys}/{key}").trim_start_matches('/'), inner);
                }
            }
            _ if own_version.is_match(keys.as_bytes()) => blank(value),
            _ => {}
        }
    }
}

/// The outside package that an entry stands for, which an alias may hide.
fn package_of(name: &str, wanted: &Value) -> Option<String> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(LOCAL));
    let text = wanted.as_str().unwrap_or_default();
    if PATTERN.is_match(text.as_bytes()) || wanted.get("path").or(wanted.get("workspace")).is_some() {
        return None;
    }
    let npm_alias = text.strip_prefix("npm:").map(|alias| match alias.rsplit_once('@') {
        Some((package, _)) if !package.is_empty() => package,
        _ => alias,
    });
    Some(npm_alias.or(wanted["package"].as_str()).unwrap_or(name).to_lowercase())
}

/// Blanks a version number. A URL or a path in its place is kept.
fn blank(version: &mut Value) {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(VERSION));
    if version.as_str().is_some_and(|text| PATTERN.is_match(text.as_bytes())) {
        *version = Value::Null;
    }
}
