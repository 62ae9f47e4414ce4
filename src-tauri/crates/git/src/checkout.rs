//! Moves a branch without harming the checkout that has it, whatever else is running there.
//!
//! `git merge` is not safe here, because it moves whichever branch is checked out by the time it runs. So the branch is
//! moved by name, and the checkout is inspected and changed only while Muster holds git's own locks.

mod files;
mod locks;
mod operations;
mod overwritten;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use muster_domain::ObjectId;

use self::files::Update;
use self::locks::Locks;
use crate::command::{Git, records, run_hook};
use crate::{Error, Repository, Result, Worktree};

/// Editors and shell prompts take git's locks briefly, so a locked operation is retried for this long.
const LOCK_PATIENCE: Duration = Duration::from_secs(3);
const LOCK_PAUSE: Duration = Duration::from_millis(50);
const ORPHAN_PATIENCE: Duration = Duration::from_secs(30);

pub enum Moved {
    /// The branch moved. `warning` is about the user's checkout or the post-merge hook.
    Yes { warning: Option<String> },
    /// Someone else moved the branch first, or switched to or from it. Nothing was changed.
    Overtaken,
}

/// Where a branch is checked out.
enum Checkout {
    Users {
        path: PathBuf,
        git_dir: PathBuf,
    },
    /// A task's worktree. Its files may be unreviewed, so none of them is run.
    Tasks(Worktree),
}

impl Checkout {
    fn path(&self) -> &Path {
        match self {
            Self::Users { path, .. } => path,
            Self::Tasks(worktree) => worktree.path(),
        }
    }

    fn git_dir(&self) -> &Path {
        match self {
            Self::Users { git_dir, .. } => git_dir,
            Self::Tasks(worktree) => worktree.git_dir(),
        }
    }

    fn git(&self) -> Git {
        match self {
            Self::Users { path, .. } => Git::within(path),
            Self::Tasks(worktree) => worktree.git(),
        }
    }
}

/// A branch, and the two commits between which it is to move.
#[derive(Clone, Copy)]
struct Move<'a> {
    branch: &'a str,
    tip: &'a ObjectId,
    commit: &'a ObjectId,
}

impl Move<'_> {
    fn refusal(&self, cause: String) -> Error {
        Error::BranchInUse { branch: self.branch.to_owned(), cause }
    }
}

impl Repository {
    /// Moves `branch` from `tip` to `commit`, which descends from it. Worktrees within `tasks` are not the user's.
    pub fn fast_forward(
        &self,
        branch: &str,
        tip: &ObjectId,
        commit: &ObjectId,
        tasks: &Path,
    ) -> Result<Moved> {
        let _kept = self.keep_objects(commit, &[tip])?;
        let wanted = Move { branch, tip, commit };
        let began = Instant::now();
        match despite_brief_locks(|| self.try_move(wanted, tasks, began.elapsed() < LOCK_PATIENCE / 2)) {
            Ok(Moved::Overtaken) if self.is_ancestor(commit, &self.tip(branch)?)? => {
                Ok(Moved::Yes { warning: None })
            }
            outcome => outcome,
        }
    }

    /// Waits for any git process that an earlier engine left running in the branch's checkout.
    pub fn wait_out_git_on(&self, branch: &str) -> Result<()> {
        wait_out_git_in(&self.checkout_of(branch)?.unwrap_or_else(|| self.root().to_owned()))
    }

    fn try_move(&self, wanted: Move, tasks: &Path, can_wait: bool) -> Result<Moved> {
        let place = self.checkout_of(wanted.branch)?;
        let checkout = place.as_ref().map(|path| self.open_checkout(path, wanted, tasks)).transpose()?;
        let mut locks = match &checkout {
            Some(checkout) => Locks::on_indexes(checkout.git(), &[checkout.git_dir().to_owned()])?,
            // Lock all of the user's checkouts: any could switch to the branch and be left with its old files.
            None => Locks::on_indexes(self.git(), &self.users_git_dirs(tasks))?,
        };
        let update = checkout.as_ref().map(|checkout| Update::plan(self, checkout, wanted)).transpose()?;
        if let Some(update) = update.as_ref().filter(|update| can_wait && update.may_interrupt_git()) {
            return Err(Error::Locked(update.index().with_extension("lock")));
        }
        if let Err(error) = locks.lock_branch(wanted, checkout.is_some()) {
            return match error {
                _ if self.tip(wanted.branch)? != *wanted.tip => Ok(Moved::Overtaken),
                Error::Failed { stderr, .. } if stderr.contains("but expected") => Ok(Moved::Overtaken),
                other => Err(other),
            };
        }
        if self.checkout_of(wanted.branch)? != place {
            return Ok(Moved::Overtaken);
        }
        if let Some(operation) = self.operation_on(wanted.branch, checkout.as_ref())? {
            return Err(wanted.refusal(format!("a checkout is in the middle of {operation}")));
        }
        let Some(update) = update else { return locks.move_branch().map(|()| Moved::Yes { warning: None }) };
        let mut warnings = update.carry_out(locks)?;
        if let Some(Checkout::Users { path, .. }) = &checkout {
            warnings.extend(run_hook(path, "post-merge", &["0"]));
        }
        Ok(Moved::Yes { warning: Some(warnings.join("\n")).filter(|text| !text.is_empty()) })
    }

