//! A project's members, and how they work together.

pub mod clarification;
pub mod desk;
mod desk_brief;
pub mod goals;
pub mod members;
pub mod messages;
pub mod needs;
pub(crate) mod reviewers;
mod routing;
pub mod templates;
