//! Follows the person's acceptances to today's base, also through lines that the target has changed.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;

use super::neighbours::Neighbours;
use crate::change::{Contents, EntryChange, entry_text};
use crate::comparison::Comparison;
use crate::edit::{Edit, Entry};
use crate::mark::{Decision, Mark};
use crate::text::{LineEdit, LineRange, Text};
use crate::{ObjectId, RepoPath};

/// For each earlier base that a mark was made on, how today's differs from it.
pub type TargetChanges = HashMap<ObjectId, Vec<EntryChange>>;

/// A change that the person has accepted.
#[derive(Clone)]
pub struct Acceptance {
    pub mark: Mark,
    /// Where the edit belongs on today's base.
    pub edit: Edit,
    /// The lines that were accepted, if the hunk's others were rejected.
    pub part: Option<Vec<u8>>,
    pub footing: Footing,
}

/// What the target has done to the lines or the file that an edit changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Footing {
    Untouched,
    /// The target has rewritten this range, which includes the edit's lines. It is a range of the mark's version of the
    /// file.
    Lines(LineRange),
    /// The target has added, deleted or replaced the file.
    File,
}

impl Acceptance {
    pub fn is_displaced(&self) -> bool {
        self.footing != Footing::Untouched
    }

    /// Whether the edit and the target both only insert lines at the same place, so that both can be kept.
    pub fn adds_where_target_does(&self) -> bool {
        matches!(self.footing, Footing::Lines(region) if region.is_empty())
    }

    pub fn added(&self) -> &[u8] {
        match (&self.part, &self.mark.edit) {
            (Some(part), _) => part,
            (None, Edit::Lines { added, .. }) => added,
            (None, _) => &[],
        }
    }

    /// The mark that takes this acceptance back.
    pub fn withdrawal(&self) -> Mark {
        Mark { decision: Decision::Pending, reason: None, lines: None, ..self.mark.clone() }
    }

    /// Whether the two change separate lines of the same version of a file.
    pub fn is_sibling_of(&self, other: &Self) -> bool {
        self.shares_blob_with(other) && !self.mark.edit.touches(&other.mark.edit)
    }

    /// Whether this can be a later version of `earlier`. When the target rewrites many lines, unrelated edits end up in
    /// one place, so there the two must already have touched in the original file.
    pub fn can_follow(&self, earlier: &Self) -> bool {
        !self.is_in_rewritten_lines() || (self.shares_blob_with(earlier) && !self.is_sibling_of(earlier))
    }

    pub fn is_in_rewritten_lines(&self) -> bool {
        self.is_displaced() && matches!(self.edit, Edit::Lines { .. })
    }

    fn shares_blob_with(&self, other: &Self) -> bool {
        matches!(
            (&self.mark.edit, &other.mark.edit),
            (Edit::Lines { blob, .. }, Edit::Lines { blob: other, .. }) if blob == other
        )
    }
}

/// Where an accepted change was, for telling whether another edit has taken its place.
pub struct Place<'a> {
    own: &'a Acceptance,
    /// Its lines, and those over which a diff could slide it.
    reach: LineRange,
}

