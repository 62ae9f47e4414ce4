//! Approving and requesting changes, which is when rejected hunks come out.

use muster_api::{CommentKind, RunState, Verdict};
use muster_domain::actor::PERSON;
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Action, State};
use muster_domain::mark::{Decision, Mark};
use muster_domain::review::Review;
use muster_domain::{RevisionNumber, naming, takeout};
use muster_store::{CommentRecord, Effect, RevisionRecord};

use super::decide::mark;
use super::view::label;
use crate::run::prompts::{self, Rejection};
use crate::task::LockedTask;
use crate::work::Captured;
use crate::{Error, Result};

/// The work as a verdict leaves it.
struct Applied {
    revision: RevisionRecord,
    marks: Vec<Mark>,
    taken_out: u32,
}

/// A verdict that the rules have allowed.
struct Ruling {
    kind: CommentKind,
    message: Option<String>,
    state: State,
    event: Happening,
    prompt: Option<String>,
}

impl LockedTask<'_> {
    pub async fn request_changes(&mut self, verdict: Verdict) -> Result<()> {
        let message = naming::optional_text("the message", verdict.message.as_deref())?;
        let seen = self.capture_as_seen(Action::RequestChanges, verdict.revision).await?;
        let threads = self.open_threads(&seen.revision.content).await?;
        let rejections = rejections(&seen.review);
        let mut state = self.record.state.clone();
        state.request_changes(
            &self.actor,
            message.is_some() || !rejections.is_empty() || !threads.is_empty(),
        )?;
        self.count_verdict(true)?;

        let applied = self.take_out(&seen).await?;
        // Taking hunks out has moved the code that the threads are on.
        let threads = self.open_threads(&applied.revision.content).await?;
        let prompt = prompts::changes_requested(self.actor.name(), message.as_deref(), &rejections, &threads);
        self.record.sent_back = applied.taken_out;
        let event =
            Happening::ChangesRequested { revision: seen.revision.number, taken_out: applied.taken_out };
        let ruling =
            Ruling { kind: CommentKind::ChangesRequested, message, state, event, prompt: Some(prompt) };
        self.record_verdict(&seen, applied, ruling).await
    }

    pub async fn approve(&mut self, verdict: Verdict) -> Result<()> {
        let message = naming::optional_text("the message", verdict.message.as_deref())?;
        let seen = self.capture_as_seen(Action::Approve, verdict.revision).await?;
        if !verdict.force {
            seen.require_no_submodule_work()?;
        }
        let gate = self.require_workflows_passed(&seen.revision).await;
        let guard = match self.actor.is_person() {
            true => self.defer_if_unreadable(gate).map(|()| None)?,
            false => {
                self.gate_config()?.protection().guard(&seen.review).or(gate.err().map(|it| it.to_string()))
            }
        };
        let mut state = self.record.state.clone();
        let last = state.approve(&self.actor, seen.revision.content.clone(), guard)?;
        self.count_verdict(false)?;

        let applied = match last {
            true => self.take_out(&seen).await?,
            false => Applied { revision: seen.revision.clone(), marks: Vec::new(), taken_out: 0 },
        };
        let counts = self.review_adding(&applied.revision.content, &applied.marks).await?.counts();
        if last {
            state.settle_approval(applied.revision.content.clone(), counts.total == 0);
        }
        let revision = seen.revision.number;
        let event =
            Happening::Approved { revision, last, taken_out: applied.taken_out, unread: counts.unread };
        let ruling = Ruling { kind: CommentKind::Approved, message, state, event, prompt: None };
        self.record_verdict(&seen, applied, ruling).await?;
        if self.record.state.is_open() { Ok(()) } else { self.tidy_up().await }
    }

    /// The worktree, provided that it is what the maker of the verdict saw.
    async fn capture_as_seen(&mut self, action: Action, named: Option<RevisionNumber>) -> Result<Captured> {
        // Told that the agent is busy, an owner would only stop itself and try again.
        if self.actor.is_owner() {
            self.permit(action)?;
        }
        self.require_idle()?;
        let captured = self.capture_if_started().await?;
        self.permit(action)?;
        let captured = captured.ok_or(Error::NoDiff)?;
        let shown = self.last_shown().await?.map(|revision| revision.number);
        let mut at_work =
            self.record.teamwork.reviews.iter().filter(|it| it.standing.state == RunState::Running);
        let given =
            at_work.find(|review| review.name == self.actor.name()).and_then(|review| review.revision);
        let seen = given.or(named).or(shown.max(self.record.state.submitted)).ok_or(Error::Unread)?;
        if self.revision(seen).await?.content != captured.revision.content {
            return Err(Error::StaleRevision { seen, now: captured.revision.number });
        }
        Ok(captured)
    }

    async fn take_out(&mut self, seen: &Captured) -> Result<Applied> {
        let mut marks: Vec<_> = takeout::taken_out_marks(&seen.review).collect();
        let taken_out = marks.len() as u32;
        if taken_out == 0 {
            return Ok(Applied { revision: seen.revision.clone(), marks, taken_out });
        }
        let content = &seen.revision.content;
        let tree = self.git(|git| git.edit_tree(&content.tree, takeout::tree_edits(&seen.review)))?;
        let result = self.repo()?.diff(&content.base, &tree)?;
        let revision = self.rewrite(seen, tree, "Take out rejected hunks").await?;
        let reshaped = takeout::reshaped_hunks(&seen.review, &result).into_iter();
        marks.extend(reshaped.map(|hunk| mark(PERSON, &revision, &hunk.edit, Decision::Accepted)));
        Ok(Applied { revision, marks, taken_out })
    }

    async fn record_verdict(&mut self, seen: &Captured, applied: Applied, ruling: Ruling) -> Result<()> {
        let Applied { revision, marks, .. } = applied;
        let before = std::mem::replace(&mut self.record.state, ruling.state);
        self.record.state.submitted = Some(revision.number);
        let effect = Effect::Verdict {
            from: seen.revision.number,
            to: revision.number,
            before: before.into(),
            after: self.record.state.clone().into(),
        };
        self.note_move(ruling.event);
        let review = self.review_adding(&revision.content, &marks).await?;
        self.settle(&revision.content, &review).await?;

        if ruling.prompt.is_some() {
            self.call_off_checks();
        } else if self.record.state.is_open() {
            self.renew_checks(&revision);
            self.merge_if_automatic()?;
        }

        let (key, actor) = (self.record.key, self.actor.name().to_owned());
        let label = if ruling.prompt.is_some() { "requesting changes" } else { "approving" };
        let mut tx = self.conclude_rewrite(&seen.revision, &revision).await?;
        let step = tx.add_step(key, &actor, label, &effect, &marks).await?;
        if let Some(text) = ruling.message {
            let comment = CommentRecord::new(ruling.kind, &actor, text, Some(seen.revision.number));
            self.note(Happening::Commented { comment: tx.add_comment(key, &comment).await? });
        }
        if let Some(prompt) = ruling.prompt {
            tx.add_prompt(key, Some(step), &prompt).await?;
            self.wake();
        }
        self.commit(tx).await
    }
}

fn rejections(review: &Review) -> Vec<Rejection<'_>> {
    let rejected = review.hunks().filter(|reviewed| reviewed.decision() == Decision::Rejected);
    rejected.map(|hunk| Rejection { label: label(hunk.file, &hunk.hunk.edit), hunk }).collect()
}
