//! Ensures that a ref never points at objects that `git gc --prune=now` has deleted or is about to delete.
//!
//! A collection first finds what the refs reach, and deletes the rest a while later. So new objects are in
//! danger even after their ref is written, unless they are in a pack with a `.keep` file, as a fetch's are.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use bstr::ByteSlice;
use muster_domain::change::EntryChange;
use muster_domain::{ObjectId, RepoPath};

use crate::command::{Git, parse_id};
use crate::{Error, Repository, Result};

/// git itself treats a `gc.pid` older than this as stale.
const LONGEST_COLLECTION: Duration = Duration::from_secs(12 * 60 * 60);

/// A pack that no collection touches until this is dropped.
pub(crate) struct Kept(PathBuf);

impl Drop for Kept {
    fn drop(&mut self) {
        // A leftover `.keep` file only wastes a little disk space.
        let _ = fs::remove_file(&self.0);
    }
}

impl Repository {
    /// Whether every object reachable from `tips` exists. Objects of the `known` commits are assumed to exist.
    pub fn has_objects_of(&self, tips: &[&ObjectId], known: &[&ObjectId]) -> Result<bool> {
        if self.objects()?.has_trees(tips, known).unwrap_or(false) {
            return Ok(true);
        }
        // Only git knows what a partial clone may lack.
        match self.walk(&["--quiet", "--missing=allow-promisor"], tips, known).run() {
            Ok(_) => Ok(true),
            Err(error) if error.may_be_from_collection() => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Returns `tree` with each file whose blob is lost reset to its version in `base`, and the paths of those files.
    /// If the tree itself can't be read, returns `base`'s tree and no paths.
    pub fn without_lost_files(&self, tree: &ObjectId, base: &ObjectId) -> Result<(ObjectId, Vec<RepoPath>)> {
        let changes = match self.compare_paths(base, tree, &[]) {
            Err(error) if error.may_be_from_collection() => return Ok((self.tree_of(base)?, Vec::new())),
            changes => changes?,
        };
        let listing = self.walk(&["--missing=print"], &[tree], &[base]).run()?;
        let missing = listing.lines().filter_map(|line| line.strip_prefix(b"?")).map(parse_id);
        let missing = missing.collect::<Result<HashSet<_>>>()?;
        let is_lost =
            |change: &EntryChange| change.new.as_ref().is_some_and(|new| missing.contains(&new.object));
        let lost = changes.into_iter().filter(is_lost).map(|change| change.path).collect();
        Ok((self.tree_without(tree, base, is_lost)?, lost))
    }

    /// Runs `write_ref`, which points a ref at `commit`, only if all of the commit's objects exist, and protects them
    /// from a running collection. They are packed only during a collection, since a pack per commit is too many.
    pub(crate) fn with_objects_of(
        &self,
        commit: &ObjectId,
        known: &[&ObjectId],
        write_ref: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if self.is_collecting() {
            let _kept = self.keep_objects(commit, known)?;
            return write_ref();
        }
        if !self.has_objects_of(&[commit], known)? {
            return Err(Error::Collected);
        }
        write_ref()?;
        // A collection may have started just before the ref was written.
        if self.is_collecting() {
            self.keep_objects(commit, known)?;
        }
        Ok(())
    }

    /// Packs what `commit` has beyond `known` and the remotes' branches, if that is anything.
    pub(crate) fn keep_objects(&self, commit: &ObjectId, known: &[&ObjectId]) -> Result<Option<Kept>> {
        let keep = || {
            let walk = self.walk(&["--missing=allow-promisor"], &[commit], known);
            let objects = walk.args(["--not", "--remotes"]).run()?;
            if objects.is_empty() {
                return Ok(None);
            }
            let pack = ["pack-objects", "--quiet", "--stdout", "--window=0"];
            let pack = self.git().args(pack).input(objects).run()?;
            let said = self.git().args(["index-pack", "--stdin", "--keep=muster"]).input(pack).run()?;
            // git prints `pack` instead of `keep` if someone else made the `.keep` file.
            let name = said.trim().strip_prefix(b"keep\t").map(parse_id).transpose()?;
            Ok(name.map(|name| Kept(self.common_dir.join(format!("objects/pack/pack-{name}.keep")))))
        };
        keep().map_err(|error: Error| if error.may_be_from_collection() { Error::Collected } else { error })
    }

    fn is_collecting(&self) -> bool {
        let began = self.common_dir.join("gc.pid").metadata().and_then(|it| it.modified());
        began.is_ok_and(|began| began.elapsed().unwrap_or_default() < LONGEST_COLLECTION)
    }

    fn walk(&self, options: &[&str], tips: &[&ObjectId], known: &[&ObjectId]) -> Git {
        let tips = tips.iter().map(|tip| format!("{tip}\n"));
        // A commit excludes its files only from its descendants, and a tip may be a bare tree.
        let known = known.iter().map(|commit| format!("^{commit}\n^{commit}^{{tree}}\n"));
        let walk = self.git().args(["rev-list", "--objects"]).args(options.iter().copied());
        walk.args(["--stdin"]).input(tips.chain(known).collect::<String>())
    }
}
