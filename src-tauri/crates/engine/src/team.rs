//! A project's members, and how they work together.

mod goals;
mod members;
mod messages;
mod oversight;
mod reviewers;
mod templates;
