//! Worktrees, snapshots, diffs and merges.
//!
//! The git command does everything that touches an index, a ref or a working file, because libgit2
//! gets filters, sparse checkouts and merge drivers silently wrong. git2 reads objects and diffs
//! lines, and never opens the repository itself, so no repository format or setting can trouble it.
//!
//! Every call blocks. This crate knows nothing of tasks or of the database.

mod checkout;
mod command;
mod commit;
mod error;
mod export;
mod merge;
mod objects;
mod remote;
mod repository;
mod trees;
mod worktree;

pub use self::export::Export;
pub use self::merge::{Conflicted, Merge};
pub use checkout::Moved;
pub use command::INHERITED_LOCATIONS;
pub use error::{Error, Result};
pub use objects::Objects;
pub use remote::Upstream;
pub use repository::{Repository, check_version};
pub use worktree::{Bench, Rewritten, Snapshot, Uncaptured, Worktree};
