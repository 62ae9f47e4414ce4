//! Go keeps the versions in `go.mod`, and only their hashes in `go.sum`.

use std::collections::{BTreeSet, HashMap};

use super::{Lock, PackageId, Source};
use crate::packages::manifest::go::{directives, requirements};

pub(super) fn parse(module: &str, sums: &str) -> Option<Lock> {
    let mut hashes = HashMap::new();
    for line in sums.lines().filter(|line| !line.trim().is_empty()) {
        let [name, version, hash] = Vec::from_iter(line.split_whitespace())[..] else { return None };
        hashes.insert((name, version), hash);
    }
    let required = requirements(module)?;
    let indirect = required.iter().filter(|it| it.is_indirect);
    let indirect = BTreeSet::from_iter(indirect.map(|it| PackageId::new(it.name, it.version)));

    let mut lock = Lock::default();
    for module in required {
        let package = lock.package(PackageId::new(module.name, module.version));
        package.add_hash(hashes.get(&(module.name, module.version)).copied());
        // Neither file says which module needs which, so any direct one may.
        if !module.is_indirect {
            package.needs = indirect.clone();
        }
    }
    for replacement in directives(module).into_iter().filter(|it| it.verb == "replace") {
        let (old, new) = replacement.text.split_once("=>")?;
        for id in Vec::from_iter(lock.versions_of(old.split_whitespace().next()?).cloned()) {
            lock.package(id).sources.insert(Source::Elsewhere(new.trim().to_owned()));
        }
    }
    Some(lock)
}
