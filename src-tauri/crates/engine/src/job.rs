//! Runs the project's commands for a task, and keeps their results and output.

mod live;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use muster_agent::{Host, JobEnd, Tail};
use muster_api::{Job, JobKind, JobOutput, JobState, Place, Project, Push};
use muster_domain::ObjectId;
use muster_domain::config::{PortName, ShellCommand};
use muster_git::Worktree;
use tokio_util::sync::CancellationToken;

pub(crate) use self::live::{LiveJobs, Started};
use crate::config::Trusted;
use crate::machine::Cell;
use crate::task::TaskHandle;
use crate::{Caller, Engine, Error, Result, TaskAddress};

/// For all but a `[run]` command, which goes on for as long as the person likes.
const OUTPUT_LIMIT: u64 = 256 << 20;
/// The task is locked meanwhile.
const TEARDOWN_LIMIT: Duration = Duration::from_secs(120);

/// Where jobs run, and under which settings.
pub(crate) struct Site<'a> {
    pub place: Place,
    pub folder: PathBuf,
    pub host: Host,
    pub ports: BTreeMap<String, u16>,
    /// What the folder holds, where that is known.
    pub tree: Option<ObjectId>,
    pub trusted: &'a Trusted,
}

pub(crate) struct Order {
    kind: JobKind,
    name: String,
    /// As it is shown.
    command: String,
    /// For `sh -c`.
    words: Vec<OsString>,
    /// A throwaway one, in place of the worktree's own.
    git_dir: Option<PathBuf>,
}

impl Order {
    pub fn shell(kind: JobKind, name: &str, command: &ShellCommand) -> Self {
        Self {
            kind,
            name: name.to_owned(),
            command: command.to_string(),
            words: vec![command.as_str().into()],
            git_dir: None,
        }
    }

    /// By way of the shell, which like git also runs a script that names no interpreter.
    pub fn hook(name: &str, program: &Path, argument: Option<&Path>, git_dir: &Path) -> Self {
        let words =
            [Path::new(r#""$0" "$@""#), program].into_iter().chain(argument).map(Into::into).collect();
        Self {
            kind: JobKind::Hook,
            name: name.to_owned(),
            command: program.display().to_string(),
            words,
            git_dir: Some(git_dir.to_owned()),
        }
    }
}

impl<'a> Site<'a> {
    /// Only for listing jobs that need no run.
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

    fn describe(&self, order: &Order) -> Job {
        Job {
            id: 0,
            kind: order.kind,
            place: self.place,
            name: order.name.clone(),
            command: order.command.clone(),
            state: JobState::Running,
            detail: None,
            tree: self.tree.clone(),
            url: None,
            started_at: muster_store::now(),
            ended_at: None,
        }
    }

    /// `order` as a process. It gets the engine's address and no token, so `muster` won't take it for the person.
    pub fn process(&self, engine: &Engine, checkout: &Path, order: Order) -> muster_agent::Job {
        let limit = Duration::from_secs(self.trusted.config.limits.check_seconds.get().into());
        let time_limit = match order.kind {
            JobKind::Run => None,
            JobKind::Teardown => Some(limit.min(TEARDOWN_LIMIT)),
            JobKind::Setup | JobKind::Check | JobKind::Hook | JobKind::Repro => Some(limit),
        };
        let mut env = port_variables(&self.ports);
        env.push(("MUSTER_URL".to_owned(), engine.url.clone()));
        env.push(("MUSTER_CHECKOUT".to_owned(), checkout.display().to_string()));
        let mut host = self.host.clone();
        if let Some(git_dir) = &order.git_dir {
            host.sandbox.iter_mut().for_each(|sandbox| sandbox.let_write(git_dir));
            env.push(("GIT_DIR".to_owned(), git_dir.display().to_string()));
            env.push(("GIT_WORK_TREE".to_owned(), self.folder.display().to_string()));
        }
        muster_agent::Job {
            program: "/bin/sh".into(),
            args: ["-c".into()].into_iter().chain(order.words).collect(),
            cwd: self.folder.clone(),
            env,
            host,
            spares_strays: false,
            time_limit,
            output_limit: time_limit.map(|_| OUTPUT_LIMIT),
        }
    }
}

pub(crate) fn port_variables(ports: &BTreeMap<String, u16>) -> Vec<(String, String)> {
    ports.iter().map(|(name, port)| (PortName::variable(name), port.to_string())).collect()
}

impl Engine {
    pub(crate) async fn site<'t>(
        &self,
        project: &Project,
        worktree: &Worktree,
        place: Place,
        trusted: &'t Trusted,
    ) -> Result<Site<'t>> {
        let host = self
            .host_in(Cell { project, worktree, is_writable: true, settings: &trusted.config.sandbox })
            .await?;
        Ok(Site { folder: worktree.path().to_owned(), host, ..Site::nowhere(place, trusted) })
    }

    /// The newest of each name and place, in the order they ran.
    pub async fn jobs(&self, caller: &Caller, address: &TaskAddress) -> Result<Vec<Job>> {
        let mut jobs = self.store.jobs(self.load(caller, address).await?.record.key).await?;
        for job in &mut jobs {
            job.url = self.jobs.get(job.id).and_then(|live| live.url());
        }
        Ok(jobs)
    }

