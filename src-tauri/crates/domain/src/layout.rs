//! What a revision doesn't say about a worktree's files: what was staged, and who may read them.

use serde::{Deserialize, Serialize};

use crate::{ObjectId, RepoPath};

/// How a worktree differed from a fresh checkout of `tree`, with `tree` in its index.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layout {
    pub tree: ObjectId,
    /// The index's entries that `tree` lacks.
    pub staged: Vec<IndexEntry>,
    /// Files of `tree` that the index lacked.
    pub untracked: Vec<RepoPath>,
    /// Those of `untracked` that had been named to `git add --intent-to-add`.
    pub intended: Vec<RepoPath>,
    /// Permission bits of files and folders, where a checkout would give others.
    pub modes: Vec<(RepoPath, u32)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IndexEntry {
    pub path: RepoPath,
    /// In octal, as git prints it.
    pub mode: String,
    pub object: ObjectId,
    /// 0, or 1 to 3 for the sides of a conflict.
    pub stage: u8,
}
