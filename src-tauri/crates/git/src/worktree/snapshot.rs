//! Captures a worktree as a tree, leaving its files and its index alone.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use muster_domain::diff_size::SizedFile;
use muster_domain::{ObjectId, RepoPath};
use tempfile::TempDir;

use super::Worktree;
use super::stat_cache::{Staged, StatCache, backdated_entries};
use crate::command::Git;
use crate::trees::parse_changes;
use crate::{Error, Result};

/// In the scratch folder, the index as it was before any untracked file was added.
const UPDATED: &str = "updated";
/// How many times a snapshot is tried when garbage collection deletes its objects.
const ATTEMPTS: u32 = 5;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Snapshot {
    pub tree: ObjectId,
    /// `None` on a branch with no commit.
    pub head: Option<ObjectId>,
    pub uncaptured: Vec<Uncaptured>,
    /// The folders that its files are directly in. Each ends with a slash, but the top one, which is empty.
    pub folders: HashSet<RepoPath>,
    /// The files that the worktree's own index lacks.
    pub(super) untracked: Vec<SizedFile>,

    /// [`Worktree::surroundings`] when the snapshot began. `None` if the worktree has other repositories in it, or
    /// is sparse: git then reads some attributes and ignore rules from the index, which a rescan does without.
    pub(super) surroundings: Option<Vec<u8>>,
    /// Holds an index that matches `tree` and the files.
    pub(super) scratch: TempDir,
    cache: Option<StatCache>,
}

impl Snapshot {
    /// Caches the index to speed up the next snapshot. Call it only once the tree is safe from garbage collection,
    /// since the next snapshot assumes that its blobs are stored.
    pub fn remember(&self) {
        // The cache only saves time, so a failure is ignored.
        let _ = self.cache.as_ref().map(|cache| cache.keep(&self.scratch.path().join(UPDATED)));
    }
}

/// Something in the worktree, not ignored, that a snapshot doesn't hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Uncaptured {
    NestedRepository(RepoPath),
    SubmoduleWork(RepoPath),
    Withheld(RepoPath),
}

impl Worktree {
    /// Tracked files, and untracked ones that are neither ignored nor within `withheld`. All of the tree's
    /// objects are there, even if git has collected some that an index names. Untracked files past a limit are
    /// refused before any is read.
    pub fn snapshot(&self, withheld: &[RepoPath]) -> Result<Snapshot> {
        // The files are captured even if this fails, and the failure is reported when the turn ends.
        let _ = self.take_private_commits();
        let mut outcome = self.try_snapshot(withheld, false);
        for _ in 1..ATTEMPTS {
            if outcome.as_ref().is_err_and(Error::may_be_from_collection) {
                outcome = self.try_snapshot(withheld, true);
            }
        }
        outcome
    }

