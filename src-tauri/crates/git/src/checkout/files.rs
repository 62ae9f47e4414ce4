//! Brings a checkout's files and index from a branch's tip to its new commit, while both are locked.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use muster_domain::RepoPath;
use muster_domain::change::EntryChange;
use muster_domain::edit::Mode;

use super::locks::{DRAFT_INDEX, Locks};
use super::overwritten::Watched;
use super::{Checkout, Move, despite_brief_locks};
use crate::command::{Git, os_path, records};
use crate::worktree::copy_index;
use crate::{Error, Repository, Result};

/// A single script, so that it finishes even if the engine is killed. Its output goes to the shell that holds the
/// locks. The index is replaced before the branch moves, so whoever sees the new commit also sees the new index.
const WRITE: &str = r#"
    "$@" read-tree -m -u "$MUSTER_TIP" "$MUSTER_COMMIT" >&2 &&
        mv -f -- "$GIT_INDEX_FILE" "$MUSTER_INDEX" &&
        echo commit
"#;

/// The messages with which `read-tree` refuses a file before changing any. The path comes first, in quotes.
const REFUSALS: [&str; 4] =
    ["' not uptodate", "' would be overwritten", "' would be removed", "' would lose untracked"];

/// How long a git process may take to move `HEAD` after it has written the index.
const SETTLING: Duration = Duration::from_millis(500);

pub(super) struct Update<'a> {
    checkout: &'a Checkout,
    wanted: Move<'a>,
    incoming: Vec<EntryChange>,
    /// The user's staged and unstaged changes.
    edited: Vec<RepoPath>,
    has_staged: bool,
    conflict: Option<RepoPath>,
}

impl<'a> Update<'a> {
    /// The checkout's index must be locked.
    pub fn plan(repository: &Repository, checkout: &'a Checkout, wanted: Move<'a>) -> Result<Self> {
        let incoming = repository.compare_paths(wanted.tip, wanted.commit, &[])?;
        let mut update =
            Self { checkout, wanted, incoming, edited: Vec::new(), has_staged: false, conflict: None };
        let (index, draft) = (update.index(), update.draft());
        if index.exists() {
            let copy = |from| copy_index(from, &mut File::create(&draft)?);
            File::open(&index).and_then(copy).map_err(Error::at(&draft))?;
        }
        // This status may refresh the index's cached file times, which `read-tree` relies on.
        let status =
            ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules"];
        let status = update.git().env("GIT_OPTIONAL_LOCKS", "1").args(status).run()?;
        for record in records(&status) {
            let (code, path) = record.split_at(3);
            if code.contains(&b'U') || matches!(code, b"AA " | b"DD ") {
                update.conflict = Some(RepoPath::new(path));
            }
            update.has_staged |= !code.starts_with(b" ");
            update.edited.push(RepoPath::new(path));
        }
        Ok(update)
    }

    /// Whether a switch, commit or cherry-pick may be under way. These hold no lock between writing the index and
    /// moving `HEAD`, so the only sign of one is changes that were staged a moment ago.
    pub fn may_interrupt_git(&self) -> bool {
        let written = self.index().metadata().and_then(|index| index.modified());
        self.has_staged && written.is_ok_and(|written| written.elapsed().is_ok_and(|age| age < SETTLING))
    }

    /// Changes the files and moves the branch, or does neither. Returns what the user should be told.
    pub fn carry_out(self, locks: Locks) -> Result<Vec<String>> {
        if let Some(path) = &self.conflict {
            return Err(self.wanted.refusal(format!("its checkout has an unresolved conflict in {path}")));
        }
        let obstacles = self.obstacles();
        if !obstacles.is_empty() {
            return Err(self.in_the_way(obstacles));
        }
        let is_arrival = |change: &&EntryChange| {
            change.old.is_none() && self.file(&change.path).symlink_metadata().is_err()
        };
        let arrivals: Vec<_> = self.incoming.iter().filter(is_arrival).collect();
        let watched = Watched::open(self.incoming.iter().map(|change| self.file(&change.path)));

        let Move { tip, commit, .. } = self.wanted;
        let git = self.git().env("MUSTER_TIP", tip.as_str()).env("MUSTER_COMMIT", commit.as_str());
        let write = git.env("MUSTER_INDEX", self.index()).into_script(WRITE);
        let outcome = match write.run_outliving(locks.input()?.into()) {
            Ok(()) => locks.await_move().map_err(|error| self.take_back(&error)),
            Err(error) => Err(self.explain(&error, &arrivals)),
        };
        let rescued: Vec<_> = watched.into_iter().filter_map(|it| it.rescue(self.checkout.path())).collect();
        match outcome {
            Ok(()) => Ok(rescued),
            Err(Error::HalfWritten { cause, left }) => {
                Err(Error::HalfWritten { cause: [vec![cause], rescued].concat().join("\n"), left })
            }
            Err(error) => Err(error),
        }
    }

