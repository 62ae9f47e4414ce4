//! Finds the revision, and the agent's turn, that wrote a hunk.

use muster_api::HunkOrigin;
use muster_domain::change::read_changes;
use muster_domain::edit::Edit;
use muster_domain::lifecycle::Changeset;
use muster_domain::review::Reviewed;
use muster_domain::task::RevisionRecord;
use muster_domain::{HunkId, RevisionNumber};
use muster_git::Repository;

use super::decisions::named;
use super::marks;
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn of_hunk(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    id: HunkId,
) -> Result<HunkOrigin> {
    let task = task::load(engine, caller, address).await?;
    let review = marks::review_of(&task, &task.newest_revision().await?.content).await?;
    let hunk = named(&review, std::slice::from_ref(&id))?[0];

    let mut arrivals = Vec::new();
    let mut was_there = false;
    for revision in engine.store.revisions(task.key).await? {
        let is_there = revision.number != RevisionNumber::START
            && task.git(|git| holds(git, &revision.content, &hunk))?;
        if is_there && !was_there {
            arrivals.push(revision);
        }
        was_there = is_there;
    }
    // Prefer a revision from an agent's turn: an undo may bring a hunk back, but the agent wrote it.
    let origin = arrivals.iter().rfind(|revision| revision.turn.is_some()).or(arrivals.last());
    let RevisionRecord { number, author, turn, .. } = origin.ok_or(Error::UnknownHunk(id))?.clone();
    let own_turn = turn.map(|turn| task.teamwork.shifts.own_turn(turn));
    Ok(HunkOrigin { revision: number, author, turn, own_turn })
}

/// Whether `content` has the hunk. On another base a hunk has another id, so there it is matched by its lines.
fn holds(git: &Repository, content: &Changeset, wanted: &Reviewed) -> muster_git::Result<bool> {
    let mut entries = git.compare(&content.base, &content.tree)?;
    entries.retain(|entry| entry.base_path().is_within(wanted.file.entries.base_path()));
    let files = read_changes(entries, &git.objects()?)?;
    Ok(files.iter().any(|file| {
        file.hunks.iter().any(|hunk| match (&hunk.edit, &wanted.hunk.edit) {
            (Edit::Lines { blob, .. }, Edit::Lines { blob: today, .. }) if blob != today => {
                hunk.removed == wanted.hunk.removed && file.added(hunk) == wanted.file.added(wanted.hunk)
            }
            (then, now) => then == now,
        })
    }))
}
