//! Worktrees, snapshots, diffs and merges.
//!
//! The git command does everything that reads a working file or writes to the repository, because libgit2
//! gets filters, sparse checkouts and merge drivers silently wrong. git2 reads objects and indexes and diffs
//! lines, and never opens the repository itself, so no repository format or setting can trouble it.
//!
//! Every call blocks. This crate knows nothing of tasks or of the database.

mod checkout;
mod collection;
mod command;
mod commit;
mod committed;
mod environment;
mod error;
mod export;
mod git_crypt;
mod grep;
mod guard;
mod hooks;
mod log;
mod merge;
mod no_hooks;
mod objects;
mod packs;
mod pin;
mod refs;
mod remote;
mod repository;
mod settings;
mod target;
mod trees;
mod version;
mod worktree;

pub use checkout::Moved;
pub use command::INHERITED_LOCATIONS;
pub use environment::take_environment_from;
pub use error::{Error, Result};
pub use hooks::COMMIT_HOOKS;
pub use log::Commit;
pub use objects::Objects;
pub use remote::Upstream;
pub use repository::Repository;
pub use settings::SafeSettings;
pub use version::check_version;
pub use worktree::{
    CheckWorktree, CommitPlan, Inventory, PendingCommit, PrivateRepository, ReadWatch, Rewritten, Scan,
    SeenAt, Snapshot, Spare, TakenIn, Uncaptured, Worktree, archive_beside,
};

pub use self::export::Export;
pub use self::merge::Merge;
