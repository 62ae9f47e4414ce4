//! A conflict that an update has left in a task. It is stored, because most kinds leave no sign in any file.

mod excerpts;
mod markers;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::excerpts::{Passage, passages};
pub use self::markers::{MarkedFile, Markers};
use crate::edit::Entry;
use crate::takeout::TreeEdit;
use crate::{Contents, ObjectId, RepoPath};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ConflictKind {
    Content,
    AddAdd,
    DeletedByTask,
    DeletedByTarget,
    Binary,
    Rename,
    FileDirectory,
    Mode,
    Symlink,
    Submodule,
}

impl ConflictKind {
    pub fn describe(self, target: &str) -> String {
        match self {
            Self::Content => "both changed the same lines".to_owned(),
            Self::AddAdd => "both added it".to_owned(),
            Self::DeletedByTask => format!("this task deleted it, and {target} changed it"),
            Self::DeletedByTarget => format!("{target} deleted it, and this task changed it"),
            Self::Binary => "both changed it, and it can't be merged by line".to_owned(),
            Self::Rename => "one side moved it or its folder, and the other disagrees".to_owned(),
            Self::FileDirectory => "one side has a file here, and the other a folder".to_owned(),
            Self::Mode => "only one side made it executable".to_owned(),
            Self::Symlink => "both changed it, and it is a symlink".to_owned(),
            Self::Submodule => "both changed it, and it is a submodule".to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Resolution {
    Mine,
    Target,
    /// The task's lines, and then the target's.
    Both,
    AsItStands,
}

impl Resolution {
    /// Words that complete the sentence "resolved the conflict …".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Mine => "with the task's side",
            Self::Target => "with the target's side",
            Self::Both => "with both sides",
            Self::AsItStands => "with the file as it stood",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    pub path: RepoPath,
    pub kind: ConflictKind,
    pub base: Option<Entry>,
    pub mine: Option<Entry>,
    pub target: Option<Entry>,
    /// The tree that the update left, and its entry at `path`.
    pub merged_tree: ObjectId,
    pub merged: Option<Entry>,
    pub markers: Option<Markers>,
    /// Where files were put that could not share `path` with the other side's.
    pub set_aside: Vec<RepoPath>,
    /// Where one side put the file, in a folder that the other side has moved.
    pub moved_from: Option<RepoPath>,
    /// Conflicts with the same group are resolved together, since mixing their sides could lose a file.
    pub group: RepoPath,
    pub resolution: Option<Resolution>,
}

impl Conflict {
    pub fn is_open(&self) -> bool {
        self.resolution.is_none()
    }

    /// Whether its markers show all of it, so that editing them away resolves it.
    pub fn is_only_in_lines(&self) -> bool {
        let mode = |entry: &Option<Entry>| entry.as_ref().map(|entry| entry.mode);
        self.can_take_both() && (self.base.is_some() || mode(&self.mine) == mode(&self.target))
    }

    pub fn can_take_both(&self) -> bool {
        self.markers.is_some() && matches!(self.kind, ConflictKind::Content | ConflictKind::AddAdd)
    }

    pub fn describe(&self, target: &str) -> String {
        let mut text = self.kind.describe(target);
        if let Some(from) = &self.moved_from {
            text += &format!("; it was added as {from}");
        }
        for path in &self.set_aside {
            text += &format!("; a file is set aside as {path}");
        }
        text
    }

    /// `None` if the update wrote no markers.
    pub fn marked_file<C: Contents>(&self, contents: &C) -> Result<Option<MarkedFile>, C::Error> {
        let Some(markers) = self.markers.clone() else { return Ok(None) };
        let text = |entry: &Option<Entry>| {
            crate::change::entry_text(entry.as_ref(), contents).map(Option::unwrap_or_default)
        };
        let merged = text(&self.merged)?;
        let mine = text(&self.mine)?;
        let target = text(&self.target)?;
        Ok(Some(MarkedFile { markers, merged, mine, target }))
    }

    /// What `resolution` changes in the worktree. `now` and `merged` are the files at and below `path`,
    /// in the worktree and in `merged_tree`.
    pub fn edits<C: Contents>(
        &self,
        resolution: Resolution,
        now: &[(RepoPath, Entry)],
        merged: &[(RepoPath, Entry)],
        contents: &C,
    ) -> Result<Vec<TreeEdit>, C::Error> {
        let side = match resolution {
            Resolution::AsItStands => return Ok(Vec::new()),
            Resolution::Mine | Resolution::Both => self.mine.clone(),
            Resolution::Target => self.target.clone(),
        };
        let path = self.path.clone();
        // A conflict over a whole folder's new name has no file of its own to change.
        if self.base.is_none() && self.mine.is_none() && self.target.is_none() {
            return Ok(Vec::new());
        }
        // The side that added the file keeps it at its original path. The other side keeps it in the moved folder.
        if let Some(from) = self.moved_from.clone() {
            return Ok(match side {
                Some(entry) => vec![TreeEdit::Remove(path), TreeEdit::Put(from, entry)],
                None => vec![TreeEdit::set(path, self.merged.clone())],
            });
        }

        let mut edits: Vec<_> = self.set_aside.iter().cloned().map(TreeEdit::Remove).collect();
        let in_folder: Vec<_> = now.iter().filter(|(other, _)| *other != path).collect();
        let Some(mut entry) = side else {
            edits.push(TreeEdit::Remove(path));
            if self.kind == ConflictKind::FileDirectory && in_folder.is_empty() {
                edits.extend(merged.iter().cloned().map(|(path, entry)| TreeEdit::Put(path, entry)));
            }
            return Ok(edits);
        };
        edits.extend(in_folder.into_iter().map(|(path, _)| TreeEdit::Remove(path.clone())));
        // When there is a base, git has already merged the executable bit, so the merged mode is kept.
        if let Some(merged) = self.merged.as_ref().filter(|_| self.base.is_some())
            && matches!(self.kind, ConflictKind::Content | ConflictKind::Binary)
        {
            entry.mode = merged.mode;
        }
        edits.push(match self.marked_file(contents)? {
            Some(file) => {
                let current = now.iter().find(|(other, _)| *other == path).map(|(_, entry)| entry);
                let current = crate::change::entry_text(current, contents)?.unwrap_or_default();
                TreeEdit::Write(path, entry.mode, file.resolve(&current, resolution))
            }
            None => TreeEdit::Put(path, entry),
        });
        Ok(edits)
    }
}
