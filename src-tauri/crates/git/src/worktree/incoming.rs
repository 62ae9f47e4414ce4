//! Takes what has changed in a copy of the worktree on another machine into the worktree itself.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use muster_domain::Contents;
use muster_domain::change::EntryChange;
use muster_domain::diff_size::SizedFile;
use muster_domain::edit::Mode;
use muster_domain::takeout::TreeEdit;
use muster_domain::{ObjectId, RepoPath};

use super::nested::gitlinks;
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
    /// Files that a change to `.gitignore` has stopped ignoring. They may be secrets.
    pub exposed: Vec<RepoPath>,
    /// Repositories within the copy, whose files no tree holds.
    pub nested: Vec<RepoPath>,
    /// New files and folders that were left out, since no snapshot could be taken with them.
    pub too_large: Vec<RepoPath>,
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
        let mut changes = git.compare_paths(base, theirs, &[])?;
        let nested = Vec::from_iter(changes.extract_if(.., |it| is_of_a_repository(it)).map(|it| it.path));
        let too_large = self.take_out_excess(snapshot, &mut changes)?;
        let theirs = if nested.is_empty() && too_large.is_empty() {
            theirs.clone()
        } else {
            git.edit_tree(
                base,
                changes.iter().map(|it| TreeEdit::set(it.path.clone(), it.new.clone())).collect(),
            )?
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
        let changes_rules = changes.iter().any(|change| change.path.file_name() == b".gitignore");
        let ignored = if changes_rules { self.ignored(snapshot)? } else { Vec::new() };
        let set_aside = self.make_way(snapshot, &changes, trash)?;
        if changes_rules {
            self.write_sparing_ignored(snapshot, &merged, &changes)?;
        } else {
            self.write(snapshot, &snapshot.tree, &merged)?;
        }
        self.bring_into_view(snapshot, &changes)?;
        let exposed = self.now_in_view(snapshot, ignored)?;
        Ok(TakenIn { base: theirs, clashes, set_aside, exposed, nested, too_large })
    }

    /// Drops the new files that would put the worktree past a limit, and returns their paths or folders.
    fn take_out_excess(&self, snapshot: &Snapshot, changes: &mut Vec<EntryChange>) -> Result<Vec<RepoPath>> {
        let objects = self.repository.objects()?;
        let mut left_out = Vec::new();
        loop {
            let deleted: HashSet<_> =
                changes.iter().filter(|it| it.new.is_none()).map(|it| &it.path).collect();
            let staying = snapshot.untracked.iter().filter(|file| !deleted.contains(&file.path));
            let staying = staying.map(|file| (file.path.clone(), file.bytes));
            let added = changes.iter().filter(|change| change.old.is_none());
            let added =
                added.filter_map(|it| Some((it.path.clone(), objects.size(&it.new.as_ref()?.object))));
            let files = Vec::from_iter(staying.chain(added).map(|(path, bytes)| SizedFile {
                path,
                bytes,
                is_new: true,
            }));
            let excess = match self.require_within_limits(&files, snapshot.head.as_ref()) {
                Err(Error::TooLarge(excess)) => excess,
                outcome => return outcome.map(|()| left_out),
            };
            let count = changes.len();
            changes.retain(|it| {
                it.old.is_some() || !excess.to_leave_out.iter().any(|root| it.path.is_within(root))
            });
            if changes.len() == count {
                return Err(Error::TooLarge(excess));
            }
            left_out.extend(excess.to_leave_out);
        }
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

    /// Moves the ignored files that `changes` would overwrite to the trash, and returns them.
    fn make_way(&self, snapshot: &Snapshot, changes: &[EntryChange], trash: &Path) -> Result<Vec<RepoPath>> {
        let mut in_the_way = self.in_the_way(snapshot, changes)?;
        if !in_the_way.is_empty() {
            // One that isn't ignored was made just now. git refuses to overwrite that, and the next try merges it.
            let ignored = self.ignored(snapshot)?;
            in_the_way.retain(|path| ignored.iter().any(|root| path.is_within(root)));
        }
        for path in &in_the_way {
            move_path(&self.file(path), &trash.join(os_path(path)))?;
        }
        Ok(in_the_way)
    }

    fn write(&self, snapshot: &Snapshot, from: &ObjectId, to: &ObjectId) -> Result<()> {
        // In a sparse checkout, git would otherwise skip the files outside it.
        let git = || self.git_on(&snapshot.scratch).setting("core.sparseCheckout=false");
        git().args(["update-index", "-q", "--ignore-submodules", "--refresh"]).ask()?;
        git().args(["read-tree", "-m", "-u", from.as_str(), to.as_str()]).run().map(drop)
    }

    /// An untracked file also vanishes from a tree when it becomes ignored, and then it must stay on the disk.
    fn write_sparing_ignored(
        &self,
        snapshot: &Snapshot,
        tree: &ObjectId,
        changes: &[EntryChange],
    ) -> Result<()> {
        let untracked: HashSet<_> = snapshot.untracked.iter().map(|file| &file.path).collect();
        let is_replaced = |gone: &RepoPath| {
            changes.iter().any(|it| it.old.is_none() && (it.path.is_within(gone) || gone.is_within(&it.path)))
        };
        let gone = changes.iter().filter(|it| it.new.is_none() && untracked.contains(&it.path));
        let gone = Vec::from_iter(gone.filter(|change| !is_replaced(&change.path)));
        let restored = gone.iter().map(|change| TreeEdit::set(change.path.clone(), change.old.clone()));
        let with_gone = self.repository.edit_tree(tree, restored.collect())?;
        self.write(snapshot, &snapshot.tree, &with_gone)?;

        let ignored = self.ignored_in_index(snapshot)?;
        let (spared, deleted): (Vec<_>, Vec<_>) = gone.into_iter().partition(|it| ignored.contains(&it.path));
        let deletions = deleted.into_iter().map(|change| TreeEdit::set(change.path.clone(), None));
        self.write(snapshot, &with_gone, &self.repository.edit_tree(&with_gone, deletions.collect())?)?;
        let forget = self.git_on(&snapshot.scratch).args(["update-index", "--force-remove", "-z", "--stdin"]);
        forget.input_paths(spared.iter().map(|change| &change.path)).run().map(drop)
    }

    /// Stages the changes that the next snapshot would miss, and so would undo in the copy: a new file that is ignored,
    /// which was added by force, and a deletion outside a sparse checkout.
    fn bring_into_view(&self, snapshot: &Snapshot, changes: &[EntryChange]) -> Result<()> {
        let stage = |flag: &str, paths: Vec<&RepoPath>| match paths[..] {
            [] => Ok(()),
            _ => self.git().args(["update-index", flag, "-z", "--stdin"]).input_paths(paths).run().map(drop),
        };
        if changes.iter().any(|change| change.old.is_none()) {
            let ignored = self.ignored_in_index(snapshot)?;
            let forced = changes.iter().filter(|it| it.old.is_none() && ignored.contains(&it.path));
            stage("--add", forced.map(|change| &change.path).collect())?;
        }
        if self.git_dir.join("info/sparse-checkout").exists() {
            let deleted = changes.iter().filter(|change| change.new.is_none());
            stage("--force-remove", deleted.map(|change| &change.path).collect())?;
        }
        Ok(())
    }

    fn ignored_in_index(&self, snapshot: &Snapshot) -> Result<HashSet<RepoPath>> {
        let list = self.git_on(&snapshot.scratch).args(["ls-files", "-z", "--cached", "--ignored"]);
        Ok(records(&list.args(["--exclude-standard"]).run()?).map(RepoPath::new).collect())
    }

    /// The tracked files of the submodules that are checked out, which no tree of this repository holds.
    pub fn files_of_submodules(&self) -> Result<Vec<RepoPath>> {
        if !self.path.join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        let submodules = gitlinks(self.git())?;
        let listing = self.git().args(["ls-files", "-z", "--recurse-submodules"]).run()?;
        let is_in_one =
            |path: &RepoPath| submodules.iter().any(|(root, _)| path != root && path.is_within(root));
        Ok(records(&listing).map(RepoPath::new).filter(is_in_one).collect())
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

fn is_of_a_repository(change: &EntryChange) -> bool {
    [&change.old, &change.new].into_iter().flatten().any(|entry| entry.mode == Mode::Submodule)
}
