//! The files and folders that a change touches.

use std::collections::{BTreeMap, BTreeSet};

use muster_domain::change::EntryChange;
use muster_domain::{ObjectId, RepoPath};
use muster_git::{Repository, Result};

#[derive(Default)]
pub(super) struct Footprint {
    pub files: BTreeMap<RepoPath, EntryChange>,
    /// The folders above the files.
    folders: BTreeSet<RepoPath>,
    /// The folders that are gone, and so may have been renamed.
    gone: BTreeSet<RepoPath>,
}

impl Footprint {
    pub fn between(git: &Repository, base: &ObjectId, tree: &ObjectId) -> Result<Self> {
        let mut footprint = Self::default();
        for change in git.compare_paths(base, tree, &[])? {
            footprint.folders.extend(change.path.ancestors());
            if change.new.is_none() {
                footprint.gone.extend(change.path.ancestors());
            }
            footprint.files.insert(change.path.clone(), change);
        }
        if !footprint.gone.is_empty() {
            let left = git.folders(tree)?;
            footprint.gone.retain(|folder| !left.contains(folder));
        }
        Ok(footprint)
    }

    /// Each file that both change, as this one and as `other` changes it.
    pub fn shared_with<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = [&'a EntryChange; 2]> {
        self.files.iter().filter_map(|(path, own)| Some([own, other.files.get(path)?]))
    }

    /// Whether one works in a folder where the other has a file, or that the other has removed.
    pub fn differs_on_a_folder(&self, other: &Self) -> bool {
        let one_way =
            |a: &Self, b: &Self| b.folders.iter().any(|it| a.files.contains_key(it) || a.gone.contains(it));
        one_way(self, other) || one_way(other, self)
    }

    pub fn may_collide_with(&self, other: &Self) -> bool {
        self.shared_with(other).next().is_some() || self.differs_on_a_folder(other)
    }
}
