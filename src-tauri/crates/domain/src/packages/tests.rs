mod listing;
mod manifests;
mod settling;

use serde_json::{Value, json};

use super::{Listing, PackageFiles};
use crate::RepoPath;
use crate::test_changes::Blobs;

type Files<'a> = [(&'a str, &'a str)];

fn tree(blobs: &mut Blobs, files: &Files) -> PackageFiles {
    PackageFiles::new(
        files.iter().filter_map(|(path, text)| Some((RepoPath::new(*path), blobs.entry(text)?))),
    )
}

/// Each change as `CHANGE (BROUGHT, …) ! CONCERN`, and then each file that can't be read.
fn listed(old: &Files, new: &Files) -> Vec<String> {
    let mut blobs = Blobs::default();
    let (old, new) = (tree(&mut blobs, old), tree(&mut blobs, new));
    let Ok(Listing { changes, unreadable }) = Listing::between(&old, &new, &blobs);
    let lines = changes.into_iter().map(|change| {
        let mut line = change.package.to_string();
        if !change.brings.is_empty() {
            line +=
                &format!(" ({})", Vec::from_iter(change.brings.iter().map(ToString::to_string)).join(", "));
        }
        change.concerns.iter().fold(line, |line, concern| format!("{line} ! {}", concern.message))
    });
    lines.chain(unreadable.iter().map(|path| format!("can't read {path}"))).collect()
}

/// An npm project's two files.
struct Npm {
    manifest: Value,
    lock: Value,
}

impl Npm {
    /// Each package is `NAME VERSION NEEDED…`, and the manifest asks for those with a `*` in front.
    fn with(packages: &[&str]) -> Self {
        let (mut manifest, mut entries) = (json!({ "dependencies": {} }), json!({}));
        for package in packages {
            let words = Vec::from_iter(package.trim_start_matches('*').split(' '));
            let (name, version) = (words[0], words[1]);
            if package.starts_with('*') {
                manifest["dependencies"][name] = format!("^{version}").into();
            }
            entries[format!("node_modules/{name}")] = json!({
                "version": version,
                "resolved": format!("https://registry.npmjs.org/{name}/-/{name}-{version}.tgz"),
                "integrity": format!("sha512-{name}{version}"),
                "dependencies": Value::from_iter(words[2..].iter().map(|needed| (*needed, "*"))),
            });
        }
        entries[""] = manifest.clone();
        Self { manifest, lock: json!({ "lockfileVersion": 3, "packages": entries }) }
    }

    fn setting(mut self, package: &str, field: &str, value: impl Into<Value>) -> Self {
        self.lock["packages"][format!("node_modules/{package}")][field] = value.into();
        self
    }

    fn texts(&self) -> [String; 2] {
        [&self.manifest, &self.lock].map(|file| format!("{file:#}\n"))
    }

    fn tree(&self, blobs: &mut Blobs) -> PackageFiles {
        let [manifest, lock] = self.texts();
        tree(blobs, &[("package.json", &manifest), ("package-lock.json", &lock)])
    }

    fn listed_until(&self, new: &Self) -> Vec<String> {
        let ([old_manifest, old_lock], [manifest, lock]) = (self.texts(), new.texts());
        listed(
            &[("package.json", &old_manifest), ("package-lock.json", &old_lock)],
            &[("package.json", &manifest), ("package-lock.json", &lock)],
        )
    }
}
