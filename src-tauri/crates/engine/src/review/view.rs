//! Turns files and hunks, which are bytes, into what a client is sent.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use muster_api::{ChangedLines, DiffFile, DroppedChange, FileStatus, Hunk, HunkKind, SinceAccepted};
use muster_domain::change::FileChange;
use muster_domain::edit::{Edit, Entry, Mode};
use muster_domain::mark::Decision;
use muster_domain::protection::Protection;
use muster_domain::review::{AcceptedVersion, Dropped, Review, Reviewed};
use muster_domain::text::{LineEdit, LineRange, Text, escaped};
use muster_domain::{HunkId, RepoPath, change};
use muster_reading::Reader;
use rayon::prelude::*;

pub(super) const CONTEXT_LINES: u32 = 3;
/// How far above a hunk its heading is looked for, and how long one may be.
const HEADING_REACH: u32 = 400;
const HEADING_CHARS: usize = 120;

/// How much of each hunk is rendered.
#[derive(Clone, Copy)]
pub(super) enum Detail {
    /// Its place and its decision. Its lines are not looked at.
    Outline,
    /// Its lines too, and this many unchanged ones on each side.
    Lines { context: u32 },
}

/// `shown` is of the task's own diff or another; `review` is always of the task's own.
pub(super) fn files(
    shown: &[&FileChange],
    review: &Review,
    marked_generated: &HashSet<RepoPath>,
    protection: &Protection,
    reader: &Reader,
    detail: Detail,
) -> Vec<DiffFile> {
    let paths: HashSet<_> = shown.iter().map(|file| &file.entries.path).collect();
    let reviewed = review.files().iter().map(|file| (&file.entries.path, file));
    let reviewed: HashMap<_, _> = reviewed.filter(|(path, _)| paths.contains(path)).collect();
    let view = |file: &FileChange| {
        let entries = &file.entries;
        let own = reviewed.get(&entries.path).map(|own| review.counterparts(own, file)).unwrap_or_default();
        let blob =
            |entry: &Option<Entry>| Some(entry.as_ref().filter(|it| it.mode.is_file())?.object.clone());
        DiffFile {
            path: entries.path.to_string(),
            old_path: entries.renamed_from.as_ref().map(RepoPath::to_string),
            status: status(file),
            old_blob: blob(&entries.old),
            new_blob: blob(&entries.new),
            new_line_count: file.new_text.line_count(),
            binary: file.binary,
            generated: entries.path.looks_generated() || marked_generated.contains(&entries.path),
            protected: protection.covers(&entries.path) || protection.covers(entries.base_path()),
            hunks: hunks(file, &own, reader, detail),
        }
    };
    shown.par_iter().copied().map(view).collect()
}

pub(super) fn dropped(dropped: &Dropped) -> DroppedChange {
    let label = match &dropped.mark().edit {
        Edit::Rename { to, .. } => Some(format!("Renamed to {to}")),
        edit => label_calling_files(edit, None),
    };
    DroppedChange {
        id: dropped.id.clone(),
        path: dropped.path().to_string(),
        line: label.is_none().then(|| dropped.edit().range().start + 1),
        label,
        removed: escaped(&dropped.removed),
        added: escaped(&dropped.added),
        accepted_in: dropped.mark().revision,
        overwrites_target: dropped.overwrites_target(),
    }
}

fn status(file: &FileChange) -> FileStatus {
    match (&file.entries.old, &file.entries.new) {
        _ if file.entries.renamed_from.is_some() => FileStatus::Renamed,
        (Some(_), Some(_)) => FileStatus::Modified,
        (None, Some(_)) => FileStatus::Added,
        (Some(_), None) => FileStatus::Deleted,
        (None, None) => FileStatus::Swapped,
    }
}

fn hunks(
    file: &FileChange,
    counterparts: &HashMap<&HunkId, Reviewed>,
    reader: &Reader,
    detail: Detail,
) -> Vec<Hunk> {
    let has_lines = matches!(detail, Detail::Lines { .. });
    let whitespace_only = if has_lines { reader.whitespace_only(file) } else { Default::default() };
    let whitespace_only: HashSet<_> = whitespace_only.iter().collect();
    let view = |(index, hunk): (usize, &change::Hunk)| {
        let reviewed = counterparts.get(&hunk.id);
        let mark = reviewed.and_then(|reviewed| reviewed.mark);
        // Line numbers on the old side are right only for the hunk itself, not for another view of it.
        let same = reviewed.filter(|reviewed| reviewed.hunk.id == hunk.id);
        let label = label(file, &hunk.edit);
        let (lines, since_accepted) = match detail {
            Detail::Outline => (place_of(hunk.span), None),
            Detail::Lines { context } => {
                let reach = if label.is_none() { reach_of(file, index, context) } else { Reach::NONE };
                (
                    changed_lines(hunk.span, &hunk.removed, &file.new_text, reach),
                    same.and_then(|same| Some(since_accepted(same.accepted?, &file.new_text, context))),
                )
            }
        };
        Hunk {
            id: reviewed.map_or(&hunk.id, |reviewed| &reviewed.hunk.id).clone(),
            kind: if label.is_some() { HunkKind::File } else { HunkKind::Lines },
            lines,
            label,
            whitespace_only: whitespace_only.contains(&hunk.id),
            has_escapes: has_lines && !(hunk.removed.is_utf8() && file.added(hunk).is_utf8()),
            unchanged: false,
            decidable: reviewed.is_some(),
            divisible: same.is_some_and(Reviewed::is_divisible),
            decision: mark.map_or(Decision::Pending, |mark| mark.decision),
            decided_by: mark.map(|mark| mark.actor.clone()),
            decided_in: mark.map(|mark| mark.revision),
            reason: mark.and_then(|mark| mark.reason.clone()),
            rejected_lines: same
                .zip(mark.and_then(|mark| mark.lines.as_ref()))
                .map(|(same, lines)| same.comparison().numbers(lines)),
            returned: reviewed.is_some_and(Reviewed::has_returned),
            since_accepted,
            rejected_elsewhere: Vec::new(),
        }
    };
    file.hunks.iter().enumerate().map(view).collect()
}

