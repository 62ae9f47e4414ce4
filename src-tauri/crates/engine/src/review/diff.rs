//! Showing a diff: the task's own, or the one between two of its revisions.

use muster_api::Hunk;
use muster_domain::review::{Dropped, Review};
use muster_domain::task::RevisionRecord;
use std::collections::HashMap;
use std::path::Path;

use muster_api::{Diff, DiffFile, DiffQuery, Warning, WarningKind};
use muster_domain::actor::PERSON;
use muster_domain::change::FileChange;
use muster_domain::{ObjectId, RepoPath, RevisionNumber};
use muster_git::Uncaptured;

use super::{marks, rejected_elsewhere, since, snapshot, view};
use crate::checks::audit;
use crate::task::LockedTask;
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn show(engine: &Engine, caller: &Caller, address: &TaskAddress, query: DiffQuery) -> Result<Diff> {
    build(&mut task::lock(engine, caller, address).await?, query).await
}

/// The same comparison in the form that `git apply` takes. It doesn't count as shown.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn patch(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    query: DiffQuery,
) -> Result<Vec<u8>> {
    if query.pending {
        return Err(Error::invalid(
            "a patch holds every hunk of its files",
            "Leave out `pending`, or name paths.",
        ));
    }
    let mut task = task::lock(engine, caller, address).await?;
    let Sides { old, to, .. } = sides(&mut task, &query).await?;
    let changes = task.repo()?.diff(&old, &to.content.tree)?;
    let mut paths = Vec::new();
    if !query.path.is_empty() {
        let wanted = changes.iter().filter(|file| is_wanted(&query, &file.entries.path));
        paths.extend(wanted.flat_map(|file| [&file.entries.path, file.entries.base_path()]));
        require_changes_in(&query.path, &paths)?;
    }
    let context = query.context.unwrap_or(view::CONTEXT_LINES);
    task.git(|git| git.patch_to_apply(&old, &to.content.tree, context, &paths))
}

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn read_blob(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    blob: &ObjectId,
) -> Result<Vec<u8>> {
    task::load(engine, caller, address).await?.git(|git| git.objects()?.blob(blob))
}

/// What a query compares, and the review that is laid over it.
struct Sides {
    /// The revision on the old side, if that is not the base.
    from: Option<RevisionNumber>,
    old: ObjectId,
    from_conflicts: Vec<String>,
    to: RevisionRecord,
    is_newest: bool,
    last_review: Option<RevisionNumber>,
    review: Review,
    uncaptured: Vec<Uncaptured>,
}

async fn sides(task: &mut LockedTask<'_>, query: &DiffQuery) -> Result<Sides> {
    if query.since_review && query.from.is_some() {
        return Err(Error::invalid("the diff has two starting points", "Ask for one of them."));
    }
    let (newest, review, uncaptured) = match snapshot::take_to_read(task).await? {
        Some(current) => current,
        None => {
            let newest = task.newest_revision().await?;
            let review = marks::review_of(task, &newest.content).await?;
            (newest, review, Vec::new())
        }
    };
    let last_review = task.engine.store.last_review(task.key, task.actor().name()).await?;
    let from =
        if query.since_review { last_review } else { query.from.filter(|it| *it != RevisionNumber::START) };
    let to = task.stored_revision(query.to.unwrap_or(newest.number)).await?;
    let (old, from_conflicts) = match from {
        Some(from) => rebased(task, from, &to.content.base).await?,
        None => (to.content.base.clone(), Vec::new()),
    };
    let is_newest = to.number == newest.number;
    Ok(Sides { from, old, from_conflicts, to, is_newest, last_review, review, uncaptured })
}

pub(crate) async fn build(task: &mut LockedTask<'_>, query: DiffQuery) -> Result<Diff> {
    let Sides { from, old, from_conflicts, to, is_newest, last_review, review, uncaptured } =
        sides(task, &query).await?;
    let changes = task.repo()?.diff(&old, &to.content.tree)?;
    let changed = changes.iter().chain(review.files()).map(|file| &file.entries.path);
    require_changes_in(
        &query.path,
        &Vec::from_iter(changed.chain(review.dropped().iter().map(Dropped::path))),
    )?;

    let is_person = task.actor().is_person();
    let mut files = render(task, &changes, &review, &query)?;
    if query.since_review && from.is_some() && is_newest {
        // A hunk that is decided in this view stays in it.
        let is_owed = |hunk: &Hunk| is_person && (!hunk.is_read() || hunk.decided_in > last_review);
        files = since::complete(files, render(task, review.files(), &review, &query)?, is_owed);
    }
    if query.pending {
        let is_pending = |hunk: &Hunk| if is_person { !hunk.is_read() } else { hunk.decided_by.is_none() };
        files.retain_mut(|file| {
            file.hunks.retain(|hunk| hunk.decidable && is_pending(hunk));
            !file.hunks.is_empty()
        });
    }
    rejected_elsewhere::mark(task, &mut files).await?;

    if is_newest && (query.since_review || from.is_none()) && !query.glance {
        let is_whole = from.is_none() && query.path.is_empty() && !query.pending;
        remember_shown(task, to.number, &files, is_whole).await?;
    }
    let listing = task.repo()?.dependencies(&to.content.base, &to.content.tree)?;
    Ok(Diff {
        revision: to.number,
        findings: audit::findings(task, &to.content).await?,
        base: to.content.base,
        tree: to.content.tree,
        from,
        includes_upstream: false,
        from_conflicts,
        last_review,
        counts: review.counts(),
        warnings: uncaptured.iter().map(warning).chain(listing.unreadable.iter().map(unreadable)).collect(),
        dependencies: listing.changes.clone(),
        files,
        dropped: review.dropped().iter().map(view::dropped).collect(),
    })
}

