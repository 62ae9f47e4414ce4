//! Captures a worktree as a tree, leaving its files and its index alone.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use muster_domain::{ObjectId, RepoPath};
use tempfile::TempDir;

use super::stat_cache::{Staged, StatCache, backdated_entries};
use super::{Worktree, submodules};
use crate::command::{Git, os_path, records};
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
    /// Tracked files, and untracked ones that are neither ignored nor within `withheld`. All of the tree's
    /// objects are there, even if git has collected some that an index names.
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
        let head = self.git().args(["rev-parse", "--verify", "--quiet", "HEAD"]).optional_id()?;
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
        let listing = self.list(git(), withheld)?;
        if !listing.hidden.is_empty() {
            update_index("--no-assume-unchanged", &listing.hidden)?;
            update_index("--no-skip-worktree", &listing.hidden)?;
            update_tracked()?;
        }
        update_index("--force-remove", &listing.smuggled)?;
        update_index("--force-remove", &self.adopted_and_ignored(git())?)?;
        if !listing.new.is_empty() {
            // With `--remove`, a file that a running agent has just deleted is no error.
            git()
                .args(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"])
                .input_paths(&listing.new)
                .run()?;
        }
        let tree = self.write_tree(&scratch)?;
        if !self.repository.has_objects_of(&[&tree], &Vec::from_iter(&head))? {
            return Err(Error::Collected);
        }
        Ok(Snapshot { tree, head, uncaptured: listing.uncaptured, scratch, cache })
    }

    /// Re-adds `files` to the index without cached times, which forces git to hash and store them again.
    fn read_again(&self, git: Git, files: Vec<Staged>) -> Result<()> {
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
    fn write_tree(&self, scratch: &TempDir) -> Result<ObjectId> {
        let index = scratch.path().join("index");
        let copy = scratch.path().join("postdated");
        if index.exists() {
            let postdate = |_| File::options().write(true).open(&copy)?.set_modified(SystemTime::now() + DAY);
            fs::copy(&index, &copy).and_then(postdate).map_err(Error::at(&copy))?;
        }
        self.git_on(scratch).env("GIT_INDEX_FILE", copy).args(["write-tree", "--missing-ok"]).object_id()
    }

    pub(super) fn git_on(&self, scratch: &TempDir) -> Git {
        let git = self.git().env("GIT_INDEX_FILE", scratch.path().join("index"));
        let git = git.setting("core.trustCtime=true").setting("core.checkStat=default");
        git.setting("core.splitIndex=false").setting("core.ignoreStat=false")
    }

    /// Sorts the records of `ls-files`: `? PATH` if untracked, else `TAG MODE OBJECT STAGE\tPATH`.
    fn list(&self, git: Git, withheld: &[RepoPath]) -> Result<Listing> {
        let output = git.args(["ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard"]).run()?;
        let mut listing = Listing::default();
        for record in records(&output) {
            let tag = record[0];
            let rest = &record[2..];
            let name = if tag == b'?' { rest } else { rest.split_once_str("\t").unwrap_or_default().1 };
            let path = RepoPath::new(name.strip_suffix(b"/").unwrap_or(name));
            if let Some(root) = withheld.iter().find(|root| path.is_within(root)) {
                let withheld = Uncaptured::Withheld(root.clone());
                if !listing.uncaptured.contains(&withheld) {
                    listing.uncaptured.push(withheld);
                }
                if tag != b'?' {
                    listing.smuggled.push(path);
                }
            } else if name.ends_with(b"/") {
                listing.uncaptured.push(Uncaptured::NestedRepository(path));
            } else if tag == b'?' {
                listing.new.push(path);
            } else if rest.starts_with(b"160000") {
                if self.is_nested_repository(&path)? {
                    listing.uncaptured.push(Uncaptured::NestedRepository(path.clone()));
                    listing.smuggled.push(path);
                } else if submodules::is_dirty(
                    &self.repository.root().join(os_path(&path)),
                    &self.file(&path),
                ) {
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
