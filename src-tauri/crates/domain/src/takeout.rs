//! What a verdict does to a tree: rejected hunks come out, by splicing bytes and never by patching.

use std::collections::{HashMap, HashSet};

use crate::change::{FileChange, Hunk};
use crate::edit::{Edit, Entry, Mode};
use crate::mark::{Decision, Mark};
use crate::review::{Review, Reviewed};
use crate::{ObjectId, RepoPath};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TreeEdit {
    Remove(RepoPath),
    Put(RepoPath, Entry),
    Write(RepoPath, Mode, Vec<u8>),
}

impl TreeEdit {
    pub fn path(&self) -> &RepoPath {
        let (Self::Remove(path) | Self::Put(path, _) | Self::Write(path, ..)) = self;
        path
    }

    pub fn set(path: RepoPath, entry: Option<Entry>) -> Self {
        match entry {
            Some(entry) => Self::Put(path, entry),
            None => Self::Remove(path),
        }
    }
}

/// The edits that turn the reviewed tree into one without its rejected hunks.
pub fn tree_edits(review: &Review) -> Vec<TreeEdit> {
    let edits_of = |file| file_edits(file, &Vec::from_iter(review.hunks_of(file)), &is_rejected);
    review.files().iter().flat_map(edits_of).collect()
}

/// The edits that take some of a file's hunks out, whatever was decided about them.
pub fn edits_without(file: &FileChange, out: &[&Hunk]) -> Vec<TreeEdit> {
    let hunks =
        Vec::from_iter(file.hunks.iter().map(|hunk| Reviewed { file, hunk, mark: None, accepted: None }));
    file_edits(file, &hunks, &|it| out.iter().any(|hunk| hunk.id == it.hunk.id))
}

/// The edits that leave only what the person has accepted, be it a hunk or some lines of one.
pub fn edits_leaving_accepted(review: &Review) -> Vec<TreeEdit> {
    let edits_of = |file| {
        let hunks = review.hunks_of(file);
        let hunks = hunks.map(|it| {
            if it.has_accepted_lines() { it } else { Reviewed { mark: None, accepted: None, ..it } }
        });
        file_edits(file, &Vec::from_iter(hunks), &|it| it.decision() != Decision::Accepted)
    };
    review.files().iter().flat_map(edits_of).collect()
}

/// The rejections of what is left of each partly rejected hunk once its accepted lines have landed.
/// `unlanded` is the diff from `landed`, the tree of just what was accepted, to the reviewed tree.
pub fn leftover_rejections(review: &Review, unlanded: &[FileChange], landed: &ObjectId) -> Vec<Mark> {
    let mut marks = Vec::new();
    for divided in review.hunks().filter(|it| it.is_partly_rejected() && it.is_read()) {
        let (own, Some(mark)) = (divided.file, divided.mark) else { continue };
        let Some(file) = unlanded.iter().find(|file| file.entries.path == own.entries.path) else { continue };
        let known: HashSet<_> = own.hunks.iter().map(|it| (&it.removed, own.added(it))).collect();
        for hunk in file.hunks.iter().filter(|hunk| matches!(hunk.edit, Edit::Lines { .. })) {
            // Among repeated lines, the diff may put what is left somewhere else.
            let is_known = known.contains(&(&hunk.removed, file.added(hunk)));
            if hunk.span.new.touches(divided.hunk.span.new) || !is_known {
                marks.push(Mark {
                    edit: hunk.edit.clone(),
                    base: landed.clone(),
                    lines: None,
                    ..mark.clone()
                });
            }
        }
    }
    marks
}

/// The marks by which a rejected hunk is recognised if it returns.
pub fn taken_out_marks(review: &Review) -> impl Iterator<Item = Mark> {
    let rejections = review.hunks().filter(is_rejected).filter_map(|reviewed| reviewed.mark);
    rejections.map(|mark| Mark { taken_out: true, lines: None, ..mark.clone() })
}

