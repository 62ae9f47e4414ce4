//! The edits to a task's tree that bring dropped changes back, and leave its other hunks as they are.

use std::collections::{BTreeMap, HashSet};

use super::Dropped;
use super::acceptance::Footing;
use crate::change::{Contents, FileChange};
use crate::edit::{Edit, Entry, Mode};
use crate::review::Review;
use crate::takeout::TreeEdit;
use crate::text::LineRange;
use crate::{ObjectId, RepoPath};

/// A file as it is being put together.
struct File {
    path: RepoPath,
    /// `None` deletes it.
    entry: Option<Entry>,
    /// If set, this content replaces the entry's blob.
    bytes: Option<Vec<u8>>,
}

/// `entry_in` gives what a commit has at a path, and `base` is that of the review.
pub fn put_back<C: Contents>(
    review: &Review,
    chosen: &[&Dropped],
    base: &ObjectId,
    entry_in: impl Fn(&ObjectId, &RepoPath) -> Result<Option<Entry>, C::Error>,
    contents: &C,
) -> Result<Vec<TreeEdit>, C::Error> {
    let mut by_path = BTreeMap::<_, Vec<&Dropped>>::new();
    for &dropped in chosen {
        by_path.entry(dropped.path()).or_default().push(dropped);
    }
    let mut edits = Vec::new();
    for (path, all) in by_path {
        let change = review.files().iter().find(|file| file.entries.base_path() == path);
        let now_at = change.map_or(path, |it| &it.entries.path);
        let entry = match change.and_then(|it| it.entries.new.clone()) {
            Some(entry) => Some(entry),
            None => entry_in(base, path)?,
        };
        let mut file = File { path: now_at.clone(), entry, bytes: None };
        let mut lines = Vec::new();
        let mut mode = None;
        for dropped in one_for_each_region(all) {
            let own = &dropped.acceptance;
            if file.entry.is_none()
                || (own.footing == Footing::File && matches!(own.edit, Edit::Lines { .. }))
            {
                file.entry = entry_in(&own.mark.base, own.mark.edit.path())?;
            }
            match &own.edit {
                Edit::Lines { .. } if own.footing == Footing::File => {
                    file.bytes = Some(accepted_text(dropped, None, contents)?);
                }
                Edit::Lines { blob, range, .. } => lines.push(match own.footing {
                    _ if own.adds_where_target_does() => {
                        (blob, LineRange::new(range.end, range.end), own.added().to_vec())
                    }
                    Footing::Lines(region) => (blob, *range, accepted_text(dropped, Some(region), contents)?),
                    _ => (blob, *range, own.added().to_vec()),
                }),
                Edit::Content { old, new, .. } => {
                    // If both sides are regular files, a mode change is a separate hunk, so keep the current mode.
                    if [old, new, &file.entry]
                        .iter()
                        .all(|it| it.as_ref().is_some_and(|it| it.mode.is_file()))
                    {
                        mode = mode.or(file.entry.as_ref().map(|it| it.mode));
                    }
                    file.entry = new.clone();
                    file.bytes = own.part.clone();
                }
                Edit::Mode { new, .. } => mode = Some(*new),
                Edit::Rename { to, .. } => {
                    // The file may have been copied back, and worked on under its new name.
                    let copy = review.files().iter().find(|it| it.entries.path == *to);
                    file.entry = copy.and_then(|it| it.entries.new.clone()).or(file.entry);
                    file.path = to.clone();
                }
                Edit::Swap { members, .. } => {
                    file.entry = None;
                    edits.extend(members.iter().filter_map(redo_member));
                }
            }
        }
        if let Some(&(blob, ..)) = lines.first() {
            let text = contents.text(blob)?.unwrap_or_default();
            let restored = lines.into_iter().map(|(_, range, bytes)| (range, bytes)).collect();
            file.bytes = Some(text.splice(text.all_lines(), &among_hunks(restored, change)));
            mode =
                mode.or(file.entry.as_ref().map(|it| if it.mode.is_file() { it.mode } else { Mode::File }));
        }
        edits.push(TreeEdit::Remove(now_at.clone()));
        if let Some(entry) = file.entry {
            let mode = mode.unwrap_or(entry.mode);
            edits.push(match file.bytes {
                Some(bytes) => TreeEdit::Write(file.path, mode, bytes),
                None => TreeEdit::Put(file.path, Entry { mode, ..entry }),
            });
        }
    }
    Ok(edits)
}

/// Putting one edit back into lines that the target has rewritten puts its siblings there back too, so one is enough.
fn one_for_each_region(mut all: Vec<&Dropped>) -> Vec<&Dropped> {
    let mut regions = HashSet::new();
    all.retain(|it| {
        let own = &it.acceptance;
        !own.is_in_rewritten_lines() || own.adds_where_target_does() || regions.insert(own.edit.range())
    });
    all
}

/// A region of the file, or all of it, as it read with the accepted edits and without the target's.
fn accepted_text<C: Contents>(
    dropped: &Dropped,
    region: Option<LineRange>,
    contents: &C,
) -> Result<Vec<u8>, C::Error> {
    let Edit::Lines { blob, .. } = &dropped.mark().edit else { return Ok(Vec::new()) };
    let text = contents.text(blob)?.unwrap_or_default();
    let region = region.unwrap_or(text.all_lines());
    let own = &dropped.acceptance;
    let displaced = [own].into_iter().chain(dropped.displaced.iter().filter(|it| it.is_sibling_of(own)));
    let within = displaced.map(|it| (it.mark.edit.range(), it.added().to_vec()));
    Ok(text.splice(region, &apart(within.filter(|(range, _)| region.union(*range) == region))))
}

/// `restored`, plus the file's hunks that don't overlap it.
fn among_hunks(restored: Vec<(LineRange, Vec<u8>)>, file: Option<&FileChange>) -> Vec<(LineRange, Vec<u8>)> {
    let hunks = file.iter().flat_map(|file| file.hunks.iter()).filter_map(|hunk| match &hunk.edit {
        Edit::Lines { range, added, .. } => Some((*range, added.clone())),
        _ => None,
    });
    apart(restored.into_iter().chain(hunks))
}

/// Sorts the replacements by line. Of two that overlap, the one given first is kept.
fn apart(replacements: impl Iterator<Item = (LineRange, Vec<u8>)>) -> Vec<(LineRange, Vec<u8>)> {
    let mut kept = BTreeMap::<LineRange, Vec<u8>>::new();
    for (range, bytes) in replacements {
        // Those that are kept are apart, so only one beside it can overlap it.
        let mut beside = kept.range(..range).next_back().into_iter().chain(kept.range(range..).next());
        if !beside.any(|(other, _)| other.overlaps(range)) {
            kept.insert(range, bytes);
        }
    }
    Vec::from_iter(kept)
}

fn redo_member(member: &Edit) -> Option<TreeEdit> {
    let Edit::Content { path, new, .. } = member else { return None };
    Some(TreeEdit::set(path.clone(), new.clone()))
}
