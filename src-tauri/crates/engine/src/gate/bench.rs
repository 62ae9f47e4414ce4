//! A project's warm worktrees: one for merge candidates, and a few for tasks' checks.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use muster_api::Place;
use muster_domain::config::Config;
use muster_domain::{ObjectId, RepoPath};
use muster_git::Worktree;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::{Error, Result};

/// The names of those in use.
#[derive(Clone, Default)]
pub(crate) struct Benches(watch::Sender<BTreeSet<String>>);

/// The right to use one bench.
pub(crate) struct Lease {
    benches: Benches,
    name: String,
    pub path: PathBuf,
}

/// What a bench keeps from one use to the next, in a file beside it.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Memo {
    pub ports: BTreeMap<String, u16>,
    /// What came from the user's checkout.
    #[serde(default)]
    pub supplied: Vec<RepoPath>,
    /// The setup command, and the tree on which it last passed.
    pub set_up: Option<(String, ObjectId)>,
}

impl Benches {
    /// Waits until fewer than `limit` are in use. The lowest number is taken, as the likeliest to be warm.
    pub async fn lease(&self, folder: &Path, place: Place, limit: NonZeroU32) -> Lease {
        let mut changes = self.0.subscribe();
        loop {
            let mut names = (1..=limit.get()).map(|number| match place {
                Place::Merge => "merge".to_owned(),
                Place::Checks | Place::Worktree => format!("checks-{number}"),
            });
            if let Some(lease) = names.find_map(|name| self.try_lease(folder, name, limit.get() as usize)) {
                return lease;
            }
            changes.changed().await.expect("the sender is borrowed");
        }
    }

    pub fn try_lease(&self, folder: &Path, name: String, limit: usize) -> Option<Lease> {
        let is_taken = self.0.send_if_modified(|in_use| in_use.len() < limit && in_use.insert(name.clone()));
        is_taken.then(|| Lease { benches: self.clone(), path: folder.join(&name), name })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.benches.0.send_modify(|in_use| _ = in_use.remove(&self.name));
    }
}

impl Lease {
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

/// Brings in what `copy` and `seed` list, and returns the paths that it wrote.
pub(super) fn supply(worktree: &Worktree, config: &Config) -> muster_git::Result<Vec<RepoPath>> {
    let mut brought: Vec<_> = config
        .worktree
        .seed
        .iter()
        .map(muster_domain::config::InnerPath::path)
        .filter(|it| worktree.seed(it))
        .collect();
    for pattern in &config.worktree.copy {
        brought.extend(worktree.copy_in(&pattern.path())?);
    }
    Ok(brought)
}
