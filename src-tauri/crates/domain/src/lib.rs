//! Muster's rules: who may move a task where, what a hunk is, which decisions it carries, and what
//! a verdict takes out.
//!
//! Nothing here does I/O or reads a clock. File contents come in through [`Contents`].

pub mod actor;
pub mod aids;
pub mod anchor;
pub mod approval;
pub mod audit;
pub mod autonomy;
pub mod blockers;
pub mod budget;
pub mod change;
pub mod check_inputs;
pub mod command_prefix;
pub mod commit_message;
pub mod comparison;
pub mod config;
pub mod conflict;
pub mod diff_size;
pub mod digest;
pub mod edit;
pub mod evidence;
pub mod forge;
pub mod goal;
pub mod history;
pub mod ids;
pub mod layout;
pub mod lifecycle;
pub mod mark;
pub mod naming;
pub mod overlap;
pub mod overrides;
pub mod packages;
pub mod path;
pub mod protection;
pub mod refusal;
pub mod rejected_lines;
pub mod retype;
pub mod review;
pub mod runner;
pub mod search;
pub mod secrets;
pub mod stack;
pub mod standing_rule;
pub mod takeout;
pub mod task;
pub mod team;
pub mod test_report;
pub mod text;
pub mod tour;
pub mod usage;
pub mod workflow;

mod problem;
mod raw_bytes;
#[cfg(test)]
mod test_changes;

pub use change::Contents;
pub use ids::{CommentId, GoalId, HunkId, MessageId, ObjectId, ProjectId, RevisionNumber, RunId, TaskNumber};
pub use path::RepoPath;
pub use problem::Problem;
pub use refusal::{Explain, Refusal};

/// Milliseconds since the Unix epoch.
pub type Timestamp = i64;
