//! Finds the changes that the person accepted and that have since left the task's diff.
//!
//! Nothing is stored for them. An acceptance holds until the person decides that edit differently. Each accepted change
//! is then in the diff, in the target, replaced by something that the person sees, or dropped.

mod acceptance;
mod neighbours;
mod put_back;

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub use self::acceptance::TargetChanges;
use self::acceptance::{Acceptance, Reader};
use self::neighbours::Neighbours;
pub use self::put_back::put_back;
use super::nearby::EditIndex;
use super::{Review, Reviewed};
use crate::change::{Contents, entry_text};
use crate::edit::{Edit, short_digest};
use crate::mark::{Decision, Mark};
use crate::text::LineRange;
use crate::{HunkId, RepoPath};

/// An accepted change that is gone. The person has to agree, or put it back.
pub struct Dropped {
    /// Differs from the original hunk's id, so that a late decision on that hunk can't apply to this.
    pub id: HunkId,
    /// The lines as they were accepted. Both are empty for a binary, a mode change or a rename.
    pub removed: Vec<u8>,
    pub added: Vec<u8>,
    acceptance: Acceptance,
    /// All accepted edits to its file that the target has displaced.
    displaced: Arc<[Acceptance]>,
    /// The marks to record if the person agrees to the drop. They withdraw its acceptance, and those of its earlier
    /// versions.
    pub withdrawals: Vec<Mark>,
}

impl Dropped {
    /// The edit on today's base.
    pub fn edit(&self) -> &Edit {
        &self.acceptance.edit
    }

    pub fn path(&self) -> &RepoPath {
        self.edit().path()
    }

    /// The acceptance, as it was recorded.
    pub fn mark(&self) -> &Mark {
        &self.acceptance.mark
    }

    /// The target has changed the same lines or file, so putting it back overwrites that.
    pub fn overwrites_target(&self) -> bool {
        self.acceptance.is_displaced() && !self.acceptance.adds_where_target_does()
    }
}

/// What has become of the accepted changes that are no longer hunks.
#[derive(Default)]
pub struct Departed {
    pub dropped: Vec<Dropped>,
    /// The marks that withdraw the acceptance of each change that the target now has.
    pub landed: Vec<Mark>,
}

/// `marks` are as they were recorded, oldest first.
pub fn departed<C: Contents>(
    review: &Review,
    marks: &[Mark],
    target: &TargetChanges,
    contents: &C,
) -> Result<Departed, C::Error> {
    let mut reader = Reader::new(target, contents);
    let standing = reader.standing(marks)?;
    let mut departed = Departed::default();
    if standing.is_empty() {
        return Ok(departed);
    }
    let kept = review.hunks().filter(Reviewed::has_accepted_lines);
    let kept: HashSet<_> = kept.map(|it| &it.hunk.id).collect();
    // Most often, all that was accepted is still a hunk, and these are not needed.
    let hunks = LazyCell::new(|| ByPlace::new(review.hunks().map(|it| (&it.hunk.edit, it))));
    let numbered = standing.iter().enumerate().map(|(index, it)| (&it.edit, (index, it)));
    let accepted = LazyCell::new(|| ByPlace::new(numbered));

    // For each acceptance, the index of its newest version, which may be itself.
    let mut newest_of = Vec::from_iter(0..standing.len());
    let mut earlier_versions = HashMap::<usize, Vec<Mark>>::new();
    let mut landed = Vec::new();
    let mut dropped = Vec::new();
    let mut places = HashMap::new();
    for (index, own) in standing.iter().enumerate() {
        if kept.contains(&own.edit.id()) {
            continue;
        }
        let place = reader.place(own)?;
        let neighbours = &*places.entry((own.edit.paths(), place.lines())).or_insert_with(|| {
            Neighbours::new(accepted.near(&own.edit, place.lines()), hunks.near(&own.edit, place.lines()))
        });
        let is_in_place = |edit: &Edit| place.is_taken_by(edit, neighbours);
        if let Some(later) = neighbours.newest_follower(own, |(at, it)| at < index && is_in_place(&it.edit)) {
            newest_of[index] = newest_of[later];
            earlier_versions.entry(newest_of[index]).or_default().push(own.withdrawal());
        } else if reader.is_in_target(own)? {
            landed.push(index);
        } else if !neighbours.hunks.iter().any(|it| accounts_for(it, own) && is_in_place(&it.hunk.edit)) {
            dropped.push(index);
        }
    }

    let mut withdrawals = |index: usize| {
        let mut marks = earlier_versions.remove(&index).unwrap_or_default();
        marks.push(standing[index].withdrawal());
        marks
    };
    departed.landed = landed.into_iter().flat_map(&mut withdrawals).collect();
    let mut displaced_in = HashMap::<_, Arc<[Acceptance]>>::new();
    for index in dropped {
        let acceptance = standing[index].clone();
        let displaced = displaced_in.entry(standing[index].edit.path()).or_insert_with(|| {
            let in_file = accepted.near(&acceptance.edit, None).into_iter().map(|(_, it)| it);
            in_file.filter(|it| it.is_displaced()).cloned().collect()
        });
        let (removed, added) = lines_of(&acceptance, &mut reader, contents)?;
        let id = HunkId(short_digest(format!("dropped {}", acceptance.mark.edit.id()).as_bytes()));
        departed.dropped.push(Dropped {
            id,
            removed,
            added,
            acceptance,
            displaced: displaced.clone(),
            withdrawals: withdrawals(index),
        });
    }
    departed.dropped.sort_by_key(|it| (it.path().clone(), it.edit().range()));
    Ok(departed)
}

