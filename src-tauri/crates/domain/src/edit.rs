//! A hunk's identity: what it does to the base, apart from where it sits in any revision.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::text::LineRange;
use crate::{HunkId, ObjectId, RepoPath};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
}

impl Mode {
    pub fn is_file(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }

    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
        }
    }
}

/// What a tree holds at one path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub object: ObjectId,
    pub mode: Mode,
}

/// What a hunk does. Paths are those of the base wherever it has the file, so a rename doesn't change the ids of its
/// edits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Edit {
    Lines {
        path: RepoPath,
        blob: ObjectId,
        range: LineRange,
        #[serde(with = "crate::raw_bytes")]
        added: Vec<u8>,
    },
    /// A file added, deleted, or replaced as a whole.
    Content {
        path: RepoPath,
        old: Option<Entry>,
        new: Option<Entry>,
    },
    Mode {
        path: RepoPath,
        new: Mode,
    },
    Rename {
        path: RepoPath,
        to: RepoPath,
    },
    /// A file that became a folder, or the reverse. It is one edit, because applying half of it gives no valid tree.
    Swap {
        path: RepoPath,
        members: Vec<Edit>,
    },
}

impl Edit {
    pub fn path(&self) -> &RepoPath {
        match self {
            Self::Lines { path, .. }
            | Self::Content { path, .. }
            | Self::Mode { path, .. }
            | Self::Rename { path, .. }
            | Self::Swap { path, .. } => path,
        }
    }

    /// Every file that it changes.
    pub fn paths(&self) -> Vec<&RepoPath> {
        match self {
            Self::Rename { path, to } => vec![path, to],
            Self::Swap { members, .. } => members.iter().map(Self::path).collect(),
            _ => vec![self.path()],
        }
    }

    /// The base's lines that it replaces. `None` for a change to a file as a whole.
    pub fn lines(&self) -> Option<LineRange> {
        match self {
            Self::Lines { range, .. } => Some(*range),
            _ => None,
        }
    }

    /// Like [`Self::lines`], but empty for a change to a file as a whole.
    pub fn range(&self) -> LineRange {
        self.lines().unwrap_or_default()
    }

    /// The id only names a hunk. Decisions are matched on the whole edit, so a colliding id inherits no decision.
    pub fn id(&self) -> HunkId {
        let canonical = serde_json::to_vec(self).expect("an edit is plain data");
        HunkId(short_digest(&canonical))
    }

    /// Whether the two change the same lines, or the same file as a whole.
    pub fn touches(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self.path() != other.path() => false,
            (Self::Lines { range, .. }, Self::Lines { range: other, .. }) => range.touches(*other),
            _ => true,
        }
    }
}

/// The first 64 bits of a SHA-256, in hex.
pub fn short_digest(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes)[..8])
}

/// A full SHA-256 in hex, for uses where someone could gain from a collision.
pub fn digest(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
