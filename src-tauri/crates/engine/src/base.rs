//! What every layer needs: errors, the data folder, and the texts for agents.

pub(crate) mod clash;
pub(crate) mod error;
pub(crate) mod files;
pub(crate) mod home;
pub(crate) mod prompts;
pub(crate) mod reports;
pub(crate) mod tool_titles;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex` even if it is poisoned. The engine's tables are consistent after every statement, so that is safe.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
