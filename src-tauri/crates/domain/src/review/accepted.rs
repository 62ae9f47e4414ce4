//! Finds, for a hunk that was edited after the person accepted it, the version they accepted.

use std::collections::{BTreeMap, BTreeSet};

use super::nearby::EditIndex;

use crate::change::{Contents, FileChange, Hunk, entry_text};
use crate::comparison::Comparison;
use crate::edit::{Edit, Entry};
use crate::mark::{Decision, Mark};
use crate::text::{LineRange, Text};
use crate::{HunkId, RevisionNumber};

#[derive(Debug)]
pub struct AcceptedVersion {
    pub revision: RevisionNumber,
    /// For lines, the part of the base that the hunk and the edits that it replaced cover together.
    pub region: LineRange,
    /// For a whole file, the accepted one.
    pub entry: Option<Entry>,
    /// From the accepted text to today's; `None` if either is binary.
    pub comparison: Option<Comparison>,
}

/// `marks` are those on the file's path, newest first.
pub fn versions<C: Contents>(
    file: &FileChange,
    marks: &[Mark],
    contents: &C,
) -> Result<Vec<(HunkId, AcceptedVersion)>, C::Error> {
    let accepted = marks.iter().filter(|mark| mark.is_by_person() && mark.decision == Decision::Accepted);
    let gone: Vec<&Mark> = accepted.filter(|mark| !file.has_edit(&mark.edit)).collect();
    let mut versions = Vec::new();
    for (index, replaced) in replaced_lines(file, &gone) {
        let hunk = &file.hunks[index];
        versions.push((hunk.id.clone(), lines_version(file, hunk, replaced, contents)?));
    }
    for hunk in file.hunks.iter() {
        versions.extend(file_version(file, hunk, &gone, contents)?.map(|version| (hunk.id.clone(), version)));
    }
    Ok(versions)
}

struct Replaced<'a> {
    mark: &'a Mark,
    range: LineRange,
    added: &'a [u8],
}

/// Assigns each accepted edit that is gone to the one hunk now in its place. If several hunks are there, it is assigned
/// to none, and they are all shown against the base.
fn replaced_lines<'a>(file: &FileChange, gone: &[&'a Mark]) -> BTreeMap<usize, Vec<Replaced<'a>>> {
    let base_blob = file.entries.old.as_ref().map(|entry| &entry.object);
    let hunks = EditIndex::new(file.hunks.iter().map(|hunk| &hunk.edit));
    let mut claimed = BTreeSet::<LineRange>::new();
    let mut by_hunk = BTreeMap::<usize, Vec<Replaced>>::new();
    for &mark in gone {
        let Edit::Lines { blob, range, added, .. } = &mark.edit else { continue };
        // Claimed ranges are apart, so only the last that starts by this one's end can touch it.
        let nearest = claimed.range(..=LineRange::new(range.end, u32::MAX)).next_back();
        if Some(blob) != base_blob || nearest.is_some_and(|newer| newer.touches(*range)) {
            continue;
        }
        claimed.insert(*range);
        let mut successors = hunks.touching(Some(*range));
        successors.retain(|index| file.hunks[*index].edit.lines().is_some());
        if let [index] = successors[..] {
            by_hunk.entry(index).or_default().push(Replaced { mark, range: *range, added });
        }
    }
    by_hunk
}

fn lines_version<C: Contents>(
    file: &FileChange,
    hunk: &Hunk,
    mut replaced: Vec<Replaced>,
    contents: &C,
) -> Result<AcceptedVersion, C::Error> {
    let revision = replaced[0].mark.revision;
    replaced.sort_by_key(|edit| edit.range);
    let region = replaced.iter().fold(hunk.span.old, |region, edit| region.union(edit.range));
    let replacements: Vec<_> = replaced.iter().map(|edit| (edit.range, edit.added)).collect();
    let before = file.old_text().splice(region, &replacements);
    let after = file.old_text().splice(region, &[(hunk.span.old, file.added(hunk))]);
    let comparison = Comparison {
        edits: contents.line_edits(&before, &after)?,
        before: Text::new(&before),
        after: Text::new(&after),
        old_offset: region.start,
        new_offset: hunk.span.new.start - (hunk.span.old.start - region.start),
    };
    Ok(AcceptedVersion { revision, region, entry: None, comparison: Some(comparison) })
}

fn file_version<C: Contents>(
    file: &FileChange,
    hunk: &Hunk,
    gone: &[&Mark],
    contents: &C,
) -> Result<Option<AcceptedVersion>, C::Error> {
    let Edit::Content { old, new: Some(_), .. } = &hunk.edit else { return Ok(None) };
    let newest = gone.iter().find_map(|mark| match &mark.edit {
        Edit::Content { old: then, new: Some(entry), .. } if then == old => Some((mark, entry)),
        _ => None,
    });
    let Some((mark, entry)) = newest else { return Ok(None) };
    let comparison = match entry_text(Some(entry), contents)? {
        Some(before) if !file.binary => Some(Comparison {
            edits: contents.line_edits(before.bytes(), file.new_text.bytes())?,
            before,
            after: file.new_text.clone(),
            old_offset: 0,
            new_offset: 0,
        }),
        _ => None,
    };
    Ok(Some(AcceptedVersion {
        revision: mark.revision,
        region: LineRange::default(),
        entry: Some(entry.clone()),
        comparison,
    }))
}
