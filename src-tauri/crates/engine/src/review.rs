//! Reading a task's diff, deciding on its hunks and commenting, and keeping the card in step with the files.

pub mod comments;
pub mod conflict_view;
pub(crate) mod conflicts;
pub mod decisions;
pub mod diff;
pub(crate) mod dropped;
pub(crate) mod follow;
pub(crate) mod marks;
pub mod origin;
pub(crate) mod oversize;
pub(crate) mod packages;
pub mod pages;
pub(crate) mod places;
mod rejected_elsewhere;
mod rendering;
pub(crate) mod resolve;
pub mod search;
pub mod shown;
mod sides;
mod since;
pub(crate) mod snapshot;
pub(crate) mod view;
pub mod waivers;
pub(crate) mod withheld;