impl Place<'_> {
    /// The lines that another edit of lines has to touch to take this place. `None` if any may.
    pub fn lines(&self) -> Option<LineRange> {
        (self.own.edit.lines().is_some() && self.own.footing != Footing::File).then_some(self.reach)
    }

    /// Whether only siblings add these lines, so that they are no version of this change. That matters only if the
    /// target may have brought them together.
    fn is_added_by_siblings(&self, added: &[u8], neighbours: &Neighbours) -> bool {
        let own = self.own;
        if own.edit == own.mark.edit || added.is_empty() {
            return false;
        }
        let own_lines: HashSet<_> = own.added().lines_with_terminator().collect();
        let is_sibling = |it: &&Acceptance| it.is_sibling_of(own) && it.edit.range().touches(self.reach);
        added
            .lines_with_terminator()
            .all(|line| !own_lines.contains(line) && neighbours.adding(line).iter().any(is_sibling))
    }

    pub fn is_taken_by(&self, other: &Edit, neighbours: &Neighbours) -> bool {
        let is_same_file = self.own.edit.path() == other.path();
        match (&self.own.edit, other) {
            (Edit::Swap { .. }, _) | (_, Edit::Swap { .. }) => true,
            (Edit::Content { path, new: Some(_), .. }, Edit::Rename { to, .. }) => path == to,
            _ if !is_same_file => false,
            (Edit::Lines { .. }, Edit::Lines { range, added, .. }) => {
                (self.own.footing == Footing::File || self.reach.touches(*range))
                    && !self.is_added_by_siblings(added, neighbours)
            }
            (Edit::Lines { .. } | Edit::Content { .. }, Edit::Content { .. }) => true,
            // An edit of a few lines doesn't show that the file is no longer deleted.
            (Edit::Content { new, .. }, Edit::Lines { .. }) => new.is_some(),
            (Edit::Content { .. } | Edit::Rename { .. }, Edit::Rename { .. }) => true,
            (Edit::Mode { .. }, Edit::Mode { .. }) => true,
            (Edit::Mode { .. }, Edit::Content { old, new, .. }) => {
                old.is_none() || new.as_ref().is_none_or(|new| !new.mode.is_file())
            }
            (Edit::Rename { .. }, Edit::Content { new, .. }) => new.is_none(),
            _ => false,
        }
    }
}

/// Reads each blob, and compares each pair of them, once.
pub struct Reader<'a, C> {
    contents: &'a C,
    /// The target's changes, by earlier base and the path in that base.
    changes: HashMap<(&'a ObjectId, &'a RepoPath), &'a EntryChange>,
    /// Today's entries of the changed files, by earlier base and today's path.
    arrivals: HashMap<(&'a ObjectId, &'a RepoPath), &'a Entry>,
    texts: HashMap<ObjectId, Option<Text>>,
    edits: HashMap<(ObjectId, ObjectId), Vec<LineEdit>>,
}

impl<'a, C: Contents> Reader<'a, C> {
    pub fn new(target: &'a TargetChanges, contents: &'a C) -> Self {
        let all = || target.iter().flat_map(|(base, changes)| changes.iter().map(move |it| (base, it)));
        Self {
            contents,
            changes: all().map(|(base, it)| ((base, it.base_path()), it)).collect(),
            arrivals: all().filter_map(|(base, it)| Some(((base, &it.path), it.new.as_ref()?))).collect(),
            texts: HashMap::new(),
            edits: HashMap::new(),
        }
    }

    /// The acceptances that the person has not since decided otherwise, newest first.
    pub fn standing(&mut self, marks: &[Mark]) -> Result<Vec<Acceptance>, C::Error> {
        let mut decided = HashSet::new();
        let mut standing = Vec::new();
        for mark in marks.iter().rev().filter(|mark| mark.is_by_person()) {
            let (edit, footing) = self.follow(mark)?;
            // Edits in lines that the target has rewritten are told apart by what they removed.
            let removed = match &mark.edit {
                Edit::Lines { blob, range, .. } if footing != Footing::Untouched => {
                    Some(self.text(blob)?.slice(*range).to_vec())
                }
                _ => None,
            };
            if decided.insert((edit.id(), removed)) {
                let part = self.accepted_part(mark)?;
                if mark.decision == Decision::Accepted || part.is_some() {
                    standing.push(Acceptance { mark: mark.clone(), edit, part, footing });
                }
            }
        }
        Ok(standing)
    }

