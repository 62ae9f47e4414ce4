//! Showing a whole diff: the task's own, or the one between two of its revisions.

use std::collections::HashSet;
use std::path::Path;

use muster_api::{Diff, DiffFile, DiffQuery};
use muster_domain::review::Dropped;
use muster_domain::{ObjectId, RepoPath};

use super::rendering::Renderer;
use super::sides::Sides;
use super::{shown, view};
use crate::task::{LockedTask, TaskHandle};
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn show(engine: &Engine, caller: &Caller, address: &TaskAddress, query: DiffQuery) -> Result<Diff> {
    build(&mut task::lock(engine, caller, address).await?, query).await
}

/// Like [`show`], for an answer that is sent as it is made. The diff has no files: they come from the batches.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn show_in_batches<'e>(
    engine: &'e Engine,
    caller: &Caller,
    address: &TaskAddress,
    query: DiffQuery,
) -> Result<(Diff, FileBatches<'e>)> {
    let mut task = task::lock(engine, caller, address).await?;
    let renderer = renderer_for(&mut task, &query).await?;
    let head = renderer.sides.head(&task).await?;
    let outline = renderer.outline(&task)?;
    count_as_shown(&task, &renderer.sides, &query, &outline).await?;
    let batches = renderer.batches(&outline).into_iter();
    Ok((head, FileBatches { task: task.unlock(), renderer, batches }))
}

/// A diff's files, in order. It holds no lock, so a slow reader delays nobody.
pub struct FileBatches<'e> {
    task: TaskHandle<'e>,
    renderer: Renderer,
    batches: std::vec::IntoIter<HashSet<RepoPath>>,
}

impl FileBatches<'_> {
    pub async fn next(&mut self) -> Result<Option<Vec<DiffFile>>> {
        match self.batches.next() {
            Some(paths) => self.renderer.files(&self.task, &paths).await.map(Some),
            None => Ok(None),
        }
    }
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
    let Sides { old, to, changes, .. } = Sides::now(&mut task, &query).await?;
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

pub(crate) async fn build(task: &mut LockedTask<'_>, query: DiffQuery) -> Result<Diff> {
    let renderer = renderer_for(task, &query).await?;
    let files = renderer.all_files(task).await?;
    count_as_shown(task, &renderer.sides, &query, &files).await?;
    Ok(Diff { files, ..renderer.sides.head(task).await? })
}

async fn renderer_for(task: &mut LockedTask<'_>, query: &DiffQuery) -> Result<Renderer> {
    let sides = Sides::now(task, query).await?;
    let changed = sides.changes.iter().chain(sides.review.files()).map(|file| &file.entries.path);
    let dropped = sides.review.dropped().iter().map(Dropped::path);
    require_changes_in(&query.path, &Vec::from_iter(changed.chain(dropped)))?;
    Renderer::new(task, sides, query.clone(), |path| is_wanted(query, path))
}

async fn count_as_shown(
    task: &LockedTask<'_>,
    Sides { from, to, is_newest, .. }: &Sides,
    query: &DiffQuery,
    files: &[DiffFile],
) -> Result<()> {
    if *is_newest && (query.since_review || from.is_none()) && !query.glance {
        let is_whole = from.is_none() && query.path.is_empty() && !query.pending;
        shown::remember(task, to.number, files, is_whole).await?;
    }
    Ok(())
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
