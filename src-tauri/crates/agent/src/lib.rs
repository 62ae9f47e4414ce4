//! Runs coding agents: one client for every program that speaks version 1 of the Agent Client Protocol.
//!
//! It knows nothing of tasks, git or the database. A [`Session`] takes prompts, and gives back log
//! entries and requests for permission. A [`Job`] is any other command. Both start on a [`Host`], which
//! names their [`Runner`].

mod board;
mod connection;
mod environment;
mod error;
mod excerpt;
mod failure_signs;
mod host;
mod inbound;
mod job;
mod job_output;
mod local;
mod log_file;
mod message;
mod permission;
mod preset;
mod process;
mod process_tree;
mod readable;
mod release;
mod reset_time;
mod runner;
mod sandbox;
mod session;
mod settings;
mod sign_in;
mod tool_call;
mod transcript;
mod trouble;
mod turn;
mod watchdog;

pub use board::Board;
pub use environment::Environment;
pub use error::Error;
pub use host::Host;
pub use job::{Job, JobEnd};
pub use job_output::Tail;
pub use log_file::LogFile;
pub use permission::{PermissionRequest, Reach};
pub use preset::{PRESETS, Preset};
pub use readable::uncoloured;

pub use process::Diagnostics;
pub use release::{Release, is_placeholder};
pub use runner::{ProcessKind, ProcessSpec, Reader, Runner, RunnerError, Running, Spawned, Writer};
pub use sandbox::{Sandbox, Unavailable};
pub use session::{Launch, Session};
pub use sign_in::SigningIn;
pub use turn::{TurnEnd, Update};
pub use watchdog::{Watchdog, sweep};
