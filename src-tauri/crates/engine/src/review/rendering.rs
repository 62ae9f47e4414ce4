//! Renders the files of a comparison, all at once or a few at a time.

use std::collections::{HashMap, HashSet};

use muster_api::{DiffFile, DiffQuery, Hunk};
use muster_domain::RepoPath;
use muster_domain::actor::PERSON;
use muster_domain::change::FileChange;
use muster_domain::protection::Protection;

use super::sides::Sides;
use super::view::{self, Detail};
use super::{rejected_elsewhere, since};
use crate::Result;
use crate::task::TaskHandle;

/// About how many changed lines are rendered at a time, so that a huge diff's text is never all in memory twice.
const BATCH_LINES: u32 = 20_000;

pub(super) struct Renderer {
    pub sides: Sides,
    query: DiffQuery,
    /// The files that may be rendered.
    paths: HashSet<RepoPath>,
    marked_generated: HashSet<RepoPath>,
    protection: Protection,
}

impl Renderer {
    pub fn new(
        task: &TaskHandle<'_>,
        sides: Sides,
        query: DiffQuery,
        is_wanted: impl Fn(&RepoPath) -> bool,
    ) -> Result<Self> {
        let own = if is_since_review(&sides, &query) { sides.review.files() } else { &[] };
        let all = sides.changes.iter().chain(own).map(|file| &file.entries.path);
        let paths: HashSet<_> = all.filter(|path| is_wanted(path)).cloned().collect();
        let marked_generated = task.git(|git| git.marked_generated(&paths))?;
        // A broken muster.toml stops an agent's approval, but is no reason to hide a diff.
        let protection = task.config().unwrap_or_default().protection();
        Ok(Self { sides, query, paths, marked_generated, protection })
    }

    /// The files and their hunks, with no text.
    pub fn outline(&self, task: &TaskHandle<'_>) -> Result<Vec<DiffFile>> {
        self.render(task, &self.paths, Detail::Outline)
    }

    pub async fn all_files(&self, task: &TaskHandle<'_>) -> Result<Vec<DiffFile>> {
        self.files(task, &self.paths).await
    }

    pub async fn files(&self, task: &TaskHandle<'_>, paths: &HashSet<RepoPath>) -> Result<Vec<DiffFile>> {
        let mut files = self.lines(task, paths)?;
        rejected_elsewhere::mark(task, &mut files).await?;
        Ok(files)
    }

    /// Like [`Self::files`], without looking up what was rejected in other tasks.
    pub fn lines(&self, task: &TaskHandle<'_>, paths: &HashSet<RepoPath>) -> Result<Vec<DiffFile>> {
        let context = self.query.context.unwrap_or(view::CONTEXT_LINES);
        self.render(task, paths, Detail::Lines { context })
    }

    /// Cuts this renderer's `outline` into runs of files, in its order.
    pub fn batches(&self, outline: &[DiffFile]) -> Vec<HashSet<RepoPath>> {
        let by_name: HashMap<_, _> = self.paths.iter().map(|path| (path.to_string(), path)).collect();
        let mut batches = Vec::new();
        let (mut batch, mut lines) = (HashSet::new(), 0);
        for file in outline {
            batch.extend(by_name.get(&file.path).copied().cloned());
            lines += size_of_file(file);
            if lines >= BATCH_LINES {
                batches.push(std::mem::take(&mut batch));
                lines = 0;
            }
        }
        if !batch.is_empty() {
            batches.push(batch);
        }
        batches
    }

    fn render(
        &self,
        task: &TaskHandle<'_>,
        paths: &HashSet<RepoPath>,
        detail: Detail,
    ) -> Result<Vec<DiffFile>> {
        let Sides { changes, review, last_review, .. } = &self.sides;
        let render = |changes: &[FileChange]| -> Result<_> {
            let wanted = Vec::from_iter(changes.iter().filter(|file| paths.contains(&file.entries.path)));
            let decrypted = decrypt(task, &wanted)?;
            let shown =
                Vec::from_iter(wanted.iter().map(|file| decrypted.get(&file.entries.path).unwrap_or(file)));
            Ok(view::files(
                &shown,
                review,
                &self.marked_generated,
                &self.protection,
                &task.repo()?.reader,
                detail,
            ))
        };

        let is_person = task.actor().is_person();
        let mut files = render(changes)?;
        if is_since_review(&self.sides, &self.query) {
            // A hunk that is decided in this view stays in it.
            let is_owed = |hunk: &Hunk| is_person && (!hunk.is_read() || hunk.decided_in > *last_review);
            files = since::complete(files, render(review.files())?, is_owed);
        }
        if self.query.pending {
            let is_pending =
                |hunk: &Hunk| if is_person { !hunk.is_read() } else { hunk.decided_by.is_none() };
            files.retain_mut(|file| {
                file.hunks.retain(|hunk| hunk.decidable && is_pending(hunk));
                !file.hunks.is_empty()
            });
        }
        Ok(files)
    }
}

/// A file's removed and added lines. A hunk with none, such as a rename, counts as one.
pub(super) fn size_of_file(file: &DiffFile) -> u32 {
    file.hunks.iter().map(|hunk| (hunk.lines.old_lines + hunk.lines.new_lines).max(1)).sum()
}

fn is_since_review(sides: &Sides, query: &DiffQuery) -> bool {
    query.since_review && sides.from.is_some() && sides.is_newest
}

/// Decrypts files only for the person, since an agent's diff goes to its model's provider.
fn decrypt(task: &TaskHandle<'_>, files: &[&FileChange]) -> Result<HashMap<RepoPath, FileChange>> {
    if task.actor().name() != PERSON {
        return Ok(HashMap::new());
    }
    task.git(|git| {
        let decrypted = files.iter().filter_map(|file| git.decrypt(file));
        Ok(decrypted.map(|file| (file.entries.path.clone(), file)).collect())
    })
}
