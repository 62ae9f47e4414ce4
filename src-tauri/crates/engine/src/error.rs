//! Everything that a use case can refuse or fail with, and the next step for each.

use std::io;
use std::path::PathBuf;

use muster_domain::{CommentId, Explain, HunkId, ProjectId, Refusal, RepoPath, RevisionNumber};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Git(#[from] muster_git::Error),
    #[error(transparent)]
    Store(#[from] muster_store::Error),
    #[error(transparent)]
    Agent(#[from] muster_agent::Error),
    #[error("{}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },

    #[error("there is no home folder to keep Muster's data in")]
    NoHome,
    #[error("an engine is already running on {}", .0.display())]
    EngineRunning(PathBuf),
    #[error("{} can't be read: {cause}", .path.display())]
    BadConfig { path: PathBuf, cause: String },
    #[error("only the person may {0}")]
    PersonOnly(&'static str),
    #[error("this connection is for another project")]
    OtherProject,
    #[error("{problem}")]
    Invalid { problem: String, hint: &'static str },

    #[error("there is no project {0}")]
    UnknownProject(ProjectId),
    #[error("{} is not one of Muster's projects", .0.display())]
    NotAProject(PathBuf),
    #[error("there is no task {0} in this project")]
    UnknownTask(String),
    #[error("there is no member named {0:?} in this project")]
    UnknownMember(String),
    #[error("there is no agent named {0:?}")]
    UnknownAgent(String),
    #[error("the task's diff has no hunk {0}")]
    UnknownHunk(HunkId),
    #[error("the task has no revision {0}")]
    UnknownRevision(RevisionNumber),
    #[error("the task has no comment {0}")]
    UnknownComment(CommentId),
    #[error("the task has no file {0}")]
    UnknownFile(RepoPath),
    #[error("the agent is not waiting on request {0}")]
    UnknownPermission(u32),
    #[error("the name {0:?} is taken")]
    NameTaken(String),
    #[error("{name} is still used by {user}")]
    InUse { name: String, user: String },

    #[error("the task has no agent")]
    NoAgent,
    #[error("the task's agent is working")]
    AgentBusy,
    #[error("the task has not been started, so it has no files of its own")]
    NoDiff,
    #[error("you have not been shown this task's diff")]
    Unread,
    #[error("the worktree has changed since revision {seen}, and is now revision {now}")]
    StaleRevision { seen: RevisionNumber, now: RevisionNumber },
    #[error("the work has changed since it was approved, so the task is back in review")]
    ApprovalLapsed,
    #[error("the submodule {0} has uncommitted work, which no revision holds")]
    UncapturedWork(RepoPath),
    #[error("there is nothing to {0}")]
    NoStep(&'static str),
    #[error("later edits to {} overlap it", list(.0))]
    Overlap(Vec<RepoPath>),
    #[error("the task conflicts with {target} in {}", list(.files))]
    MergeConflict { target: String, files: Vec<RepoPath> },
    #[error("{0} kept moving during the merge")]
    TargetMoving(String),
    #[error("no {kind} could be opened: {cause}")]
    CantOpen { kind: &'static str, cause: String },
}

impl Error {
    /// For `map_err`: names the path that an I/O error is about.
    pub(crate) fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Io { path: path.into(), source }
    }

    pub(crate) fn invalid(problem: impl Into<String>, hint: &'static str) -> Self {
        Self::Invalid { problem: problem.into(), hint }
    }

    fn code_and_hint(&self) -> (&'static str, String) {
        let of = |error: &dyn Explain| (error.code(), error.hint());
        let (code, hint) = match self {
            Self::Refused(error) => return of(error),
            Self::Git(error) => return of(error),
            Self::Store(error) => return of(error),
            Self::Agent(error) => return of(error),
            Self::Io { .. } => ("io_failed", "Check that it can be written, and that its disk has room."),
            Self::NoHome => ("no_home", "Set MUSTER_HOME to a folder."),
            Self::EngineRunning(_) => (
                "engine_running",
                "Use that one, end it with `muster stop`, or set MUSTER_HOME to another folder.",
            ),
            Self::BadConfig { .. } => ("bad_config", "Mend the file, and try again."),
            Self::PersonOnly(_) | Self::OtherProject => {
                ("not_permitted", "Leave a comment on your task for the person.")
            }
            Self::Invalid { hint, .. } => ("invalid_input", *hint),
            Self::UnknownProject(_) => ("unknown_project", "`muster project list` shows the projects."),
            Self::NotAProject(_) => ("unknown_project", "Run `muster project add` there first."),
            Self::UnknownTask(_) => ("unknown_task", "`muster task list` shows the tasks."),
            Self::UnknownMember(_) => ("unknown_member", "`muster member list` shows the members."),
            Self::UnknownAgent(_) => ("unknown_agent", "`muster agent list` shows the agents."),
            Self::UnknownHunk(_) => ("unknown_hunk", "Read the diff again: an edited hunk has a new id."),
            Self::UnknownRevision(_) => ("unknown_revision", "`muster revision list` shows the revisions."),
            Self::UnknownComment(_) => ("unknown_comment", "`muster task show` lists the comments."),
            Self::UnknownFile(_) => ("unknown_file", "Give the path from the repository's root."),
            Self::UnknownPermission(_) => (
                "unknown_permission",
                "It was answered or withdrawn. `muster permission list` shows the rest.",
            ),
            Self::NameTaken(_) => ("name_taken", "Choose another name."),
            Self::InUse { .. } => ("in_use", "Change or remove that first."),
            Self::NoAgent => {
                ("no_agent", "Start it with `--agent NAME`, or with `--manual` to do it yourself.")
            }
            Self::AgentBusy => {
                ("agent_busy", "Wait for its turn to end, or stop it with `muster task stop`.")
            }
            Self::NoDiff => ("no_diff", "Start it first."),
            Self::Unread => ("unread", "Read the diff first, or name the hunks."),
            Self::StaleRevision { .. } => ("stale_revision", "Read the diff again, then give your verdict."),
            Self::ApprovalLapsed => ("stale_revision", "Read the diff again and approve it, then merge."),
            Self::UncapturedWork(_) => (
                "uncaptured_work",
                "Commit it in the submodule, or go on with `--force`, which leaves it in Muster's trash folder.",
            ),
            Self::NoStep(_) => ("nothing_to_undo", "Only your own decisions and verdicts can be taken back."),
            Self::Overlap(_) => {
                ("undo_overlap", "Make the change by hand, or restore the revision from before those edits.")
            }
            Self::MergeConflict { .. } => {
                ("merge_conflict", "Nothing was changed. Request changes, with a message, to send it back.")
            }
            Self::TargetMoving(_) => ("git_busy", "Nothing was changed. Merge again."),
            Self::CantOpen { .. } => (
                "cant_open",
                "Set MUSTER_EDITOR or MUSTER_TERMINAL to a command, and restart Muster with `muster stop`.",
            ),
        };
        (code, hint.to_owned())
    }
}

impl Explain for Error {
    fn code(&self) -> &'static str {
        self.code_and_hint().0
    }

    fn hint(&self) -> String {
        self.code_and_hint().1
    }
}

fn list(paths: &[RepoPath]) -> String {
    paths.iter().map(RepoPath::to_string).collect::<Vec<_>>().join(", ")
}
