//! Moving a branch without harming the checkout that has it.

use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use muster_domain::change::EntryChange;
use muster_domain::{ObjectId, RepoPath};

use crate::command::{Git, os_path, records, run_hook};
use crate::{Error, Merge, Repository, Result};

/// An editor or a prompt holds git's locks for an instant, and gives no notice when it lets go.
const LOCK_ATTEMPTS: u32 = 30;
const LOCK_PAUSE: Duration = Duration::from_millis(50);
const ORPHAN_PATIENCE: Duration = Duration::from_secs(30);

pub enum Moved {
    /// With what the post-merge hook had to complain of, if anything.
    Yes { warning: Option<String> },
    /// Someone else moved the branch first.
    Overtaken,
}

impl Repository {
    /// Moves `branch` from `tip` to `commit`, which descends from it.
    pub fn fast_forward(&self, branch: &str, tip: &ObjectId, commit: &ObjectId) -> Result<Moved> {
        let checkout = self.checkout_of(branch)?;
        if let Some(gone) = checkout.as_ref().filter(|checkout| !checkout.is_dir()) {
            let cause =
                format!("it is checked out in {}, which is gone: see `git worktree prune`", gone.display());
            return Err(Error::BranchInUse { branch: branch.to_owned(), cause });
        }
        let attempt = despite_brief_locks(|| match &checkout {
            // From a branch that has gone back, git would go forward again and undo that.
            _ if self.tip(branch)? != *tip => Ok(()),
            Some(checkout) => self.fast_forward_checkout(checkout, branch, tip, commit),
            None => self.fast_forward_ref(branch, commit),
        });
        let now = self.tip(branch)?;
        let in_use = |cause| Error::BranchInUse { branch: branch.to_owned(), cause };
        match attempt {
            _ if self.is_ancestor(commit, &now)? => Ok(Moved::Yes {
                warning: checkout.and_then(|checkout| run_hook(&checkout, "post-merge", &["0"])),
            }),
            _ if now != *tip => Ok(Moved::Overtaken),
            Err(Error::Failed { stderr, .. }) if stderr.contains("refusing to fetch") => {
                Err(in_use("a checkout is in the middle of a rebase or a bisection of it".to_owned()))
            }
            Err(Error::Failed { stderr, .. }) => Err(in_use(stderr)),
            Err(error) => Err(error),
            Ok(()) => Err(in_use("git left it as it was".to_owned())),
        }
    }

    /// Gives a git that an earlier engine left at work in the branch's checkout the time to finish.
    pub fn wait_out_git_on(&self, branch: &str) -> Result<()> {
        self.checkout_of(branch)?.map_or(Ok(()), |checkout| wait_out_git_in(&checkout))
    }

    /// Unlike update-ref, fetch refuses a branch that is being rebased or bisected.
    fn fast_forward_ref(&self, branch: &str, commit: &ObjectId) -> Result<()> {
        let quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
        self.git()
            .args(["fetch"])
            .args(quietly)
            .args([".", &format!("{commit}:refs/heads/{branch}")])
            .run()
            .map(drop)
    }

    fn fast_forward_checkout(
        &self,
        checkout: &Path,
        branch: &str,
        tip: &ObjectId,
        commit: &ObjectId,
    ) -> Result<()> {
        let in_the_way = |files| Error::InTheWay { checkout: checkout.to_owned(), files };

        // Without a word, git would bring back a file that the user has deleted, and would drop a staged
        // one from a folder that becomes a file.
        let incoming = self.compare_paths(tip, commit, &[])?;
        let status =
            ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules"];
        let status = Git::within(checkout).args(status).run()?;
        let edited = records(&status).map(|record| RepoPath::new(&record[3..]));
        let collides = |a: &RepoPath, b: &RepoPath| a.is_within(b) || b.is_within(a);
        let overlap: Vec<_> =
            edited.filter(|path| incoming.iter().any(|it| collides(path, &it.path))).collect();
        if !overlap.is_empty() {
            return Err(in_the_way(overlap.iter().map(RepoPath::to_string).collect()));
        }

        let is_absent =
            |change: &&EntryChange| checkout.join(os_path(&change.path)).symlink_metadata().is_err();
        let arrivals: Vec<_> =
            incoming.iter().filter(|change| change.old.is_none()).filter(is_absent).collect();
        let guards =
            ["--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash", "--no-verify-signatures"];
        match Git::within(checkout)
            .args(["merge", "--quiet"])
            .args(guards)
            .args([commit.as_str()])
            .run_outliving()
        {
            Ok(()) => Ok(()),
            Err(Error::Failed { stderr, .. }) if stderr.contains("\n\t") => Err(in_the_way(
                stderr.lines().filter_map(|line| line.strip_prefix('\t')).map(Into::into).collect(),
            )),
            Err(error) if is_about_a_file(&error) => {
                let left = put_back(checkout, &incoming, &arrivals);
                Err(Error::HalfWritten { cause: error.to_string(), left })
            }
            Err(error) if is_about_a_ref(&error) => {
                self.take_back(checkout, branch, tip, commit).and(Err(error))
            }
            Err(error) => Err(error),
        }
    }