    pub fn place<'p>(&mut self, own: &'p Acceptance) -> Result<Place<'p>, C::Error> {
        let reach = match &own.edit {
            Edit::Lines { blob, range, added, .. } if !own.is_displaced() => {
                sliding_room(&self.text(blob)?, *range, &Text::new(added))
            }
            edit => edit.range(),
        };
        Ok(Place { own, reach })
    }

    pub fn is_in_target(&mut self, own: &Acceptance) -> Result<bool, C::Error> {
        let base = &own.mark.base;
        let today = self.changes.get(&(base, own.mark.edit.path())).and_then(|it| it.new.clone());
        Ok(match &own.mark.edit {
            Edit::Lines { blob, range, .. } => match today {
                Some(today) if own.footing != Footing::File => {
                    self.has_lines(own, blob, *range, &today.object)?
                }
                _ => false,
            },
            Edit::Content { path, old: None, new: Some(new) } if new.mode.is_file() => {
                let Some(arrived) = self.arrivals.get(&(base, path)).map(|it| it.object.clone()) else {
                    return Ok(false);
                };
                let accepted = match &own.part {
                    Some(part) => Text::new(part),
                    None => self.text(&new.object)?,
                };
                arrived == new.object || holds_lines(self.text(&arrived)?.bytes(), accepted.bytes())
            }
            Edit::Content { .. } => self.has_content(base, &own.mark.edit),
            Edit::Mode { new, .. } => today.is_some_and(|it| it.mode == *new),
            Edit::Rename { path, to } => {
                let has_left =
                    self.changes.get(&(base, path)).is_some_and(|it| it.path == *to || it.new.is_none());
                has_left && self.arrivals.contains_key(&(base, to))
            }
            Edit::Swap { members, .. } => members.iter().all(|member| self.has_content(base, member)),
        })
    }

    /// A binary reads as empty.
    pub fn text(&mut self, blob: &ObjectId) -> Result<Text, C::Error> {
        Ok(self.text_if_any(blob)?.unwrap_or_default())
    }

    fn text_if_any(&mut self, blob: &ObjectId) -> Result<Option<Text>, C::Error> {
        if !self.texts.contains_key(blob) {
            self.texts.insert(blob.clone(), self.contents.text(blob)?);
        }
        Ok(self.texts[blob].clone())
    }

    fn line_edits(&mut self, old: &ObjectId, new: &ObjectId) -> Result<&[LineEdit], C::Error> {
        let pair = (old.clone(), new.clone());
        if !self.edits.contains_key(&pair) {
            let edits = self.contents.line_edits(self.text(old)?.bytes(), self.text(new)?.bytes())?;
            self.edits.insert(pair.clone(), edits);
        }
        Ok(&self.edits[&pair])
    }

    fn follow(&mut self, mark: &Mark) -> Result<(Edit, Footing), C::Error> {
        let mut edit = mark.edit.clone();
        let mut footing = Footing::Untouched;
        let Some(&change) = self.changes.get(&(&mark.base, mark.edit.path())) else {
            return Ok((edit, footing));
        };
        match &mut edit {
            Edit::Lines { path, blob, range, .. } => {
                *path = change.path.clone();
                match change.new.as_ref().filter(|it| it.mode.is_file()) {
                    Some(today) if self.text_if_any(&today.object)?.is_some() => {
                        let edits = self.line_edits(blob, &today.object)?;
                        let LineEdit { old, new } = range.widened_through(edits, LineRange::overlaps);
                        if range.touched_by(edits).iter().any(|it| it.old.overlaps(*range)) {
                            footing = Footing::Lines(old);
                        }
                        *blob = today.object.clone();
                        *range = new;
                    }
                    _ => {
                        // Use values that don't depend on the mark's base, so that a later decision on the same edit
                        // matches.
                        *blob = ObjectId::none();
                        *range = LineRange::default();
                        footing = Footing::File;
                    }
                }
            }
            Edit::Content { path, old, .. } => {
                if *old != change.new {
                    footing = Footing::File;
                }
                *path = change.path.clone();
                *old = change.new.clone();
            }
            Edit::Mode { path, .. } | Edit::Rename { path, .. } => {
                if change.new.is_none() {
                    footing = Footing::File;
                }
                *path = change.path.clone();
            }
            Edit::Swap { .. } => {}
        }
        Ok((edit, footing))
    }

    /// The accepted lines of a partly rejected hunk. `None` if the lines were chosen against an accepted version, whose
    /// own acceptance still holds.
    fn accepted_part(&mut self, mark: &Mark) -> Result<Option<Vec<u8>>, C::Error> {
        let Some(lines) = &mark.lines else { return Ok(None) };
        let (before, after) = match &mark.edit {
            Edit::Lines { blob, range, added, .. } => {
                (Text::new(self.text(blob)?.slice(*range)), Text::new(added))
            }
            Edit::Content { new, .. } => {
                (Text::default(), entry_text(new.as_ref(), self.contents)?.unwrap_or_default())
            }
            _ => return Ok(None),
        };
        let edits = vec![LineEdit { old: before.all_lines(), new: after.all_lines() }];
        let comparison = Comparison { before, after, edits, old_offset: 0, new_offset: 0 };
        Ok(comparison.fits(lines).then(|| comparison.without(lines)))
    }

    /// Whether the target made just this edit, or a larger one that includes it.
    fn has_lines(
        &mut self,
        own: &Acceptance,
        blob: &ObjectId,
        range: LineRange,
        today: &ObjectId,
    ) -> Result<bool, C::Error> {
        let before = self.text(blob)?;
        let after = self.text(today)?;
        let added = own.added();
        let edits = self.line_edits(blob, today)?;
        let room = sliding_room(&before, range, &Text::new(added));
        let around = room.widened_through(edits, LineRange::touches);
        let includes_it = |edit: &LineEdit| {
            let adds_it = if added.is_empty() {
                edit.new.is_empty()
            } else {
                holds_lines(after.slice(edit.new), added)
            };
            edit.old.union(range) == edit.old && adds_it
        };
        // The lengths are compared first, since `around` may be the whole file. A splice may add two line ends.
        let length = before.slice(around.old).len() - before.slice(range).len() + added.len();
        let is_just_it = after.slice(around.new).len().abs_diff(length) <= 2 * b"\r\n".len()
            && before.splice(around.old, &[(range, added)]) == after.slice(around.new);
        Ok(is_just_it || range.touched_by(edits).iter().any(includes_it))
    }

    fn has_content(&self, base: &ObjectId, edit: &Edit) -> bool {
        let Edit::Content { path, new, .. } = edit else { return false };
        let change = self.changes.get(&(base, path));
        match new {
            None => change.is_some_and(|it| it.new.is_none()),
            Some(new) => {
                let today =
                    change.and_then(|it| it.new.as_ref()).or(self.arrivals.get(&(base, path)).copied());
                today.is_some_and(|it| it.object == new.object && it.mode.is_file() == new.mode.is_file())
            }
        }
    }
}

/// Whether `lines` are in `text`, whole and in a row.
fn holds_lines(text: &[u8], lines: &[u8]) -> bool {
    let is_whole = |at: usize| {
        (at == 0 || text[at - 1] == b'\n') && (lines.ends_with(b"\n") || at + lines.len() == text.len())
    };
    !lines.is_empty() && text.find_iter(lines).any(is_whole)
}

/// The range over which a diff could slide an edit. Among repeated lines, an insertion or a deletion has several
/// positions that give the same text.
fn sliding_room(base: &Text, range: LineRange, added: &Text) -> LineRange {
    let moved = match (range.is_empty(), added.line_count()) {
        (true, _) => added.clone(),
        (false, 0) => Text::new(base.slice(range)),
        _ => return range,
    };
    let lines = moved.all_lines().lines();
    let repeats = |(own, other): &(u32, u32)| moved.line(*own) == base.line(*other);
    let up = lines.clone().rev().cycle().zip((0..range.start).rev()).take_while(repeats).count();
    let down = lines.cycle().zip(range.end..base.line_count()).take_while(repeats).count();
    LineRange::new(range.start - up as u32, range.end + down as u32)
}
