//! What can go wrong in a repository.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use muster_domain::diff_size::Excess;
use muster_domain::{Explain, ObjectId, RepoPath};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("git can't be run: {0}")]
    GitMissing(io::Error),
    #[error("{0} is too old")]
    GitTooOld(String),
    #[error("{} is not a folder", .0.display())]
    NoSuchFolder(PathBuf),
    #[error("{} is not in a git repository with a working tree", .0.display())]
    NotARepository(PathBuf),
    #[error("the repository at {} has no commit yet", .0.display())]
    NoCommit(PathBuf),
    #[error("the repository at {} uses SHA-256 object names, which Muster can't read", .0.display())]
    Sha256(PathBuf),
    #[error("git doesn't know who you are, so it can't commit in your name")]
    NoIdentity,
    #[error("there is no branch named {0:?}")]
    UnknownBranch(String),
    #[error("{0:?} is not a branch or commit in this repository")]
    UnknownRevision(String),
    #[error("an object is missing from this clone, and git can't fetch it: {0}")]
    Unfetchable(String),
    #[error("git's garbage collection took objects that Muster had just written")]
    Collected,
    #[error("{0}")]
    TooLarge(Excess),
    #[error("your checkout at {} has changes of its own in {}", .checkout.display(), .files.join(", "))]
    InTheWay { checkout: PathBuf, files: Vec<String> },
    #[error("{branch} can't be moved now: {cause}")]
    BranchInUse { branch: String, cause: String },
    #[error("{branch} is checked out, but {} doesn't record in which folder", .git_dir.display())]
    CheckoutUnknown { branch: String, git_dir: PathBuf },
    #[error("the task's worktree is in the middle of a rebase")]
    Rebasing,
    #[error("the agent's commits were not put on the task's branch, because {0}")]
    CommitsLeftOut(&'static str),
    #[error("another git process holds {}", .0.display())]
    Locked(PathBuf),
    #[error("the submodule {path} points at {}, a commit that only this task's worktree has", .commit.short())]
    UnsharedSubmoduleCommit { path: RepoPath, commit: ObjectId },
    #[error("your checkout's files could not be written: {cause}")]
    HalfWritten { cause: String, left: Vec<String> },
    #[error("the commit could not be signed: {0}")]
    Signing(String),
    #[error("git {command} gave no answer in {} seconds", .deadline.as_secs())]
    TimedOut { command: String, deadline: Duration },
    #[error("git {command} failed for {remote}: {stderr}")]
    Remote { command: String, remote: String, stderr: String },
    #[error("git {command} failed: {stderr}")]
    Failed { command: String, stderr: String },
    #[error("git printed something unexpected: {0:?}")]
    Unexpected(String),
    #[error("can't compare two versions of a file: {0}")]
    Diff(#[from] git2::Error),
    #[error("{}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },
}

/// What git says of a lost object when it doesn't give the object's id.
const SIGNS_OF_COLLECTION: [&str; 5] =
    ["bad object", "not a valid object", "not a tree object", "unable to read", "could not parse"];

impl Error {
    /// Whether a concurrent `git gc --prune=now` could have caused this error, in which case a retry may help.
    pub fn may_be_from_collection(&self) -> bool {
        let Self::Failed { stderr, .. } = self else { return matches!(self, Self::Collected) };
        let lost_its_file = ["temporary", "objects/"].iter().any(|word| stderr.contains(word))
            && stderr.contains("No such file or directory");
        // Each command has its own words for a lost object, but nearly all of them name it.
        let names_an_object = stderr.split(|c: char| !c.is_ascii_hexdigit()).any(|word| word.len() == 40);
        lost_its_file
            || names_an_object
            || SIGNS_OF_COLLECTION.iter().any(|sign| stderr.to_lowercase().contains(sign))
    }

    /// For `map_err`: names the path that an I/O error is about.
    pub(crate) fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Io { path: path.into(), source }
    }
}

