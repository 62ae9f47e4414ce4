//! The record of workflow runs: their state, their files, and the workflows that a task still has to pass.

pub mod artifacts;
pub(crate) mod progress;
pub mod required;
pub mod runs;
pub(crate) mod status;
