//! Shares out a project's check worktrees: one for merge candidates, and a few for tasks' checks.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use muster_api::Place;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::{Error, Result};

const FOR_MERGES: &str = "merge";

/// The names of the check worktrees that are in use.
#[derive(Clone, Default)]
pub(crate) struct CheckWorktrees(watch::Sender<BTreeSet<String>>);

/// The right to use one check worktree.
pub(crate) struct Lease {
    check_worktrees: CheckWorktrees,
    name: String,
    pub path: PathBuf,
}

/// What a check worktree keeps from one use to the next, in a file beside it.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Memo {
    pub ports: BTreeMap<String, u16>,
}

impl CheckWorktrees {
    /// Waits until fewer than `limit` are in use. Takes the lowest free number, which is the likeliest to have compiled
    /// dependencies.
    pub async fn lease(&self, folder: &Path, place: Place, limit: NonZeroU32) -> Lease {
        let mut changes = self.0.subscribe();
        loop {
            let mut names = (1..=limit.get()).map(|number| match place {
                Place::Merge => FOR_MERGES.to_owned(),
                Place::Checks | Place::Worktree => format!("checks-{number}"),
            });
            if let Some(lease) = names.find_map(|name| self.try_lease(folder, name, limit.get() as usize)) {
                return lease;
            }
            changes.changed().await.expect("the sender is borrowed");
        }
    }

    /// `None` if the worktree called `name` is in use, or `limit` others are.
    pub fn try_lease(&self, folder: &Path, name: String, limit: usize) -> Option<Lease> {
        let is_taken = self.0.send_if_modified(|in_use| in_use.len() < limit && in_use.insert(name.clone()));
        is_taken.then(|| Lease { check_worktrees: self.clone(), path: folder.join(&name), name })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.check_worktrees.0.send_modify(|in_use| _ = in_use.remove(&self.name));
    }
}

impl Lease {
    pub fn place(&self) -> Place {
        if self.name == FOR_MERGES { Place::Merge } else { Place::Checks }
    }

    pub fn memo(&self) -> Memo {
        serde_json::from_slice(&fs::read(self.memo_path()).unwrap_or_default()).unwrap_or_default()
    }

    pub fn keep(&self, memo: &Memo) -> Result<()> {
        let json = serde_json::to_vec(memo).expect("a memo is plain data");
        fs::write(self.memo_path(), json).map_err(Error::at(self.memo_path()))
    }

    pub fn memo_path(&self) -> PathBuf {
        self.path.with_extension("json")
    }
}
