//! Puts each change of a lockfile down to the change of a manifest that brings it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;
use serde_json::Value;

use super::ManifestChange;
use super::concerns::{Inspector, concern};
use crate::RepoPath;
use crate::packages::changes::{ConcernKind, DependencyChange, VersionChange};
use crate::packages::lock::{Lock, PackageId};
use crate::packages::manifest::Declared;

/// Where a readable lockfile is.
pub(super) struct Place<'a> {
    pub lockfile: &'a RepoPath,
    /// The manifest beside it.
    pub manifest: RepoPath,
    pub is_deleted: bool,
}

/// A package's version in the old lockfile and in the new.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Move<'a> {
    pub from: Option<&'a PackageId>,
    pub to: Option<&'a PackageId>,
}

struct Locks<'a> {
    old: &'a Lock,
    new: &'a Lock,
    place: Option<&'a Place<'a>>,
}

pub(super) fn changes(
    old: &Lock,
    new: &Lock,
    place: Option<&Place>,
    manifests: &[ManifestChange],
) -> Vec<DependencyChange> {
    let locks = Locks { old, new, place };
    let mut declared = Vec::from_iter(manifests.iter().flat_map(|manifest| locks.declared_in(manifest)));
    let moves = locks.moves_besides(&Vec::from_iter(declared.iter().map(|(_, own)| *own)));
    let inspector = Inspector::new(old, new);
    let describe = |change: &mut DependencyChange, own: Move, brought: &[Move]| {
        change.brings = brought.iter().map(|it| it.versions()).collect();
        change.concerns.extend([own].iter().chain(brought).flat_map(|it| inspector.concerns(*it)));
    };

    let mut unexplained = BTreeSet::from_iter(moves.iter().copied());
    for (change, own) in &mut declared {
        let brought = locks.brought_by(*own, &moves);
        describe(change, *own, &brought);
        unexplained.retain(|it| !brought.contains(it));
    }
    let Some(place) = place else { return declared.into_iter().map(|(change, _)| change).collect() };

    // The move that brings the most goes first, so that what it brings is listed under it.
    let mut others = Vec::from_iter(unexplained.iter().map(|own| (*own, locks.brought_by(*own, &moves))));
    others.sort_by_key(|(_, brought)| Reverse(brought.len()));
    let mut undeclared = Vec::new();
    for (own, mut brought) in others {
        if unexplained.remove(&own) {
            brought.retain(|it| unexplained.remove(it));
            let mut change = locks.change(own.versions(), &place.manifest, false);
            change.concerns.push(concern(
                ConcernKind::Unexplained,
                &change.package.name,
                "changes, and no manifest asks for that",
            ));
            describe(&mut change, own, &brought);
            undeclared.push(change);
        }
    }
    // A package whose version stays may still get another hash or source.
    for id in new.packages.keys().filter(|id| old.packages.contains_key(id)) {
        let own = Move { from: Some(id), to: Some(id) };
        let concerns = inspector.concerns(own);
        if !concerns.is_empty() && declared.iter().all(|(_, other)| other.to != own.to) {
            undeclared
                .push(DependencyChange { concerns, ..locks.change(own.versions(), &place.manifest, false) });
        }
    }
    undeclared.sort_by(|a, b| a.package.name.cmp(&b.package.name));
    declared.into_iter().map(|(change, _)| change).chain(undeclared).collect()
}

impl<'a> Locks<'a> {
    /// The packages whose entries in `manifest` have changed, with their locked versions.
    fn declared_in(&self, manifest: &ManifestChange) -> Vec<(DependencyChange, Move<'a>)> {
        let above = self.place.map_or(&b""[..], |place| place.lockfile.folder());
        let folder = manifest.path.folder()[above.len()..].to_str_lossy();
        let folder = folder.trim_end_matches('/');
        let mut found = Vec::new();
        for name in BTreeSet::from_iter(manifest.old.keys().chain(manifest.new.keys())) {
            let is_own = self.old.members.contains(name) && self.new.members.contains(name);
            if is_own || manifest.old.get(name) == manifest.new.get(name) {
                continue;
            }
            let (was_asked, is_asked) = (requirement(&manifest.old, name), requirement(&manifest.new, name));
            let own = Move {
                from: was_asked.as_ref().and_then(|asked| locked(self.old, self.new, folder, name, asked)),
                to: is_asked.as_ref().and_then(|asked| locked(self.new, self.old, folder, name, asked)),
            };
            let version = |id: Option<&PackageId>, asked| match id {
                Some(id) if id.name != *name => Some(format!("npm:{}@{}", id.name, id.version)),
                Some(id) => Some(id.version.clone()),
                None => asked,
            };
            let versions = VersionChange {
                name: name.clone(),
                from: version(own.from, was_asked),
                to: version(own.to, is_asked),
            };
            let is_locked_here =
                self.place.is_some_and(|place| place.manifest == manifest.path && !place.is_deleted);
            let lacks_it = is_locked_here
                && versions.from.is_none()
                && own.to.is_none()
                && !self.new.members.contains(name);
            let mut change = self.change(versions, &manifest.path, true);
            if lacks_it {
                change.concerns.push(concern(ConcernKind::NotLocked, name, "is not in the lockfile"));
            }
            found.push((change, own));
        }
        found
    }

