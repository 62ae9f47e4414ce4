//! What the two sides of a mirror last knew of each other.

use std::fs;
use std::path::PathBuf;

use muster_agent::RunnerError;
use muster_domain::ObjectId;
use serde::{Deserialize, Serialize};

use crate::{Result, Version};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Synced {
    /// The last tree that they had in common.
    pub base: ObjectId,
    pub head_here: ObjectId,
    pub there: Snapshot,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub head: ObjectId,
    pub tree: ObjectId,
    pub stash: Option<ObjectId>,
}

/// It is empty until the mirror is filled, and after the site has sent something that was refused.
pub(crate) struct State {
    synced: Option<Synced>,
    /// Lets a later engine fetch the edits that were made as this one ended.
    file: Option<PathBuf>,
}

impl Synced {
    pub fn at(Version { head, tree }: Version, stash: Option<ObjectId>) -> Self {
        Self { base: tree.clone(), head_here: head.clone(), there: Snapshot { head, tree, stash } }
    }
}

impl State {
    pub fn load(file: Option<PathBuf>) -> Self {
        let synced = file.as_ref().and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok());
        Self { synced, file }
    }

    pub(super) fn get(&self) -> Option<&Synced> {
        self.synced.as_ref()
    }

    pub(super) fn require(&self) -> Result<Synced> {
        self.synced
            .clone()
            .ok_or_else(|| RunnerError::unusable("the runner's files were refused", "Try again."))
    }

    pub(super) fn set(&mut self, synced: Option<Synced>) {
        if let Some(file) = self.file.as_ref().filter(|_| synced != self.synced)
            && fs::write(file, serde_json::to_vec(&synced).expect("it is plain data")).is_err()
        {
            // An old state would merge the same changes twice. With none, the mirror is filled afresh.
            let _ = fs::remove_file(file);
        }
        self.synced = synced;
    }
}
