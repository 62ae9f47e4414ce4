//! Compares two tasks' edits of one file by their lines. Each version is diffed once, however many others it meets.

use std::sync::Arc;

use muster_domain::change::{EntryChange, entry_text};
use muster_domain::edit::Entry;
use muster_domain::overlap::Replacements;
use muster_domain::packages::{Manifest, settle};
use muster_domain::text::LineEdit;
use muster_domain::{Contents, ObjectId};
use muster_git::{Objects, Result};

use super::memo::Memo;

pub(super) enum Outcome {
    Clean,
    Conflict,
    /// Only a merge by git can tell, as for a file that may have been renamed.
    Unknown,
}

/// How one version of a file differs from another.
struct Difference {
    edits: Vec<LineEdit>,
    replacements: Replacements,
}

#[derive(Default)]
pub(super) struct LineAnswers {
    /// By the old blob, if there is one, and the new. `None` for a binary.
    differences: Memo<(Option<ObjectId>, ObjectId), Option<Arc<Difference>>>,
    /// By the base's blob and the two others.
    merging_manifests: Memo<[ObjectId; 3], bool>,
}

impl LineAnswers {
    pub fn forget_unused(&mut self) {
        self.differences.forget_unused();
        self.merging_manifests.forget_unused();
    }

    /// `at_tip` is what the target has now. It matters only if the two began from different versions.
    pub fn compare(
        &mut self,
        objects: &Objects,
        [a, b]: [&EntryChange; 2],
        at_tip: Option<&Entry>,
    ) -> Result<Outcome> {
        let are_files = [&a.old, &a.new, &b.old, &b.new].into_iter().flatten().all(|it| it.mode.is_file());
        let (Some(new_a), Some(new_b), true) = (&a.new, &b.new, are_files) else {
            return Ok(Outcome::Unknown);
        };
        if a.old.is_none() && b.old.is_none() && new_a.mode != new_b.mode {
            return Ok(Outcome::Conflict);
        }
        if new_a.object == new_b.object {
            return Ok(Outcome::Clean);
        }
        let (Some(of_a), Some(of_b)) = (
            self.difference(objects, a.old.as_ref(), new_a)?,
            self.difference(objects, b.old.as_ref(), new_b)?,
        ) else {
            let changes_bytes =
                |it: &EntryChange, new: &Entry| it.old.as_ref().is_none_or(|old| old.object != new.object);
            let is_conflict = a.old == b.old && changes_bytes(a, new_a) && changes_bytes(b, new_b);
            return Ok(if is_conflict { Outcome::Conflict } else { Outcome::Unknown });
        };

        let is_conflict = if a.old == b.old {
            of_a.replacements.conflict_with(&of_b.replacements)
        } else {
            match (self.on_tip(objects, a, &of_a, at_tip)?, self.on_tip(objects, b, &of_b, at_tip)?) {
                (Some(a), Some(b)) => a.conflict_with(&b),
                _ => return Ok(Outcome::Unknown),
            }
        };
        if !is_conflict {
            return Ok(Outcome::Clean);
        }
        if Manifest::of(&a.path).is_none() {
            return Ok(Outcome::Conflict);
        }
        let Some(base) = a.old.as_ref().filter(|_| a.old == b.old) else { return Ok(Outcome::Unknown) };
        let blobs = [&base.object, &new_a.object, &new_b.object];
        let merges = || settle::merges_as_manifest(&a.path, blobs, objects);
        let is_merged = self.merging_manifests.get_or(blobs.map(ObjectId::clone), merges)?;
        Ok(if is_merged { Outcome::Clean } else { Outcome::Conflict })
    }

    /// `None` unless the file was text when the change began, and the target still has it so.
    fn on_tip(
        &mut self,
        objects: &Objects,
        change: &EntryChange,
        own: &Difference,
        at_tip: Option<&Entry>,
    ) -> Result<Option<Replacements>> {
        let (Some(old), Some(at_tip)) = (&change.old, at_tip.filter(|it| it.mode.is_file())) else {
            return Ok(None);
        };
        let upstream = self.difference(objects, Some(old), at_tip)?;
        Ok(upstream.map(|upstream| own.replacements.carried_through(&upstream.edits)))
    }

    fn difference(
        &mut self,
        objects: &Objects,
        old: Option<&Entry>,
        new: &Entry,
    ) -> Result<Option<Arc<Difference>>> {
        self.differences.get_or((old.map(|it| it.object.clone()), new.object.clone()), || {
            let (Some(old), Some(new)) = (entry_text(old, objects)?, entry_text(Some(new), objects)?) else {
                return Ok(None);
            };
            let edits = objects.line_edits(old.bytes(), new.bytes())?;
            Ok(Some(Arc::new(Difference { replacements: Replacements::new(&edits, &new), edits })))
        })
    }
}
