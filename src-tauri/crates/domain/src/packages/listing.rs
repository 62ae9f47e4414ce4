//! Compares the dependencies of two trees.

mod attribution;
mod concerns;

use std::collections::{BTreeMap, BTreeSet};

use super::changes::DependencyChange;
use super::lock::Lock;
use super::manifest::Declared;
use super::{Manager, Manifest, PackageFiles};
use crate::{Contents, RepoPath};

#[derive(Debug, Default)]
pub struct Listing {
    /// Those that a manifest asks for come first.
    pub changes: Vec<DependencyChange>,
    /// Changed files that could not be parsed, so that `changes` may lack what they hold.
    pub unreadable: Vec<RepoPath>,
}

/// One lockfile and its manifests, in two trees.
#[derive(Debug, Default)]
pub struct Comparison {
    pub(super) old: Lock,
    pub(super) new: Lock,
    pub(super) listing: Listing,
}

/// A manifest's two sides.
struct ManifestChange {
    path: RepoPath,
    old: Declared,
    new: Declared,
}

impl Listing {
    pub fn between<C: Contents>(
        old: &PackageFiles,
        new: &PackageFiles,
        contents: &C,
    ) -> Result<Self, C::Error> {
        let mut listing = Self::default();
        for (lockfile, manifests) in changed_projects(old, new) {
            let Listing { changes, unreadable } =
                compare(lockfile.as_ref(), &manifests, old, new, contents)?.listing;
            listing.changes.extend(changes);
            listing.unreadable.extend(unreadable);
        }
        listing.changes.sort_by_key(|change| !change.declared);
        Ok(listing)
    }
}

impl Comparison {
    pub fn of<C: Contents>(
        lockfile: &RepoPath,
        old: &PackageFiles,
        new: &PackageFiles,
        contents: &C,
    ) -> Result<Self, C::Error> {
        let manifests = changed_projects(old, new).remove(&Some(lockfile.clone())).unwrap_or_default();
        compare(Some(lockfile), &manifests, old, new, contents)
    }
}

/// Each lockfile that has changed or has a changed manifest, with those manifests. Manifests that have no lockfile
/// are under `None`.
pub(super) fn changed_projects(
    old: &PackageFiles,
    new: &PackageFiles,
) -> BTreeMap<Option<RepoPath>, Vec<RepoPath>> {
    let mut projects = BTreeMap::<_, Vec<_>>::new();
    for path in old.changed_in(new) {
        if Manager::of_lockfile(&path).is_some() {
            projects.entry(Some(path)).or_default();
            continue;
        }
        let lockfiles = BTreeSet::from_iter([old, new].into_iter().flat_map(|side| side.lockfiles_of(&path)));
        if lockfiles.is_empty() {
            projects.entry(None).or_default().push(path.clone());
        }
        for lockfile in lockfiles {
            projects.entry(Some(lockfile)).or_default().push(path.clone());
        }
    }
    projects
}

fn compare<C: Contents>(
    lockfile: Option<&RepoPath>,
    manifests: &[RepoPath],
    old: &PackageFiles,
    new: &PackageFiles,
    contents: &C,
) -> Result<Comparison, C::Error> {
    let mut comparison = Comparison::default();
    let mut read_manifests = Vec::new();
    for path in manifests {
        let read =
            |side: &PackageFiles| side.text(path, contents).map(|text| Manifest::of(path)?.declared(&text));
        match read(old)?.zip(read(new)?) {
            Some((old, new)) => read_manifests.push(ManifestChange { path: path.clone(), old, new }),
            None => comparison.listing.unreadable.push(path.clone()),
        }
    }
    let mut place = None;
    if let Some((path, manager)) = lockfile.and_then(|path| Some((path, Manager::of_lockfile(path)?))) {
        let manifest = manager.manifest().beside(path);
        let read = |side: &PackageFiles| {
            Ok(Lock::parse(manager, &side.text(path, contents)?, &side.text(&manifest, contents)?))
        };
        match read(old)?.zip(read(new)?) {
            Some(locks) => {
                (comparison.old, comparison.new) = locks;
                place = Some(attribution::Place {
                    lockfile: path,
                    manifest,
                    is_deleted: new.entry(path).is_none(),
                });
            }
            None => comparison.listing.unreadable.push(path.clone()),
        }
    }
    comparison.listing.changes =
        attribution::changes(&comparison.old, &comparison.new, place.as_ref(), &read_manifests);
    Ok(comparison)
}
