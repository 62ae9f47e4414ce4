//! Finds out by experiment which parts of a change its tests would miss.
//!
//! A [`Plan`] says what there is to try, and [`inquire`] tries it in a [`Lab`]. One rule stands over all others: what
//! the runs don't show is `unknown`. Nothing here does I/O or asks a model.

mod coverage;
mod inquiry;
mod lab;
mod outcome;
mod plan;
#[cfg(test)]
mod tests;

pub use coverage::{Coverage, RepoFiles};
pub use inquiry::inquire;
pub use lab::{Ending, Lab, Observation, Trial};
pub use plan::{Plan, Surroundings};