impl Explain for Error {
    fn code(&self) -> &'static str {
        match self {
            Self::GitMissing(_) | Self::GitTooOld(_) => "git_unavailable",
            Self::NoSuchFolder(_) | Self::NotARepository(_) => "not_a_repository",
            Self::NoCommit(_) => "no_commit",
            Self::Sha256(_) => "unsupported_repository",
            Self::NoIdentity => "no_git_identity",
            Self::UnknownBranch(_) | Self::UnknownRevision(_) => "unknown_ref",
            Self::Unfetchable(_) | Self::Collected => "missing_object",
            Self::TooLarge(_) => "diff_too_large",
            Self::InTheWay { .. } => "checkout_in_the_way",
            Self::BranchInUse { .. } | Self::CheckoutUnknown { .. } | Self::Rebasing | Self::Locked(_) => {
                "git_busy"
            }
            Self::CommitsLeftOut(_) => "commits_left_out",
            Self::HalfWritten { .. } => "checkout_unwritable",
            Self::Signing(_) => "not_signed",
            Self::TimedOut { .. } | Self::Remote { .. } => "remote_refused",
            Self::UnsharedSubmoduleCommit { .. } => "unshared_submodule_commit",
            Self::Failed { .. } | Self::Unexpected(_) | Self::Diff(_) | Self::Io { .. } => "git_failed",
        }
    }

    fn hint(&self) -> String {
        let hint = match self {
            Self::GitMissing(_) | Self::GitTooOld(_) => "Install git 2.38 or newer, and put it on PATH.",
            Self::NoSuchFolder(_) => {
                "Check the path. If a project's repository has moved, move it back, or relocate it in Settings or with `muster project relocate`."
            }
            Self::NotARepository(_) => {
                "Choose a folder inside a repository, or run `git init` there and commit."
            }
            Self::NoCommit(_) => "Make a first commit (`git commit --allow-empty -m Start`), and try again.",
            Self::Sha256(_) => "Use a repository with SHA-1 object names, which is git's default.",
            Self::NoIdentity => {
                "Run `git config --global user.name NAME` and `git config --global user.email EMAIL`, and try again."
            }
            Self::UnknownBranch(_) => {
                "`git branch` lists the local branches. If a task's target has gone, name another with `muster task edit --target`."
            }
            Self::UnknownRevision(_) => {
                "`git branch --all` lists the branches. Fetch it first if it is remote."
            }
            Self::Unfetchable(_) => "Make the clone's remote reachable, and try again.",
            Self::Collected => "Let `git gc` or `git prune` end, and try again. No file was lost.",
            Self::TooLarge(excess) => excess.hint(),
            Self::InTheWay { .. } => {
                "Commit, stash or move those files, and merge again. Nothing was changed."
            }
            Self::BranchInUse { .. } => "Finish or abort what git is doing there, and merge again.",
            Self::CheckoutUnknown { .. } => {
                "Run `git config core.worktree \"$PWD\"` at the top of that checkout, and merge again."
            }
            Self::Signing(_) => {
                "Unlock the key in your SSH or GPG agent, and merge again. Muster can't ask for a passphrase."
            }
            Self::TimedOut { .. } => {
                "Check the connection, and that git reaches the remote without asking for anything."
            }
            Self::Remote { .. } => {
                "Sync first if the remote is ahead, and use a pull request for a protected branch. To push to a fork, name its remote with `git config remote.pushDefault`. Git has to reach the remote without a prompt."
            }
            Self::HalfWritten { left, .. } if left.is_empty() => {
                "They are as they were. Mend the cause, and merge again."
            }
            Self::HalfWritten { left, .. } => {
                return format!(
                    "Mend the cause, and `git restore --staged --worktree` these, which had no edits of yours: {}",
                    left.join(", ")
                );
            }
            Self::Rebasing => {
                "Have whoever began it finish the rebase, or run `git rebase --abort`. An agent in the sandbox has to do that itself."
            }
            Self::CommitsLeftOut(_) => "Nothing has to be done: the diff has all of its files.",
            Self::Locked(_) => "Wait for that process. If none is running, delete the file.",
            Self::UnsharedSubmoduleCommit { .. } => {
                "Push that commit from the submodule, or reject its hunk."
            }
            Self::Failed { .. } | Self::Unexpected(_) | Self::Diff(_) | Self::Io { .. } => {
                "Mend what the message names, and try again."
            }
        };
        hint.to_owned()
    }
}
