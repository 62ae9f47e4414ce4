//! Lays the recorded decisions over a diff, carrying them across any rebase in between.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

use muster_domain::change::{EntryChange, entry_text};
use muster_domain::lifecycle::Content;
use muster_domain::mark::{Mark, Upstream};
use muster_domain::review::Review;
use muster_domain::{Contents, ObjectId, RepoPath};
use muster_git::{Objects, Repository};

use crate::Result;
use crate::task::TaskHandle;

impl<Hold> TaskHandle<'_, Hold> {
    pub async fn review_of(&self, content: &Content) -> Result<Review> {
        self.review_with(content, self.engine.store.marks(self.record.key).await?)
    }

    /// The review as it will be once `new` are stored.
    pub(super) async fn review_adding(&self, content: &Content, new: &[Mark]) -> Result<Review> {
        let mut marks = self.engine.store.marks(self.record.key).await?;
        marks.extend_from_slice(new);
        self.review_with(content, marks)
    }

    pub fn review_with(&self, content: &Content, marks: Vec<Mark>) -> Result<Review> {
        let files = self.repo()?.diff(&content.base, &content.tree)?;
        self.git(|git| {
            let objects = git.objects()?;
            Review::new(files, onto(&content.base, marks, git, &objects)?, &objects)
        })
    }
}

/// The marks that still apply on `base`, in their order.
fn onto(
    base: &ObjectId,
    marks: Vec<Mark>,
    git: &Repository,
    objects: &Objects,
) -> muster_git::Result<Vec<Mark>> {
    let mut by_old_base = HashMap::<ObjectId, HashMap<RepoPath, Option<Upstream>>>::new();
    for mark in marks.iter().filter(|mark| mark.base != *base) {
        if let Slot::Vacant(slot) = by_old_base.entry(mark.base.clone()) {
            let changes = git.compare(&mark.base, base)?.into_iter();
            let marked = changes.filter(|change| marks.iter().any(|it| it.edit.path() == change.base_path()));
            let upstream = marked.map(|change| Ok((change.base_path().clone(), upstream(change, objects)?)));
            slot.insert(upstream.collect::<muster_git::Result<_>>()?);
        }
    }
    let carried = |mark: Mark| match by_old_base.get(&mark.base).and_then(|it| it.get(mark.edit.path())) {
        Some(upstream) => mark.rebased(upstream.as_ref()?),
        None => Some(mark),
    };
    Ok(marks.into_iter().filter_map(carried).collect())
}

/// `None` for a file that came, went, or has no lines to follow.
fn upstream(change: EntryChange, objects: &Objects) -> muster_git::Result<Option<Upstream>> {
    let (Some(old), Some(new)) = (change.old, change.new) else { return Ok(None) };
    let edits = if old.object == new.object {
        Vec::new()
    } else {
        match entry_text(Some(&old), objects)?.zip(entry_text(Some(&new), objects)?) {
            Some((before, after)) => objects.line_edits(before.bytes(), after.bytes())?,
            None => return Ok(None),
        }
    };
    Ok(Some(Upstream { path: change.path, blob: new.object, edits }))
}
