//! Taking revisions.

use muster_api::{AuditCounts, Revision, RunState};
use muster_domain::actor::{PERSON, SYSTEM};
use muster_domain::history::Happening;
use muster_domain::lifecycle::Content;
use muster_domain::review::Review;
use muster_domain::{ObjectId, RepoPath, RevisionNumber};
use muster_git::{Snapshot, Uncaptured, Worktree};
use muster_store::{RevisionRecord, TaskRecord};

use crate::task::{LockedTask, TaskHandle};
use crate::{Caller, Engine, Error, Result, TaskAddress};

/// The worktree as it is now, with the revision that holds it and its review.
pub(crate) struct Captured {
    pub worktree: Worktree,
    pub snapshot: Snapshot,
    pub revision: RevisionRecord,
    pub review: Review,
}

impl Captured {
    pub fn require_no_submodule_work(&self) -> Result<()> {
        self.snapshot.uncaptured.iter().try_for_each(|uncaptured| match uncaptured {
            Uncaptured::SubmoduleWork(path) => Err(Error::UncapturedWork(path.clone())),
            Uncaptured::NestedRepository(_) | Uncaptured::Withheld(_) => Ok(()),
        })
    }
}

impl Engine {
    pub async fn revisions(&self, caller: &Caller, address: &TaskAddress) -> Result<Vec<Revision>> {
        let records = self.store.revisions(self.load(caller, address).await?.record.key).await?;
        let taken = records.into_iter().filter(|record| record.number != RevisionNumber::START);
        let shown = taken.map(|RevisionRecord { number, content, author, turn, created_at, .. }| Revision {
            number,
            base: content.base,
            tree: content.tree,
            author,
            turn,
            created_at,
        });
        Ok(shown.collect())
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    pub async fn revision(&self, number: RevisionNumber) -> Result<RevisionRecord> {
        self.engine.store.revision(self.record.key, number).await?.ok_or(Error::UnknownRevision(number))
    }

    pub async fn newest_revision(&self) -> Result<RevisionRecord> {
        self.revision(self.record.revision.ok_or(Error::NoDiff)?).await
    }

    /// What a revision taken now would hold. It records nothing, and makes no missing worktree.
    pub async fn peek(&self) -> Result<Content> {
        let newest = self.newest_revision().await?;
        match self.recorded_worktree()?.filter(|it| self.record.state.is_open() && it.exists()) {
            Some(worktree) => Ok(self.look_at(&worktree, &newest)?.1),
            None => Ok(newest.content),
        }
    }

    fn look_at(&self, worktree: &Worktree, newest: &RevisionRecord) -> Result<(Snapshot, Content, ObjectId)> {
        self.git(|git| {
            let snapshot = worktree.snapshot(&self.record.workspace.withheld)?;
            if snapshot.tree == newest.content.tree {
                snapshot.remember();
            }
            let head = snapshot.head.clone().unwrap_or_else(|| newest.head.clone());
            let base = git.base_of(&head, &self.record.target, &newest.content.base)?;
            let content = Content { base, tree: snapshot.tree.clone() };
            Ok((snapshot, content, head))
        })
    }
}

impl LockedTask<'_> {
    /// Takes a revision if the worktree has changed, and then saves the task. So it comes before any
    /// change of state that may yet be refused.
    pub async fn capture(&mut self) -> Result<Captured> {
        let mut revision = self.newest_revision().await?;
        let worktree = self.worktree(&revision).await?;
        let (snapshot, content, head) = self.look_at(&worktree, &revision)?;
        let summary = |record: &TaskRecord| (record.state.clone(), record.counts, record.gates.clone());
        let before = summary(&self.record);

        let is_edited = content != revision.content;
        let is_new = is_edited || revision.number == RevisionNumber::START;
        let has_moved = head != revision.head;
        if is_new {
            let (author, turn) = self.current_author().await?;
            revision = self.next_revision(content, head, author, turn)?;
            snapshot.remember();
        } else if has_moved {
            revision.head = head;
            self.keep_revision(&revision)?;
        }
        if is_edited {
            self.record.state.note_edit();
        }
        let review = self.review_of(&revision.content).await?;
        self.settle(&revision.content, &review).await?;
        if is_new || has_moved || before != summary(&self.record) {
            self.save().await?;
        }
        Ok(Captured { worktree, snapshot, revision, review })
    }

    /// `None` for a task that has no files of its own yet, or no longer.
    pub async fn capture_if_started(&mut self) -> Result<Option<Captured>> {
        let has_files = self.record.revision.is_some() && self.record.state.is_open();
        if has_files { self.capture().await.map(Some) } else { Ok(None) }
    }

    /// Brings all that the card says of the work into line with `review`, which is of `content`.
    pub async fn settle(&mut self, content: &Content, review: &Review) -> Result<()> {
        self.record.counts = review.counts();
        self.record.gates.audit = AuditCounts::of(&self.findings(content).await?);
        if let Some(run) = &mut self.record.gates.checks {
            run.result.stale = run.result.tree != content.tree;
        }
        if let Some(run) = &mut self.record.gates.workflow {
            run.stale = run.tree.as_ref().is_some_and(|tree| *tree != content.tree);
        }
        self.repo()?.forecaster.note(&self.record, Some(content));
        if self.record.state.check_approvals(content, self.record.counts.rejected > 0) {
            self.record.merge_problem = None;
            self.note_by(SYSTEM, Happening::ApprovalLapsed);
        }
        Ok(())
    }

    pub async fn include(&mut self, path: &str) -> Result<()> {
        self.require_person("let a withheld file into the diff")?;
        self.record.state.require_open()?;
        let path = RepoPath::from_display(path);
        let withheld = &mut self.record.workspace.withheld;
        let Some(index) = withheld.iter().position(|other| *other == path) else {
            return Err(Error::invalid(
                format!("{path} is not withheld"),
                "The diff lists the paths that are.",
            ));
        };
        withheld.remove(index);
        self.note(Happening::Notice { message: format!("{path} is no longer withheld from the diff.") });
        self.capture().await?;
        self.save().await
    }

    pub(super) fn next_revision(
        &mut self,
        content: Content,
        head: ObjectId,
        author: String,
        turn: Option<u32>,
    ) -> Result<RevisionRecord> {
        let number = self.record.revision.unwrap_or(RevisionNumber::START).next();
        let revision =
            RevisionRecord { number, content, head, author, turn, created_at: muster_store::now() };
        self.keep_revision(&revision)?;
        self.note_by(&revision.author, Happening::RevisionTaken { revision: number });
        Ok(revision)
    }

    /// The ref comes first, so that the database never names a tree that git could collect.
    pub(super) fn keep_revision(&mut self, revision: &RevisionRecord) -> Result<()> {
        let name = format!("{}/{}", self.record.uuid, revision.number);
        self.git(|git| git.pin(&name, &revision.content.tree, &revision.head, &revision.content.base))?;
        self.put_revision(revision.clone());
        Ok(())
    }

    /// During a turn, edits are taken to be the agent's.
    async fn current_author(&self) -> Result<(String, Option<u32>)> {
        if let Some(step) = self.engine.runs.step_writing(self.record.key) {
            return Ok((step, None));
        }
        if self.record.run_state == RunState::Running
            && let Ok(worker) = self.worker().await
        {
            return Ok((worker.member.name, Some(self.engine.store.last_turn(self.record.key).await?)));
        }
        Ok((if self.actor.is_owner() { self.actor.name() } else { PERSON }.to_owned(), None))
    }
}
