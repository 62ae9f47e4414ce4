//! The automatic steps that prepare and verify a task: the setup, the checks and the audit.

pub(crate) mod audit;
pub(crate) mod baseline;
pub(crate) mod inputs;
pub(crate) mod markers;
pub(crate) mod results;
pub(crate) mod scope;
pub(crate) mod session;
pub(crate) mod setup;
pub(crate) mod teardown;