    /// With `stores_again`, every changed file is stored again, even if the index says that its blob exists.
    fn try_snapshot(&self, withheld: &[RepoPath], stores_again: bool) -> Result<Snapshot> {
        let scratch = tempfile::tempdir().map_err(Error::at(std::env::temp_dir()))?;
        let git = || self.git_on(&scratch);
        let surroundings = self.surroundings(withheld);
        let head = self.head()?;
        let index = self.git_dir.join("index");
        let copy = scratch.path().join("index");
        let cache = index.exists().then(|| StatCache::seed(&self.git_dir, &copy));
        let cache = cache.transpose().map_err(Error::at(index))?;
        if let (None, Some(head)) = (&cache, &head) {
            git().args(["read-tree", head.as_str()]).run()?;
        }

        let backdated = backdated_entries(&copy);
        let cache = cache.filter(|_| backdated.is_some());
        self.read_again(git(), backdated.unwrap_or_default())?;
        if let Some(head) = head.as_ref().filter(|_| stores_again) {
            self.read_again(git(), staged_since(git(), head)?)?;
        }

        let update_tracked = || self.stage_tracked(git);
        let update_index = |flag: &str, paths: &[RepoPath]| match paths {
            [] => Ok(()),
            _ => git()
                .args(["update-index", "--replace", flag, "-z", "--stdin"])
                .input_paths(paths)
                .run()
                .map(drop),
        };
        update_tracked()?;
        // A hard link is as good as a copy, because git replaces an index and never writes into one.
        let cache = cache.filter(|_| fs::hard_link(&copy, scratch.path().join(UPDATED)).is_ok());
        let listing = self.list(git(), withheld, &[])?;
        let untracked = self.measure(listing.new);
        self.require_within_limits(&untracked, head.as_ref())?;
        if !listing.hidden.is_empty() {
            update_index("--no-assume-unchanged", &listing.hidden)?;
            update_index("--no-skip-worktree", &listing.hidden)?;
            update_tracked()?;
        }
        update_index("--force-remove", &listing.smuggled)?;
        update_index("--force-remove", &self.adopted_and_ignored(git())?)?;
        if stores_again {
            self.forget_large_files();
        }
        self.add_untracked(git, &untracked)?;
        let tree = self.write_tree(scratch.path())?;
        if !self.repository.has_objects_of(&[&tree], &Vec::from_iter(&head))? {
            return Err(Error::Collected);
        }
        Ok(Snapshot {
            tree,
            head,
            uncaptured: listing.uncaptured,
            folders: listing.folders,
            untracked,
            surroundings: (!listing.has_repositories && !listing.is_sparse).then_some(surroundings),
            scratch,
            cache,
        })
    }

    /// Re-adds `files` to the index without cached times, which forces git to hash and store them again.
    pub(super) fn read_again(&self, git: Git, files: Vec<Staged>) -> Result<()> {
        let mut entries = Vec::new();
        for Staged { path, mode, object } in files {
            // Skip a file that a sparse checkout leaves out, or it would become a deletion.
            if self.file(&path).symlink_metadata().is_ok() {
                entries.extend([format!("{mode} {object}\t").as_bytes(), path.as_bytes(), b"\0"].concat());
            }
        }
        if entries.is_empty() {
            return Ok(());
        }
        git.args(["update-index", "-z", "--index-info"]).input(entries).run().map(drop)
    }

    /// `write-tree` rewrites the index, and rehashes each file that is as new as the index. To avoid that, it gets a
    /// throwaway copy of the index that is dated tomorrow.
    pub(super) fn write_tree(&self, folder: &Path) -> Result<ObjectId> {
        let index = folder.join("index");
        let copy = folder.join("postdated");
        if index.exists() {
            let postdate = |_| File::options().write(true).open(&copy)?.set_modified(SystemTime::now() + DAY);
            fs::copy(&index, &copy).and_then(postdate).map_err(Error::at(&copy))?;
        }
        self.git_with_index(&copy).args(["write-tree", "--missing-ok"]).object_id()
    }

    pub(super) fn git_on(&self, scratch: &TempDir) -> Git {
        self.git_with_index(&scratch.path().join("index"))
    }

    pub(super) fn git_with_index(&self, index: &Path) -> Git {
        let git = self.git().env("GIT_INDEX_FILE", index);
        let git = git.setting("core.trustCtime=true").setting("core.checkStat=default");
        git.setting("core.splitIndex=false").setting("core.ignoreStat=false")
    }
}

/// What the index that `git` reads has, and `head` has not.
fn staged_since(git: Git, head: &ObjectId) -> Result<Vec<Staged>> {
    let options = ["--cached", "--raw", "-z", "--no-renames", "--diff-filter=AMT", "--ignore-submodules"];
    let changes = parse_changes(&git.args(["diff-index"]).args(options).args([head.as_str(), "--"]).run()?)?;
    let staged = changes.into_iter().filter_map(|change| {
        change.new.map(|new| Staged {
            path: change.path,
            mode: new.mode.octal().to_owned(),
            object: new.object,
        })
    });
    Ok(staged.collect())
}