    /// The versions that only one lockfile has, apart from those in `named`, paired by package.
    fn moves_besides(&self, named: &[Move]) -> Vec<Move<'a>> {
        let mut by_name = BTreeMap::<&str, (Vec<_>, Vec<_>)>::new();
        for id in self.old.packages.keys().filter(|id| !self.new.packages.contains_key(id)) {
            if named.iter().all(|it| it.from != Some(id)) {
                by_name.entry(&id.name).or_default().0.push(id);
            }
        }
        for id in self.new.packages.keys().filter(|id| !self.old.packages.contains_key(id)) {
            if named.iter().all(|it| it.to != Some(id)) {
                by_name.entry(&id.name).or_default().1.push(id);
            }
        }
        let pairs = |(gone, come): (Vec<&'a PackageId>, Vec<&'a PackageId>)| {
            (0..gone.len().max(come.len()))
                .map(move |at| Move { from: gone.get(at).copied(), to: come.get(at).copied() })
        };
        by_name.into_values().flat_map(pairs).collect()
    }

    /// Those of `moves` that `cause` accounts for: what its new version needs, and what went with its old version or
    /// with another version that was replaced.
    fn brought_by(&self, cause: Move<'a>, moves: &[Move<'a>]) -> Vec<Move<'a>> {
        let needed = self.new.reach(cause.to);
        let needed_names = BTreeSet::from_iter(needed.iter().map(|id| &id.name));
        let replaced = moves.iter().filter_map(|it| it.from).filter(|id| needed_names.contains(&id.name));
        let released = self.old.reach(replaced.chain(cause.from));
        let is_brought = |it: &&Move| match it.to {
            Some(id) => needed.contains(id),
            None => it.from.is_some_and(|id| released.contains(id)),
        };
        moves.iter().filter(is_brought).filter(|it| **it != cause).copied().collect()
    }

    fn change(&self, package: VersionChange, manifest: &RepoPath, declared: bool) -> DependencyChange {
        let (manifest, lockfile) = (manifest.to_string(), self.place.map(|place| place.lockfile.to_string()));
        DependencyChange { package, manifest, lockfile, declared, brings: Vec::new(), concerns: Vec::new() }
    }
}

impl Move<'_> {
    fn versions(self) -> VersionChange {
        let name = self.to.or(self.from).map(|id| id.name.clone()).unwrap_or_default();
        VersionChange {
            name,
            from: self.from.map(|id| id.version.clone()),
            to: self.to.map(|id| id.version.clone()),
        }
    }
}

/// The version that `lock` gives a manifest's entry. Among several, it is the one that `other` lacks.
fn locked<'a>(lock: &'a Lock, other: &Lock, folder: &str, name: &str, asked: &str) -> Option<&'a PackageId> {
    let fitting = lock.direct.iter().filter(|it| {
        it.name == name
            && it.folder.as_ref().is_none_or(|own| own == folder)
            && it.requirement.as_ref().is_none_or(|own| own == asked.trim_start_matches("npm:"))
    });
    let is_new = |id: &&PackageId| !other.packages.contains_key(id);
    // Such as an override. But a lockfile that lists its folders says nothing of a manifest in any other.
    let may_be_any = !lock.members.contains(name)
        && (folder.is_empty() || lock.direct.iter().all(|it| it.folder.is_none()));
    let any = || lock.versions_of(name).filter(|_| may_be_any).max_by_key(is_new);
    fitting.map(|it| &it.id).max_by_key(is_new).or_else(any)
}

/// What the manifest asks of the package, in its own words. `None` if it doesn't name it.
fn requirement(declared: &Declared, name: &str) -> Option<String> {
    let entry = declared.get(name)?.values().flatten().next()?;
    let words = [entry, &entry["version"], &entry["git"], &entry["path"]].into_iter().find_map(Value::as_str);
    Some(words.unwrap_or("*").to_owned())
}
