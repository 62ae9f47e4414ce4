//! Agents at work. A turn is one process and one prompt; the conversation outlives it.

pub(crate) mod answer;
mod background;
pub mod briefings;
pub(crate) mod ending;
pub mod logs;
pub(crate) mod owner;
pub mod permission;
mod review_copy;
pub(crate) mod reviewer;
pub(crate) mod session;
pub mod spending;
pub(crate) mod turn;
