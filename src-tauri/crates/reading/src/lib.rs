//! Works out what a person need not read in a diff, and in which order to read the rest.
//!
//! One rule stands over all others: in doubt, a hunk is an ordinary hunk. Nothing here does I/O or asks a model.

mod analysis;
mod format;
mod functions;
mod language;
mod moved;
mod occurrences;
mod order;
mod outline;
mod reader;
mod repeated;
mod source;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;

pub use analysis::{Analysis, Flags};
pub use outline::{Function, Outline, TestDefinition, is_prose};
pub use reader::Reader;
pub use tokens::is_name;
