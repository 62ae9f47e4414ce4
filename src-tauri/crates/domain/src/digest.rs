//! "While you were away": when the person was away, and what a task's events of that time come to.

#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::actor::PERSON;
use crate::history::Happening;
use crate::{CommentId, Timestamp};

/// A pause of this length is an absence. Its account is then shown for as long again.
const AWAY: Timestamp = 15 * 60 * 1000;

/// When the person was last at the board, and their last absence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "sqlx", derive(sqlx::FromRow))]
pub struct Presence {
    pub seen_at: Timestamp,
    /// `None` once its account is dismissed.
    pub left_at: Option<Timestamp>,
    pub returned_at: Timestamp,
}

impl Presence {
    /// The person was there at this time.
    pub fn note(&mut self, at: Timestamp) {
        if at - self.seen_at >= AWAY {
            // Someone who only looked in between two absences gets one account of both.
            self.left_at = self.absence().map_or(Some(self.seen_at), |(left_at, _)| Some(left_at));
            self.returned_at = at;
        }
        self.seen_at = self.seen_at.max(at);
    }

    /// The beginning and the end of the absence that the person has just returned from.
    pub fn absence(&self) -> Option<(Timestamp, Timestamp)> {
        let is_recent = self.seen_at - self.returned_at < AWAY;
        self.left_at.filter(|_| is_recent).map(|left_at| (left_at, self.returned_at))
    }

    pub fn dismiss(&mut self) {
        self.left_at = None;
    }
}

/// Whether an event shows that the person was there. A merge is in their name too, but may end long after they left.
pub fn shows_presence(actor: &str, what: &Happening) -> bool {
    let comes_later = matches!(
        what,
        Happening::Merged { .. }
            | Happening::PartlyMerged { .. }
            | Happening::Proposed { .. }
            | Happening::RevisionTaken { .. }
    );
    actor == PERSON && !comes_later
}

/// Whether an event shows that agents have got somewhere, so that there is an account to give.
pub fn is_news(what: &Happening) -> bool {
    matches!(
        what,
        Happening::TurnEnded { .. }
            | Happening::ChangesRequested { .. }
            | Happening::WorkflowEnded { .. }
            | Happening::GoalsChanged
    )
}

/// How far a task has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Milestone {
    Merged,
    PullRequest,
    Approved,
    Completed,
}

/// One time that a task's work went back to its owner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setback {
    /// A reviewer, or `muster` for failed checks, a conflict or a failed merge.
    pub by: String,
    pub reason: Option<String>,
}

/// What has become of one task, leaving out what the person did themselves.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Story {
    /// The last milestone, unless the task has gone back to work since.
    pub reached: Option<Milestone>,
    pub setbacks: Vec<Setback>,
}

impl Story {
    /// `events` are the task's, with their actors. `request` gives the text of a comment that requests changes.
    pub fn of<'a>(
        events: impl IntoIterator<Item = (&'a str, &'a Happening)>,
        request: impl Fn(CommentId) -> Option<String>,
    ) -> Self {
        let mut story = Self::default();
        // A reviewer may give its reasons only with the hunks that it rejects, before its verdict.
        let mut rejected_for = None;
        // Checks that fail on an approved or unfinished task send nothing back.
        let mut failed_checks = None;
        for (actor, what) in events {
            let is_own_doing = shows_presence(actor, what);
            match what {
                Happening::Reopened | Happening::Closed | Happening::Deleted => story.reached = None,
                Happening::ChangesRequested { .. } if is_own_doing => story.reached = None,
                _ if is_own_doing => {}
                Happening::Completed { .. } => story.reached = Some(Milestone::Completed),
                Happening::ApprovalLapsed => story.reached = story.reached.and(Some(Milestone::Completed)),
                Happening::Approved { last: true, .. } => story.reached = Some(Milestone::Approved),
                Happening::Proposed { .. } => story.reached = Some(Milestone::PullRequest),
                Happening::Merged { .. } => story.reached = Some(Milestone::Merged),
                Happening::Decided { reason: Some(reason), .. } => rejected_for = Some(reason.clone()),
                Happening::ChecksEnded { failure, .. } => {
                    let reason = failure.clone().filter(|_| story.reached == Some(Milestone::Completed));
                    failed_checks =
                        reason.map(|reason| Setback { by: actor.to_owned(), reason: Some(reason) });
                }
                Happening::TurnStarted { .. } => {
                    if let Some(setback) = failed_checks.take() {
                        story.set_back(setback);
                    }
                }
                Happening::ChangesRequested { .. } => {
                    failed_checks = None;
                    story.set_back(Setback { by: actor.to_owned(), reason: rejected_for.take() });
                }
                Happening::Commented { comment } => {
                    if let Some((setback, text)) = story.setbacks.last_mut().zip(request(*comment)) {
                        setback.reason = Some(text);
                    }
                }
                _ => {}
            }
        }
        story
    }

    fn set_back(&mut self, setback: Setback) {
        self.reached = None;
        self.setbacks.push(setback);
    }
}
