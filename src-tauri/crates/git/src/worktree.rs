//! Creates, recreates and reconnects a task's worktree.

mod adopted;
mod archive;
mod beside_agent;
mod branch;
mod check_worktree;
mod emptying;
mod extras;
mod incoming;
mod inventory;
mod layout;
mod listing;
mod nested;
mod pending_commit;
mod private;
mod read_watch;
mod rebuildable;
mod rescan;
mod rewrite;
mod salvage;
mod snapshot;
mod spare;
mod stat_cache;
mod storing;
mod submodules;
mod supplies;
mod unchanged;
mod untracked;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use muster_domain::{ObjectId, RepoPath};

pub use self::archive::archive_beside;
pub use self::check_worktree::CheckWorktree;
pub use self::extras::SeenAt;
pub use self::incoming::TakenIn;
pub use self::inventory::Inventory;
pub use self::pending_commit::{CommitPlan, PendingCommit};
pub use self::private::PrivateRepository;
pub use self::read_watch::ReadWatch;
pub use self::rescan::Scan;
pub use self::rewrite::Rewritten;
pub use self::snapshot::{Snapshot, Uncaptured};
pub use self::spare::Spare;
pub(crate) use self::stat_cache::copy_index;
use crate::checkout::wait_out_git_in;
use crate::command::{Git, os_path, parse_id, run_hook};
use crate::guard::Guard;
use crate::refs::is_ref_name;
use crate::{Error, Repository, Result};

/// An agent can rewrite the `.git` file in its worktree, so git is always told both directories.
#[derive(Clone, Debug)]
pub struct Worktree {
    repository: Repository,
    path: PathBuf,
    git_dir: PathBuf,
    guard: Guard,
}

impl Repository {
    /// A worktree that was made earlier. It may be gone: see [`Worktree::exists`].
    pub fn worktree(&self, path: PathBuf, git_dir: PathBuf) -> Worktree {
        Worktree { repository: self.clone(), path, git_dir, guard: Guard::new(self.root()) }
    }

    /// Makes a worktree with `branch` set to `head`, and with the files of `tree`.
    pub fn add_worktree(
        &self,
        path: &Path,
        branch: &str,
        head: &ObjectId,
        tree: &ObjectId,
    ) -> Result<Worktree> {
        let branch_is_new = self.optional_tip(branch)?.is_none();
        let worktree = self.register_worktree(path, &["--no-track", "-B", branch], head)?;
        if let Err(error) = worktree.fill(tree) {
            fs::remove_dir_all(path).map_err(Error::at(path))?;
            worktree.unregister()?;
            if branch_is_new {
                self.delete_branch(branch)?;
            }
            return Err(error);
        }
        Ok(worktree)
    }

    /// Makes a worktree at `head` that has no files yet.
    fn register_worktree(&self, path: &Path, options: &[&str], head: &ObjectId) -> Result<Worktree> {
        {
            let _registry = self.registry.lock();
            let add = self.git().args(["worktree", "add", "--quiet", "--no-checkout"]);
            add.args(options.iter().copied()).arg(path).arg(head.as_str()).run()?;
        }
        // The `.git` file can be trusted here, since only git has written to the worktree so far.
        let pointer = fs::read(path.join(".git")).map_err(Error::at(path))?;
        let git_dir =
            path.join(OsStr::from_bytes(pointer.trim_end().strip_prefix(b"gitdir: ").unwrap_or_default()));
        Ok(self.worktree(path.to_owned(), git_dir.canonicalize().map_err(Error::at(&git_dir))?))
    }

    /// Points the worktrees within `folder` at this repository, which has moved, and returns them.
    /// `git worktree repair` would also write to the user's own.
    pub fn reconnect_worktrees(&self, folder: &Path) -> Result<Vec<Worktree>> {
        let own = self.registered_worktrees().filter(|worktree| worktree.path.starts_with(folder));
        own.map(|worktree| {
            let pointer = worktree.path.join(".git");
            let text = [b"gitdir: ", worktree.git_dir.as_os_str().as_bytes(), b"\n"].concat();
            fs::write(&pointer, text).map_err(Error::at(pointer))?;
            self.share_keys_with(&worktree.git_dir).map(|()| worktree)
        })
        .collect()
    }

    /// The worktrees that git has on record and that still exist.
    pub(crate) fn registered_worktrees(&self) -> impl Iterator<Item = Worktree> {
        fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten().filter_map(|entry| {
            let git_dir = entry.path();
            let recorded = fs::read(git_dir.join("gitdir")).ok()?;
            let pointer = git_dir.join(OsStr::from_bytes(recorded.trim_end()));
            // Skip a `.git` that is a symlink, since writing to it would change some other file.
            pointer.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
            Some(self.worktree(pointer.parent()?.canonicalize().ok()?, git_dir))
        })
    }

