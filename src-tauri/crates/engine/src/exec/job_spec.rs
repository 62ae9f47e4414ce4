//! What a job runs and where, and how the two become a process.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use muster_agent::Host;
use muster_api::{Job, JobKind, JobState, Place, Project};
use muster_domain::config::{Check, PortName, ShellCommand, paths_named_in_checkout};
use muster_domain::{ObjectId, RepoPath};
use muster_git::{PendingCommit, Worktree};

use super::sandbox::host_for_command;
use crate::base::files::expand_home;
use crate::base::reports::ExpectedReport;
use crate::project::config::Trusted;
use crate::task::TaskHandle;
use crate::{Engine, Result};

/// Applies to every job but a `[run]` command, which goes on for as long as the person likes.
pub(super) const OUTPUT_LIMIT: u64 = 256 << 20;
/// Short, for the jobs during which the task stays locked.
const LOCKED_LIMIT: Duration = Duration::from_secs(120);

/// Where jobs run, and under which settings.
pub(crate) struct JobContext<'a> {
    pub place: Place,
    pub folder: PathBuf,
    pub host: Host,
    pub ports: BTreeMap<String, u16>,
    /// The tree that the folder holds, if that is known.
    pub tree: Option<ObjectId>,
    pub trusted: &'a Trusted,
}

#[derive(Clone)]
pub(crate) struct JobSpec {
    kind: JobKind,
    pub name: String,
    /// The command as it is shown to the person.
    command: String,
    /// The arguments for `sh -c`.
    words: Vec<OsString>,
    commit: Option<HookSetting>,
    /// For a job that installs: a file that affects what it runs, and that unapproved work has changed.
    unapproved_input: Option<RepoPath>,
}

/// What a hook needs to see of the pending commit.
#[derive(Clone)]
struct HookSetting {
    git_dir: PathBuf,
    variables: Vec<(String, String)>,
    needed: Vec<PathBuf>,
}

impl JobSpec {
    pub fn shell(kind: JobKind, name: &str, command: &ShellCommand) -> Self {
        Self {
            kind,
            name: name.to_owned(),
            command: command.to_string(),
            words: vec![command.as_str().into()],
            commit: None,
            unapproved_input: None,
        }
    }

    pub fn check(name: &str, check: &Check) -> Self {
        let plain = Self::shell(JobKind::Check, name, check.command());
        let Some(dir) = check.dir() else { return plain };
        // With `./`, neither `CDPATH` nor a leading dash can change what the folder means.
        let enter = format!("cd {}", shell_words::quote(&format!("./{}", dir.path())));
        Self {
            words: vec![format!("{enter} || exit; {}", plain.command).into()],
            command: format!("{enter} && {}", plain.command),
            ..plain
        }
    }

    pub fn setup(command: &ShellCommand, unapproved_input: Option<RepoPath>) -> Self {
        Self { unapproved_input, ..Self::shell(JobKind::Setup, "setup", command) }
    }

