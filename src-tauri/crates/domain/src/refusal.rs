//! Why the rules say no, and what to do instead.

use crate::TaskNumber;
use crate::lifecycle::{Action, Column};

/// An error that a person or an agent can act on.
pub trait Explain: std::error::Error {
    /// A stable name for programs.
    fn code(&self) -> &str;
    /// The next step.
    fn hint(&self) -> String;
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("can't {} a task that is {}", verb(*.action), standing(*.column))]
    IllegalTransition { action: Action, column: Column },
    #[error("you may not {} this task", verb(*.0))]
    NotPermitted(Action),
    #[error("a task's owner can't review it")]
    OwnWork,
    #[error("the task waits for {}", numbers(.0))]
    Blocked(Vec<TaskNumber>),
    #[error("{} can't start before this task is done", numbers(.0))]
    BlocksOthers(Vec<TaskNumber>),
    #[error("the task has no result comment yet")]
    NoResult,
    #[error("nothing has changed since changes were requested")]
    NoUpdate,
    #[error("the request doesn't say what to change")]
    NoFeedback,
    #[error("the task is merged, which is final")]
    Merged,
    #[error("the task is closed")]
    Closed,
    #[error("the task is deleted")]
    Deleted,
    #[error("the task isn't deleted")]
    NotDeleted,
    #[error("line {0} is not one of the hunk's changed lines")]
    LineNotInHunk(u32),
    #[error("{0} is empty")]
    Empty(&'static str),
    #[error("{what} is longer than {limit} characters")]
    TooLong { what: &'static str, limit: usize },
    #[error("{0:?} can't be used as a name")]
    BadName(String),
}

impl Explain for Refusal {
    fn code(&self) -> &'static str {
        match self {
            Self::IllegalTransition { .. }
            | Self::Merged
            | Self::Closed
            | Self::Deleted
            | Self::NotDeleted => "illegal_transition",
            Self::NotPermitted(_) | Self::OwnWork => "not_permitted",
            Self::Blocked(_) => "blocked",
            Self::BlocksOthers(_) => "blocks_others",
            Self::NoResult => "no_result",
            Self::NoUpdate => "no_update",
            Self::NoFeedback => "no_feedback",
            Self::LineNotInHunk(_) | Self::Empty(_) | Self::TooLong { .. } | Self::BadName(_) => {
                "invalid_input"
            }
        }
    }

    fn hint(&self) -> String {
        let hint = match self {
            Self::IllegalTransition { column, .. } => next_step(*column),
            Self::NotPermitted(_) => "Leave a comment on the task for whoever may.",
            Self::OwnWork => "Name another reviewer, or leave the review to the person.",
            Self::Blocked(_) => "Merge or close what it waits for, then start it.",
            Self::BlocksOthers(_) => {
                "Deleting it lets them start. The person can confirm that with `--force`."
            }
            Self::NoResult => {
                "Call task_add_comment with what changed and how you verified it, then complete."
            }
            Self::NoUpdate => "Wait for the owner's edit or comment, or undo the request.",
            Self::NoFeedback => "Add a message, reject a hunk, or leave a comment.",
            Self::Merged | Self::Closed => "Add a new task for further work.",
            Self::Deleted => "Restore it first.",
            Self::NotDeleted => "Only a deleted task can be restored.",
            Self::LineNotInHunk(_) => "Use the line numbers that the diff shows for this hunk.",
            Self::Empty(_) => "Write some text and try again.",
            Self::TooLong { .. } => "Shorten it, or put the text in a file and refer to that.",
            Self::BadName(_) => {
                "Use up to 32 letters, digits, `-` and `_`, starting with a letter. \
                 `user`, `you`, `muster`, `system` and `outside` are taken."
            }
        };
        hint.to_owned()
    }
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Start => "start",
        Action::Complete => "complete",
        Action::Reopen => "reopen",
        Action::RequestReview => "request a review of",
        Action::RequestChanges => "request changes to",
        Action::Approve => "review",
        Action::Merge => "merge",
        Action::Close => "close",
        Action::Delete => "delete",
        Action::Restore => "restore",
    }
}

fn standing(column: Column) -> &'static str {
    match column {
        Column::Todo => "still to do",
        Column::InProgress => "in progress",
        Column::Completed => "completed and not yet reviewed",
        Column::Review => "in review",
        Column::NeedsFix => "waiting for a fix",
        Column::Approved => "already approved",
    }
}

fn next_step(column: Column) -> &'static str {
    match column {
        Column::Todo => "Start it first.",
        Column::InProgress => "Complete it first, or wait for its agent to.",
        Column::Completed => "Request a review, approve it, request changes, or reopen it.",
        Column::Review => "Approve it, request changes, or reopen it.",
        Column::NeedsFix => "Make the fix and complete the task, or wait for its agent to.",
        Column::Approved => "Merge it, request changes, or reopen it.",
    }
}

fn numbers(tasks: &[TaskNumber]) -> String {
    tasks.iter().map(|task| format!("#{task}")).collect::<Vec<_>>().join(", ")
}
