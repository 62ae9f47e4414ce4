//! Whether a project needs a spare worktree, and who is using it.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use muster_domain::ObjectId;

use crate::base::locked;

/// For this long after a task's start, the spare follows the target. A project that nobody works on runs nothing.
const WANTED_FOR: Duration = Duration::from_secs(60 * 60);

#[derive(Default)]
pub(crate) struct SpareState {
    /// Held while the spare is made, handed over or removed.
    pub busy: Arc<tokio::sync::Mutex<()>>,
    demand: Mutex<Option<Demand>>,
}

struct Demand {
    since: Instant,
    /// The commit for which a spare was last made, or could not be.
    tried_for: Option<ObjectId>,
}

impl SpareState {
    pub fn note_start(&self) {
        *locked(&self.demand) = Some(Demand { since: Instant::now(), tried_for: None });
    }

    pub fn is_wanted(&self) -> bool {
        locked(&self.demand).as_ref().is_some_and(|demand| demand.since.elapsed() < WANTED_FOR)
    }

    /// Whether this is the first try for `tip` since a task has started.
    pub fn begin_try(&self, tip: &ObjectId) -> bool {
        locked(&self.demand)
            .as_mut()
            .is_some_and(|it| it.tried_for.replace(tip.clone()).as_ref() != Some(tip))
    }
}