    /// Undoes an interrupted [`Self::add_worktree`], however far it got.
    pub fn abandon_worktree(&self, path: &Path) -> Result<()> {
        // Errors are ignored, because git may not have got far enough for these steps to apply.
        let _ = wait_out_git_in(path);
        let _registry = self.registry.lock();
        let _ = self.git().args(["worktree", "remove", "--force", "--force"]).arg(path).run();
        if path.exists() { fs::remove_dir_all(path).map_err(Error::at(path)) } else { Ok(()) }
    }
}

impl Worktree {
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    pub fn exists(&self) -> bool {
        self.path.is_dir() && self.git_dir.is_dir()
    }

    /// The paths that a sandbox must protect, because writing to them could make git run any command: the `.git` of the
    /// worktree and of each submodule, and the folder of a submodule that has none.
    pub fn git_paths(&self) -> Result<Vec<PathBuf>> {
        let mut paths = submodules::git_paths(&self.path)?;
        paths.retain(|path| path.canonicalize().is_ok_and(|real| real == *path));
        Ok(paths)
    }

    /// Fills in the submodules, and runs the post-checkout hook if `checked_out` is given. Failures of either are
    /// returned as warnings.
    pub fn prepare(&self, checked_out: Option<&ObjectId>) -> Result<Vec<String>> {
        let mut warnings = submodules::populate(self.repository.root(), &self.path)?;
        let hook =
            |head: &ObjectId| run_hook(&self.path, "post-checkout", &[&"0".repeat(40), head.as_str(), "1"]);
        warnings.extend(checked_out.and_then(hook));
        Ok(warnings)
    }

    /// Detaches `HEAD` if the agent has switched to `branch`, so that a merge doesn't mistake this worktree for the
    /// user's checkout of it. No file changes.
    pub fn let_go_of(&self, branch: &str) -> Result<()> {
        let current = self.git().args(["branch", "--show-current"]).run()?;
        if current.trim_end() == branch.as_bytes() {
            self.git().args(["update-ref", "--no-deref", "HEAD", "HEAD"]).run()?;
        }
        Ok(())
    }

    /// `None` on a branch with no commit.
    fn head(&self) -> Result<Option<ObjectId>> {
        let text = fs::read_to_string(self.git_dir.join("HEAD")).unwrap_or_default();
        if let Ok(detached) = parse_id(text.as_bytes()) {
            return Ok(Some(detached));
        }
        match text.trim_end().strip_prefix("ref: ") {
            Some(name) if name.starts_with("refs/heads/") && is_ref_name(name) => {
                self.repository.read_ref(name)
            }
            // With a reftable, the file holds a name that is not valid.
            _ => self.git_on_refs().args(["rev-parse", "--verify", "--quiet", "HEAD"]).optional_id(),
        }
    }

    /// Writes the first files of a worktree.
    fn fill(&self, tree: &ObjectId) -> Result<()> {
        self.repository.share_keys_with(&self.git_dir)?;
        // Zero means one checkout worker per core.
        self.git().setting("checkout.workers=0").args(["read-tree", "--reset", "-u", tree.as_str()]).run()?;
        self.note_checkout();
        Ok(())
    }

    /// Drops git's record of this worktree alone; `git worktree prune` would drop the user's too.
    fn unregister(&self) -> Result<()> {
        let _registry = self.repository.registry.lock();
        if self.is_registered() {
            fs::remove_dir_all(&self.git_dir).map_err(Error::at(&self.git_dir))?;
        }
        Ok(())
    }

    /// Whether git still records this worktree after its folder is gone. A prune may have freed its name for another.
    fn is_registered(&self) -> bool {
        let recorded = fs::read(self.git_dir.join("gitdir")).unwrap_or_default();
        self.git_dir.is_dir() && !self.git_dir.join(OsStr::from_bytes(recorded.trim_end())).exists()
    }

    fn file(&self, path: &RepoPath) -> PathBuf {
        self.path.join(os_path(path))
    }

    pub(crate) fn git(&self) -> Git {
        self.guard.around(|| self.git_on_refs())
    }

    /// For a command that only reads or writes refs. It runs no filter, so it needs no [`Guard`].
    fn git_on_refs(&self) -> Git {
        Git::within(&self.path).env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.path)
    }
}
