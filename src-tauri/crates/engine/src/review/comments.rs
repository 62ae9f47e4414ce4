//! Threads, and drafts of them.

use muster_api::{Comment, CommentKind, Draft, NewComment, PlanState};
use muster_domain::history::Happening;
use muster_domain::lifecycle::Content;
use muster_domain::{CommentId, Refusal, RevisionNumber, naming};
use muster_store::CommentRecord;

use super::places;
use crate::run::prompts::Thread;
use crate::task::{LockedTask, TaskHandle};
use crate::{Caller, Engine, Error, Result, TaskAddress};

impl Engine {
    pub async fn add_comment(
        &self,
        caller: &Caller,
        address: &TaskAddress,
        new: NewComment,
    ) -> Result<Comment> {
        let mut task = self.lock(caller, address).await?;
        let id = task.add_comment(new).await?;
        task.comment(id).await
    }

    /// `comment` is any comment of the thread.
    pub async fn resolve_thread(
        &self,
        caller: &Caller,
        address: &TaskAddress,
        comment: CommentId,
        resolved: bool,
    ) -> Result<Comment> {
        let mut task = self.lock(caller, address).await?;
        let (id, root) = task.thread_root(comment).await?;
        if root.author != task.actor.name() {
            task.require_person("resolve someone else's thread")?;
        }
        if root.resolved != resolved {
            let mut tx = self.store.begin().await?;
            tx.set_resolved(id, resolved).await?;
            task.note(Happening::ThreadResolved { comment: id, resolved });
            task.commit(tx).await?;
        }
        task.comment(id).await
    }

    pub async fn drafts(&self, caller: &Caller, address: &TaskAddress) -> Result<Vec<Draft>> {
        caller.require_person("read drafts")?;
        Ok(self.store.drafts(self.load(caller, address).await?.record.key).await?)
    }

    pub async fn save_draft(&self, caller: &Caller, address: &TaskAddress, draft: &Draft) -> Result<()> {
        caller.require_person("keep drafts")?;
        naming::optional_text("the draft", Some(&draft.text))?;
        naming::optional_text("the draft's key", Some(&draft.key))?;
        let key = self.load(caller, address).await?.record.key;
        let mut tx = self.store.begin().await?;
        tx.save_draft(key, draft).await?;
        Ok(tx.commit().await?)
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    /// Each with the place that its code has in the worktree now.
    pub async fn comments(&self) -> Result<Vec<Comment>> {
        let records = self.engine.store.comments(self.record.key).await?;
        let is_anchored = records.iter().any(|(_, record)| record.anchor.is_some());
        let now = if is_anchored { self.peek().await.ok() } else { None };
        Ok(self.place_comments(&records, now.as_ref()))
    }

    pub async fn open_threads(&self, now: &Content) -> Result<Vec<Thread>> {
        let comments = self.place_comments(&self.engine.store.comments(self.record.key).await?, Some(now));
        let is_open =
            |it: &&Comment| it.kind == CommentKind::Comment && it.reply_to.is_none() && !it.resolved;
        let thread = |root: &Comment| Thread {
            root: root.clone(),
            replies: comments.iter().filter(|it| it.reply_to == Some(root.id)).cloned().collect(),
        };
        Ok(comments.iter().filter(is_open).map(thread).collect())
    }

    /// A comment whose place can't be worked out falls back to the task, and is never hidden.
    fn place_comments(&self, records: &[(CommentId, CommentRecord)], now: Option<&Content>) -> Vec<Comment> {
        let mut comments: Vec<Comment> = Vec::new();
        let mut locator = self.repo().ok().zip(now).map(|(repo, now)| places::Locator::new(repo, now));
        for (id, record) in records {
            let root = comments.iter().find(|earlier| Some(earlier.id) == record.reply_to);
            let place = record.anchor.as_ref().and_then(|anchor| locator.as_mut()?.locate(anchor).ok()?);
            let lines = place.as_ref().and_then(|place| place.lines);
            let mut comment = Comment {
                id: *id,
                kind: record.kind,
                author: record.author.clone(),
                text: record.text.clone(),
                reply_to: record.reply_to,
                file: place.map(|place| place.path.to_string()),
                line: lines.map(|lines| lines.start + 1),
                end_line: lines.map(|lines| lines.end),
                side: record.anchor.as_ref().map(|anchor| anchor.side).unwrap_or_default(),
                original: record.anchor.as_ref().map(places::original),
                revision: record.revision.filter(|number| *number != RevisionNumber::START),
                resolved: record.resolved,
                created_at: record.created_at,
            };
            if let Some(Comment { file, line, end_line, side, resolved, .. }) = root.cloned() {
                comment = Comment { file, line, end_line, side, resolved, ..comment };
            }
            comments.push(comment);
        }
        comments
    }

    async fn comment(&self, id: CommentId) -> Result<Comment> {
        self.comments().await?.into_iter().find(|comment| comment.id == id).ok_or(Error::UnknownComment(id))
    }

    async fn thread_root(&self, comment: CommentId) -> Result<(CommentId, CommentRecord)> {
        let records = self.engine.store.comments(self.record.key).await?;
        let find = |wanted| records.iter().find(|(id, _)| *id == wanted).ok_or(Error::UnknownComment(wanted));
        Ok(find(find(comment)?.1.reply_to.unwrap_or(comment))?.clone())
    }
}

impl LockedTask<'_> {
    async fn add_comment(&mut self, new: NewComment) -> Result<CommentId> {
        if self.record.state.deleted {
            return Err(Refusal::Deleted.into());
        }
        let text = naming::text("the comment", &new.text)?;
        let mut comment =
            CommentRecord::new(CommentKind::Comment, self.actor.name(), text, self.record.revision);
        match (new.reply_to, &new.file) {
            (Some(parent), _) => comment.reply_to = Some(self.thread_root(parent).await?.0),
            (None, Some(file)) => {
                if new.revision.is_none() {
                    self.capture_if_started().await?;
                }
                let on = self.revision(new.revision.or(self.record.revision).ok_or(Error::NoDiff)?).await?;
                comment.anchor = Some(places::anchor(&*self.repo()?, &on.content, file, &new)?);
                comment.revision = Some(on.number);
            }
            (None, None) if new.line.or(new.end_line).is_some() => {
                return Err(Error::invalid("a line is named, but no file", "Name the file too."));
            }
            (None, None) if self.actor.is_owner() && self.record.assignment.is_planning() => {
                comment.kind = CommentKind::Plan;
                self.record.assignment.plan = Some(PlanState::Proposed);
            }
            (None, None) if self.actor.is_owner() => {
                comment.kind = CommentKind::Result;
                comment.revision = self.capture_if_started().await?.map(|captured| captured.revision.number);
            }
            (None, None) => {}
        }

        let is_own_work =
            self.actor.is_person() && !self.is_delegated() && self.record.assignment.owner.is_none();
        if comment.kind == CommentKind::Result {
            self.record.state.note_owner_comment();
        } else if self.record.state.is_open() && (self.actor.is_owner() || is_own_work) {
            self.record.state.note_edit();
        }
        let mut tx = self.engine.store.begin().await?;
        let id = tx.add_comment(self.record.key, &comment).await?;
        self.note(Happening::Commented { comment: id });
        self.commit(tx).await?;
        Ok(id)
    }
}
