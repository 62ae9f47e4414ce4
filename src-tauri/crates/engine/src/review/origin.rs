//! Finds the revision, and the agent's turn, that wrote a hunk.

use muster_api::HunkOrigin;
use muster_domain::change::read_changes;
use muster_domain::edit::Edit;
use muster_domain::lifecycle::Content;
use muster_domain::review::Reviewed;
use muster_domain::{HunkId, RevisionNumber};
use muster_git::Repository;
use muster_store::RevisionRecord;

use super::decide::named;
use crate::{Caller, Engine, Error, Result, TaskAddress};

impl Engine {
    pub async fn hunk_origin(
        &self,
        caller: &Caller,
        address: &TaskAddress,
        id: HunkId,
    ) -> Result<HunkOrigin> {
        let task = self.load(caller, address).await?;
        let review = task.review_of(&task.newest_revision().await?.content).await?;
        let hunk = named(&review, std::slice::from_ref(&id))?[0];

        let (mut arrivals, mut was_there) = (Vec::new(), false);
        for revision in self.store.revisions(task.record.key).await? {
            let is_there = revision.number != RevisionNumber::START
                && task.git(|git| holds(git, &revision.content, &hunk))?;
            if is_there && !was_there {
                arrivals.push(revision);
            }
            was_there = is_there;
        }
        // An undo brings a hunk back, but it was the agent who wrote it.
        let origin = arrivals.iter().rfind(|revision| revision.turn.is_some()).or(arrivals.last());
        let RevisionRecord { number, author, turn, .. } = origin.ok_or(Error::UnknownHunk(id))?.clone();
        Ok(HunkOrigin { revision: number, author, turn })
    }
}

/// On another base a hunk has another identity, so there it is known by its lines.
fn holds(git: &Repository, content: &Content, wanted: &Reviewed) -> muster_git::Result<bool> {
    let mut entries = git.compare(&content.base, &content.tree)?;
    entries.retain(|entry| entry.base_path().is_within(wanted.file.entries.base_path()));
    let files = read_changes(entries, &git.objects()?)?;
    Ok(files.iter().any(|file| {
        file.hunks.iter().any(|hunk| match (&hunk.edit, &wanted.hunk.edit) {
            (Edit::Lines { blob, .. }, Edit::Lines { blob: today, .. }) if blob != today => {
                file.removed(hunk) == wanted.file.removed(wanted.hunk)
                    && file.added(hunk) == wanted.file.added(wanted.hunk)
            }
            (then, now) => then == now,
        })
    }))
}