/// How many lines of context a change gets on each side.
#[derive(Clone, Copy)]
struct Reach {
    before: u32,
    after: u32,
}

impl Reach {
    const NONE: Self = Self { before: 0, after: 0 };
}

/// More than the usual context stops at the neighbouring hunks, so that no line is sent many times.
fn reach_of(file: &FileChange, index: usize, context: u32) -> Reach {
    let own = file.hunks[index].span.new;
    let previous_end = index.checked_sub(1).map_or(0, |previous| file.hunks[previous].span.new.end);
    let next_start = file.hunks.get(index + 1).map_or(file.new_text.line_count(), |next| next.span.new.start);
    let within = |gap: u32| context.min(gap.max(CONTEXT_LINES));
    Reach {
        before: within(own.start.saturating_sub(previous_end)),
        after: within(next_start.saturating_sub(own.end)),
    }
}

fn since_accepted(accepted: &AcceptedVersion, new_text: &Text, context: u32) -> SinceAccepted {
    let context = context.min(new_text.line_count());
    let changes = accepted.comparison.iter().flat_map(|comparison| {
        comparison.edits.iter().map(|edit| {
            let span = LineEdit {
                old: edit.old.shifted(comparison.old_offset),
                new: edit.new.shifted(comparison.new_offset),
            };
            changed_lines(
                span,
                comparison.before.slice(edit.old),
                new_text,
                Reach { before: context, after: context },
            )
        })
    });
    SinceAccepted {
        revision: accepted.revision,
        blob: accepted.entry.as_ref().map(|entry| entry.object.clone()),
        changes: changes.collect(),
    }
}

fn place_of(LineEdit { old, new }: LineEdit) -> ChangedLines {
    ChangedLines {
        old_start: old.header_start(),
        old_lines: old.len(),
        new_start: new.header_start(),
        new_lines: new.len(),
        ..ChangedLines::default()
    }
}

fn changed_lines(span: LineEdit, removed: &[u8], text: &Text, reach: Reach) -> ChangedLines {
    let new = span.new;
    let lines = |start, end| escaped(text.slice(LineRange::new(start, end)));
    ChangedLines {
        removed: escaped(removed),
        added: lines(new.start, new.end),
        context_before: lines(new.start.saturating_sub(reach.before), new.start),
        context_after: lines(new.end, new.end + reach.after),
        heading: heading(text, new.start),
        ..place_of(span)
    }
}

/// git's own rule: the nearest line above that begins with a letter, `_` or `$`.
fn heading(text: &Text, line: u32) -> Option<String> {
    let opens = |line: &&[u8]| line.first().is_some_and(|it| it.is_ascii_alphabetic() || b"_$".contains(it));
    let found = (line.saturating_sub(HEADING_REACH)..line).rev().map(|above| text.line(above)).find(opens)?;
    Some(escaped(found.trim_end()).chars().take(HEADING_CHARS).collect())
}

/// What a whole-file hunk does.
pub(crate) fn label(file: &FileChange, edit: &Edit) -> Option<String> {
    let kind = if file.is_in_lfs {
        Some("LFS file")
    } else if file.is_decrypted() {
        Some("encrypted file")
    } else {
        file.binary.then_some("binary file")
    };
    label_calling_files(edit, kind)
}

/// `kind` is the word for a file that is not plain text.
fn label_calling_files(edit: &Edit, kind: Option<&'static str>) -> Option<String> {
    let noun = |entry: &Entry| match entry.mode {
        Mode::Symlink => "symlink",
        Mode::Submodule => "submodule",
        Mode::Executable => kind.unwrap_or("executable file"),
        Mode::File => kind.unwrap_or("file"),
    };
    Some(match edit {
        Edit::Lines { .. } => return None,
        Edit::Rename { path, .. } => format!("Renamed from {path}"),
        Edit::Mode { new: Mode::Executable, .. } => "Made executable".to_owned(),
        Edit::Mode { .. } => "No longer executable".to_owned(),
        Edit::Swap { path, members } => {
            let was_a_file =
                |it: &Edit| matches!(it, Edit::Content { path: own, old: Some(_), .. } if own == path);
            if members.iter().any(was_a_file) { "A file became a folder" } else { "A folder became a file" }
                .to_owned()
        }
        Edit::Content { old, new, .. } => match (old.as_ref().map(noun), new.as_ref().map(noun)) {
            (None, new) => format!("New {}", new?),
            (Some(old), None) => format!("Deleted {old}"),
            (Some(old), Some(new)) if old == new => format!("Changed {new}"),
            (Some(old), Some(new)) => format!("Changed from {old} to {new}"),
        },
    })
}
