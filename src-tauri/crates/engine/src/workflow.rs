//! Carries out what the workflows of `domain` ask for.

pub(crate) mod beginning;
pub(crate) mod driver;
pub mod findings;
pub(crate) mod repro;
pub(crate) mod requests;
pub(crate) mod steering;
pub mod step;
