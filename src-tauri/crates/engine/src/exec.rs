//! Running a process: which agents the machine has, what a sandbox shows them, and the project's commands.

pub mod agents;
pub(crate) mod handshake;
pub(crate) mod host;
pub(crate) mod job_spec;
pub mod jobs;
pub(crate) mod programs;
pub(crate) mod runners;
pub(crate) mod sandbox;
pub(crate) mod suggestion;
pub(crate) mod workers;
