//! The states and actors that the tables name. Each state is reached by real actions.

use crate::actor::Actor;
use crate::lifecycle::{Action, Changeset, Ending, ReviewState, State, Status};
use crate::{ObjectId, Refusal, RevisionNumber};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Who {
    Person,
    Owner,
    /// The lead, on a task of its own.
    OwningLead,
    Lead,
    /// The task's one assigned reviewer.
    Reviewer,
    /// Any other member.
    Bystander,
}

impl Who {
    pub fn actor(self) -> Actor {
        let lead = matches!(self, Self::Lead | Self::OwningLead);
        let owner = matches!(self, Self::Owner | Self::OwningLead);
        if self == Self::Person { Actor::Person } else { Actor::Agent { name: self.name(), lead, owner } }
    }

    pub fn name(self) -> String {
        format!("{self:?}")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Todo,
    Working,
    /// In progress, and the owner has posted its result.
    Reported,
    Completed,
    InReview,
    /// Changes were requested, and nothing has happened since.
    SentBack,
    /// Sent back, then the files changed.
    Edited,
    /// Sent back, then the owner commented.
    Answered,
    /// Sent back, then completed with no update.
    Unfixed,
    /// Unfixed, then the files changed.
    FixedLate,
    AgentApproved,
    PersonApproved,
    Merged,
    Closed,
    DeletedInReview,
}

impl Stage {
    pub const ALL: [Self; 15] = [
        Self::Todo,
        Self::Working,
        Self::Reported,
        Self::Completed,
        Self::InReview,
        Self::SentBack,
        Self::Edited,
        Self::Answered,
        Self::Unfixed,
        Self::FixedLate,
        Self::AgentApproved,
        Self::PersonApproved,
        Self::Merged,
        Self::Closed,
        Self::DeletedInReview,
    ];

    pub fn state(self) -> State {
        match self {
            Self::Todo => State::default(),
            Self::Working => Self::Todo.after(Action::Start, Who::Owner),
            Self::Reported => Self::Working.with(State::note_owner_comment),
            Self::Completed => Self::Reported.after(Action::Complete, Who::Owner),
            Self::InReview => Self::Completed.after(Action::RequestReview, Who::Owner),
            Self::SentBack => Self::InReview.after(Action::RequestChanges, Who::Reviewer),
            Self::Edited => Self::SentBack.with(State::note_edit),
            Self::Answered => Self::SentBack.with(State::note_owner_comment),
            Self::Unfixed => Self::SentBack.after(Action::Complete, Who::Person),
            Self::FixedLate => Self::Unfixed.with(State::note_edit),
            Self::AgentApproved => Self::InReview.after(Action::Approve, Who::Reviewer),
            Self::PersonApproved => Self::InReview.after(Action::Approve, Who::Person),
            Self::Merged => Self::AgentApproved.after(Action::Merge, Who::Person),
            Self::Closed => Self::InReview.after(Action::Close, Who::Person),
            Self::DeletedInReview => Self::InReview.after(Action::Delete, Who::Person),
        }
    }

    pub fn after(self, action: Action, who: Who) -> State {
        self.with(|state| act(state, action, who).unwrap())
    }

    pub fn with(self, change: impl FnOnce(&mut State)) -> State {
        let mut state = self.state();
        change(&mut state);
        state
    }
}

/// Where an action leaves a task, as a client sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Open(Status, ReviewState),
    Merged,
    Closed,
    Deleted,
}

impl Place {
    pub const IN_PROGRESS: Self = Self::Open(Status::InProgress, ReviewState::None);
    pub const COMPLETED: Self = Self::Open(Status::Completed, ReviewState::None);
    pub const REVIEW: Self = Self::Open(Status::Completed, ReviewState::Review);
    pub const NEEDS_FIX: Self = Self::Open(Status::InProgress, ReviewState::NeedsFix);
    pub const UNFIXED: Self = Self::Open(Status::Completed, ReviewState::NeedsFix);
    pub const APPROVED: Self = Self::Open(Status::Completed, ReviewState::Approved);

    pub fn of(state: &State) -> Self {
        match (state.status(), &state.ending) {
            (Status::Deleted, _) => Self::Deleted,
            (_, Some(Ending::Merged(_))) => Self::Merged,
            (_, Some(Ending::Closed)) => Self::Closed,
            (status, None) => Self::Open(status, state.review),
        }
    }
}

/// Takes `action` with nothing else in its way: no blocker, no guard, and feedback given.
pub fn act(state: &mut State, action: Action, who: Who) -> Result<(), Refusal> {
    let actor = &who.actor();
    match action {
        Action::Start => state.start(actor, vec![]),
        Action::Complete => state.complete(actor, RevisionNumber(1)),
        Action::Reopen => state.reopen(actor),
        Action::RequestReview => state.request_review(actor, vec![Who::Reviewer.name()], RevisionNumber(1)),
        Action::RequestChanges => state.request_changes(actor, true),
        Action::Approve => state.approve(actor, content('a', 'b'), None).map(drop),
        Action::Merge => state.merge(actor, object('c')),
        Action::Close => state.close(actor),
        Action::Delete => state.delete(actor, vec![], false),
        Action::Restore => state.restore(actor),
    }
}

pub fn content(base: char, tree: char) -> Changeset {
    Changeset { base: object(base), tree: object(tree) }
}

fn object(digit: char) -> ObjectId {
    digit.to_string().repeat(40).try_into().unwrap()
}