    fn open_checkout(&self, path: &Path, wanted: Move, tasks: &Path) -> Result<Checkout> {
        let refusal =
            |state| wanted.refusal(format!("it is checked out in {}, which is {state}", path.display()));
        if !path.is_dir() {
            return Err(refusal("gone: see `git worktree prune`"));
        }
        if path == self.root() {
            return Ok(Checkout::Users { path: path.to_owned(), git_dir: self.own_dir.clone() });
        }
        if path.starts_with(tasks) {
            let worktree = self.registered_worktrees().find(|worktree| worktree.path() == path);
            return worktree.map(Checkout::Tasks).ok_or_else(|| refusal("damaged"));
        }
        match Self::discover(path) {
            Ok(found) if found.shares_history_with(self) => {
                Ok(Checkout::Users { path: path.to_owned(), git_dir: found.own_dir })
            }
            _ => Err(refusal("damaged")),
        }
    }

    fn users_git_dirs(&self, tasks: &Path) -> Vec<PathBuf> {
        let linked = self.registered_worktrees().filter(|worktree| !worktree.path().starts_with(tasks));
        linked.map(|worktree| worktree.git_dir().to_owned()).chain([self.common_dir.clone()]).collect()
    }

    fn checkout_of(&self, branch: &str) -> Result<Option<PathBuf>> {
        let _registry = self.registry.lock();
        let listing = self.git().args(["worktree", "list", "--porcelain", "-z"]).run()?;
        let wanted = format!("branch refs/heads/{branch}");
        let mut paths = Vec::new();
        for record in records(&listing) {
            if let Some(path) = record.strip_prefix(b"worktree ") {
                paths.push(PathBuf::from(OsStr::from_bytes(path)));
            } else if record == wanted.as_bytes() {
                return match &paths[..] {
                    [main] => self.main_checkout(main, branch).map(Some),
                    _ => Ok(paths.pop()),
                };
            }
        }
        Ok(None)
    }

    /// git lists the main checkout by its git directory, which for a submodule or with `--separate-git-dir`
    /// is somewhere else.
    fn main_checkout(&self, listed: &Path, branch: &str) -> Result<PathBuf> {
        if self.own_dir == self.common_dir {
            return Ok(self.root().to_owned());
        }
        match Self::discover(listed) {
            Ok(main) if main.own_dir == self.common_dir => Ok(main.root().to_owned()),
            _ => Err(Error::CheckoutUnknown { branch: branch.to_owned(), git_dir: self.common_dir.clone() }),
        }
    }
}

fn despite_brief_locks<T>(attempt: impl Fn() -> Result<T>) -> Result<T> {
    let deadline = Instant::now() + LOCK_PATIENCE;
    loop {
        match attempt() {
            Err(Error::Locked(_)) if Instant::now() < deadline => thread::sleep(LOCK_PAUSE),
            outcome => return outcome,
        }
    }
}

pub(crate) fn wait_out_git_in(checkout: &Path) -> Result<()> {
    let lock = Git::within(checkout).args(["rev-parse", "--git-path", "index.lock"]).run()?;
    let lock = checkout.join(OsStr::from_bytes(lock.trim_ascii_end()));
    let deadline = Instant::now() + ORPHAN_PATIENCE;
    while lock.exists() && Instant::now() < deadline {
        thread::sleep(LOCK_PAUSE);
    }
    // git may move the branch just after it releases the index lock.
    thread::sleep(LOCK_PAUSE);
    Ok(())
}