    /// The paths that block the update. git itself would silently restore a file that the user deleted, drop a staged
    /// file from a folder that becomes a file, and overwrite an ignored file.
    fn obstacles(&self) -> Vec<String> {
        let collides = |a: &RepoPath, b: &RepoPath| a.is_within(b) || b.is_within(a);
        let edited =
            self.edited.iter().filter(|path| self.incoming.iter().any(|it| collides(path, &it.path)));
        let mut obstacles: Vec<_> = edited.map(RepoPath::to_string).collect();

        let tracked = self.incoming.iter().filter(|change| change.old.is_some());
        let tracked: HashSet<_> = tracked.map(|change| self.file(&change.path)).collect();
        for change in self.incoming.iter().filter(|change| change.old.is_none()) {
            if let Some(file) = self.untracked_at(change, &tracked) {
                obstacles
                    .push(file.strip_prefix(self.checkout.path()).unwrap_or(&file).display().to_string());
            }
        }
        obstacles.sort();
        obstacles.dedup();
        obstacles
    }

    /// The untracked file, if any, that occupies a new path or the place of one of its folders.
    fn untracked_at(&self, change: &EntryChange, tracked: &HashSet<PathBuf>) -> Option<PathBuf> {
        let mut file = self.checkout.path().to_owned();
        for part in os_path(&change.path) {
            file.push(part);
            if !file.symlink_metadata().ok()?.is_dir() {
                return Some(file).filter(|file| !tracked.contains(file));
            }
        }
        let is_submodule = change.new.as_ref().is_some_and(|new| new.mode == Mode::Submodule);
        if is_submodule { None } else { untracked_within(&file, tracked) }
    }

    fn explain(&self, error: &Error, arrivals: &[&EntryChange]) -> Error {
        let cause = match error {
            Error::Failed { stderr, .. } => stderr.clone(),
            other => other.to_string(),
        };
        let refused = |line: &str| {
            let (before, _) = REFUSALS.iter().find_map(|refusal| line.rsplit_once(refusal))?;
            Some(before.split_once('\'')?.1.to_owned())
        };
        let files: Vec<_> = cause.lines().filter_map(refused).collect();
        if files.is_empty() {
            Error::HalfWritten { cause, left: self.put_back(arrivals) }
        } else {
            self.in_the_way(files)
        }
    }

    /// Restores the old files after git has failed partway. Returns the paths that could not be restored.
    fn put_back(&self, arrivals: &[&EntryChange]) -> Vec<String> {
        let is_gone = |kind| matches!(kind, ErrorKind::NotFound | ErrorKind::NotADirectory);
        let stays = |change: &&EntryChange| {
            fs::remove_file(self.file(&change.path)).is_err_and(|error| !is_gone(error.kind()))
        };
        // This reads the real index, which is still the old one, and needs no lock.
        let restore = || self.checkout.git().args(["checkout-index", "--force"]);
        let resists =
            |change: &&EntryChange| change.old.is_some() && restore().paths([&change.path]).run().is_err();
        let stuck = arrivals.iter().copied().filter(stays).chain(self.incoming.iter().filter(resists));
        stuck.map(|change| change.path.to_string()).collect()
    }

    /// Reverts the files when they were written but the branch could not be moved, as on a full disk.
    fn take_back(&self, error: &Error) -> Error {
        let Move { tip, commit, .. } = self.wanted;
        let reverse = ["read-tree", "-m", "-u", commit.as_str(), tip.as_str()];
        let left = match despite_brief_locks(|| self.checkout.git().args(reverse).run()) {
            Ok(_) => Vec::new(),
            Err(_) => self.incoming.iter().map(|change| change.path.to_string()).collect(),
        };
        Error::HalfWritten { cause: error.to_string(), left }
    }

    fn in_the_way(&self, files: Vec<String>) -> Error {
        Error::InTheWay { checkout: self.checkout.path().to_owned(), files }
    }

    /// A git command that uses the draft index, since the real one is locked.
    fn git(&self) -> Git {
        self.checkout.git().env("GIT_INDEX_FILE", self.draft())
    }

    pub fn index(&self) -> PathBuf {
        self.checkout.git_dir().join("index")
    }

    fn draft(&self) -> PathBuf {
        self.checkout.git_dir().join(DRAFT_INDEX)
    }

    fn file(&self, path: &RepoPath) -> PathBuf {
        self.checkout.path().join(os_path(path))
    }
}

fn untracked_within(folder: &Path, tracked: &HashSet<PathBuf>) -> Option<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else { return Some(folder.to_owned()) };
    entries.flatten().find_map(|entry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => untracked_within(&entry.path(), tracked),
        _ => Some(entry.path()).filter(|file| !tracked.contains(file)),
    })
}
