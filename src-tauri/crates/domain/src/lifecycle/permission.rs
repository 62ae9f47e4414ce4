//! The table of which actor may take which action from which state.

use super::{Action, Column, Ending, ReviewState, State, Status};
use crate::Refusal;
use crate::actor::{Actor, PERSON};

impl Action {
    pub const ALL: [Self; 10] = [
        Self::Start,
        Self::Complete,
        Self::Reopen,
        Self::RequestReview,
        Self::RequestChanges,
        Self::Approve,
        Self::Merge,
        Self::Close,
        Self::Delete,
        Self::Restore,
    ];
}

impl State {
    pub fn permits(&self, action: Action, actor: &Actor) -> Result<(), Refusal> {
        self.check_state(action, actor)?;
        self.check_actor(action, actor)
    }

    /// Guards actions that are not transitions but need an open task: decisions, edits and undo.
    pub fn require_open(&self) -> Result<(), Refusal> {
        match &self.ending {
            _ if self.deleted => Err(Refusal::Deleted),
            Some(Ending::Merged(_)) => Err(Refusal::Merged),
            Some(Ending::Closed) => Err(Refusal::Closed),
            None => Ok(()),
        }
    }

    /// Hunks are decided by those who could give a verdict, in any state until the merge.
    pub fn permits_deciding(&self, actor: &Actor) -> Result<(), Refusal> {
        self.require_open()?;
        self.check_actor(Action::Approve, actor)
    }

    fn check_state(&self, action: Action, actor: &Actor) -> Result<(), Refusal> {
        match action {
            Action::Delete if !self.deleted => return Ok(()),
            Action::Reopen if !self.deleted && self.ending == Some(Ending::Closed) => return Ok(()),
            Action::Restore => return if self.deleted { Ok(()) } else { Err(Refusal::NotDeleted) },
            _ => self.require_open()?,
        }
        let column = self.column();
        let needs_fix = column == Column::NeedsFix;
        if needs_fix && !self.updated && matches!(action, Action::RequestReview | Action::Approve) {
            return Err(Refusal::NoUpdate);
        }
        let for_person = |columns: &[Column]| actor.is_person() && columns.contains(&column);
        let legal = match action {
            Action::Start => self.progress != Status::Completed,
            Action::Complete => self.progress == Status::InProgress || (needs_fix && self.updated),
            Action::Reopen => self.progress == Status::Completed && !needs_fix,
            Action::RequestReview => column == Column::Completed || needs_fix,
            Action::RequestChanges => {
                column == Column::Review || for_person(&[Column::Completed, Column::Approved])
            }
            Action::Approve => column == Column::Review || for_person(&[Column::Completed, Column::NeedsFix]),
            Action::Merge => column == Column::Approved,
            Action::Close | Action::Delete | Action::Restore => true,
        };
        if legal { Ok(()) } else { Err(Refusal::IllegalTransition { action, column }) }
    }

    fn check_actor(&self, action: Action, actor: &Actor) -> Result<(), Refusal> {
        if actor.is_person() {
            return Ok(());
        }
        if *actor == Actor::Muster {
            let is_routine =
                matches!(action, Action::Start | Action::Complete | Action::RequestReview | Action::Merge);
            return if is_routine { Ok(()) } else { Err(Refusal::NotPermitted(action)) };
        }
        let approved_by_person =
            self.review == ReviewState::Approved && self.approvals.iter().any(|name| name == PERSON);
        let allowed = match action {
            Action::RequestChanges | Action::Approve if actor.is_owner() => return Err(Refusal::OwnWork),
            Action::Complete if actor.is_owner() && !self.reported => return Err(Refusal::NoResult),
            Action::Reopen | Action::Delete if approved_by_person => false,
            Action::Reopen if self.ending.is_some() => false,
            Action::Delete if self.returns_to_person => false,
            Action::Start | Action::Delete | Action::Restore => actor.is_owner() || actor.is_lead(),
            Action::Complete => actor.is_owner(),
            Action::Reopen => actor.is_lead(),
            Action::RequestReview => true,
            Action::RequestChanges | Action::Approve => {
                actor.is_lead() || self.reviewers.iter().any(|name| name == actor.name())
            }
            Action::Merge | Action::Close => false,
        };
        if allowed { Ok(()) } else { Err(Refusal::NotPermitted(action)) }
    }
}
