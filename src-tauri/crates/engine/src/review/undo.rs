//! Undo, redo, and going back to an earlier revision, which can itself be undone.

use muster_domain::RevisionNumber;
use muster_domain::history::Happening;
use muster_domain::lifecycle::{ReviewState, State};
use muster_git::Merge;
use muster_store::{Effect, RevisionRecord, Step};

use crate::task::{LockedTask, TaskHandle};
use crate::work::Captured;
use crate::{Error, Result};

impl<Hold> TaskHandle<'_, Hold> {
    pub async fn undo_and_redo_labels(&self) -> Result<(Option<String>, Option<String>)> {
        let (store, key, actor) = (&self.engine.store, self.record.key, self.actor.name());
        let label =
            |step: Option<Step>| step.filter(|step| self.permit_toggle(step).is_ok()).map(|it| it.label);
        Ok((label(store.step_to_undo(key, actor).await?), label(store.step_to_redo(key, actor).await?)))
    }

    fn permit_toggle(&self, step: &Step) -> Result<()> {
        self.require_person("undo and redo")?;
        match &step.effect {
            Effect::Landed => {
                Err(Error::invalid("merged hunks can't be undone", "`muster task revert` takes them back."))
            }
            // It is this approval, of an empty diff, that closed the task.
            Effect::Verdict { after, .. } if **after == self.record.state => Ok(()),
            _ => Ok(self.record.state.require_open()?),
        }
    }
}

impl LockedTask<'_> {
    pub async fn undo(&mut self) -> Result<()> {
        self.require_person("undo")?;
        let step = self.engine.store.step_to_undo(self.record.key, self.actor.name()).await?;
        let step = step.ok_or(Error::NoStep("undo"))?;
        let (files, state) = match &step.effect {
            Effect::Decision | Effect::Landed => (None, None),
            Effect::Restore { from, to } => (Some((*to, *from)), None),
            Effect::Verdict { from, to, before, .. } => (Some((*to, *from)), Some(&**before)),
            Effect::SentBack { before, .. } => (None, Some(&**before)),
        };
        self.toggle(&step, files, state, Happening::Undone { what: step.label.clone() }).await
    }

    pub async fn redo(&mut self) -> Result<()> {
        self.require_person("redo")?;
        let step = self.engine.store.step_to_redo(self.record.key, self.actor.name()).await?;
        let step = step.ok_or(Error::NoStep("redo"))?;
        let (files, state) = match &step.effect {
            Effect::Decision | Effect::Landed => (None, None),
            Effect::Restore { from, to } => (Some((*from, *to)), None),
            Effect::Verdict { from, to, after, .. } => (Some((*from, *to)), Some(&**after)),
            Effect::SentBack { after, .. } => (None, Some(&**after)),
        };
        self.toggle(&step, files, state, Happening::Redone { what: step.label.clone() }).await
    }

    pub async fn restore_revision(&mut self, number: RevisionNumber) -> Result<()> {
        self.require_person("restore a revision")?;
        self.record.state.require_open()?;
        self.require_idle()?;
        let wanted = self.revision(number).await?.content;
        let now = self.capture().await?;
        // On today's base, or restoring it would also revert what the target has gained since.
        let tree = self.rebased_on(&wanted, &now.revision.content.base)?.tree;
        if tree == now.revision.content.tree {
            return Ok(());
        }
        let result = self.rewrite(&now, tree, &format!("Restore revision {number}")).await?;
        self.record.state.note_edit();
        self.note(Happening::RevisionRestored { revision: number });
        let review = self.review_of(&result.content).await?;
        self.settle(&result.content, &review).await?;

        // Unlike a verdict, this brings in content that the person may never have read.
        let mut tx = self.engine.store.begin().await?;
        tx.clear_intent(self.record.key).await?;
        let (label, effect) = (
            format!("restoring revision {number}"),
            Effect::Restore { from: now.revision.number, to: result.number },
        );
        tx.add_step(self.record.key, self.actor.name(), &label, &effect, &[]).await?;
        self.commit(tx).await
    }

    /// `files` names the change to make in the worktree, and `state` the one to leave the task in.
    async fn toggle(
        &mut self,
        step: &Step,
        files: Option<(RevisionNumber, RevisionNumber)>,
        state: Option<&State>,
        event: Happening,
    ) -> Result<()> {
        self.permit_toggle(step)?;
        if files.is_some() || state.is_some() {
            self.require_idle()?;
        }
        let now = self.capture().await?;
        let result = match files {
            Some((from, to)) => self.replay(&now, from, to, &step.label).await?,
            None => now.revision.clone(),
        };
        match state {
            Some(state) => self.resume_state(state, &result, event),
            None => self.note(event),
        }
        let marks = self.engine.store.marks_if(self.record.key, Some(step.id)).await?;
        let review = self.review_with(&result.content, marks)?;
        self.settle(&result.content, &review).await?;

        let mut tx = self.conclude_rewrite(&now.revision, &result).await?;
        tx.toggle_step(step.id).await?;
        self.commit(tx).await?;
        if self.record.state.is_open() { Ok(()) } else { self.tidy_up().await }
    }

    /// Makes the change between two revisions on top of whatever has been edited since.
    async fn replay(
        &mut self,
        now: &Captured,
        from: RevisionNumber,
        to: RevisionNumber,
        label: &str,
    ) -> Result<RevisionRecord> {
        let (from, to) = (self.revision(from).await?.content.tree, self.revision(to).await?.content.tree);
        match self.git(|git| git.merge_trees(&from, &now.revision.content.tree, &to))? {
            Merge::Clean(tree) => self.rewrite(now, tree, &format!("Undo or redo {label}")).await,
            Merge::Conflicts(files) => Err(Error::Overlap(files)),
        }
    }

    fn resume_state(&mut self, state: &State, files: &RevisionRecord, event: Happening) {
        let is_redo = matches!(event, Happening::Redone { .. });
        self.record.state = state.clone();
        // An approval closes a task only for as long as its diff is empty.
        self.record.state.ending.take_if(|_| state.approved.as_ref() != Some(&files.content));
        self.note_move(event);
        if is_redo && state.review == ReviewState::NeedsFix {
            self.wake();
        }
    }
}
