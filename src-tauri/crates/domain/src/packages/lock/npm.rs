//! `package-lock.json`, versions 1 to 3.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Direct, Lock, PackageId, split_descriptor};

type Names = BTreeMap<String, IgnoredAny>;

#[derive(Deserialize)]
struct File {
    /// By the folder that each is installed in. Version 1 lacks it.
    packages: Option<BTreeMap<String, Entry>>,
    #[serde(default)]
    dependencies: BTreeMap<String, NestedEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    name: Option<String>,
    version: String,
    resolved: Option<String>,
    integrity: Option<String>,
    link: bool,
    in_bundle: bool,
    has_install_script: bool,
    dependencies: Names,
    dev_dependencies: Names,
    optional_dependencies: Names,
    peer_dependencies: Names,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NestedEntry {
    version: String,
    /// An address, or `false` as npm 5 and 6 sometimes wrote it.
    resolved: serde_json::Value,
    integrity: Option<String>,
    bundled: bool,
    requires: Names,
    dependencies: BTreeMap<String, NestedEntry>,
}

pub(super) fn parse(text: &str) -> Option<Lock> {
    let File { packages, dependencies } = serde_json::from_str(text).ok()?;
    let entries = packages.unwrap_or_else(|| {
        let names = dependencies.keys().map(|name| (name.clone(), IgnoredAny)).collect();
        let mut entries =
            BTreeMap::from([(String::new(), Entry { dependencies: names, ..Entry::default() })]);
        flatten("", dependencies, &mut entries);
        entries
    });

    let mut lock = Lock::default();
    for (folder, entry) in &entries {
        let needs = entry.needed_names().filter_map(|name| Some((name, resolve(&entries, folder, name)?)));
        if let Some(id) = entry.id(folder) {
            let package = lock.package(id.clone());
            package.needs.extend(needs.map(|(_, id)| id));
            package.has_install_script |= entry.has_install_script;
            // A bundled package is part of its parent's archive.
            if !entry.in_bundle {
                package.add_hash(entry.integrity.as_deref());
            }
            if let Some(address) = entry.resolved.as_ref().filter(|address| !address.is_empty()) {
                package.add_archive(&id.name, address);
            }
        } else if entry.link {
            lock.members.extend(installed_name(folder).map(str::to_owned));
        } else {
            for (name, id) in needs {
                lock.direct.push(Direct {
                    name: name.clone(),
                    folder: Some(folder.clone()),
                    requirement: None,
                    id,
                });
            }
        }
    }
    Some(lock)
}

impl Entry {
    /// `None` for one of the project's own folders, or a link to one.
    fn id(&self, folder: &str) -> Option<PackageId> {
        let installed = installed_name(folder).filter(|_| !self.link)?;
        Some(PackageId::new(self.name.as_deref().unwrap_or(installed), &self.version))
    }

    fn needed_names(&self) -> impl Iterator<Item = &String> {
        [&self.dependencies, &self.dev_dependencies, &self.optional_dependencies, &self.peer_dependencies]
            .into_iter()
            .flat_map(Names::keys)
    }
}

fn installed_name(folder: &str) -> Option<&str> {
    folder.rsplit_once("node_modules/").map(|(_, name)| name)
}

fn module_folder(parent: &str, name: &str) -> String {
    format!("{parent}/node_modules/{name}").trim_start_matches('/').to_owned()
}

/// Looks in `folder` and then in each folder above it, as Node does.
fn resolve(entries: &BTreeMap<String, Entry>, mut folder: &str, name: &str) -> Option<PackageId> {
    loop {
        if let Some((found, entry)) = entries.get_key_value(&module_folder(folder, name)) {
            return entry.id(found);
        }
        if folder.is_empty() {
            return None;
        }
        folder = folder.rsplit_once('/').map_or("", |(parent, _)| parent);
    }
}

fn flatten(parent: &str, nested: BTreeMap<String, NestedEntry>, entries: &mut BTreeMap<String, Entry>) {
    for (name, old) in nested {
        let folder = module_folder(parent, &name);
        flatten(&folder, old.dependencies, entries);
        // The version field also holds an alias, a folder or an address.
        let alias = old.version.strip_prefix("npm:").and_then(split_descriptor);
        let address = Some(old.version.as_str()).filter(|version| alias.is_none() && version.contains(':'));
        let entry = Entry {
            name: alias.map(|(name, _)| name.to_owned()),
            version: alias.map_or(old.version.as_str(), |(_, version)| version).to_owned(),
            resolved: address.or(old.resolved.as_str()).map(str::to_owned),
            link: old.version.starts_with("file:") && old.integrity.is_none(),
            integrity: old.integrity,
            in_bundle: old.bundled,
            dependencies: old.requires,
            ..Entry::default()
        };
        entries.insert(folder, entry);
    }
}