fn is_within(path: &RepoPath, file_or_folder: &str) -> bool {
    Path::new(&path.to_string()).starts_with(file_or_folder)
}

fn is_wanted(query: &DiffQuery, path: &RepoPath) -> bool {
    query.path.is_empty() || query.path.iter().any(|wanted| is_within(path, wanted))
}

/// A mistyped path must not look like a file with no changes.
fn require_changes_in(wanted: &[String], changed: &[&RepoPath]) -> Result<()> {
    match wanted.iter().find(|wanted| !changed.iter().any(|path| is_within(path, wanted))) {
        Some(path) => {
            Err(Error::invalid(format!("nothing has changed in {path}"), "Leave the path out to see all."))
        }
        None => Ok(()),
    }
}

fn render(
    task: &LockedTask<'_>,
    changes: &[FileChange],
    review: &Review,
    query: &DiffQuery,
) -> Result<Vec<DiffFile>> {
    let changes = Vec::from_iter(changes.iter().filter(|file| is_wanted(query, &file.entries.path)));
    let marked = task.git(|git| git.marked_generated(changes.iter().map(|file| &file.entries.path)))?;
    // A broken muster.toml stops an agent's approval, but is no reason to hide a diff.
    let protection = task.config().unwrap_or_default().protection();
    let decrypted = decrypt(task, &changes)?;
    let changes =
        Vec::from_iter(changes.iter().map(|file| decrypted.get(&file.entries.path).unwrap_or(file)));
    Ok(view::files(&changes, review, &marked, &protection, query.context.unwrap_or(view::CONTEXT_LINES)))
}

/// Decrypts files only for the person, since an agent's diff goes to its model's provider.
fn decrypt(task: &LockedTask<'_>, files: &[&FileChange]) -> Result<HashMap<RepoPath, FileChange>> {
    if task.actor().name() != PERSON {
        return Ok(HashMap::new());
    }
    task.git(|git| {
        let decrypted = files.iter().filter_map(|file| git.decrypt(file));
        Ok(decrypted.map(|file| (file.entries.path.clone(), file)).collect())
    })
}

/// A revision's tree on `base`, so that the target's own changes cancel out, and the files in which
/// that conflicts. Those have their markers, as after an update.
async fn rebased(
    task: &LockedTask<'_>,
    revision: RevisionNumber,
    base: &ObjectId,
) -> Result<(ObjectId, Vec<String>)> {
    let content = task.stored_revision(revision).await?.content;
    if content.base == *base {
        return Ok((content.tree, Vec::new()));
    }
    let (own, target) = ((&content.tree, "this task"), (base, task.target.as_str()));
    let (tree, conflicts) = task.git(|git| git.merge_with_markers(&content.base, own, target))?;
    Ok((tree, conflicts.iter().map(|file| file.path.to_string()).collect()))
}

/// Records the hunks that the actor was shown. A view that isn't `whole` adds to what was shown before.
async fn remember_shown(
    task: &LockedTask<'_>,
    revision: RevisionNumber,
    files: &[DiffFile],
    whole: bool,
) -> Result<()> {
    let (store, key, reader) = (&task.engine.store, task.key, task.actor().name());
    let before = store.shown_hunks(key, reader).await?;
    let mut hunks = before.clone().filter(|_| !whole).unwrap_or_default();
    hunks.extend(files.iter().flat_map(|file| &file.hunks).filter(|it| it.decidable).map(|it| it.id.clone()));
    if before.as_ref() != Some(&hunks) || store.last_shown(key, reader).await? != Some(revision) {
        let mut tx = store.begin().await?;
        tx.set_last_shown(key, reader, revision).await?;
        tx.set_shown_hunks(key, reader, &hunks).await?;
        tx.commit().await?;
    }
    Ok(())
}

fn warning(uncaptured: &Uncaptured) -> Warning {
    let (kind, path, state) = match uncaptured {
        Uncaptured::NestedRepository(path) => (
            WarningKind::NestedRepository,
            path,
            "is a git repository of its own, so its files are not in the diff",
        ),
        Uncaptured::SubmoduleWork(path) => {
            (WarningKind::Submodule, path, "has uncommitted work, which is not in the diff")
        }
        Uncaptured::Withheld(path) => (
            WarningKind::Withheld,
            path,
            "is withheld, as it was ignored, too large, or copied from your checkout",
        ),
    };
    Warning { kind, path: path.to_string(), message: format!("{path} {state}.") }
}

fn unreadable(path: &RepoPath) -> Warning {
    let message =
        format!("{path} can't be parsed, so the packages that it changes are not listed. Read its hunks.");
    Warning { kind: WarningKind::UnreadablePackages, path: path.to_string(), message }
}
