//! Shares out a project's check worktrees: one for merge candidates, and a few for tasks' checks.
//!
//! Evidence gets one only while nothing else wants any, and is interrupted as soon as something does.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use muster_api::Place;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{Error, Result};

const FOR_MERGES: &str = "merge";

#[derive(Clone, Default)]
pub(crate) struct CheckWorktrees(watch::Sender<Uses>);

#[derive(Default)]
struct Uses {
    /// The names of the check worktrees that are in use.
    names: BTreeSet<String>,
    /// How many callers of `lease` are waiting.
    waiting: usize,
    /// Interrupts the holder of a lease that gives way. No other lease is held meanwhile.
    giving_way: Option<CancellationToken>,
}

/// Counts as one who is waiting, until it is dropped.
struct Waiting<'a>(&'a CheckWorktrees);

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
    /// Its last use ran on a runner, so there is nothing to tear down here.
    #[serde(default)]
    pub was_remote: bool,
}

impl CheckWorktrees {
    /// Waits until fewer than `limit` are in use. Takes the lowest free number, which is the likeliest to have compiled
    /// dependencies.
    pub async fn lease(&self, folder: &Path, place: Place, limit: NonZeroU32) -> Lease {
        let _waiting = Waiting::begin(self);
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

    /// Waits until no check worktree is in use or wanted. `interrupt` is cancelled as soon as one is.
    pub async fn lease_while_idle(&self, folder: &Path, interrupt: &CancellationToken) -> Lease {
        let name = "checks-1".to_owned();
        let take_if_idle = |uses: &mut Uses| {
            let is_idle = uses.names.is_empty() && uses.waiting == 0;
            if is_idle {
                uses.names.insert(name.clone());
                uses.giving_way = Some(interrupt.clone());
            }
            is_idle
        };
        let mut changes = self.0.subscribe();
        while !self.0.send_if_modified(take_if_idle) {
            changes.changed().await.expect("the sender is borrowed");
        }
        Lease { check_worktrees: self.clone(), path: folder.join(&name), name }
    }

    /// `None` if the worktree called `name` is in use, `limit` others are, or one has yet to give way.
    pub fn try_lease(&self, folder: &Path, name: String, limit: usize) -> Option<Lease> {
        let take = |uses: &mut Uses| {
            uses.giving_way.is_none() && uses.names.len() < limit && uses.names.insert(name.clone())
        };
        self.0.send_if_modified(take).then(|| Lease {
            check_worktrees: self.clone(),
            path: folder.join(&name),
            name,
        })
    }
}

impl<'a> Waiting<'a> {
    fn begin(check_worktrees: &'a CheckWorktrees) -> Self {
        check_worktrees.0.send_modify(|uses| {
            uses.waiting += 1;
            uses.giving_way.iter().for_each(CancellationToken::cancel);
        });
        Self(check_worktrees)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|uses| uses.waiting -= 1);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.check_worktrees.0.send_modify(|uses| {
            uses.names.remove(&self.name);
            uses.giving_way = None;
        });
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
