//! Reading what a manifest asks for, and carrying a change of it from one version of the file to another.

pub(super) mod go;
mod json;
mod toml;

use std::collections::BTreeMap;

use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use crate::RepoPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manifest {
    PackageJson,
    /// It has the catalogs, which give versions to the packages of a workspace.
    PnpmWorkspace,
    CargoToml,
    Pyproject,
    GoMod,
}

/// Which of a file's changes to carry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope<'a> {
    Everything,
    Package(&'a str),
}

/// By package name, and then by the section that names it.
pub(super) type Declared = BTreeMap<String, BTreeMap<String, Vec<Value>>>;

impl Manifest {
    const ALL: [Self; 5] =
        [Self::PackageJson, Self::PnpmWorkspace, Self::CargoToml, Self::Pyproject, Self::GoMod];

    pub fn of(path: &RepoPath) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| path.file_name() == kind.file_name().as_bytes())
    }

    pub fn beside(self, file: &RepoPath) -> RepoPath {
        RepoPath::new([file.folder(), self.file_name().as_bytes()].concat())
    }

    /// `None` if it can't be parsed. Empty text declares nothing.
    pub(super) fn declared(self, text: &str) -> Option<Declared> {
        let text = text.trim_start_matches('\u{feff}');
        let mut declared = Declared::new();
        let file: Value = match self {
            _ if text.trim().is_empty() => return Some(declared),
            Self::GoMod => go::as_value(text)?,
            Self::PnpmWorkspace => {
                YamlLoader::load_from_str(text).ok()?.first().map(maps_of).unwrap_or_default()
            }
            Self::PackageJson => serde_json::from_str(text).ok()?,
            Self::CargoToml | Self::Pyproject => toml_edit::de::from_str(text).ok()?,
        };
        self.collect(&file, &mut Vec::new(), &mut declared);
        Some(declared)
    }

    /// Makes the change between `from` and `to` in `onto`, and keeps the layout of `onto`. `None` if `onto` has
    /// changed the same package or setting in another way.
    pub fn carry(self, from: &str, to: &str, onto: &str, scope: Scope) -> Option<String> {
        let [before, wanted, present] = [self.declared(from)?, self.declared(to)?, self.declared(onto)?];
        let mut expected = present.clone();
        for name in before.keys().chain(wanted.keys()).filter(|name| scope.covers(name)) {
            let [before, wanted, present] = [&before, &wanted, &present].map(|side| side.get(name));
            match wanted {
                _ if before == wanted => {}
                _ if present != before && present != wanted => return None,
                Some(entries) => drop(expected.insert(name.clone(), entries.clone())),
                None => drop(expected.remove(name)),
            }
        }
        let result = match self {
            Self::PackageJson => json::carry(from, to, onto, scope),
            Self::CargoToml | Self::Pyproject => toml::carry(self, from, to, onto, scope),
            Self::GoMod => go::carry(from, to, onto, scope),
            Self::PnpmWorkspace => None,
        };
        result.filter(|text| self.declared(text) == Some(expected))
    }

    fn file_name(self) -> &'static str {
        match self {
            Self::PackageJson => "package.json",
            Self::PnpmWorkspace => "pnpm-workspace.yaml",
            Self::CargoToml => "Cargo.toml",
            Self::Pyproject => "pyproject.toml",
            Self::GoMod => "go.mod",
        }
    }

    /// Whether the table or list at `path` is one of dependencies.
    fn is_section(self, path: &[&str]) -> bool {
        match self {
            Self::PackageJson => matches!(
                path,
                ["dependencies" | "devDependencies" | "optionalDependencies" | "peerDependencies"]
                    | ["overrides" | "resolutions"]
                    | ["pnpm", "overrides"]
            ),
            Self::PnpmWorkspace => matches!(path, ["catalog" | "overrides"] | ["catalogs", _]),
            Self::CargoToml => matches!(
                path,
                ["dependencies" | "dev-dependencies" | "build-dependencies"]
                    | ["target", _, "dependencies" | "dev-dependencies" | "build-dependencies"]
                    | ["workspace", "dependencies"]
                    | ["patch", _]
            ),
            Self::Pyproject => matches!(
                path,
                ["project", "dependencies"]
                    | ["project", "optional-dependencies", _]
                    | ["dependency-groups", _]
                    | [
                        "tool",
                        "uv",
                        "dev-dependencies" | "override-dependencies" | "constraint-dependencies"
                    ]
                    | ["tool", "uv", "sources"]
                    | ["tool", "poetry", "dependencies" | "dev-dependencies"]
                    | ["tool", "poetry", "group", _, "dependencies"]
            ),
            Self::GoMod => path == ["require"],
        }
    }

    /// The package that a table's entry asks for. `renamed` is its `package` field, which Cargo has.
    fn package_of(self, key: &str, renamed: Option<&str>) -> String {
        match self {
            Self::CargoToml => renamed.unwrap_or(key).to_owned(),
            Self::Pyproject => python_name(key),
            Self::PackageJson | Self::PnpmWorkspace | Self::GoMod => key.to_owned(),
        }
    }

    fn collect<'v>(self, value: &'v Value, path: &mut Vec<&'v str>, declared: &mut Declared) {
        if !self.is_section(path) {
            for (key, inner) in value.as_object().into_iter().flatten() {
                path.push(key);
                self.collect(inner, path, declared);
                path.pop();
            }
            return;
        }
        let keyed = value.as_object().into_iter().flatten();
        let keyed = keyed.map(|(key, entry)| (self.package_of(key, entry["package"].as_str()), entry));
        let listed = value.as_array().into_iter().flatten();
        let listed = listed.filter_map(|entry| Some((python_name(entry.as_str()?), entry)));
        // Poetry lists the interpreter among the packages.
        for (name, entry) in
            keyed.chain(listed).filter(|(name, _)| self != Self::Pyproject || name != "python")
        {
            declared.entry(name).or_default().entry(path.join(".")).or_default().push(entry.clone());
        }
    }
}

impl Scope<'_> {
    fn covers(self, package: &str) -> bool {
        self == Self::Everything || self == Scope::Package(package)
    }
}

/// The name at the start of a Python requirement, in the normal form of PEP 503.
pub(super) fn python_name(requirement: &str) -> String {
    let is_separator = |it: char| "-_.".contains(it);
    let name =
        requirement.trim_start().split(|it: char| !it.is_ascii_alphanumeric() && !is_separator(it)).next();
    let words = name.unwrap_or_default().split(is_separator).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").to_ascii_lowercase()
}

/// The maps and the scalars of a YAML document. No list holds dependencies.
fn maps_of(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::Hash(map) => {
            map.iter().filter_map(|(key, value)| Some((key.as_str()?, maps_of(value)))).collect()
        }
        Yaml::String(text) | Yaml::Real(text) => text.as_str().into(),
        Yaml::Integer(number) => number.to_string().into(),
        _ => Value::Null,
    }
}

/// The keys of both sides, each once, with those of `to` in their order.
fn keys_of<'k>(
    from: impl Iterator<Item = &'k str>,
    to: impl Iterator<Item = &'k str>,
) -> indexmap::IndexSet<&'k str> {
    to.chain(from).collect()
}

pub(super) fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
