//! The JSON that crosses the engine's boundary, to the UI, the command line and MCP.
//!
//! Types that the store keeps as they are also derive `FromRow`.
//!
//! Programs rely on these names: add fields, and never rename or remove one.
//! The OpenAPI document, and from it the UI's types, are generated from these types and their comments.

mod agent;
mod agent_setup;
mod aids;
mod attempt;
mod audit;
mod board;
mod comment;
mod conflict;
mod diff;
mod diff_pages;
mod digest;
mod event;
mod evidence;
mod forge;
mod goal;
mod job;
mod log;
pub mod mcp_relay;
mod member;
mod merge;
mod message;
mod problem;
mod project;
mod rule;
mod run;
mod runner;
mod sandbox;
mod settings;
mod stack;
mod target_check;
mod task;
mod usage;
mod workflow;

pub use agent::*;
pub use agent_setup::*;
pub use aids::*;
pub use attempt::*;
pub use audit::*;
pub use board::*;
pub use comment::*;
pub use conflict::*;
pub use diff::*;
pub use diff_pages::*;
pub use digest::*;
pub use event::*;
pub use evidence::*;
pub use forge::*;
pub use goal::*;
pub use job::*;
pub use log::*;
pub use member::*;
pub use merge::*;
pub use message::*;
pub use muster_domain::Timestamp;
pub use problem::*;
pub use project::*;
pub use rule::*;
pub use run::*;
pub use runner::*;
pub use sandbox::*;
pub use settings::*;
pub use stack::*;
pub use target_check::*;
pub use task::*;
pub use usage::*;
pub use workflow::*;
