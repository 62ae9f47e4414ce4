//! What a lockfile says, in one form for every package manager.

mod cargo;
mod go;
mod npm;
mod pnpm;
mod python;
mod yarn;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::Manager;
use crate::audit::OFFICIAL_HOSTS;

#[derive(Debug, Default)]
pub(super) struct Lock {
    /// Without the project's own.
    pub packages: BTreeMap<PackageId, Package>,
    /// The names of the project's own packages.
    pub members: BTreeSet<String>,
    pub direct: Vec<Direct>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PackageId {
    pub name: String,
    pub version: String,
}

/// All copies of one version. A lockfile may list it several times, and one copy can differ from the rest.
#[derive(Debug, Default)]
pub(super) struct Package {
    /// Empty if it comes from the official registry.
    pub sources: BTreeSet<Source>,
    /// Each hash, with the name of the file that it is of. The name is empty where there is only one file.
    pub hashes: BTreeSet<(String, String)>,
    pub lacks_hash: bool,
    pub has_install_script: bool,
    pub needs: BTreeSet<PackageId>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    /// Another registry or a mirror, by its host.
    Registry(String),
    /// A git repository or an archive, by its address.
    Elsewhere(String),
}

/// The version that a manifest's entry was given. Each lockfile knows only some of what tells entries apart.
#[derive(Debug)]
pub(super) struct Direct {
    /// As the manifest names it.
    pub name: String,
    /// The manifest's folder, from the lockfile's.
    pub folder: Option<String>,
    pub requirement: Option<String>,
    pub id: PackageId,
}

impl Lock {
    /// `None` if `text` is not a lockfile of a version that is known. `manifest` is the one beside it.
    pub fn parse(manager: Manager, text: &str, manifest: &str) -> Option<Self> {
        let text = text.trim_start_matches('\u{feff}');
        match manager {
            Manager::Go => go::parse(manifest, text),
            _ if text.trim().is_empty() => Some(Self::default()),
            Manager::Npm => npm::parse(text),
            Manager::Pnpm => pnpm::parse(text),
            Manager::Yarn => yarn::parse(text),
            Manager::Cargo => cargo::parse(text),
            Manager::Uv => python::parse_uv(text),
            Manager::Poetry => python::parse_poetry(text),
        }
    }

    /// `roots`, and all that they need.
    pub fn reach<'a>(&'a self, roots: impl IntoIterator<Item = &'a PackageId>) -> BTreeSet<&'a PackageId> {
        let (mut reached, mut next) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(id) = next.pop() {
            if reached.insert(id) {
                next.extend(self.packages.get(id).into_iter().flat_map(|package| &package.needs));
            }
        }
        reached
    }

    pub fn versions_of<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a PackageId> + use<'a> {
        let first = PackageId::new(name, "");
        self.packages.range(&first..).map(|(id, _)| id).take_while(move |id| id.name == first.name)
    }

    fn package(&mut self, id: PackageId) -> &mut Package {
        self.packages.entry(id).or_default()
    }
}

impl PackageId {
    pub fn new(name: &str, version: &str) -> Self {
        Self { name: name.to_owned(), version: version.to_owned() }
    }
}

impl fmt::Display for PackageId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.name, self.version)
    }
}

impl Package {
    /// Whether a file that `earlier` had a hash for now has another.
    pub fn has_other_hash_than(&self, earlier: &Self) -> bool {
        let had_file = |file: &String| earlier.hashes.iter().any(|(known, _)| known == file);
        let shares_none = !earlier.hashes.is_empty() && self.hashes.is_disjoint(&earlier.hashes);
        self.hashes.difference(&earlier.hashes).any(|(file, _)| shares_none || had_file(file))
    }

    /// Whether installing it trusts nothing that installing `other` doesn't.
    pub fn is_vouched_for_by(&self, other: &Self) -> bool {
        self.sources.is_subset(&other.sources)
            && self.hashes.is_subset(&other.hashes)
            && (other.lacks_hash || !self.lacks_hash)
            && (other.has_install_script || !self.has_install_script)
    }

    fn add_hash(&mut self, hash: Option<&str>) {
        match hash.filter(|hash| !hash.is_empty()) {
            Some(hash) => drop(self.hashes.insert((String::new(), hash.to_owned()))),
            None => self.lacks_hash = true,
        }
    }

    fn add_registry(&mut self, address: &str) {
        let place = address.split_once("://").map_or(address, |(_, place)| place);
        let is_official = |host: &&str| {
            place.strip_prefix(host).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        if !OFFICIAL_HOSTS.iter().any(is_official) {
            self.sources.insert(Source::Registry(place.split('/').next().unwrap_or_default().to_owned()));
        }
    }

    /// For npm's registries. An address that leads to another package's archive counts as somewhere else.
    fn add_archive(&mut self, name: &str, address: &str) {
        let path =
            address.split(['?', '#']).next().unwrap_or_default().replace("%2f", "/").replace("%2F", "/");
        let is_own =
            [format!("/{name}/-/"), format!("/download/{name}/")].iter().any(|part| path.contains(part));
        if path.starts_with("http") && is_own && !path.contains("/..") {
            self.add_registry(address);
        } else {
            self.sources.insert(Source::Elsewhere(address.to_owned()));
        }
    }
}

impl Direct {
    fn anywhere(id: PackageId) -> Self {
        Self { name: id.name.clone(), folder: None, requirement: None, id }
    }
}

/// Splits `name@rest`, where the name may itself begin with `@`.
fn split_descriptor(descriptor: &str) -> Option<(&str, &str)> {
    let at = descriptor.get(1..)?.find('@')? + 1;
    Some((&descriptor[..at], &descriptor[at + 1..]))
}
