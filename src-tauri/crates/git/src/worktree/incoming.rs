//! Takes what has changed in a copy of the worktree on another machine into the worktree itself.

use std::fs;
use std::path::Path;

use muster_domain::change::EntryChange;
use muster_domain::edit::{Entry, Mode};
use muster_domain::{ObjectId, RepoPath};

use super::salvage::move_path;
use super::{Snapshot, Worktree};
use crate::command::{os_path, records};
use crate::{Error, Merge, Result};

pub struct TakenIn {
    /// The copy's tree, as far as it counts. The next merge begins from it.
    pub base: ObjectId,
    /// Files that were changed on both sides. The worktree's version stays, and the copy's is in the trash.
    pub clashes: Vec<RepoPath>,
    /// Ignored files that were in the way, and were moved to the trash.
    pub set_aside: Vec<RepoPath>,
    /// Repositories within the copy, whose files no tree holds.
    pub nested: Vec<RepoPath>,
}

impl Worktree {
    /// Makes the changes from `base` to `theirs` on the files of `snapshot`. If one of those that it would change has
    /// been edited since the snapshot, it fails and changes none.
    pub fn take_in(
        &self,
        snapshot: &Snapshot,
        base: &ObjectId,
        theirs: &ObjectId,
        trash: &Path,
    ) -> Result<TakenIn> {
        let git = &self.repository;
        let is_submodule =
            |entry: &Option<Entry>| entry.as_ref().is_some_and(|it| it.mode == Mode::Submodule);
        let is_of_a_repository =
            |change: &EntryChange| is_submodule(&change.old) || is_submodule(&change.new);
        let mut changes = git.compare_paths(base, theirs, &[])?;
        let nested = Vec::from_iter(changes.extract_if(.., |it| is_of_a_repository(it)).map(|it| it.path));
        let theirs = if nested.is_empty() {
            theirs.clone()
        } else {
            git.tree_without(theirs, base, is_of_a_repository)?
        };

        let (merged, clashes) = self.merge_keeping_ours(base, &snapshot.tree, &theirs, &changes)?;
        for change in changes.iter().filter(|change| clashes.contains(&change.path)) {
            let Some(entry) = &change.new else { continue };
            let (file, bytes) = (trash.join(os_path(&change.path)), git.objects()?.blob(&entry.object)?);
            let folder = file.parent().unwrap_or(trash);
            fs::create_dir_all(folder).and_then(|()| fs::write(&file, bytes)).map_err(Error::at(&file))?;
        }
        if snapshot.tree != *base {
            changes = git.compare_paths(&snapshot.tree, &merged, &[])?;
        }
        let set_aside = self.write_changes(snapshot, &merged, &changes, trash)?;
        Ok(TakenIn { base: theirs, clashes, set_aside, nested })
    }

    /// Returns the merged tree, and the paths at which a change of theirs was left out.
    fn merge_keeping_ours(
        &self,
        base: &ObjectId,
        ours: &ObjectId,
        theirs: &ObjectId,
        their_changes: &[EntryChange],
    ) -> Result<(ObjectId, Vec<RepoPath>)> {
        let git = &self.repository;
        let conflicts = match git.merge_trees(base, ours, theirs)? {
            Merge::Clean(tree) => return Ok((tree, Vec::new())),
            Merge::Conflicts(paths) => paths,
        };
        let clashes = |change: &EntryChange| conflicts.iter().any(|path| change.path.is_within(path));
        let (merged, left_out): (_, Vec<_>) =
            match git.merge_trees(base, ours, &git.tree_without(theirs, base, clashes)?)? {
                Merge::Clean(tree) => (tree, their_changes.iter().filter(|change| clashes(change)).collect()),
                // A conflict over a rename may name a path that they have not touched.
                Merge::Conflicts(_) => (ours.clone(), their_changes.iter().collect()),
            };
        Ok((merged, left_out.into_iter().map(|change| change.path.clone()).collect()))
    }

    /// Returns the ignored files that had to make way.
    fn write_changes(
        &self,
        snapshot: &Snapshot,
        tree: &ObjectId,
        changes: &[EntryChange],
        trash: &Path,
    ) -> Result<Vec<RepoPath>> {
        let git = || self.git_on(&snapshot.scratch);
        let mut set_aside = self.in_the_way(snapshot, changes)?;
        if !set_aside.is_empty() {
            // One that isn't ignored was made just now. git refuses to overwrite that, and the next try merges it.
            let ignored = self.ignored(snapshot)?;
            set_aside.retain(|path| ignored.iter().any(|root| path.is_within(root)));
        }
        for path in &set_aside {
            move_path(&self.file(path), &trash.join(os_path(path)))?;
        }
        git().args(["update-index", "-q", "--ignore-submodules", "--refresh"]).ask()?;
        git().args(["read-tree", "-m", "-u", snapshot.tree.as_str(), tree.as_str()]).run()?;

        // A new file that is ignored was added by force. Unless it is here too, it would count as deleted.
        if changes.iter().any(|change| change.old.is_none()) {
            let ignored =
                git().args(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]).run()?;
            let is_new = |path: &RepoPath| changes.iter().any(|it| it.old.is_none() && it.path == *path);
            let forced = Vec::from_iter(records(&ignored).map(RepoPath::new).filter(is_new));
            if !forced.is_empty() {
                self.git().args(["update-index", "--add", "-z", "--stdin"]).input_paths(&forced).run()?;
            }
        }
        Ok(set_aside)
    }

    /// Moves `branch` from `last` to a commit that was made in the copy. No file changes, and no other ref.
    pub fn take_commits(&self, branch: &str, last: &ObjectId, new: &ObjectId) -> Result<()> {
        if self.head()?.as_ref() != Some(last) {
            return Err(Error::CommitsLeftOut("the branch was also moved on this machine"));
        }
        self.move_head(branch, last, new)?;
        self.git().args(["reset", "--quiet", "--mixed"]).run().map(drop)
    }
}
