//! `pnpm-lock.yaml`, versions 6 and 9.

use yaml_rust2::{Yaml, YamlLoader};

use super::{Direct, Lock, PackageId, Source, split_descriptor};

const SECTIONS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];

pub(super) fn parse(text: &str) -> Option<Lock> {
    // A document before the last locks pnpm itself.
    let file = YamlLoader::load_from_str(text).ok()?.pop()?;
    // Before version 6 this is a number, and the keys have another form.
    file["lockfileVersion"].as_str()?;

    let mut lock = Lock::default();
    let mut importers = Vec::from_iter(members(&file["importers"]));
    if importers.is_empty() {
        importers.push((".", &file));
    }
    for (folder, importer) in importers {
        for (name, entry) in SECTIONS.iter().flat_map(|section| members(&importer[*section])) {
            let folder = Some(if folder == "." { "" } else { folder }.to_owned());
            match reference(name, &entry["version"]) {
                Some(id) => lock.direct.push(Direct { name: name.to_owned(), folder, requirement: None, id }),
                None => drop(lock.members.insert(name.to_owned())),
            }
        }
    }
    for (key, entry) in members(&file["packages"]) {
        let id = id_of(key).unwrap_or_else(|| PackageId::new(entry["name"].as_str().unwrap_or(key), key));
        let (package, resolution) = (lock.package(id.clone()), &entry["resolution"]);
        package.add_hash(resolution["integrity"].as_str().or(resolution["commit"].as_str()));
        package.has_install_script |= entry["requiresBuild"].as_bool().unwrap_or_default();
        if let Some(address) = resolution["tarball"].as_str() {
            package.add_archive(&id.name, address);
        }
        package.sources.extend(resolution["repo"].as_str().map(|it| Source::Elsewhere(it.to_owned())));
    }
    // Version 6 has what a package needs in `packages`, and version 9 in `snapshots`.
    for (key, entry) in members(&file["packages"]).chain(members(&file["snapshots"])) {
        let needs = SECTIONS.iter().flat_map(|section| members(&entry[*section]));
        if let Some(package) = id_of(key).and_then(|id| lock.packages.get_mut(&id)) {
            package.needs.extend(needs.filter_map(|(name, version)| reference(name, version)));
        }
    }
    Some(lock)
}

fn members(map: &Yaml) -> impl Iterator<Item = (&str, &Yaml)> {
    map.as_hash().into_iter().flatten().filter_map(|(key, value)| Some((key.as_str()?, value)))
}

/// Reads `name@version(peers)`, which version 6 begins with a slash.
fn id_of(key: &str) -> Option<PackageId> {
    let (name, version) = split_descriptor(without_peers(key).trim_start_matches('/'))?;
    Some(PackageId::new(name, version))
}

/// A dependency's value is a version, another package's key if it is an alias, or a link within the project.
fn reference(name: &str, value: &Yaml) -> Option<PackageId> {
    let value = without_peers(value.as_str().filter(|value| !value.starts_with("link:"))?);
    let alias = id_of(value).filter(|id| !id.name.contains(':'));
    Some(alias.unwrap_or_else(|| PackageId::new(name, value)))
}

fn without_peers(key: &str) -> &str {
    key.split('(').next().unwrap_or_default()
}
