//! Having a package manager write a lockfile again, after a conflict or a rejection.
//!
//! A package manager keeps the versions that it finds in the lockfile, so Muster tries several texts to start from.
//! It trusts no result: one that [differs](Comparison::differences_from) from what was reviewed needs a review.

use std::collections::BTreeSet;

use serde_json::Value;
use toml_edit::{DocumentMut, Table};

use super::changes::{ConcernKind, DependencyChange};
use super::files::read;
use super::listing::changed_projects;
use super::lock::PackageId;
use super::{Comparison, Manager, Manifest, PackageFiles, Scope};
use crate::conflict::{Conflict, ConflictKind};
use crate::edit::Entry;
use crate::takeout::TreeEdit;
use crate::{Contents, ObjectId, RepoPath};

/// A lockfile to write again.
pub struct Relock {
    pub lockfile: RepoPath,
    pub manager: Manager,
    /// The texts to start from, the most promising first.
    pub starts: Vec<String>,
}

/// How the conflicts of a merge can be settled without anyone's judgement.
#[derive(Default)]
pub struct Plan {
    /// Manifests in which the two sides changed different packages, merged.
    pub manifests: Vec<TreeEdit>,
    pub lockfiles: Vec<Relock>,
    pub left: Vec<Conflict>,
}

pub fn plan<C: Contents>(conflicts: &[Conflict], contents: &C) -> Result<Plan, C::Error> {
    let text =
        |entry: &Option<Entry>| entry.as_ref().map_or(Ok(String::new()), |it| read(&it.object, contents));
    let is_in_lines = |it: &Conflict| {
        matches!(it.kind, ConflictKind::Content | ConflictKind::AddAdd) && it.group == it.path
    };
    let (lockfiles, others): (Vec<_>, Vec<_>) =
        conflicts.iter().partition(|it| is_in_lines(it) && Manager::of_lockfile(&it.path).is_some());

    let mut plan = Plan::default();
    for conflict @ Conflict { path, base, mine, target, merged, .. } in others {
        let mut manifest = None;
        if let Some(kind) = Manifest::of(path).filter(|_| is_in_lines(conflict)) {
            manifest = merge_manifest(kind, &text(base)?, &text(mine)?, &text(target)?);
        }
        match manifest.zip(merged.as_ref()) {
            Some((text, entry)) => {
                plan.manifests.push(TreeEdit::Write(path.clone(), entry.mode, text.into()));
            }
            None => plan.left.push(conflict.clone()),
        }
    }
    for conflict @ Conflict { path, base, mine, target, merged, .. } in lockfiles {
        let has_its_manifests =
            |manager: &Manager| !plan.left.iter().any(|it| manager.may_govern(path, &it.path));
        let Some(manager) = Manager::of_lockfile(path).filter(has_its_manifests) else {
            plan.left.push(conflict.clone());
            continue;
        };
        let (base, mine, target) = (text(base)?, text(mine)?, text(target)?);
        let both = match manager {
            Manager::Npm => npm_with_both(&base, &mine, &target),
            Manager::Cargo | Manager::Uv | Manager::Poetry => toml_with_both(&base, &mine, &target),
            // These two merge a lockfile that has conflict markers.
            Manager::Pnpm | Manager::Yarn => Some(text(merged)?),
            Manager::Go => Some(
                BTreeSet::from_iter(mine.split_inclusive('\n').chain(target.split_inclusive('\n')))
                    .into_iter()
                    .collect(),
            ),
        };
        plan.lockfiles.push(Relock {
            lockfile: path.clone(),
            manager,
            starts: both.into_iter().chain([target, mine]).collect(),
        });
    }
    Ok(plan)
}

/// Whether [`plan`] would merge a file whose lines conflict, as a manifest in which the sides changed different packages.
pub fn merges_as_manifest<C: Contents>(
    path: &RepoPath,
    [base, mine, target]: [&ObjectId; 3],
    contents: &C,
) -> Result<bool, C::Error> {
    let Some(kind) = Manifest::of(path) else { return Ok(false) };
    let text = |blob| read(blob, contents);
    Ok(merge_manifest(kind, &text(base)?, &text(mine)?, &text(target)?).is_some())
}

/// Whether [`plan`] would have `path` written again, as a lockfile whose manifests are not among the `conflicts`.
pub fn is_relocked(path: &RepoPath, conflicts: &[RepoPath]) -> bool {
    Manager::of_lockfile(path).is_some_and(|manager| !conflicts.iter().any(|it| manager.may_govern(path, it)))
}

