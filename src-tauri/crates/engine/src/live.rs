//! What the engine keeps in memory while it runs. These are tables and caches, and they start no work.

pub(crate) mod access;
pub(crate) mod check_worktrees;
mod diffs;
pub(crate) mod errands;
pub(crate) mod forecast;
pub(crate) mod jobs;
pub(crate) mod locks;
pub(crate) mod log;
pub(crate) mod machine;
pub(crate) mod ports;
pub(crate) mod repo;
pub(crate) mod sites;
pub(crate) mod slot;
mod spare;
pub(crate) mod target_checks;
pub(crate) mod turns;
pub(crate) mod watch;
