//! Moving a task's work onto the tip of its target, and sending it back when that needs its owner.

use muster_api::CommentKind;
use muster_domain::actor::{Actor, PERSON, SYSTEM};
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Action, Content};
use muster_git::Conflicted;
use muster_store::{CommentRecord, Effect, RevisionRecord};

use crate::run::prompts;
use crate::task::LockedTask;
use crate::work::Captured;
use crate::{Error, Result};

impl LockedTask<'_> {
    pub async fn update(&mut self) -> Result<()> {
        self.require_person("update a task from its target")?;
        self.record.state.require_open()?;
        self.require_idle()?;
        let conflicts = self.catch_up().await?;
        if conflicts.is_empty() { Ok(()) } else { self.hand_conflicts_to_owner(conflicts).await }
    }

    pub async fn hand_conflicts_to_owner(&mut self, files: Vec<Conflicted>) -> Result<()> {
        let names: Vec<_> = files.iter().map(Conflicted::to_string).collect();
        let message = format!("Resolve the conflicts with {} in {}.", self.record.target, names.join(", "));
        let prompt = prompts::conflicts(&self.record.target, &names);
        self.call_off_checks();
        self.record.gates.conflicted = files.into_iter().map(|file| file.path).collect();
        self.send_back(message, prompt).await
    }

    /// An agent gets the target's changes with the failure, since it can't see that without them.
    pub(super) async fn send_back_to_catch_up(&mut self, failure: &str, prompt: String) -> Result<()> {
        if self.is_delegated() {
            let conflicts = self.catch_up().await?;
            if !conflicts.is_empty() {
                return self.hand_conflicts_to_owner(conflicts).await;
            }
            self.call_off_checks();
        }
        self.send_back(format!("The merge was stopped: {failure}."), prompt).await
    }

    /// Gives the worktree `content`, on any base. Decisions carry over, and an approval doesn't.
    pub async fn move_work(&mut self, now: &Captured, content: Content) -> Result<RevisionRecord> {
        let message = self.record.title.clone();
        let moved = self.rewrite_as(SYSTEM, now, content, &message).await?;
        self.settle(&moved.content, &self.review_of(&moved.content).await?).await?;
        if self.record.state.submitted == Some(now.revision.number) {
            self.record.state.submitted = Some(moved.number);
        }
        if self.record.state.is_handed_in() {
            self.renew_checks(&moved);
        }
        let tx = self.conclude_rewrite(&now.revision, &moved).await?;
        self.commit(tx).await?;
        Ok(moved)
    }

    /// Returns the files that are left with conflicts.
    async fn catch_up(&mut self) -> Result<Vec<Conflicted>> {
        let now = self.capture().await?;
        let (Content { base, tree }, target) = (&now.revision.content, self.record.target.clone());
        let tip = self.git(|git| git.tip(&target))?;
        if tip == *base {
            return Ok(Vec::new());
        }
        self.require_conflicts_resolved(&now.revision.content).await?;
        let (tree, conflicts) =
            self.git(|git| git.merge_with_markers(base, (tree, "this task"), (&tip, &target)))?;
        let content = Content { base: tip, tree };
        // A decision doesn't carry across a conflict, and a forgotten rejection would merge.
        if self.review_of(&content).await?.counts().rejected < now.review.counts().rejected {
            return Err(Error::invalid(
                format!("{target} has changed at a hunk that is rejected"),
                "Request changes first, which takes rejected hunks out. Then update.",
            ));
        }
        self.record.gates.conflicted = conflicts.iter().map(|file| file.path.clone()).collect();
        self.record.merge_problem = None;
        self.note(Happening::Updated {
            target,
            conflicts: conflicts.iter().map(|file| file.path.to_string()).collect(),
        });
        self.move_work(&now, content).await?;
        Ok(conflicts)
    }

    /// Muster's own request for changes. It takes no hunk out, and the person can undo it.
    async fn send_back(&mut self, message: String, prompt: String) -> Result<()> {
        let (key, revision) = (self.record.key, self.newest_revision().await?.number);
        let before = self.record.state.clone();
        let mut tx = self.engine.store.begin().await?;
        let mut step = None;
        if before.permits(Action::RequestChanges, &Actor::Person).is_ok() {
            self.record.state.request_changes(&Actor::Person, true)?;
            // The right answer may be to change nothing.
            self.record.state.note_edit();
            self.record.sent_back = 0;
            self.note_by(SYSTEM, Happening::ChangesRequested { revision, taken_out: 0 });
            self.clear_trouble();
            let effect = Effect::SentBack { before: before.into(), after: self.record.state.clone().into() };
            step = Some(tx.add_step(key, PERSON, "sending it back", &effect, &[]).await?);
        }
        let comment = CommentRecord::new(CommentKind::ChangesRequested, SYSTEM, message, Some(revision));
        self.note_by(SYSTEM, Happening::Commented { comment: tx.add_comment(key, &comment).await? });
        tx.add_prompt(key, step, &prompt).await?;
        self.wake();
        self.commit(tx).await
    }
}
