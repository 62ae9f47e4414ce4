//! Waits until the watcher has heard of every change so far.
//!
//! inotify keeps all events in one queue. So once a marker file that is made now has been heard of, so has the rest.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use notify::Event;

use crate::base::locked;

/// A marker can be lost, as when the queue overflows.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub(super) struct CatchUp {
    folder: PathBuf,
    /// Markers are named by rising numbers.
    last_made: AtomicU64,
    last_heard: Mutex<u64>,
    heard: Condvar,
}

impl CatchUp {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, last_made: 0.into(), last_heard: 0.into(), heard: Condvar::new() }
    }

    /// It has to exist and be watched before [`Self::wait`] is called.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Returns whether the watcher has caught up.
    pub fn wait(&self) -> bool {
        let number = self.last_made.fetch_add(1, Ordering::SeqCst) + 1;
        let marker = self.folder.join(number.to_string());
        if fs::write(&marker, "").and_then(|()| fs::remove_file(&marker)).is_err() {
            return false;
        }
        let waited =
            self.heard.wait_timeout_while(locked(&self.last_heard), LONGEST_WAIT, |last| *last < number);
        waited.is_ok_and(|(_last, wait)| !wait.timed_out())
    }

    pub fn hear(&self, event: &Event) {
        let number_of = |path: &PathBuf| path.strip_prefix(&self.folder).ok()?.to_str()?.parse::<u64>().ok();
        // A marker that an earlier engine left behind has a number that says nothing.
        let is_ours = |number: &u64| *number <= self.last_made.load(Ordering::SeqCst);
        if let Some(number) = event.paths.iter().filter_map(number_of).filter(is_ours).max() {
            let mut last = locked(&self.last_heard);
            *last = number.max(*last);
            self.heard.notify_all();
        }
    }
}