/// What becomes of a lockfile once changes of its manifests have been taken out.
pub enum AfterTakeout {
    /// Its manifests are the base's again, and they explained all of its changes.
    Revert(RepoPath),
    Relock(Relock),
}

/// `seen` is the work as it was reviewed, and `left` is what a rejection leaves of it.
pub fn after_takeout<C: Contents>(
    [base, seen, left]: [&PackageFiles; 3],
    contents: &C,
) -> Result<Vec<AfterTakeout>, C::Error> {
    let mut steps = Vec::new();
    for (lockfile, manifests) in changed_projects(seen, left) {
        let Some((manager, lockfile)) = lockfile.and_then(|it| Some((Manager::of_lockfile(&it)?, it))) else {
            continue;
        };
        let mut rejected = Vec::new();
        for path in &manifests {
            let declared =
                |side: &PackageFiles| side.text(path, contents).map(|it| Manifest::of(path)?.declared(&it));
            let (was, is) = (declared(seen)?.unwrap_or_default(), declared(left)?.unwrap_or_default());
            rejected
                .extend(was.keys().chain(is.keys()).filter(|name| was.get(*name) != is.get(*name)).cloned());
        }
        if rejected.is_empty()
            || left.entry(&lockfile).is_none_or(|entry| Some(entry) == base.entry(&lockfile))
        {
            continue;
        }
        let has_base_manifests =
            changed_projects(base, left).get(&Some(lockfile.clone())).is_none_or(Vec::is_empty);
        let reviewed = Comparison::of(&lockfile, base, seen, contents)?.listing;
        let was_explained = reviewed.unreadable.is_empty() && reviewed.changes.iter().all(|it| it.declared);
        if has_base_manifests && was_explained {
            steps.push(AfterTakeout::Revert(lockfile));
        } else {
            let mut starts = vec![left.text(&lockfile, contents)?, base.text(&lockfile, contents)?];
            // The old requirement usually allows the new version too, so a lockfile that has it would keep it.
            if reviewed
                .changes
                .iter()
                .any(|it| it.package.is_upgrade() && rejected.contains(&it.package.name))
                && !starts[1].is_empty()
            {
                starts.remove(0);
            }
            starts.retain(|text| !text.is_empty());
            steps.push(AfterTakeout::Relock(Relock { lockfile, manager, starts }));
        }
    }
    Ok(steps)
}

impl Comparison {
    /// For the files before and after a package manager's run: what it changed in a manifest, as `go mod tidy` does
    /// when code still imports a rejected module.
    pub fn manifest_edits(&self) -> impl Iterator<Item = String> {
        let declared = self.listing.changes.iter().filter(|it| it.declared);
        declared.map(|it| format!("{} got {}", it.manifest, it.package))
    }

    /// How this result goes beyond its own base and `reviewed` together, or falls short of them. Each is a sentence
    /// without its full stop.
    pub fn differences_from(&self, reviewed: &Self) -> Vec<String> {
        let unreadable = self.listing.unreadable.iter().chain(&reviewed.listing.unreadable);
        let mut found = Vec::from_iter(unreadable.map(|path| format!("{path} can't be read")));
        for (id, package) in &self.new.packages {
            let sides =
                Vec::from_iter([&self.old, &reviewed.new].into_iter().filter_map(|it| it.packages.get(id)));
            if sides.is_empty() {
                found.push(format!("{id} is new"));
            } else if !sides.iter().any(|side| package.is_vouched_for_by(side)) {
                found.push(format!("{id} has another hash, source or install script"));
            }
        }
        found.extend(
            unasked(&self.listing.changes, &reviewed.listing.changes)
                .map(|it| format!("no manifest asks for {}", it.package)),
        );
        found.extend(self.lost_from(reviewed).iter().map(|id| format!("{id} is gone")));
        let concerns =
            |it: &Self| Vec::from_iter(it.listing.changes.iter().flat_map(|it| it.concerns.clone()));
        let known = concerns(reviewed);
        let unlocked =
            concerns(self).into_iter().filter(|it| it.kind == ConcernKind::NotLocked && !known.contains(it));
        found.extend(unlocked.map(|concern| concern.message));
        found.dedup();
        found
    }

