//! `uv.lock` and `poetry.lock`.

use serde_json::Value;

use super::{Direct, Lock, Package, PackageId, Source};
use crate::packages::manifest::python_name;

pub(super) fn parse_uv(text: &str) -> Option<Lock> {
    let file: Value = toml_edit::de::from_str(text).ok()?;
    let is_own =
        |entry: &Value| ["editable", "virtual", "directory"].iter().any(|it| !entry["source"][it].is_null());
    let mut lock = Lock::default();
    for entry in items(&file["package"]) {
        if is_own(entry) {
            lock.members.insert(entry["name"].as_str()?.to_owned());
            continue;
        }
        let package = lock.package(id_of(entry)?);
        for (kind, address) in entry["source"].as_object()? {
            match (kind.as_str(), address.as_str()?) {
                ("registry", address) => package.add_registry(address),
                ("subdirectory", _) => {}
                (_, address) => drop(package.sources.insert(Source::Elsewhere(address.to_owned()))),
            }
        }
        for file in items(&entry["wheels"]).chain(entry.get("sdist")) {
            let address = file["url"].as_str();
            // uv downloads from this address, whatever the source says.
            address.into_iter().for_each(|address| package.add_registry(address));
            add_file(package, address.or(file["path"].as_str()), file["hash"].as_str());
        }
        note_build(package);
    }
    for entry in items(&file["package"]) {
        let groups = ["optional-dependencies", "dev-dependencies"].map(|key| entry[key].as_object());
        let lists =
            groups.into_iter().flatten().flat_map(|groups| groups.values()).chain([&entry["dependencies"]]);
        let needs = Vec::from_iter(lists.flat_map(items).filter_map(|needed| {
            let mut versions = lock.versions_of(needed["name"].as_str()?);
            versions
                .find(|id| needed["version"].as_str().is_none_or(|version| id.version == version))
                .cloned()
        }));
        if is_own(entry) {
            lock.direct.extend(needs.into_iter().map(Direct::anywhere));
        } else {
            lock.package(id_of(entry)?).needs.extend(needs);
        }
    }
    Some(lock)
}

pub(super) fn parse_poetry(text: &str) -> Option<Lock> {
    let file: Value = toml_edit::de::from_str(text).ok()?;
    let (own, entries): (Vec<_>, Vec<_>) =
        items(&file["package"]).partition(|it| it["source"]["type"] == "directory");
    let mut lock = Lock::default();
    lock.members.extend(own.into_iter().filter_map(|entry| Some(id_of(entry)?.name)));
    for entry in &entries {
        let package = lock.package(id_of(entry)?);
        match (entry["source"]["type"].as_str(), entry["source"]["url"].as_str()) {
            (Some("legacy"), Some(address)) => package.add_registry(address),
            (_, Some(address)) => {
                let commit = entry["source"]["resolved_reference"].as_str().map(|it| format!("#{it}"));
                package.sources.insert(Source::Elsewhere(format!("{address}{}", commit.unwrap_or_default())));
            }
            (_, None) => {}
        }
        // Before version 2 of the format, the files are in a table of their own.
        for file in items(&entry["files"]).chain(items(&file["metadata"]["files"][entry["name"].as_str()?])) {
            add_file(package, file["file"].as_str(), file["hash"].as_str());
        }
        note_build(package);
    }
    for entry in entries {
        let names = entry["dependencies"].as_object().into_iter().flat_map(|needed| needed.keys());
        let needs = Vec::from_iter(names.flat_map(|name| lock.versions_of(&python_name(name))).cloned());
        lock.package(id_of(entry)?).needs.extend(needs);
    }
    Some(lock)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn id_of(entry: &Value) -> Option<PackageId> {
    Some(PackageId::new(&python_name(entry["name"].as_str()?), entry["version"].as_str().unwrap_or_default()))
}

fn add_file(package: &mut Package, address: Option<&str>, hash: Option<&str>) {
    let name = address.unwrap_or_default().rsplit('/').next().unwrap_or_default();
    match hash {
        Some(hash) => drop(package.hashes.insert((name.to_owned(), hash.to_owned()))),
        None => package.lacks_hash = true,
    }
}

/// A package without a wheel is built as it is installed, which runs its own code.
fn note_build(package: &mut Package) {
    let has_wheel = package.hashes.iter().any(|(file, _)| file.ends_with(".whl"));
    package.has_install_script = !has_wheel && !package.lacks_hash;
    package.lacks_hash |= package.hashes.is_empty();
}
