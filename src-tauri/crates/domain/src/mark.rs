//! Decisions as they are recorded.
//!
//! Marks are only ever appended. A hunk's decision is worked out from them each time, so undoing is
//! a matter of leaving some out, and no stored decision can drift from the diff.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::comparison::RejectedLines;
use crate::edit::Edit;
use crate::text::LineEdit;
use crate::{ObjectId, RepoPath, RevisionNumber};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Decision {
    Pending,
    Accepted,
    Rejected,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub actor: String,
    pub edit: Edit,
    /// The revision that it was made on, and that revision's base.
    pub revision: RevisionNumber,
    pub base: ObjectId,
    pub decision: Decision,
    pub reason: Option<String>,
    /// Narrows a rejection to these lines; the rest of the hunk is accepted.
    pub lines: Option<RejectedLines>,
    /// A verdict has applied this rejection. If the hunk is there all the same, it has returned.
    pub taken_out: bool,
}

/// What became of one file between an earlier base and today's.
#[derive(Clone, Debug)]
pub struct Upstream {
    pub path: RepoPath,
    pub blob: ObjectId,
    pub edits: Vec<LineEdit>,
}

impl Mark {
    pub fn is_by_person(&self) -> bool {
        self.actor == crate::actor::PERSON
    }

    /// The same decision on today's base, unless upstream touched its lines.
    pub fn rebased(mut self, upstream: &Upstream) -> Option<Self> {
        match &mut self.edit {
            Edit::Lines { path, blob, range, .. } => {
                *range = range.carried_through(&upstream.edits)?;
                *blob = upstream.blob.clone();
                *path = upstream.path.clone();
            }
            Edit::Content { path, .. } | Edit::Mode { path, .. } => *path = upstream.path.clone(),
            Edit::Rename { .. } | Edit::Swap { .. } => {}
        }
        Some(self)
    }
}
