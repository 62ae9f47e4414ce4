//! Runs coding agents: one client for every program that speaks version 1 of the Agent Client Protocol.
//!
//! It knows nothing of tasks, git or the database. A [`Session`] takes prompts, and gives back log
//! entries and requests for permission. A [`Job`] is any other command, supervised in the same way.

mod board;
mod connection;
mod error;
mod excerpt;
mod family;
mod job;
mod job_output;
mod log_file;
mod permission;
mod preset;
mod process;
mod readable;
mod session;
mod settings;
mod tool_call;
mod transcript;
mod turn;

pub use board::Board;
pub use error::Error;
pub use job::{Job, JobEnd};
pub use job_output::Tail;
pub use log_file::LogFile;
pub use permission::PermissionRequest;
pub use preset::{PRESETS, Preset, locate};
pub use session::{Launch, Session};
pub use turn::{TurnEnd, Update};
