//! Reading a diff in parts: a summary, and then pages of files. None of it counts as shown.

use std::collections::{BTreeMap, HashSet};

use muster_api::{DiffFile, DiffPage, DiffPageQuery, DiffQuery, DiffScope, DiffSummary, FileSummary};
use muster_domain::RepoPath;
use muster_domain::mark::Decision;

use super::rendering::{Renderer, size_of_file};
use super::sides::Sides;
use super::{aids, view};
use crate::{Caller, Engine, Result, TaskAddress, task};

/// A diff with no more removed and added lines than this comes whole with its summary.
const SMALL_DIFF_LINES: u32 = 10_000;

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn summary(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    scope: DiffScope,
) -> Result<DiffSummary> {
    let query = DiffQuery::from(scope);
    let mut task = task::lock(engine, caller, address).await?;
    let sides = Sides::now(&mut task, &query).await?;
    let task = task.unlock();

    let mut diff = sides.head(&task).await?;
    let mut aids = None;
    if scope == DiffScope::default() {
        aids = aids::if_known(&task, &sides.to, &sides.review).await?;
    }
    let renderer = Renderer::new(&task, sides, query, |_| true)?;
    let outline = renderer.outline(&task)?;
    if outline.iter().map(size_of_file).sum::<u32>() > SMALL_DIFF_LINES {
        return Ok(DiffSummary { diff, files: outline.into_iter().map(summarise).collect(), aids });
    }
    diff.files = renderer.all_files(&task).await?;
    Ok(DiffSummary { diff, files: Vec::new(), aids })
}

/// It takes no snapshot and no lock.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn page(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    scope: DiffScope,
    page: DiffPageQuery,
) -> Result<DiffPage> {
    let query = DiffQuery::from(scope);
    let task = task::load(engine, caller, address).await?;
    let sides = Sides::at(&task, &query, page.revision).await?;
    let wanted: HashSet<_> = page.path.iter().map(|path| RepoPath::from_display(path)).collect();
    let renderer = Renderer::new(&task, sides, query, |path| wanted.contains(path))?;
    let Sides { from, review, .. } = &renderer.sides;
    Ok(DiffPage {
        from: *from,
        counts: review.counts(),
        dropped: review.dropped().iter().map(view::dropped).collect(),
        files: renderer.all_files(&task).await?,
    })
}

fn summarise(DiffFile { path, status, generated, hunks, .. }: DiffFile) -> FileSummary {
    // Between two revisions, several changes may show one hunk.
    let distinct: BTreeMap<_, _> = hunks.iter().map(|hunk| (&hunk.id.0, hunk)).collect();
    let decidable = || distinct.values().filter(|hunk| hunk.decidable);
    let decided = |decision| {
        decidable().filter(|it| it.is_read() && it.decision == decision).map(|it| it.id.clone()).collect()
    };
    FileSummary {
        path,
        status,
        generated,
        additions: hunks.iter().map(|hunk| hunk.lines.new_lines).sum(),
        deletions: hunks.iter().map(|hunk| hunk.lines.old_lines).sum(),
        hunks: distinct.len() as u32,
        decidable: decidable().count() as u32,
        accepted: decided(Decision::Accepted),
        rejected: decided(Decision::Rejected),
    }
}
