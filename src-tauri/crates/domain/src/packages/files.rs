//! The manifests and lockfiles of one tree, and which belong together.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::{Manager, Manifest, is_package_file};
use crate::edit::Entry;
use crate::{Contents, ObjectId, RepoPath};

#[derive(Debug, Default)]
pub struct PackageFiles(BTreeMap<RepoPath, Entry>);

impl PackageFiles {
    /// `entries` are all files of the tree.
    pub fn new(entries: impl IntoIterator<Item = (RepoPath, Entry)>) -> Self {
        Self(entries.into_iter().filter(|(path, it)| it.mode.is_file() && is_package_file(path)).collect())
    }

    pub fn entry(&self, path: &RepoPath) -> Option<&Entry> {
        self.0.get(path)
    }

    /// A missing file is empty.
    pub fn text<C: Contents>(&self, path: &RepoPath, contents: &C) -> Result<String, C::Error> {
        self.entry(path).map_or(Ok(String::new()), |entry| read(&entry.object, contents))
    }

    /// The lockfiles in the nearest folder that has one for `manifest`. There are several if a project keeps more
    /// than one package manager's.
    pub fn lockfiles_of(&self, manifest: &RepoPath) -> Vec<RepoPath> {
        let fits = |lockfile: &&RepoPath| {
            Manager::of_lockfile(lockfile).is_some_and(|manager| manager.may_govern(lockfile, manifest))
        };
        let above = Vec::from_iter(self.0.keys().filter(fits));
        let nearest = above.iter().map(|lockfile| lockfile.folder().len()).max();
        above.into_iter().filter(|lockfile| Some(lockfile.folder().len()) == nearest).cloned().collect()
    }

    /// The paths at which the two trees differ.
    pub fn changed_in(&self, other: &Self) -> Vec<RepoPath> {
        let differing = self.0.iter().filter(|(path, entry)| other.entry(path) != Some(entry));
        let added = other.0.iter().filter(|(path, _)| self.entry(path).is_none());
        differing.chain(added).map(|(path, _)| path.clone()).collect()
    }
}

impl Manager {
    /// Whether `manifest` is of this manager's kind, and lies where `lockfile` can cover it.
    pub(super) fn may_govern(self, lockfile: &RepoPath, manifest: &RepoPath) -> bool {
        let is_in_reach = match self {
            Self::Go | Self::Poetry => manifest.folder() == lockfile.folder(),
            _ => manifest.folder().starts_with(lockfile.folder()),
        };
        match Manifest::of(manifest) {
            Some(Manifest::PnpmWorkspace) => self == Self::Pnpm && manifest.folder() == lockfile.folder(),
            kind => is_in_reach && kind == Some(self.manifest()),
        }
    }
}

/// A file that is not text reads as a NUL, which no parser takes.
pub(super) fn read<C: Contents>(blob: &ObjectId, contents: &C) -> Result<String, C::Error> {
    Ok(contents
        .text(blob)?
        .and_then(|text| Some(text.bytes().to_str().ok()?.to_owned()))
        .unwrap_or("\0".into()))
}
