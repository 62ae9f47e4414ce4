//! Records which hunks each reader has been shown. A group decision covers no others.

use std::collections::HashSet;

use muster_api::{DiffFile, ShownHunks};
use muster_domain::{HunkId, RevisionNumber};

use crate::task::LockedTask;
use crate::{Caller, Engine, Result, TaskAddress, task};

/// For a client that reads the diff in parts, and so says itself what its reader has seen.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn add(engine: &Engine, caller: &Caller, address: &TaskAddress, shown: ShownHunks) -> Result<()> {
    let task = task::lock(engine, caller, address).await?;
    let (key, reader) = (task.key, task.actor().name());
    let revision = task.stored_revision(shown.revision).await?.number;
    // Two windows may report in either order.
    let revision = engine.store.last_shown(key, reader).await?.map_or(revision, |last| last.max(revision));

    let before = engine.store.shown_hunks(key, reader).await?;
    let known: HashSet<_> = before.iter().flatten().chain(&shown.hunks).collect();
    let newest = task.newest_revision().await?.content;
    let files = task.repo()?.diff(&newest.base, &newest.tree)?;
    let ids = files.iter().flat_map(|file| file.hunks.iter()).map(|hunk| &hunk.id);
    let hunks = ids.filter(|id| known.contains(id)).cloned().collect();
    store(&task, revision, before.as_ref(), &hunks).await
}

/// Records the hunks of `files`. A view that isn't `whole` adds to what was shown before.
pub(super) async fn remember(
    task: &LockedTask<'_>,
    revision: RevisionNumber,
    files: &[DiffFile],
    whole: bool,
) -> Result<()> {
    let before = task.engine.store.shown_hunks(task.key, task.actor().name()).await?;
    let mut hunks = before.clone().filter(|_| !whole).unwrap_or_default();
    hunks.extend(files.iter().flat_map(|file| &file.hunks).filter(|it| it.decidable).map(|it| it.id.clone()));
    store(task, revision, before.as_ref(), &hunks).await
}

async fn store(
    task: &LockedTask<'_>,
    revision: RevisionNumber,
    before: Option<&HashSet<HunkId>>,
    hunks: &HashSet<HunkId>,
) -> Result<()> {
    let (store, key, reader) = (&task.engine.store, task.key, task.actor().name());
    if before != Some(hunks) || store.last_shown(key, reader).await? != Some(revision) {
        let mut tx = store.begin().await?;
        tx.set_last_shown(key, reader, revision).await?;
        tx.set_shown_hunks(key, reader, hunks).await?;
        tx.commit().await?;
    }
    Ok(())
}
