//! Takes a check worktree back to how its setup left it, so that one setup can serve many runs of the tests.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use muster_domain::ObjectId;

use super::CheckWorktree;
use super::emptying::{remove_all_but, reusable_in};
use super::rebuildable::children;
use crate::Result;

/// What was in a check worktree and its build folder at one moment.
pub struct Inventory {
    check_worktree: CheckWorktree,
    commit: ObjectId,
    builds: PathBuf,
    tracked: HashSet<PathBuf>,
    /// All else, with empty folders.
    untracked: HashMap<PathBuf, Stamp>,
}

/// A file's size, mode and time. A folder has none.
type Stamp = Option<(u64, u32, i64, i64)>;

impl Inventory {
    /// `commit` is what is checked out, and `builds` the folder for what is built outside the worktree.
    pub fn take(check_worktree: &CheckWorktree, commit: &ObjectId, builds: &Path) -> Result<Self> {
        let worktree = check_worktree.worktree();
        let tracked =
            worktree.repository.entries(commit)?.iter().map(|(path, _)| worktree.file(path)).collect();
        let mut inventory = Self {
            check_worktree: check_worktree.clone(),
            commit: commit.clone(),
            builds: builds.to_owned(),
            tracked,
            untracked: HashMap::new(),
        };
        inventory.untracked = inventory.untracked_now(&inventory.lasting_paths()?);
        Ok(inventory)
    }

    /// Removes all that has been added since, such as bytecode and build output. Returns false, and removes nothing, if
    /// an untracked file has been changed or removed. Tracked files are left for git to reset.
    pub fn restore(&self) -> Result<bool> {
        let mut kept = self.lasting_paths()?;
        let now = self.untracked_now(&kept);
        let is_intact = |(path, stamp): (&PathBuf, &Stamp)| match stamp {
            Some(_) => now.get(path) == Some(stamp),
            None => path.is_dir(),
        };
        if !self.untracked.iter().all(is_intact) {
            return Ok(false);
        }
        kept.extend(self.tracked.iter().cloned());
        kept.extend(self.untracked.iter().filter(|(_, stamp)| stamp.is_some()).map(|(path, _)| path.clone()));
        for root in self.roots() {
            remove_all_but(root, &kept)?;
        }
        let mut empty_folders = self.untracked.iter().filter(|(_, stamp)| stamp.is_none());
        Ok(empty_folders.all(|(folder, _)| std::fs::create_dir_all(folder).is_ok()))
    }

    fn roots(&self) -> [&Path; 2] {
        [self.check_worktree.worktree().path(), &self.builds]
    }

    fn lasting_paths(&self) -> Result<HashSet<PathBuf>> {
        let mut lasting = self.check_worktree.lasting_paths(&self.commit)?;
        lasting.extend(reusable_in(&self.builds, self.check_worktree.worktree().path()));
        Ok(lasting)
    }

    fn untracked_now(&self, lasting: &HashSet<PathBuf>) -> HashMap<PathBuf, Stamp> {
        let mut found = HashMap::new();
        let mut folders = Vec::from(self.roots().map(Path::to_owned));
        while let Some(folder) = folders.pop() {
            let Some(inside) = children(&folder) else { continue };
            if inside.is_empty() {
                found.insert(folder, None);
            }
            for (path, file) in inside.into_iter().filter(|(path, _)| !lasting.contains(path)) {
                if file.is_dir() {
                    folders.push(path);
                } else if !self.tracked.contains(&path) {
                    found.insert(path, stamp_of(&file));
                }
            }
        }
        found
    }
}

fn stamp_of(file: &Metadata) -> Stamp {
    Some((file.len(), file.mode(), file.mtime(), file.mtime_nsec()))
}
