//! Muster's use cases, each written once as a function. This is the only crate that joins the rules, git, the
//! database and the agents, and it knows nothing of HTTP, MCP or terminals.
//!
//! The modules are layers, and each may use only those beneath it. `tests/layers.rs` lists them and enforces that.
//!
//! Whatever changes a task takes a `LockedTask`, so a task has one writer at a time. A change of state, its events
//! and the prompts that it causes are one transaction, and git never runs inside one.
//!
//! Git runs on the calling thread, which needs tokio's multi-threaded runtime. Dropping a call halfway can leave
//! work for the next start-up to finish, so callers run each one to its end.

pub mod actions;
mod base;
pub mod board;
mod checks;
mod engine;
pub mod evidence;
pub mod exec;
mod forge;
pub mod ledger;
mod live;
pub mod merge;
pub mod project;
pub mod review;
pub mod startup;
mod task;
pub mod team;
pub mod turns;
pub mod verdict;
pub mod workflow;
pub mod workspace;

pub use muster_agent::sweep;
pub use muster_git::INHERITED_LOCATIONS;

pub use self::base::error::{Error, Result};
pub use self::base::home::{Home, HomeLock};
pub use self::engine::Engine;
pub use self::live::access::{Caller, Grant};
pub use self::task::TaskAddress;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