/// Hunks of `result` that have a new id but no new content: what is left of a partly rejected hunk, or accepted lines
/// that the diff now groups differently. Only files whose unread hunks all came through unchanged are considered.
pub fn reshaped_hunks<'a>(review: &Review, result: &'a [FileChange]) -> Vec<&'a Hunk> {
    let known: HashSet<_> =
        review.hunks().filter(|reviewed| !is_rejected(reviewed)).map(|r| &r.hunk.id).collect();
    let by_path: HashMap<_, _> = result.iter().map(|file| (file.entries.base_path(), file)).collect();
    let mut reshaped = Vec::new();
    for file in review.files() {
        let Some(after) = by_path.get(file.entries.base_path()) else { continue };
        let surviving: HashSet<_> = after.hunks.iter().map(|hunk| &hunk.id).collect();
        let accounted_for = |reviewed: Reviewed| {
            let wholly_out = reviewed.mark.is_some_and(|mark| is_rejected(&reviewed) && mark.lines.is_none());
            reviewed.is_read() || wholly_out || surviving.contains(&reviewed.hunk.id)
        };
        // Taking lines out can make git pair the file with another as a rename, which nobody has read.
        let same_pairing = after.entries.renamed_from.is_none() || after.entries.path == file.entries.path;
        if same_pairing && review.hunks_of(file).all(accounted_for) {
            reshaped.extend(after.hunks.iter().filter(|hunk| !known.contains(&hunk.id)));
        }
    }
    reshaped
}

fn is_rejected(reviewed: &Reviewed) -> bool {
    reviewed.decision() == Decision::Rejected
}

fn file_edits(file: &FileChange, hunks: &[Reviewed], comes_out: &dyn Fn(&Reviewed) -> bool) -> Vec<TreeEdit> {
    if !hunks.iter().any(comes_out) {
        return Vec::new();
    }
    let mut path = &file.entries.path;
    let mut entry = file.entries.new.clone();
    let mut mode = None;
    let mut bytes = None;
    for reviewed in hunks.iter().filter(|reviewed| comes_out(reviewed)) {
        match &reviewed.hunk.edit {
            Edit::Swap { members, .. } => return members.iter().filter_map(undo_member).collect(),
            Edit::Rename { path: from, .. } => path = from,
            Edit::Mode { .. } => mode = file.entries.old.as_ref().map(|old| old.mode),
            Edit::Lines { .. } => bytes = bytes.or_else(|| Some(spliced(file, hunks, comes_out))),
            Edit::Content { .. } if reviewed.is_partly_rejected() => bytes = Some(remainder(reviewed)),
            Edit::Content { old, .. } => {
                entry = reviewed.accepted.map_or(old, |accepted| &accepted.entry).clone();
                let has_mode_hunk = hunks.iter().any(|other| matches!(other.hunk.edit, Edit::Mode { .. }));
                if has_mode_hunk {
                    mode = mode.or(file.entries.new.as_ref().map(|new| new.mode));
                }
            }
        }
    }
    let mut edits = vec![TreeEdit::Remove(file.entries.path.clone())];
    if let Some(entry) = entry {
        let mode = mode.unwrap_or(entry.mode);
        edits.push(match bytes {
            Some(bytes) => TreeEdit::Write(path.clone(), mode, bytes),
            None => TreeEdit::Put(path.clone(), Entry { mode, ..entry }),
        });
    }
    edits
}

fn undo_member(member: &Edit) -> Option<TreeEdit> {
    let Edit::Content { path, old, .. } = member else { return None };
    Some(TreeEdit::set(path.clone(), old.clone()))
}

/// The base, with each hunk's lines or what its rejection leaves of them.
fn spliced(file: &FileChange, hunks: &[Reviewed], comes_out: &dyn Fn(&Reviewed) -> bool) -> Vec<u8> {
    let line_hunks = hunks.iter().filter(|reviewed| matches!(reviewed.hunk.edit, Edit::Lines { .. }));
    let replacements: Vec<_> = line_hunks
        .map(|reviewed| {
            if comes_out(reviewed) {
                (reviewed.accepted.map_or(reviewed.hunk.span.old, |it| it.region), remainder(reviewed))
            } else {
                (reviewed.hunk.span.old, file.added(reviewed.hunk).to_vec())
            }
        })
        .collect();
    file.old_text().splice(file.old_text().all_lines(), &replacements)
}

fn remainder(reviewed: &Reviewed) -> Vec<u8> {
    let comparison = reviewed.comparison();
    match reviewed.mark.and_then(|mark| mark.lines.as_ref()) {
        Some(lines) => comparison.without(lines),
        None => comparison.before.bytes().to_vec(),
    }
}
