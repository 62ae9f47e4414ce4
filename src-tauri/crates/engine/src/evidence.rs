//! Evidence: gathering it in a check worktree, showing it, and holding a merge to it.

pub(crate) mod gate;
pub(crate) mod gathering;
mod lab;
pub mod showing;
mod workbench;
