//! Finds conflict markers that an update has left in the work.

use muster_domain::conflict::Conflict;
use muster_domain::lifecycle::Changeset;
use muster_domain::text::Text;

use crate::task::TaskHandle;
use crate::{Error, Result};

pub(crate) fn require_no_open_conflict(task: &TaskHandle<'_>, content: &Changeset) -> Result<()> {
    let open: Vec<_> = task.merge.conflicts.iter().filter(|it| it.is_open()).collect();
    let mut marked = Vec::new();
    for conflict in &open {
        if leftover_marker(task, conflict, content)?.is_some() {
            marked.push(conflict.path.to_string());
        }
    }
    if open.is_empty() {
        Ok(())
    } else if marked.len() == open.len() {
        Err(Error::ConflictMarkers(marked))
    } else {
        Err(Error::OpenConflicts(open.iter().map(|conflict| conflict.path.clone()).collect()))
    }
}

/// The number of a line in `content` that still holds one of this conflict's markers.
pub(crate) fn leftover_marker(
    task: &TaskHandle<'_>,
    conflict: &Conflict,
    content: &Changeset,
) -> Result<Option<u32>> {
    let Some(text) = changed_text(task, conflict, content)? else { return Ok(None) };
    Ok(task.git(|git| conflict.marked_file(&git.objects()?))?.and_then(|file| file.leftover(&text)))
}

/// `None` if the file can't hold markers: it never had any, or it is now the same as the target's.
pub(crate) fn changed_text(
    task: &TaskHandle<'_>,
    conflict: &Conflict,
    content: &Changeset,
) -> Result<Option<Text>> {
    if conflict.markers.is_none() {
        return Ok(None);
    }
    let files = task.repo()?.diff(&content.base, &content.tree)?;
    Ok(files.iter().find(|file| file.entries.path == conflict.path).map(|file| file.new_text.clone()))
}
