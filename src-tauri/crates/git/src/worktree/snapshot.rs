//! Captures a worktree as a tree, leaving its files and its index alone.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use muster_domain::{ObjectId, RepoPath};
use tempfile::TempDir;

use super::stat_cache::StatCache;
use super::{Worktree, submodules};
use crate::command::{Git, records};
use crate::{Error, Result};

/// In the scratch folder, the index as it was before any untracked file was added.
const UPDATED: &str = "updated";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Snapshot {
    pub tree: ObjectId,
    /// `None` on a branch with no commit.
    pub head: Option<ObjectId>,
    pub uncaptured: Vec<Uncaptured>,
    /// Holds an index that matches `tree` and the files.
    pub(super) scratch: TempDir,
    cache: Option<StatCache>,
}

impl Snapshot {
    /// Makes the next snapshot quicker. Only for a tree that a ref holds, since git could else collect
    /// blobs that the next one would take to be stored.
    pub fn remember(&self) {
        // A snapshot is right without it.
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

#[derive(Default)]
struct Listing {
    new: Vec<RepoPath>,
    /// Tracked files that git has been told not to look at.
    hidden: Vec<RepoPath>,
    /// Withheld files and nested repositories that the agent has staged.
    smuggled: Vec<RepoPath>,
    uncaptured: Vec<Uncaptured>,
}

impl Worktree {
    /// Tracked files, and untracked ones that are neither ignored nor within `withheld`.
    pub fn snapshot(&self, withheld: &[RepoPath]) -> Result<Snapshot> {
        let scratch = tempfile::tempdir().map_err(Error::at(std::env::temp_dir()))?;
        let git = || self.git_on(&scratch);
        let head = self.git().args(["rev-parse", "--verify", "--quiet", "HEAD"]).optional_id()?;
        let (index, copy) = (self.git_dir.join("index"), scratch.path().join("index"));
        let cache = index.exists().then(|| StatCache::seed(&self.git_dir, &copy));
        let cache = cache.transpose().map_err(Error::at(index))?;
        if let (None, Some(head)) = (&cache, &head) {
            git().args(["read-tree", head.as_str()]).run()?;
        }

        let update_tracked = || git().args(["add", "--update", "--sparse"]).run();
        let update_index = |flag: &str, paths: &[RepoPath]| match paths {
            [] => Ok(()),
            _ => git()
                .args(["update-index", "--replace", flag, "-z", "--stdin"])
                .input_paths(paths)
                .run()
                .map(drop),
        };
        update_tracked()?;
        // git replaces an index, and never writes into one.
        let cache = cache.filter(|_| fs::hard_link(&copy, scratch.path().join(UPDATED)).is_ok());
        let listing = self.list(git(), withheld)?;
        if !listing.hidden.is_empty() {
            update_index("--no-assume-unchanged", &listing.hidden)?;
            update_index("--no-skip-worktree", &listing.hidden)?;
            update_tracked()?;
        }
        update_index("--force-remove", &listing.smuggled)?;
        if !listing.new.is_empty() {
            // With `--remove`, a file that a running agent has just deleted is no error.
            git()
                .args(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"])
                .input_paths(&listing.new)
                .run()?;
        }
        let tree = self.write_tree(&scratch)?;
        Ok(Snapshot { tree, head, uncaptured: listing.uncaptured, scratch, cache })
    }

    /// git writes the index back, and for that hashes again each file that is as young as the index. So it gets
    /// a copy that is dated tomorrow, and that nothing reads afterwards.
    fn write_tree(&self, scratch: &TempDir) -> Result<ObjectId> {
        let (index, copy) = (scratch.path().join("index"), scratch.path().join("postdated"));
        if index.exists() {
            let postdate = |_| File::options().write(true).open(&copy)?.set_modified(SystemTime::now() + DAY);
            fs::copy(&index, &copy).and_then(postdate).map_err(Error::at(&copy))?;
        }
        self.git_on(scratch).env("GIT_INDEX_FILE", copy).args(["write-tree", "--missing-ok"]).object_id()
    }

    pub(super) fn git_on(&self, scratch: &TempDir) -> Git {
        let git = self.git().env("GIT_INDEX_FILE", scratch.path().join("index"));
        git.setting("core.splitIndex=false").setting("core.ignoreStat=false")
    }

    /// Sorts the records of `ls-files`: `? PATH` if untracked, else `TAG MODE OBJECT STAGE\tPATH`.
    fn list(&self, git: Git, withheld: &[RepoPath]) -> Result<Listing> {
        let output = git.args(["ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard"]).run()?;
        let mut listing = Listing::default();
        for record in records(&output) {
            let (tag, rest) = (record[0], &record[2..]);
            let name = if tag == b'?' { rest } else { rest.split_once_str("\t").unwrap_or_default().1 };
            let path = RepoPath::new(name.strip_suffix(b"/").unwrap_or(name));
            if let Some(root) = withheld.iter().find(|root| path.is_within(root)) {
                let withheld = Uncaptured::Withheld(root.clone());
                if !listing.uncaptured.contains(&withheld) {
                    listing.uncaptured.push(withheld);
                }
                listing.smuggled.extend((tag != b'?').then_some(path));
            } else if name.ends_with(b"/") {
                listing.uncaptured.push(Uncaptured::NestedRepository(path));
            } else if tag == b'?' {
                listing.new.push(path);
            } else if rest.starts_with(b"160000") {
                if self.is_nested_repository(&path)? {
                    listing.uncaptured.push(Uncaptured::NestedRepository(path.clone()));
                    listing.smuggled.push(path);
                } else if submodules::is_dirty(&self.file(&path)) {
                    listing.uncaptured.push(Uncaptured::SubmoduleWork(path));
                }
            } else if tag == b'h'
                || (matches!(tag, b'S' | b's') && self.file(&path).symlink_metadata().is_ok())
            {
                listing.hidden.push(path);
            }
        }
        Ok(listing)
    }
}
