//! Revisions, diffs and decisions.

use muster_domain::comparison::LineNumbers;
use muster_domain::mark::Decision;
use muster_domain::review::Counts;
use muster_domain::{HunkId, ObjectId, RevisionNumber};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Finding, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    pub number: RevisionNumber,
    pub base: ObjectId,
    pub tree: ObjectId,
    pub author: String,
    /// The agent's turn in which it was taken.
    pub turn: Option<u32>,
    pub created_at: Timestamp,
}

/// With no field set: the task's diff, from its base to the worktree as it is now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct DiffQuery {
    /// From the caller's last verdict, as applied. With no verdict yet, the whole diff.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub since_review: bool,
    /// From this revision, not the base.
    pub from: Option<RevisionNumber>,
    /// To this revision, not the worktree.
    pub to: Option<RevisionNumber>,
    /// Only this file, or those in this folder.
    pub path: Option<String>,
    /// Its lines will not be shown, so the caller is not taken to have read them.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub glance: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    pub revision: RevisionNumber,
    pub base: ObjectId,
    pub tree: ObjectId,
    /// The revision on the old side, when that is not the base.
    pub from: Option<RevisionNumber>,
    /// The old side would not rebase cleanly, so the target's own changes are in this diff too.
    pub includes_upstream: bool,
    /// The revision of the caller's last verdict, as applied.
    pub last_review: Option<RevisionNumber>,
    /// Always of the task's whole diff.
    pub counts: Counts,
    pub warnings: Vec<Warning>,
    /// The audit of `revision` against its base, whatever the old side is.
    pub findings: Vec<Finding>,
    pub files: Vec<DiffFile>,
}

/// Something in the worktree that the diff doesn't hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Warning {
    pub kind: WarningKind,
    pub path: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum WarningKind {
    NestedRepository,
    Submodule,
    /// Copied from the checkout, or ignored until a `.gitignore` edit was taken out. It stays out of the diff unless included.
    Withheld,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FileStatus {
    Added,
    Deleted,
    Modified,
    Renamed,
    /// A file became a folder or the reverse. Its one hunk lists each member under a heading.
    Swapped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DiffFile {
    pub path: String,
    pub old_path: Option<String>,
    pub status: FileStatus,
    /// The two sides' blobs, where they are files.
    pub old_blob: Option<ObjectId>,
    pub new_blob: Option<ObjectId>,
    pub new_line_count: u32,
    /// Binary, or too large to show by line.
    pub binary: bool,
    pub generated: bool,
    pub protected: bool,
    pub hunks: Vec<Hunk>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum HunkKind {
    Lines,
    File,
}

/// One run of changed lines. Ranges are as in the header of `git diff -U0`. Texts keep their line
/// ends, and bytes that are not UTF-8 show as U+FFFD.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ChangedLines {
    pub old_start: u32,
    pub old_lines: u32,
    pub new_start: u32,
    pub new_lines: u32,
    pub removed: String,
    pub added: String,
    /// Up to three lines of the new text on each side. They may belong to a neighbouring hunk.
    pub context_before: String,
    pub context_after: String,
    /// The nearest line above that opens a definition.
    pub heading: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Hunk {
    pub id: HunkId,
    pub kind: HunkKind,
    #[serde(flatten)]
    pub lines: ChangedLines,
    /// What a whole-file hunk does: "New file", "Renamed from a.rs".
    pub label: Option<String>,
    pub whitespace_only: bool,
    /// False in a diff between revisions, for a change that is not a hunk of the task's diff as
    /// shown. Where it is true, `id` is that hunk's, and several changes may share it.
    pub decidable: bool,
    /// Whether single lines of it can be decided.
    pub divisible: bool,
    pub decision: Decision,
    /// Whose decision counts. Only `user` means that the person has read it.
    pub decided_by: Option<String>,
    pub decided_in: Option<RevisionNumber>,
    pub reason: Option<String>,
    /// When only these lines are rejected, and the rest accepted.
    pub rejected_lines: Option<LineNumbers>,
    /// It was rejected and taken out, and is back.
    pub returned: bool,
    /// Set when this hunk is an edit of one that the person accepted. Read this, not the hunk's lines.
    pub since_accepted: Option<SinceAccepted>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SinceAccepted {
    pub revision: RevisionNumber,
    /// The accepted file, for a whole-file hunk.
    pub blob: Option<ObjectId>,
    /// From the accepted version to this one. New line numbers are the file's. Empty for a binary.
    pub changes: Vec<ChangedLines>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Decide {
    pub decision: Decision,
    /// Ids, or unambiguous prefixes of them.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub hunks: Vec<HunkId>,
    /// Adds hunks by kind, but only those that the caller has been shown.
    pub group: Option<HunkGroup>,
    /// Without one, a hunk that the caller rejects again keeps its reason. Empty text clears it.
    pub reason: Option<String>,
    /// For one hunk: decides these lines, and the others the opposite way.
    pub lines: Option<LineNumbers>,
    /// The one that `lines` are counted in; by default the last that the caller was shown.
    pub revision: Option<RevisionNumber>,
    /// Rejects back to the base, not to the version that was accepted before.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub entirely: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum HunkGroup {
    File {
        path: String,
    },
    /// All that the caller has not decided, returned hunks apart.
    Rest,
    Whitespace,
}

/// Where a hunk came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HunkOrigin {
    pub revision: RevisionNumber,
    pub author: String,
    /// `null` if no agent's turn wrote it.
    pub turn: Option<u32>,
}
