//! Marks the lines of a diff that the person has rejected in other tasks.

use std::collections::BTreeSet;

use muster_api::{ChangedLines, DiffFile, Hunk, RejectedElsewhere};
use muster_domain::rejected_lines::{self, LineDigest};
use rayon::prelude::*;

use crate::Result;
use crate::task::TaskHandle;

pub(super) async fn mark(task: &TaskHandle<'_>, files: &mut [DiffFile]) -> Result<()> {
    let (store, project) = (&task.engine.store, task.project.id);
    if !store.has_line_decisions(project).await? {
        return Ok(());
    }
    let written = files.iter_mut().filter(|file| !file.generated);
    let hunks = Vec::from_iter(written.flat_map(|file| &mut file.hunks));
    let changes: Vec<_> = hunks.par_iter().map(|hunk| new_lines_by_change(hunk)).collect();
    let wanted = BTreeSet::from_iter(changes.iter().flatten().flatten().map(|(_, digest)| digest));
    let rejections = store.line_rejections(project, task.key, &Vec::from_iter(wanted)).await?;

    for (hunk, changes) in hunks.into_iter().zip(&changes) {
        for (lines, rejection) in
            changes.iter().flat_map(|it| rejected_lines::runs(it, |line| rejections.get(line)))
        {
            hunk.rejected_elsewhere.push(RejectedElsewhere {
                line: *lines.start(),
                last_line: *lines.end(),
                task: rejection.task,
                title: rejection.title.clone(),
                reason: rejection.reason.clone(),
            });
        }
    }
    Ok(())
}

/// Of a hunk that the person once accepted, only the later edits count.
fn new_lines_by_change(hunk: &Hunk) -> Vec<Vec<(u32, LineDigest)>> {
    let new_lines = |it: &ChangedLines| rejected_lines::new_lines(&it.removed, &it.added, it.new_start);
    hunk.changes_to_read().iter().map(new_lines).collect()
}