    pub async fn job_output(
        &self,
        caller: &Caller,
        address: &TaskAddress,
        id: u32,
        after: u64,
    ) -> Result<JobOutput> {
        self.load(caller, address).await?.job(id).await?;
        Ok(self.output_of(id, after))
    }

    pub(crate) fn output_of(&self, job: u32, after: u64) -> JobOutput {
        match self.jobs.get(job) {
            Some(live) => live.read(after),
            None => Tail::load(&self.home.job_log(job)).after(after),
        }
    }

    /// Runs a job to its end, and records that. It needs no lock on the task.
    pub(crate) async fn finish_job(&self, Started { mut job, process, live, news }: Started) -> Result<Job> {
        let limit = process.time_limit.unwrap_or_default();
        let on_output = |bytes: &[u8]| {
            if live.hear(bytes) {
                self.push(news.clone());
            }
        };
        (job.state, job.detail) = match process.run(&live.cancel, on_output).await {
            Ok(end) => outcome(end, limit),
            Err(error) => (JobState::Failed, Some(format!("could not be started: {error}"))),
        };
        job.ended_at = Some(muster_store::now());
        if let Err(error) = live.save(&self.home.job_log(job.id)) {
            tracing::warn!(%error, "could not keep a job's output");
        }
        let recorded = async {
            let mut tx = self.store.begin().await?;
            tx.end_job(&job).await?;
            tx.commit().await
        };
        let recorded = recorded.await;
        self.jobs.end(job.id);
        self.push(news);
        Ok(recorded.map(|()| job)?)
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    pub async fn run_job(&self, site: &Site<'_>, order: Order, cancel: &CancellationToken) -> Result<Job> {
        self.engine.finish_job(self.start_job(site, order, cancel).await?).await
    }

    /// Records a job, for [`Engine::finish_job`] to run.
    pub async fn start_job(
        &self,
        site: &Site<'_>,
        order: Order,
        cancel: &CancellationToken,
    ) -> Result<Started> {
        let mut job = site.describe(&order);
        let mut process = site.process(self.engine, &self.project.path, order);
        process.env.push(("MUSTER_TASK".to_owned(), self.record.number.to_string()));
        job.id = self.record_job(&job, site.trusted).await?;
        let live = self.engine.jobs.begin(self.record.key, &job, &site.ports, cancel.child_token());
        self.engine.push(self.job_news());
        Ok(Started { job, process, live, news: self.job_news() })
    }

    /// Lists a check that needs no run among the task's jobs, with the output of the `earlier` one.
    pub async fn record_earlier_pass(&self, site: &Site<'_>, order: &Order, earlier: u32) -> Result<()> {
        let (detail, ended_at) =
            (Some("already passed on these files".to_owned()), Some(muster_store::now()));
        let job = Job { state: JobState::Passed, detail, ended_at, ..site.describe(order) };
        let (home, id) = (&self.engine.home, self.record_job(&job, site.trusted).await?);
        // The result stands without it.
        let _ = std::fs::hard_link(home.job_log(earlier), home.job_log(id));
        self.engine.push(self.job_news());
        Ok(())
    }

    pub async fn stop_job(&self, id: u32) -> Result<()> {
        self.require_person("stop a job")?;
        if let Some(live) = self.engine.jobs.get(self.job(id).await?.id) {
            live.stop().await;
        }
        Ok(())
    }

    async fn job(&self, id: u32) -> Result<Job> {
        self.engine.store.job(self.record.key, id).await?.ok_or(Error::UnknownJob(id))
    }

    async fn record_job(&self, job: &Job, trusted: &Trusted) -> Result<u32> {
        let mut tx = self.engine.store.begin().await?;
        let id = tx.add_job(self.record.key, job, &trusted.digest).await?;
        tx.commit().await?;
        Ok(id)
    }

    fn job_news(&self) -> Push {
        Push::Job { project: self.record.project, task: self.record.number }
    }
}

/// A job that passed is no error.
pub(crate) fn require_passed(job: Job) -> Result<()> {
    match job.state {
        JobState::Passed => Ok(()),
        JobState::Stopped => Err(Error::JobStopped(job.name)),
        _ => Err(Error::JobsFailed(vec![job])),
    }
}

fn outcome(end: JobEnd, limit: Duration) -> (JobState, Option<String>) {
    let failed = |detail| (JobState::Failed, Some(detail));
    match end {
        JobEnd::Exited { status, strays } => {
            let exit = match (status.code(), status.signal()) {
                (Some(0), _) => None,
                (Some(code), _) => Some(format!("exit code {code}")),
                (None, signal) => Some(format!("killed by signal {}", signal.unwrap_or_default())),
            };
            let strays =
                (strays > 0).then(|| format!("Muster ended {strays} of its processes that it left running"));
            let state = if exit.is_none() { JobState::Passed } else { JobState::Failed };
            (state, exit.into_iter().chain(strays).reduce(|exit, strays| format!("{exit}; {strays}")))
        }
        JobEnd::TimedOut => failed(format!("timed out after {} s", limit.as_secs())),
        JobEnd::Flooded => failed(format!("ended after printing {} MiB", OUTPUT_LIMIT >> 20)),
        JobEnd::Cancelled => (JobState::Stopped, None),
    }
}
