//! `yarn.lock`, of Yarn 1 and of its successors.

use std::collections::HashMap;

use yarn_lock_parser::Entry;

use super::{Direct, Lock, PackageId, Source, split_descriptor};

pub(super) fn parse(text: &str) -> Option<Lock> {
    let mut lock = Lock::default();
    if text.lines().all(|line| line.trim().is_empty() || line.starts_with('#')) {
        return Some(lock);
    }
    let file = yarn_lock_parser::parse_str(text).ok()?;
    let (own, entries): (Vec<_>, Vec<_>) = file.entries.iter().partition(|entry| is_own(entry));
    lock.members.extend(own.iter().map(|entry| entry.name.to_owned()));

    let mut by_descriptor = HashMap::new();
    for entry in &entries {
        for (name, range) in &entry.descriptors {
            let (id, range) = (id_of(entry), plain(range));
            by_descriptor.insert((*name, range), id.clone());
            lock.direct.push(Direct {
                name: (*name).to_owned(),
                folder: None,
                requirement: Some(range.to_owned()),
                id,
            });
        }
    }
    for entry in entries {
        let id = id_of(entry);
        let package = lock.package(id.clone());
        let needs = entry.dependencies.iter().chain(&entry.optional_dependencies);
        package
            .needs
            .extend(needs.filter_map(|(name, range)| by_descriptor.get(&(*name, plain(range))).cloned()));
        if file.version == 1 {
            package.add_hash(Some(entry.integrity));
            package.add_archive(&id.name, entry.resolved);
            continue;
        }
        // The later Yarns write `name@protocol:…`. A patch is a second entry for the package that it patches.
        match split_descriptor(entry.resolved).map(|(_, reference)| reference).unwrap_or_default() {
            patch if patch.starts_with("patch:") => continue,
            registry if registry.starts_with("npm:") && !registry.contains("__archiveUrl") => {}
            other => drop(package.sources.insert(Source::Elsewhere(other.to_owned()))),
        }
        package.add_hash(Some(entry.integrity));
    }
    Some(lock)
}

fn is_own(entry: &Entry) -> bool {
    let is_local =
        |range: &str| ["workspace:", "link:", "portal:"].iter().any(|kind| range.starts_with(kind));
    entry.descriptors.iter().any(|(_, range)| is_local(range))
}

/// An alias, `name@npm:other@1`, installs the other package.
fn id_of(entry: &Entry) -> PackageId {
    let alias =
        entry.descriptors.first().and_then(|(_, range)| split_descriptor(range.strip_prefix("npm:")?));
    PackageId::new(alias.map_or(entry.name, |(name, _)| name), entry.version)
}

/// A range as a manifest has it.
fn plain(range: &str) -> &str {
    range.strip_prefix("npm:").unwrap_or(range)
}
