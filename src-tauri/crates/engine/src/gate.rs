//! What is done to a task besides reading it: its setup, previews, checks and audit.

mod audit;
mod bench;
mod checks;
mod ports;
mod setup;
mod trial;

pub(crate) use self::bench::Benches;
pub(crate) use self::ports::Ports;
pub(crate) use self::trial::{Hooks, Trial};
