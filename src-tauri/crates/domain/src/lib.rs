//! Muster's rules: who may move a task where, what a hunk is, which decisions it carries, and what
//! a verdict takes out.
//!
//! Nothing here does I/O or reads a clock. File contents come in through [`Contents`].

pub mod actor;
pub mod anchor;
pub mod audit;
pub mod budget;
pub mod change;
pub mod comparison;
pub mod config;
pub mod edit;
pub mod history;
pub mod ids;
pub mod lifecycle;
pub mod mark;
pub mod naming;
pub mod path;
pub mod protection;
pub mod refusal;
pub mod review;
pub mod takeout;
pub mod text;
pub mod workflow;

mod raw_bytes;
#[cfg(test)]
mod test_changes;

pub use change::Contents;
pub use ids::{CommentId, GoalId, HunkId, MessageId, ObjectId, ProjectId, RevisionNumber, RunId, TaskNumber};
pub use path::RepoPath;
pub use refusal::{Explain, Refusal};
