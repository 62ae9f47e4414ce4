//! A task's files: its worktree, the revisions taken of it, and the changes that Muster makes there.

mod capture;
mod editor;
mod follow;
mod rewrite;
mod worktree;

pub(crate) use self::capture::Captured;