    /// git changes the files first and the branch last. If it loses the branch to someone's commit in
    /// between, the change is left staged, and their next commit would take it along.
    fn take_back(&self, checkout: &Path, branch: &str, tip: &ObjectId, commit: &ObjectId) -> Result<()> {
        despite_brief_locks(|| {
            let now = self.tip(branch)?;
            if let Merge::Clean(staged) = self.merge_trees(tip, &now, commit)? {
                Git::within(checkout).args(["read-tree", "-m", "-u", staged.as_str(), now.as_str()]).run()?;
            }
            Ok(())
        })
    }

    fn checkout_of(&self, branch: &str) -> Result<Option<PathBuf>> {
        let _registry = self.registry.lock();
        let listing = self.git().args(["worktree", "list", "--porcelain", "-z"]).run()?;
        let wanted = format!("branch refs/heads/{branch}");
        let mut checkout = None;
        for record in records(&listing) {
            if let Some(path) = record.strip_prefix(b"worktree ") {
                checkout = Some(PathBuf::from(OsStr::from_bytes(path)));
            } else if record == wanted.as_bytes() {
                return Ok(checkout);
            }
        }
        Ok(None)
    }
}

/// After git has failed part of the way through files that had no edits. Returns those that resist.
fn put_back(checkout: &Path, incoming: &[EntryChange], arrivals: &[&EntryChange]) -> Vec<String> {
    let stuck = |change: &EntryChange| change.path.to_string();
    let stays = |change: &&&EntryChange| {
        fs::remove_file(checkout.join(os_path(&change.path)))
            .is_err_and(|error| error.kind() != ErrorKind::NotFound)
    };
    let restore = || Git::within(checkout).args(["checkout-index", "--force", "--index"]);
    let resists =
        |change: &&EntryChange| change.old.is_some() && restore().paths([&change.path]).run().is_err();
    arrivals.iter().filter(stays).copied().chain(incoming.iter().filter(resists)).map(stuck).collect()
}

fn is_about_a_file(error: &Error) -> bool {
    let signs =
        ["filter", "unable to write", "unable to create file", "unable to unlink", "cannot create directory"];
    match error {
        Error::Unfetchable(_) => true,
        Error::Failed { stderr, .. } => signs.iter().any(|sign| stderr.contains(sign)),
        _ => false,
    }
}

fn is_about_a_ref(error: &Error) -> bool {
    match error {
        Error::Locked(lock) => !lock.ends_with("index.lock"),
        Error::Failed { stderr, .. } => {
            stderr.contains("cannot lock ref") || stderr.contains("update_ref failed")
        }
        _ => false,
    }
}

fn despite_brief_locks(attempt: impl Fn() -> Result<()>) -> Result<()> {
    for _ in 1..LOCK_ATTEMPTS {
        match attempt() {
            Err(Error::Locked(_)) => thread::sleep(LOCK_PAUSE),
            outcome => return outcome,
        }
    }
    attempt()
}

pub(crate) fn wait_out_git_in(checkout: &Path) -> Result<()> {
    let lock = Git::within(checkout).args(["rev-parse", "--git-path", "index.lock"]).run()?;
    let lock = checkout.join(OsStr::from_bytes(lock.trim_ascii_end()));
    let deadline = Instant::now() + ORPHAN_PATIENCE;
    while lock.exists() && Instant::now() < deadline {
        thread::sleep(LOCK_PAUSE);
    }
    // It moves the branch just after it lets go of the index.
    thread::sleep(LOCK_PAUSE);
    Ok(())
}