    /// The versions that `reviewed` chose and this result lacks: its upgrades, and what only its lockfile added.
    /// Those that came with a change which the manifests no longer ask for are not missed.
    fn lost_from(&self, reviewed: &Self) -> BTreeSet<PackageId> {
        let is_still_asked = |change: &&DependencyChange| {
            let is_same = |it: &DependencyChange| {
                it.declared && (&it.package.name, &it.manifest) == (&change.package.name, &change.manifest)
            };
            !change.declared || self.listing.changes.iter().any(is_same)
        };
        let (standing, withdrawn): (Vec<_>, Vec<_>) =
            reviewed.listing.changes.iter().partition(is_still_asked);
        let mut lost = BTreeSet::new();
        for change in standing {
            for moved in change.brings.iter().chain([&change.package]) {
                let is_replaced = moved.is_upgrade() && self.new.versions_of(&moved.name).next().is_some();
                let is_wanted = (!change.declared && *moved == change.package) || is_replaced;
                if is_wanted && withdrawn.iter().all(|it| !it.brings.contains(moved)) {
                    lost.extend(moved.to.as_ref().map(|to| PackageId::new(&moved.name, to)));
                }
            }
        }
        lost.retain(|id| reviewed.new.packages.contains_key(id) && !self.new.packages.contains_key(id));
        lost
    }
}

/// The changes that only a lockfile makes in `result`, and that were not so in `reviewed`.
pub fn unasked<'a>(
    result: &'a [DependencyChange],
    reviewed: &'a [DependencyChange],
) -> impl Iterator<Item = &'a DependencyChange> {
    let undeclared =
        || reviewed.iter().filter(|it| !it.declared).flat_map(|it| it.brings.iter().chain([&it.package]));
    result.iter().filter(move |it| {
        !it.declared
            && !undeclared().any(|known| (&known.name, &known.to) == (&it.package.name, &it.package.to))
    })
}

/// Only a conflict that dependencies may have caused is settled, so both sides must have changed some.
fn merge_manifest(kind: Manifest, base: &str, mine: &str, target: &str) -> Option<String> {
    let declared = kind.declared(base)?;
    if kind != Manifest::GoMod && (kind.declared(mine)? == declared || kind.declared(target)? == declared) {
        return None;
    }
    kind.carry(base, mine, target, Scope::Everything)
}

/// The target's lockfile, and in it each package that only the task changed.
fn npm_with_both(base: &str, mine: &str, target: &str) -> Option<String> {
    let [base, mine, mut both] =
        [base, mine, target].map(|text| serde_json::from_str(text).unwrap_or(Value::Null));
    let packages = both.get_mut("packages")?.as_object_mut()?;
    for (folder, entry) in mine["packages"].as_object()? {
        if packages.get(folder) == base["packages"].get(folder) {
            packages.insert(folder.clone(), entry.clone());
        }
    }
    // npm keeps the indentation that it finds.
    let indent = target.lines().nth(1)?.split('"').next()?;
    let formatter = serde_json::ser::PrettyFormatter::with_indent(indent.as_bytes());
    let mut text = Vec::new();
    serde::Serialize::serialize(&both, &mut serde_json::Serializer::with_formatter(&mut text, formatter))
        .ok()?;
    Some(format!("{}\n", String::from_utf8(text).ok()?).replace('\n', super::manifest::line_ending(target)))
}

/// The target's lockfile, with the versions that the task added in place of those that they replaced.
fn toml_with_both(base: &str, mine: &str, target: &str) -> Option<String> {
    let id = |entry: &Table| {
        ["name", "version"].map(|key| entry.get(key).and_then(|it| it.as_str()).map(str::to_owned))
    };
    let entries = |text: &str| {
        let file = text.parse::<DocumentMut>().ok()?;
        Some(Vec::from_iter(
            file.get("package").and_then(|it| it.as_array_of_tables()).cloned().unwrap_or_default(),
        ))
    };
    let (base, mine) = (BTreeSet::from_iter(entries(base)?.iter().map(id)), entries(mine)?);
    let mut both = target.parse::<DocumentMut>().ok()?;
    let packages = both.get_mut("package")?.as_array_of_tables_mut()?;
    let present = BTreeSet::from_iter(packages.iter().map(id));
    let added =
        Vec::from_iter(mine.iter().filter(|it| !base.contains(&id(it)) && !present.contains(&id(it))));
    let kept = BTreeSet::from_iter(mine.iter().map(id));
    packages.retain(|entry| {
        let is_replaced = added.iter().any(|it| id(it)[0] == id(entry)[0]) && base.contains(&id(entry));
        !is_replaced || kept.contains(&id(entry))
    });
    // Appended as text, since a table that is moved between documents keeps its old position.
    let mut appendix = DocumentMut::new();
    appendix.insert("package", toml_edit::Item::ArrayOfTables(added.into_iter().cloned().collect()));
    Some(format!("{both}{appendix}"))
}
