//! Everything that a use case can refuse or fail with, and the next step for each.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use muster_api::{Finding, Job, JobKind, JobState, Problem};
use muster_domain::{
    CommentId, Explain, GoalId, HunkId, MessageId, ObjectId, ProjectId, Refusal, RepoPath, RevisionNumber,
    RunId, TaskNumber, workflow,
};

const MOST_LISTED: usize = 12;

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

    /// Met in the background, and kept for whoever waits.
    #[error("{}", .0.message)]
    Recorded(Problem),
    #[error("the engine is stopping")]
    Stopping,

    #[error("there is no home folder to keep Muster's data in")]
    NoHome,
    #[error("an engine is already running on {}", .0.display())]
    EngineRunning(PathBuf),
    #[error("{} can't be read: {cause}", .path.display())]
    BadConfig { path: PathBuf, cause: String },
    #[error("only the person may {0}")]
    PersonOnly(&'static str),
    #[error("only the lead or the person may {0}")]
    LeadOnly(&'static str),
    #[error("this connection is for another project")]
    OtherProject,
    #[error("{problem}")]
    Invalid { problem: String, hint: &'static str },

    #[error("there is no project {0}")]
    UnknownProject(ProjectId),
    #[error("{} is not one of Muster's projects", .0.display())]
    NotAProject(PathBuf),
    #[error("{} is not one of Muster's projects, but {} was, and is missing", .here.display(), .missing.display())]
    PerhapsMoved { here: PathBuf, missing: PathBuf },
    #[error("the repository no longer has this task's history. Its files were last in {}", .0.display())]
    HistoryGone(PathBuf),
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
    #[error("the project has no goal {0}")]
    UnknownGoal(GoalId),
    #[error("the project has no message {0}")]
    UnknownMessage(MessageId),
    #[error("the task has no attachment {0}")]
    UnknownAttachment(u32),
    #[error("the project has no remembered permission {0}")]
    UnknownRule(u32),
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
    #[error("the task's agent is working")]
    AgentBusy,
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
    #[error("a workflow is running on the task")]
    InWorkflow,
    #[error("the project requires a pass of {} on these files", list(.0))]
    WorkflowRequired(Vec<&'static str>),
    #[error("the team has no lead")]
    NoLead,
    #[error("its owner, {0}, has left the team")]
    OwnerRemoved(String),
    #[error("you and {0} are going in circles, so this was not sent")]
    MessageLoop(String),
    #[error("that key has made #{0} already, from another request")]
    KeyReused(TaskNumber),
    #[error("the person has not approved your plan")]
    PlanPending,
    #[error("a budget is spent: {0}")]
    BudgetSpent(String),
    #[error("agents and checks run with no sandbox: {0}")]
    NoSandbox(String),
    #[error("{package} could not be installed: {cause}")]
    CantInstall { package: &'static str, cause: String },
    #[error("the task has not been started, so it has no files of its own")]
    NoDiff,
    #[error("the diff has {files} files, and the limit is {limit}")]
    DiffTooLarge { files: usize, limit: usize },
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
    #[error("the merge was cancelled")]
    MergeCancelled,
    #[error("the commands in muster.toml have not been trusted")]
    Untrusted,
    #[error("muster.toml has changed since you read it")]
    StaleSettings,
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
    #[error("the audit failed: {}", list(.0))]
    AuditFailed(Vec<Finding>),
    #[error("there are conflict markers in {}", list(.0))]
    ConflictMarkers(Vec<String>),
    #[error("{0} has no remote")]
    NoRemote(String),
    #[error("{branch} and its branch on {remote} each have commits that the other lacks")]
    Diverged { branch: String, remote: String },
    #[error("gh is not installed")]
    GhMissing,
    #[error("gh failed: {0}")]
    Gh(String),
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

    /// How a setup or a run of checks stands that ended with `outcome`.
    pub(crate) fn job_state(outcome: &Result<()>) -> JobState {
        match outcome {
            Ok(()) => JobState::Passed,
            Err(Self::Untrusted) => JobState::Untrusted,
            Err(Self::JobStopped(_) | Self::Stopping) => JobState::Stopped,
            Err(_) => JobState::Failed,
        }
    }

    fn code_and_hint<'a>(&'a self) -> (&'a str, String) {
        let of = |error: &'a dyn Explain| (error.code(), error.hint());
        let (code, hint) = match self {
            Self::Refused(error) => return of(error),
            Self::Git(error) => return of(error),
            Self::Store(error) => return of(error),
            Self::Agent(error) => return of(error),
            Self::Recorded(problem) => (problem.code.as_str(), problem.hint.as_str()),
            Self::Stopping => ("engine_stopping", "What was queued goes on when the engine next starts."),
            Self::Io { .. } => ("io_failed", "Check that it can be written, and that its disk has room."),
            Self::NoHome => ("no_home", "Set MUSTER_HOME to a folder."),
            Self::EngineRunning(_) => (
                "engine_running",
                "Use that one, end it with `muster stop`, or set MUSTER_HOME to another folder.",
            ),
            Self::BadConfig { .. } => ("bad_config", "Mend the file, and try again."),
            Self::PersonOnly(_) | Self::LeadOnly(_) | Self::OtherProject => {
                ("not_permitted", "Leave a comment on your task for the person.")
            }
            Self::Invalid { hint, .. } => ("invalid_input", *hint),
            Self::UnknownProject(_) => ("unknown_project", "`muster project list` shows the projects."),
            Self::NotAProject(_) => ("unknown_project", "Run `muster project add` there first."),
            Self::PerhapsMoved { .. } => (
                "unknown_project",
                "If it has moved, move it back to keep its board. Otherwise run `muster project add`.",
            ),
            Self::HistoryGone(_) => {
                ("history_gone", "Restore the old repository, or copy the files into a new task.")
            }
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
            Self::UnknownJob(_) => ("unknown_job", "`muster job list` shows a task's jobs."),
            Self::UnknownRun(_) => {
                ("unknown_run", "Add it under `[run]`. `muster config show` lists those that are there.")
            }
            Self::UnknownFinding(_) => {
                ("unknown_finding", "`muster audit` lists the findings with their ids.")
            }
            Self::NameTaken(_) => ("name_taken", "Choose another name."),
            Self::InUse { .. } => ("in_use", "Change or remove that first."),
            Self::NoAgent => {
                ("no_agent", "Start it with `--agent NAME`, or with `--manual` to do it yourself.")
            }
            Self::AgentBusy => {
                ("agent_busy", "Wait for its turn to end, or stop it with `muster task stop`.")
            }
            Self::UnknownAttachment(_) => ("unknown_attachment", "`muster task show` lists them."),
            Self::UnknownRule(_) => ("unknown_rule", "`muster permission rules` lists them."),
            Self::Unfinished(_) => ("unfinished", "Answer it with a follow-up, or start the task again."),
            Self::BoardUnreached(_) => {
                ("unfinished", "Check that its settings allow MCP servers, or complete the task yourself.")
            }
            Self::UnknownGoal(_) => ("unknown_goal", "`muster goal list` shows the goals."),
            Self::UnknownMessage(_) => ("unknown_message", "`muster message list` shows the messages."),
            Self::NoVerdict(_) => ("no_verdict", "Review it yourself, or request a review again."),
            Self::NoReport(_) | Self::StepTimedOut(_) => {
                ("no_report", "`muster workflow log` shows what it did.")
            }
            Self::UnknownWorkflow(_) => ("unknown_workflow", "`muster workflow list` shows the workflows."),
            Self::UnknownWorkflowRun(_) => ("unknown_run", "`muster workflow runs` shows the runs."),
            Self::InWorkflow => ("agent_busy", "Wait for it to end, or stop it with `muster task stop`."),
            Self::WorkflowRequired(_) => (
                "workflow_required",
                "Run it with `muster workflow run`. For a fix of under 5 lines, `muster workflow waive` will do.",
            ),
            Self::NoLead => (
                "no_lead",
                "Add one with `muster member add lead --role lead --agent AGENT`, or `muster team trio --agent AGENT`.",
            ),
            Self::OwnerRemoved(_) => {
                ("owner_removed", "Give it another owner or an agent, and start it. Its files are kept.")
            }
            Self::MessageLoop(_) => {
                ("message_loop", "The person has been told. Go on with your work, or end your turn.")
            }
            Self::KeyReused(_) => {
                ("key_reused", "That may be the task that you meant. If not, use a new key.")
            }
            Self::PlanPending => ("plan_pending", "Post it with task_add_comment, and end your turn."),
            Self::BudgetSpent(_) => {
                ("budget_spent", "Raise it in Settings or in muster.toml, and start the work again.")
            }
            Self::NoSandbox(_) => (
                "no_sandbox",
                "On Linux, install bubblewrap and allow it user namespaces. Then run `muster doctor`.",
            ),
            Self::CantInstall { .. } => (
                "cant_install",
                "It needs Node.js with npm, and a connection to the registry. Behind a proxy, set npm's `cafile`.",
            ),
            Self::NoDiff => ("no_diff", "Start it first."),
            Self::DiffTooLarge { .. } => (
                "diff_too_large",
                "In the worktree, add what is built or installed to .gitignore, or remove it.",
            ),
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
            Self::MergeConflict { .. } => (
                "merge_conflict",
                "Nothing was changed. `muster task update` sends it back with the conflicts in its worktree.",
            ),
            Self::TargetMoving(_) => ("git_busy", "Nothing was changed. Merge again."),
            Self::MergeCancelled => {
                ("merge_cancelled", "Nothing was changed. Merge again when you are ready.")
            }
            Self::Untrusted => {
                ("untrusted", "Read them, and trust them in Settings or with `muster project trust`.")
            }
            Self::StaleSettings => ("stale_settings", "Read the settings again, and repeat the change."),
            Self::NoChecks => ("no_checks", "Add some in Settings, or under `[checks]` in muster.toml."),
            Self::SettingUp => ("setting_up", "Try again when the setup command has ended."),
            Self::JobsFailed(jobs) => match jobs[0].kind {
                JobKind::Hook => (
                    "hook_failed",
                    "`muster job log` shows its output. Mend the cause, or merge with `--override REASON`.",
                ),
                JobKind::Check => (
                    "checks_failed",
                    "`muster job log` shows the output. Request changes, or merge with `--override REASON`.",
                ),
                _ => ("setup_failed", "`muster job log` shows its output. Mend the cause, and try again."),
            },
            Self::JobStopped(_) => ("job_stopped", "Ask for it again to run it from the start."),
            Self::HookChangedFiles { .. } => {
                ("hook_changed_files", "Read what it changed, then approve and merge again.")
            }
            Self::AuditFailed(_) => (
                "audit_failed",
                "Reject those hunks, waive the findings (`muster audit`), or merge with `--override REASON`.",
            ),
            Self::ConflictMarkers(_) => (
                "conflict_markers",
                "Edit those files to resolve the conflicts. No override lets a marker through.",
            ),
            Self::NoRemote(_) => ("no_remote", "Add one with `git remote add origin URL`."),
            Self::Diverged { .. } => ("diverged", "Run `git pull --rebase` in your checkout, then push."),
            Self::GhMissing => (
                "gh_unavailable",
                "Install GitHub's command line from https://cli.github.com, and run `gh auth login`.",
            ),
            Self::Gh(_) => ("gh_refused", "Check `gh auth status` in your checkout, and try again."),
            Self::CantOpen { .. } => (
                "cant_open",
                "Set MUSTER_EDITOR or MUSTER_TERMINAL to a command, and restart Muster with `muster stop`.",
            ),
        };
        (code, hint.to_owned())
    }
}

impl Explain for Error {
    fn code(&self) -> &str {
        self.code_and_hint().0
    }

    fn hint(&self) -> String {
        self.code_and_hint().1
    }
}

fn list(items: &[impl Display]) -> String {
    let named = items.iter().take(MOST_LISTED).map(ToString::to_string);
    let more =
        items.len().checked_sub(MOST_LISTED).filter(|more| *more > 0).map(|more| format!("and {more} more"));
    named.chain(more).collect::<Vec<_>>().join(", ")
}

fn quoting(words: &str) -> String {
    if words.is_empty() { String::new() } else { format!(". It said: {words}") }
}

fn failure(Job { kind, name, detail, .. }: &Job) -> String {
    let noun = match kind {
        JobKind::Check => "check",
        JobKind::Hook => "hook",
        JobKind::Setup | JobKind::Teardown | JobKind::Repro | JobKind::Run => "command",
    };
    format!("the {name} {noun} failed ({})", detail.as_deref().unwrap_or_default())
}
