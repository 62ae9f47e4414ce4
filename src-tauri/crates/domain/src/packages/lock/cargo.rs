//! `Cargo.lock`, versions 1 to 4.

use std::collections::HashMap;

use serde::Deserialize;

use super::{Direct, Lock, PackageId, Source};

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    package: Vec<Entry>,
    /// Where version 1 keeps the checksums.
    #[serde(default)]
    metadata: HashMap<String, String>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    version: String,
    /// The project's own packages have none.
    source: Option<String>,
    checksum: Option<String>,
    /// Each is `name`, with ` version` and ` (source)` if the name alone is ambiguous.
    #[serde(default)]
    dependencies: Vec<String>,
}

pub(super) fn parse(text: &str) -> Option<Lock> {
    let file: File = toml_edit::de::from_str(text).ok()?;
    let mut lock = Lock::default();
    for Entry { name, version, source, checksum, .. } in &file.package {
        let Some(source) = source else {
            lock.members.insert(name.clone());
            continue;
        };
        let package = lock.package(PackageId::new(name, version));
        if source.starts_with("git+") {
            package.sources.insert(Source::Elsewhere(source.clone()));
        } else {
            package.add_registry(source);
            let old_checksum = || file.metadata.get(&format!("checksum {name} {version} ({source})"));
            package.add_hash(checksum.as_ref().or_else(old_checksum).map(String::as_str));
        }
    }
    for entry in &file.package {
        let needs = Vec::from_iter(entry.dependencies.iter().filter_map(|needed| find(&lock, needed)));
        match entry.source {
            Some(_) => lock.package(PackageId::new(&entry.name, &entry.version)).needs.extend(needs),
            None => lock.direct.extend(needs.into_iter().map(Direct::anywhere)),
        }
    }
    Some(lock)
}

fn find(lock: &Lock, reference: &str) -> Option<PackageId> {
    let mut words = reference.split(' ');
    let (name, version) = (words.next()?, words.next());
    lock.versions_of(name).find(|id| version.is_none_or(|version| id.version == version)).cloned()
}
