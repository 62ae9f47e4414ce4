//! What helps a person to read less of a diff: its groups, an order, and the places that use a name.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::anchor::Side;
use crate::edit::short_digest;
use crate::mark::Decision;
use crate::review::{Review, Reviewed};
use crate::{HunkId, ObjectId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum GroupKind {
    /// Three or more hunks make the same edit, and no other.
    Repeated,
    /// Code has left one place and arrived in another.
    Moved,
    /// The syntax tree is the same, comments included.
    Format,
}

/// Changes that are read once, and decided together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    /// It changes whenever the members do.
    pub id: String,
    pub kind: GroupKind,
    pub label: String,
    /// The hunks that the group explains wholly. The first of a repeat is its example. A move may have none.
    pub hunk_ids: Vec<HunkId>,
    /// The same hunks, by file.
    pub files: Vec<FileHunks>,
    /// The names that a rename replaces.
    pub old_names: Vec<String>,
    /// Where the revision still has one of those. Absent unless it was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remaining: Option<Vec<Occurrence>>,
    pub moves: Vec<CodeMove>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileHunks {
    pub path: String,
    pub hunk_ids: Vec<HunkId>,
}

impl FileHunks {
    /// `hunks` are each a path and an id, and a file's hunks stand together.
    pub fn gather(hunks: impl IntoIterator<Item = (String, HunkId)>) -> Vec<Self> {
        let mut files = Vec::<Self>::new();
        for (path, id) in hunks {
            match files.last_mut().filter(|file| file.path == path) {
                Some(file) => file.hunk_ids.push(id),
                None => files.push(Self { path, hunk_ids: vec![id] }),
            }
        }
        files
    }
}

/// One definition, or one run of lines, that has moved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CodeMove {
    pub name: Option<String>,
    /// Numbered as in the base.
    pub from: MoveEnd,
    pub to: MoveEnd,
    /// How its indentation or its enclosing scope differs, or why it is not folded.
    pub notes: Vec<String>,
    /// What was changed on the way.
    pub edits: Vec<MoveEdit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MoveEnd {
    pub path: String,
    pub lines: LineSpan,
    /// The hunks that hold those lines, and perhaps others.
    pub hunk_ids: Vec<HunkId>,
    /// The lines that need no reading.
    pub folded: Vec<LineSpan>,
}

/// Lines counted from 1, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LineSpan {
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MoveEdit {
    /// In the file where the code arrived.
    pub line: u32,
    pub removed: String,
    pub added: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    /// Each path of the diff, once.
    pub order: Vec<String>,
    /// Removed and added lines.
    pub changed_lines: u32,
    /// Those that no group folds.
    pub lines_to_read: u32,
}

/// A function that was there before, and that the diff edits or removes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangedFunction {
    pub name: String,
    pub path: String,
    /// No changed file defines that name any more.
    pub removed: bool,
    pub hunk_ids: Vec<HunkId>,
}

/// A line of a revision that has some name as a whole word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Occurrence {
    pub path: String,
    pub blob: ObjectId,
    pub line: u32,
    pub text: String,
    pub role: NameRole,
    /// The task has added or edited the line.
    pub changed: bool,
}

/// Ordered so that `min()` gives the most telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum NameRole {
    Definition,
    Call,
    /// Any other use in code, such as an import.
    Use,
    /// In a comment, in a string, or in a file that is not parsed.
    Mention,
}

impl Group {
    pub fn new(kind: GroupKind, label: String, files: Vec<FileHunks>) -> Self {
        let hunk_ids = Vec::from_iter(files.iter().flat_map(|file| file.hunk_ids.iter().cloned()));
        let mut members = Vec::from_iter(hunk_ids.iter().map(|id| id.0.as_str()));
        members.sort_unstable();
        let id = short_digest(format!("{label} {}", members.concat()).as_bytes());
        Self { id, kind, label, hunk_ids, files, old_names: Vec::new(), remaining: None, moves: Vec::new() }
    }

    /// The hunks that deciding the group decides. A member that `actor` has decided alone keeps its decision,
    /// unless none is undecided. One that was rejected and has returned is never accepted with the rest.
    pub fn hunks_to_decide<'r>(
        &self,
        review: &'r Review,
        actor: &str,
        decision: Decision,
    ) -> Vec<Reviewed<'r>> {
        let ids = HashSet::<_>::from_iter(&self.hunk_ids);
        let mut members = Vec::from_iter(review.hunks().filter(|it| ids.contains(&it.hunk.id)));
        members.retain(|it| decision != Decision::Accepted || !it.has_returned());
        if decision != Decision::Pending && members.iter().any(|it| !review.is_decided_by(it, actor)) {
            members.retain(|it| !review.is_decided_by(it, actor));
        }
        members
    }
}

impl CodeMove {
    /// What a verdict would do to this code, if only one of its ends is rejected.
    pub fn warning(&self, review: &Review) -> Option<String> {
        let what = self.name.as_ref().map_or("The moved code".to_owned(), |name| format!("`{name}`"));
        let (from, to) = (&self.from, &self.to);
        let (from_place, to_place) = (from.place(), to.place());
        match (from.is_rejected(review, Side::Old), to.is_rejected(review, Side::New)) {
            (false, true) => Some(format!(
                "{what} would be lost: it leaves {from_place}, but its arrival at {to_place} is rejected."
            )),
            (true, false) => Some(format!(
                "{what} would be doubled: it arrives at {to_place}, but its removal from {from_place} is rejected."
            )),
            _ => None,
        }
    }
}

impl MoveEnd {
    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.lines.first)
    }

    fn is_rejected(&self, review: &Review, side: Side) -> bool {
        let file =
            review.files().iter().filter(|file| file.hunks.iter().any(|it| self.hunk_ids.contains(&it.id)));
        let mut hunks =
            file.flat_map(|file| review.hunks_of(file)).filter(|it| self.hunk_ids.contains(&it.hunk.id));
        hunks.any(|reviewed| match reviewed.mark.filter(|mark| mark.decision == Decision::Rejected) {
            None => false,
            Some(mark) => mark.lines.as_ref().is_none_or(|lines| {
                let numbers = reviewed.comparison().numbers(lines);
                let rejected = if side == Side::Old { numbers.removed } else { numbers.added };
                rejected.range(self.lines.first..=self.lines.last).next().is_some()
            }),
        })
    }
}
