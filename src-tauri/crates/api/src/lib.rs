//! The JSON that crosses the engine's boundary, to the UI, the command line and MCP.
//!
//! Programs rely on these names: add fields, and never rename or remove one.
//! `ui/src/api/types.ts` is generated from this crate by its test.

mod agent;
mod audit;
mod board;
mod comment;
mod diff;
mod event;
mod goal;
mod job;
mod log;
mod member;
mod merge;
mod message;
mod problem;
mod project;
mod run;
mod settings;
mod task;
#[cfg(test)]
mod typescript;
mod usage;
mod workflow;

pub use agent::*;
pub use audit::*;
pub use board::*;
pub use comment::*;
pub use diff::*;
pub use event::*;
pub use goal::*;
pub use job::*;
pub use log::*;
pub use member::*;
pub use merge::*;
pub use message::*;
pub use problem::*;
pub use project::*;
pub use run::*;
pub use settings::*;
pub use task::*;
pub use usage::*;
pub use workflow::*;

/// Milliseconds since the Unix epoch.
pub type Timestamp = i64;
