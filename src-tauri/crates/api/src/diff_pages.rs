//! A diff in parts: its summary, pages of its files, and a search. Reading them doesn't count as being shown.

use muster_domain::review::Counts;
use muster_domain::{HunkId, RevisionNumber};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Aids, Diff, DiffFile, DiffQuery, DroppedChange, FileStatus};

/// Which two versions are compared. With no field set: the task's base and its worktree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DiffScope {
    /// From the caller's last verdict, as applied, and for the person also each hunk that they have not decided.
    #[serde(default)]
    pub since_review: bool,
    /// From this revision. 0 is the base.
    pub from: Option<RevisionNumber>,
    /// To this revision, not the worktree.
    pub to: Option<RevisionNumber>,
}

impl From<DiffScope> for DiffQuery {
    fn from(DiffScope { since_review, from, to }: DiffScope) -> Self {
        Self { since_review, from, to, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DiffSummary {
    /// A small diff is whole. A large one has no `files` here, and is read in pages.
    pub diff: Diff,
    /// Each file of a large diff. Empty for a small one.
    pub files: Vec<FileSummary>,
    /// Set if they are already known, so that they need not be asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aids: Option<Aids>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileSummary {
    pub path: String,
    pub status: FileStatus,
    pub generated: bool,
    pub additions: u32,
    pub deletions: u32,
    pub hunks: u32,
    /// How many of the hunks can be decided in this comparison.
    pub decidable: u32,
    /// The person's decisions. Each is absent if empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<HunkId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rejected: Vec<HunkId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DiffPageQuery {
    /// The summary's revision. It stands for the worktree, so that all pages are of the same files.
    pub revision: RevisionNumber,
    /// A file's whole path. It may be repeated. One that is not in the diff is left out.
    #[serde(default)]
    pub path: Vec<String>,
}

/// Some files of a diff, and what a decision can change in the rest of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DiffPage {
    /// The revision on the old side. If it is not the summary's, a verdict has made that out of date.
    pub from: Option<RevisionNumber>,
    pub counts: Counts,
    pub dropped: Vec<DroppedChange>,
    pub files: Vec<DiffFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DiffSearchQuery {
    /// The summary's revision.
    pub revision: RevisionNumber,
    /// Plain text to find within a line. Accents don't count, and case counts only if it has a capital.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DiffMatches {
    /// Only the files that have a match.
    pub files: Vec<FileMatches>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileMatches {
    pub path: String,
    /// The matches in its changed lines, and in the three lines on each side of them.
    pub count: u32,
}

/// What the caller has put before its reader. A group decision covers only such hunks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShownHunks {
    pub revision: RevisionNumber,
    /// They are added to those shown before. An id that the newest revision lacks is ignored.
    pub hunks: Vec<HunkId>,
}