    /// Leaves the processor to everything else.
    pub fn at_lowest_priority(mut self) -> Self {
        self.words.insert(0, r#"exec nice -n 19 /bin/sh -c "$0" "$@""#.into());
        self
    }

    /// Runs a package manager's `command` in the folder of `lockfile`.
    pub fn relock(lockfile: &RepoPath, command: &str, unapproved_input: Option<RepoPath>) -> Self {
        let folder = OsString::from_vec([b"./", lockfile.folder()].concat());
        Self {
            kind: JobKind::Lockfile,
            name: lockfile.to_string(),
            command: command.to_owned(),
            words: vec![format!(r#"cd "$1" && {command}"#).into(), "sh".into(), folder],
            commit: None,
            unapproved_input,
        }
    }

    /// Runs the hook through git, so that hooks configured in git's settings for the same event run too.
    pub fn hook(name: &str, commit: &PendingCommit) -> Self {
        let words = [r#"exec git hook run "$0" -- "$@""#, name].into_iter();
        Self {
            kind: JobKind::Hook,
            name: name.to_owned(),
            command: format!("git hook run {name}"),
            words: words.chain(PendingCommit::arguments(name).iter().copied()).map(Into::into).collect(),
            commit: Some(HookSetting {
                git_dir: commit.git_dir(),
                variables: commit.variables.clone(),
                needed: commit.needed.clone(),
            }),
            unapproved_input: None,
        }
    }
}

impl<'a> JobContext<'a> {
    /// A context with no folder or host, for recording jobs that don't run, or to fill in later.
    pub fn nowhere(place: Place, trusted: &'a Trusted) -> Self {
        Self {
            place,
            folder: PathBuf::new(),
            host: Host::default(),
            ports: BTreeMap::new(),
            tree: None,
            trusted,
        }
    }

    pub fn describe(&self, spec: &JobSpec) -> Job {
        Job {
            id: 0,
            kind: spec.kind,
            place: self.place,
            name: spec.name.clone(),
            command: spec.command.clone(),
            state: JobState::Running,
            detail: spec.unapproved_input.as_ref().filter(|_| self.host.sandbox.is_some()).map(|path| {
                format!(
                    "it gets neither your registries' keys nor your checkout, since the task changes {path}"
                )
            }),
            tree: self.tree.clone(),
            exit_code: None,
            failed_tests: Vec::new(),
            report: None,
            url: None,
            started_at: muster_store::now(),
            ended_at: None,
        }
    }

    /// The project's JUnit report, if `spec` is a job that may run tests.
    pub fn expect_junit(&self, spec: &JobSpec) -> Option<ExpectedReport> {
        let junit = self.trusted.config.evidence.junit.as_ref();
        junit
            .filter(|_| matches!(spec.kind, JobKind::Check | JobKind::Repro))
            .map(|name| ExpectedReport::at(&self.folder, name))
    }

    /// Like [`Self::process`], for a job of `task`.
    pub fn process_for(&self, task: &TaskHandle<'_>, spec: JobSpec) -> muster_agent::Job {
        let mut process = self.process(task.engine, &task.project.path, spec);
        process.env.push(("MUSTER_TASK".to_owned(), task.number.to_string()));
        process
    }

    /// The process for `spec`. It gets the engine's address but no token, so `muster` won't act there as the person.
    pub fn process(&self, engine: &Engine, checkout: &Path, spec: JobSpec) -> muster_agent::Job {
        let limit = Duration::from_secs(self.trusted.config.limits.check_seconds.get().into());
        let time_limit = match spec.kind {
            JobKind::Run => None,
            JobKind::Teardown | JobKind::Lockfile => Some(limit.min(LOCKED_LIMIT)),
            JobKind::Setup | JobKind::Check | JobKind::Hook | JobKind::Repro => Some(limit),
        };
        let mut env = port_variables(&self.ports);
        env.push(("MUSTER_URL".to_owned(), engine.url.clone()));
        env.push(("MUSTER_CHECKOUT".to_owned(), checkout.display().to_string()));
        let mut host = self.host.clone();
        if let Some(sandbox) = &mut host.sandbox {
            for path in paths_named_in_checkout(&spec.command) {
                sandbox.show(&checkout.join(path));
            }
            if matches!(spec.kind, JobKind::Setup | JobKind::Lockfile) && spec.unapproved_input.is_none() {
                sandbox.open_registries();
                sandbox.show(checkout);
            }
        }
        if let Some(HookSetting { git_dir, variables, needed }) = spec.commit {
            if let Some(sandbox) = &mut host.sandbox {
                needed.into_iter().for_each(|path| sandbox.show(&expand_home(path)));
                sandbox.let_write(&git_dir);
            }
            env.extend(variables);
        }
        muster_agent::Job {
            program: "/bin/sh".into(),
            args: ["-c".into()].into_iter().chain(spec.words).collect(),
            cwd: self.folder.clone(),
            env,
            host,
            time_limit,
            output_limit: time_limit.map(|_| OUTPUT_LIMIT),
        }
    }
}

pub(crate) fn port_variables(ports: &BTreeMap<String, u16>) -> Vec<(String, String)> {
    ports.iter().map(|(name, port)| (PortName::variable(name), port.to_string())).collect()
}

pub(crate) async fn context<'t>(
    engine: &Engine,
    project: &Project,
    worktree: &Worktree,
    place: Place,
    trusted: &'t Trusted,
) -> Result<JobContext<'t>> {
    let host = host_for_command(engine, project, &trusted.config.sandbox, worktree, place).await?;
    Ok(JobContext { folder: worktree.path().to_owned(), host, ..JobContext::nowhere(place, trusted) })
}
