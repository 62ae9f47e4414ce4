//! A task's files: its worktree, the revisions taken of it, and the changes that Muster makes there.
//! Nothing here derives anything from the files.

pub mod attachments;
pub(crate) mod branch;
pub(crate) mod ground;
pub(crate) mod lockfiles;
pub(crate) mod mend;
pub(crate) mod nested;
mod origin;
pub(crate) mod rebase;
pub(crate) mod remote;
pub mod revisions;
pub(crate) mod rewrite;
pub(crate) mod salvage;
pub(crate) mod spare;
pub(crate) mod supplies;
pub(crate) mod worktrees;
