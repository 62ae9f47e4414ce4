//! Everything that a use case can refuse or fail with.

mod hints;

use muster_api::HunkPlace;
use std::io;
use std::path::PathBuf;

use muster_api::{AuditFinding, Job, JobKind, JobState, Problem};
use muster_domain::diff_size::Excess;
use muster_domain::naming::{list, one_line};
use muster_domain::task::Layer;
use muster_domain::{
    CommentId, GoalId, HunkId, MessageId, ObjectId, ProjectId, Refusal, RepoPath, RevisionNumber, RunId,
    TaskNumber, workflow,
};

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
    #[error(transparent)]
    Forge(#[from] muster_forge::Error),
    #[error("{}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },

    /// A failure of background work, stored for the caller that waits for it.
    #[error("{}", .0.message)]
    Recorded(Problem),
    #[error("the engine is stopping")]
    Stopping,
    #[error("Muster ran into a bug of its own: {0}")]
    Panicked(String),

    #[error("there is no home folder to keep Muster's data in")]
    NoHome,
    #[error("an engine is already running on {}", .0.display())]
    EngineRunning(PathBuf),
    #[error("{} can't be read: {cause}", .path.display())]
    BadConfig { path: PathBuf, cause: String },
    #[error("only the lead or the person may {0}")]
    LeadOnly(&'static str),
    #[error("this connection is for another project")]
    OtherProject,

    #[error("there is no project {0}")]
    UnknownProject(ProjectId),
    #[error("{} is not one of Muster's projects", .0.display())]
    NotAProject(PathBuf),
    #[error("{} is not one of Muster's projects, but {} was, and is missing", .here.display(), .missing.display())]
    PerhapsMoved { here: PathBuf, missing: PathBuf },
    #[error("{0} has work under way")]
    ProjectBusy(String),
    #[error("the repository no longer has this task's history. Its files were last in {}", .0.display())]
    HistoryGone(PathBuf),
    #[error("there is no task {0} in this project")]
    UnknownTask(String),
    #[error("there is no member named {0:?} in this project")]
    UnknownMember(String),
    #[error("there is no agent named {0:?}")]
    UnknownAgent(String),
    #[error("there is no runner {0:?}")]
    UnknownRunner(String),
    #[error("the task's diff has no hunk {0}")]
    UnknownHunk(HunkId),
    #[error("changes that you accepted were dropped from {}", list(.0))]
    DroppedChanges(Vec<RepoPath>),
    #[error("the task has no revision {0}")]
    UnknownRevision(RevisionNumber),
    #[error("the task has no comment {0}")]
    UnknownComment(CommentId),
    #[error("the task has no file {0}")]
    UnknownFile(RepoPath),
    #[error("the agent is not waiting on request {0}")]
    UnknownPermission(u32),
    #[error("the project has no goal {0}")]
    UnknownGoal(GoalId),
    #[error("the project has no message {0}")]
    UnknownMessage(MessageId),
    #[error("the task has no attachment {0}")]
    UnknownAttachment(u32),
    #[error("the project has no remembered permission {0}")]
    UnknownRule(u32),
    #[error("there is no standing rule {0:?}")]
    UnknownStandingRule(String),
    #[error("the task has no job {0}")]
    UnknownJob(u32),
    #[error("muster.toml has no run command named {0:?}")]
    UnknownRun(String),
    #[error("no single finding of the task's audit has the id {0:?}")]
    UnknownFinding(String),
    #[error("the name {0:?} is taken")]
    NameTaken(String),
    #[error("{name} is still used by {user}")]
    InUse { name: String, user: String },

    #[error("the task has no agent")]
    NoAgent,
    #[error("the agent ended its turn without completing the task{}", quoting(.0))]
    Unfinished(String),
    #[error("the agent never connected to the board, so it could not complete the task{}", quoting(.0))]
    BoardUnreached(String),
    #[error("it twice ended its turn without a verdict{}", quoting(.0))]
    NoVerdict(String),
    #[error("it ended its turn without a report{}", quoting(.0))]
    NoReport(String),
    #[error("it had not reported after {0} s, which is `workflow.step_seconds`")]
    StepTimedOut(u32),
    #[error("there is no workflow named {:?}, only {}", .0, list(&workflow::ALL.map(|it| it.name)))]
    UnknownWorkflow(String),
    #[error("the project has no workflow run {0}")]
    UnknownWorkflowRun(RunId),
    #[error("the project requires a pass of {} on these files", list(.0))]
    WorkflowRequired(Vec<&'static str>),
    #[error("the team has no lead")]
    NoLead,
    #[error("you and {0} are going in circles, so this was not sent")]
    MessageLoop(String),
    #[error("that key has made #{0} already, from another request")]
    KeyReused(TaskNumber),
    #[error("a budget is spent: {0}")]
    BudgetSpent(String),
    #[error("this machine has no sandbox: {0}")]
    NoSandbox(muster_agent::Unavailable),
    #[error("{package} could not be installed: {cause}")]
    CantInstall { package: String, cause: String },
    #[error("the agent registry can't be read: {0}")]
    NoRegistry(muster_registry::Error),
    #[error("{0} is already being installed, or signed in to")]
    ErrandUnderWay(String),
    #[error("it was stopped before it had finished")]
    ErrandStopped,
    #[error("{package} was downloaded but doesn't work, so nothing was changed. {cause}")]
    InstallDoesntRun { package: String, cause: String },
    #[error("the task has not been started, so it has no files of its own")]
    NoDiff,

    #[error("you have not been shown this task's diff")]
    Unread,
    #[error("you have not been shown {}", some_of(.0))]
    Unseen(Vec<HunkPlace>),
    #[error("the {0} changed elsewhere after your edit began")]
    Clash(String),
    #[error("the worktree has changed since revision {seen}, and is now revision {now}")]
    StaleRevision { seen: RevisionNumber, now: RevisionNumber },
    #[error("the submodule {0} has uncommitted work, which no revision holds")]
    UncapturedWork(RepoPath),
    #[error("{0} is a git repository of its own, so its files are not in the diff and would not be merged")]
    NestedRepository(RepoPath),
    #[error("there is nothing to {0}")]
    NoStep(&'static str),
    #[error("later edits to {} overlap it", list(.0))]
    Overlap(Vec<RepoPath>),
    #[error("the task conflicts with {target} in {}", list(.files))]
    MergeConflict { target: String, files: Vec<RepoPath> },
    #[error("the work of {name} can't be combined: there are conflicts in {}", list(.files))]
    LowersConflict { name: String, layers: Vec<Layer>, files: Vec<RepoPath> },
    #[error("the lockfile that the package manager wrote is not what was reviewed: {}", first_few(.0))]
    LockfileDiffers(Vec<String>),
    #[error("{0} kept moving during the merge")]
    TargetMoving(String),
    #[error("the commands in muster.toml have not been trusted")]
    Untrusted,
    #[error("muster.toml has changed since you read it")]
    StaleSettings,
    #[error(
        "the settings are those of {0}, and your checkout's version of muster.toml can't hold this change"
    )]
    OtherConfig(String),
    #[error("the suggested commands have changed since you read them")]
    StaleSuggestion,
    #[error("the project has no setup command and no checks")]
    NothingToCheck,
    #[error("the project has no checks")]
    NoChecks,
    #[error("the worktree is still being set up")]
    SettingUp,
    /// Never empty.
    #[error("{}", list(&Vec::from_iter(.0.iter().map(failure))))]
    JobsFailed(Vec<Job>),
    #[error("{0} was stopped")]
    JobStopped(String),
    #[error("the {hook} hook changed files, so there is a new revision to review")]
    HookChangedFiles { hook: &'static str, from: ObjectId, to: ObjectId },
    #[error("the project has no test command for evidence, or has turned evidence off")]
    NoEvidenceCommand,
    #[error("the project requires evidence, and the task has {}", list(.0))]
    EvidenceLacking(Vec<String>),
    #[error("the audit failed: {}", list(.0))]
    AuditFailed(Vec<AuditFinding>),
    #[error("the task can't be handed in yet: {}", list(.0))]
    RulesBroken(Vec<AuditFinding>),
    #[error("there are conflict markers in {}", list(.0))]
    ConflictMarkers(Vec<String>),
    #[error("there are unresolved conflicts in {}", list(.0))]
    OpenConflicts(Vec<RepoPath>),
    #[error("{0} has no remote")]
    NoRemote(String),
    #[error("{branch} and its branch on {remote} each have commits that the other lacks")]
    Diverged { branch: String, remote: String },
    #[error("{0} was merged without the newest revision")]
    MergedWithoutRevision(String),
    #[error("{0} was merged with commits that you have not approved")]
    MergedUnapproved(String),
    #[error("{branch} has merges that are not pushed, and its branch on {remote} has new commits")]
    ReplayNeeded { branch: String, remote: String },
    #[error("nothing was replayed, because {0}")]
    NotReplayed(String),

    #[error("no {kind} could be opened: {cause}")]
    CantOpen { kind: &'static str, cause: String },
}

impl Error {
    /// How the diff is past a limit, if that is the error.
    pub(crate) fn excess(&self) -> Option<&Excess> {
        match self {
            Self::Git(muster_git::Error::TooLarge(excess)) => Some(excess),
            _ => None,
        }
    }

    /// For `map_err`: names the path that an I/O error is about.
    pub(crate) fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Io { path: path.into(), source }
    }

    pub(crate) fn invalid(problem: impl Into<String>, hint: &'static str) -> Self {
        Refusal::invalid(problem, hint).into()
    }

    /// The state of a setup or a run of checks that ended with `outcome`.
    pub(crate) fn is_runner_lost(&self) -> bool {
        matches!(self, Self::Agent(muster_agent::Error::Runner(muster_agent::RunnerError::Lost(_))))
    }

    pub(crate) fn job_state<T>(outcome: &Result<T>) -> JobState {
        match outcome {
            Ok(_) => JobState::Passed,
            Err(Self::Untrusted | Self::Refused(Refusal::CodeNotAllowed(_))) => JobState::Untrusted,
            Err(Self::JobStopped(_) | Self::Stopping) => JobState::Stopped,
            Err(_) => JobState::Failed,
        }
    }
}

impl From<muster_agent::RunnerError> for Error {
    fn from(error: muster_agent::RunnerError) -> Self {
        Self::Agent(error.into())
    }
}

fn quoting(words: &str) -> String {
    if words.is_empty() { String::new() } else { format!(". It said: {words}") }
}

fn failure(Job { kind, name, detail, failed_tests, .. }: &Job) -> String {
    let noun = match kind {
        JobKind::Check => "check",
        JobKind::Hook => "hook",
        JobKind::Lockfile => "update",
        JobKind::Setup | JobKind::Teardown | JobKind::Repro | JobKind::Run => "command",
    };
    let failure = format!("the {name} {noun} failed ({})", detail.as_deref().unwrap_or_default());
    let tests = Vec::from_iter(failed_tests.iter().map(|test| one_line(&test.name)));
    if tests.is_empty() { failure } else { format!("{failure} in {}", first_few(&tests)) }
}

fn some_of(hunks: &[HunkPlace]) -> String {
    first_few(&Vec::from_iter(hunks.iter().map(|hunk| format!("hunk {hunk}"))))
}

fn first_few(items: &[String]) -> String {
    const MOST_NAMED: usize = 10;
    let named = items[..items.len().min(MOST_NAMED)].join(", ");
    match items.len().saturating_sub(MOST_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
