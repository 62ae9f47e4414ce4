//! Each rule and number of the workflows, played against a simulated engine.

mod code_production;
mod common;
mod faults;
mod findings;
mod fresh_eyes;
mod iterative_review;
mod judging;
mod sim;