/// Whether a hunk in an accepted change's place keeps that change from counting as dropped: the hunk is still unread,
/// or taking it out brings the accepted version back.
fn accounts_for(reviewed: &Reviewed, own: &Acceptance) -> bool {
    if reviewed.decision() != Decision::Rejected {
        return !reviewed.is_read();
    }
    reviewed.accepted.is_some_and(|version| match &own.edit {
        _ if own.is_displaced() || own.mark.decision != Decision::Accepted => false,
        Edit::Lines { range, .. } => {
            version.entry.is_none() && version.region.union(*range) == version.region
        }
        Edit::Content { new, .. } => new.is_some() && version.entry == *new,
        _ => false,
    })
}

/// Things that each belong to an edit, by the files and lines that it changes.
struct ByPlace<'e, T>(HashMap<&'e RepoPath, (EditIndex, Vec<T>)>);

impl<'e, T: Copy> ByPlace<'e, T> {
    fn new(items: impl Iterator<Item = (&'e Edit, T)>) -> Self {
        let mut by_path = HashMap::<_, (Vec<&Edit>, Vec<T>)>::new();
        for (edit, item) in items {
            for path in edit.paths() {
                by_path.entry(path).or_default().extend([(edit, item)]);
            }
        }
        Self(
            by_path
                .into_iter()
                .map(|(path, (edits, items))| (path, (EditIndex::new(edits), items)))
                .collect(),
        )
    }

    /// Those that touch `lines` in the files of `edit`. `None` stands for all lines.
    fn near(&self, edit: &Edit, lines: Option<LineRange>) -> Vec<T> {
        let files = edit.paths().into_iter().filter_map(|path| self.0.get(path));
        files.flat_map(|(index, items)| index.touching(lines).into_iter().map(|at| items[at])).collect()
    }
}

fn lines_of<C: Contents>(
    own: &Acceptance,
    reader: &mut Reader<C>,
    contents: &C,
) -> Result<(Vec<u8>, Vec<u8>), C::Error> {
    Ok(match &own.mark.edit {
        Edit::Lines { blob, range, .. } => (reader.text(blob)?.slice(*range).to_vec(), own.added().to_vec()),
        Edit::Content { old, new, .. } => {
            let texts = entry_text(old.as_ref(), contents)?.zip(entry_text(new.as_ref(), contents)?);
            let (old, new) = texts.unwrap_or_default();
            (old.bytes().to_vec(), own.part.clone().unwrap_or_else(|| new.bytes().to_vec()))
        }
        _ => Default::default(),
    })
}
