//! Where a task's files are, and the revisions taken of them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{AuditCounts, Task};
use crate::actor::SYSTEM;
use crate::diff_size::{Excess, TooLarge};
use crate::history::Happening;
use crate::layout::Layout;
use crate::lifecycle::Changeset;
use crate::review::Counts;
use crate::{ObjectId, RepoPath, RevisionNumber, Timestamp, naming};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Workspace {
    pub branch: Option<String>,
    pub worktree: Option<Location>,
    /// Paths that snapshots leave out, because they were copied in, were ignored until a rejection exposed them, or
    /// made the diff too large.
    pub withheld: Vec<RepoPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub too_large: Option<TooLarge>,
    /// Set once the work is handed in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_read: Option<LinesToRead>,
    /// Where the last removal of the worktree left what no revision holds.
    pub salvaged: Option<PathBuf>,
    /// What was left there, so that a restore can name what has gone since.
    pub salvaged_names: Vec<String>,
    /// The index and file modes of the removed worktree.
    pub layout: Option<Layout>,
    /// What the worktree lacked when it was last made again.
    pub missing: Vec<String>,
    /// Nested repositories that the person has agreed to merge without.
    pub left_out: Vec<RepoPath>,
    pub ports: BTreeMap<String, u16>,
    /// The runner for which the worktree was last supplied, or `None` for this machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runner: Option<String>,
}

/// How many changed lines of `content` no group folds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinesToRead {
    pub content: Changeset,
    pub lines: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Location {
    pub path: PathBuf,
    pub git_dir: PathBuf,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "sqlx", derive(sqlx::FromRow))]
pub struct RevisionRecord {
    pub number: RevisionNumber,
    #[cfg_attr(feature = "sqlx", sqlx(flatten))]
    pub content: Changeset,
    /// Where the worktree's HEAD last stood with these files. Nothing else about a revision changes.
    pub head: ObjectId,
    pub author: String,
    pub turn: Option<u32>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BranchHistory {
    /// Something was rejected, so the commits that were made for the task can't land.
    pub has_rejection: bool,
    /// The work and its commit at the first rejection. Taking that back brings the commits back.
    pub before_rejection: Option<(Changeset, ObjectId)>,
    /// The worktree's commits may hold what was rejected, so the branch must not go on from them.
    pub must_start_over: bool,
    /// A fingerprint of the work and its rejections, and the commit that was found right for them.
    pub aligned: Option<(String, ObjectId)>,
    /// The commits that each move to another base has replaced, oldest first.
    pub before_updates: Vec<Span>,
}

/// The commits that `head` has and `base` lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub base: ObjectId,
    pub head: ObjectId,
}

impl Task {
    /// No rule applies to this: it only records what is on the disk.
    pub fn workspace_mut(&mut self) -> &mut Workspace {
        &mut self.record.workspace
    }

    /// No rule applies to this: it only records what was done in git.
    pub fn history_mut(&mut self) -> &mut BranchHistory {
        &mut self.record.history
    }

    /// Leaves out what puts the diff past a limit. Returns false if nothing more can be left out.
    pub fn withhold(&mut self, Excess { to_leave_out, .. }: &Excess) -> bool {
        if to_leave_out.iter().all(|path| self.workspace.withheld.contains(path)) {
            return false;
        }
        self.notice(format!("Left out of the diff, which was too large: {}", naming::list(to_leave_out)));
        self.record.workspace.withheld.extend_from_slice(to_leave_out);
        self.record.workspace.too_large = None;
        true
    }

    /// Adds a revision, or replaces the one with the same number.
    pub fn put_revision(&mut self, revision: RevisionRecord) {
        self.record.revision = self.revision.max(Some(revision.number));
        self.outbox.revisions.push(revision);
    }

    /// The newest revision, if it has changed since the task was last stored.
    pub fn unsaved_revision(&self) -> Option<&RevisionRecord> {
        self.outbox.revisions.iter().rfind(|revision| Some(revision.number) == self.revision)
    }

    /// The files were changed, and not by a verdict.
    pub fn note_edit(&mut self) {
        self.record.state.note_edit();
    }

    /// Muster itself has turned revision `from` into `to`, so whoever handed in the one has handed in the other.
    pub fn carry_submission(&mut self, from: RevisionNumber, to: RevisionNumber) {
        if self.state.submitted == Some(from) {
            self.record.state.submitted = Some(to);
        }
    }

    /// The work is now `content`. Results and approvals that were for other files no longer count.
    pub fn follow_files(&mut self, content: &Changeset, counts: Counts, audit: AuditCounts) {
        let record = &mut self.record;
        record.checks.audit = audit;
        record.workspace.to_read.take_if(|known| known.content != *content);
        if let Some(run) = &mut record.checks.run {
            run.result.stale = run.result.tree != content.tree;
        }
        if let Some(run) = &mut record.workflows.latest {
            run.stale = run.tree.as_ref().is_some_and(|tree| *tree != content.tree);
        }
        record.merge.started_behind.take_if(|start| start.base != content.base);
        self.age_evidence(content);
        self.follow_base(&content.base);
        self.follow_decisions(content, counts);
    }

    /// The review of `content` now has these counts. A rejection or a dropped change voids an approval.
    pub fn follow_decisions(&mut self, content: &Changeset, counts: Counts) {
        let record = &mut self.record;
        record.counts = counts;
        let is_disputed = counts.rejected > 0 || counts.dropped > 0;
        if record.state.check_approvals(content, is_disputed) {
            record.merge.problem = None;
            self.note_by(SYSTEM, Happening::ApprovalLapsed);
        }
    }
}
