//! The demo: a sample repository, its tasks, and an agent that does them from a script, with no model.
//!
//! The agent is an ordinary ACP program. It reaches the board only through MCP, and the engine
//! treats it like any other.

mod agent;
mod board;
mod lead;
mod owner;
mod reviewer;
mod sample;
mod script;
mod stage;
mod step;

pub use agent::run_agent;
pub use sample::{FILES, SampleTask, TASKS};
