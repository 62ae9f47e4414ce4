//! Each rule and number of the workflows, played against a simulated engine.

mod code_production;
mod common;
mod faults;
mod findings;
mod fresh_eyes;
mod identity;
mod iterative_review;
mod judging;
mod no_claim_is_lost;
mod reproduction;
mod sim;
mod standing;
