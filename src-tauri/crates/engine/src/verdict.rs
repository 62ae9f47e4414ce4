//! Approving and requesting changes, and taking either back.

pub(crate) mod cleanup;
pub mod effect;
pub(crate) mod giving;
pub(crate) mod history;
