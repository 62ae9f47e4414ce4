//! `muster check`, `muster run` and `muster job`.

use clap::{Args, Subcommand};
use muster_api::{Job, JobKind, JobState, Problem, Push, Task, TaskCommand};
use serde_json::json;

use super::action::{Wait, act};
use crate::client::Client;
use crate::output::Output;
use crate::page::Page;
use crate::progress::Reader;
use crate::scope::TaskId;
use crate::{Result, scope, view};

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    id: TaskId,
    /// Show their output until they end, and exit with 1 unless they pass
    #[arg(long)]
    wait: bool,
    /// Stop those that are queued or running
    #[arg(long, conflicts_with = "wait")]
    stop: bool,
}

impl Check {
    pub fn run(self, output: Output) -> Result {
        if !self.wait {
            return act(
                &self.id,
                if self.stop { &TaskCommand::StopChecks } else { &TaskCommand::RunChecks },
                output,
            );
        }
        let task = Wait::YES.send(&self.id.routes()?, &TaskCommand::RunChecks, output)?;
        match task
            .checks
            .clone()
            .filter(|checks| !matches!(checks.state, JobState::Passed | JobState::Skipped))
        {
            None => output.show(&task, &view::task::summary(&task)),
            Some(checks) => Err(checks.problem.unwrap_or_else(|| {
                Problem::new("job_stopped", "the checks did not finish", "Run them again.")
            })),
        }
    }
}

#[derive(Subcommand)]
pub enum Run {
    /// Start a command of `[run]`, and print its address if it has one
    Start(Named),
    /// Stop it, and all that it started
    Stop(Named),
}

#[derive(Args)]
pub struct Named {
    #[command(flatten)]
    id: TaskId,
    /// Its name in muster.toml
    name: String,
}

impl Run {
    pub fn run(self, output: Output) -> Result {
        let (Self::Start(Named { id, name }) | Self::Stop(Named { id, name })) = &self;
        let routes = id.routes()?;
        let newest = || find(&routes, |job| job.kind == JobKind::Run && job.name == *name);
        let command = match self {
            Self::Start(_) => TaskCommand::StartRun { name: name.clone() },
            Self::Stop(_) => TaskCommand::StopJob { job: newest()?.id },
        };
        routes.post::<Task>("/actions", &command)?;
        show(&newest()?, output)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// List the newest run of each setup command, check, hook and run command
    List(TaskId),
    /// Show a job's output, without colours, up to its last MiB
    Log {
        #[command(flatten)]
        id: TaskId,
        /// Its number or name; by default the last that is running or failed, else the last
        job: Option<String>,
        /// Keep printing until it ends
        #[arg(short, long)]
        follow: bool,
        /// For a check that fails on the target too, show what it printed there
        #[arg(long, conflicts_with = "follow")]
        on_target: bool,
    },
    /// Stop a job, and all that it started
    Stop {
        #[command(flatten)]
        id: TaskId,
        /// Its number or name
        job: String,
    },
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        let is_named = |job: &Job, name: &str| job.name == name || job.id.to_string() == name;
        match self {
            Self::List(id) => {
                let jobs: Vec<Job> = id.routes()?.list("/jobs", "jobs")?;
                output.show(&json!({ "jobs": jobs }), &view::job::list(&jobs))
            }
            Self::Log { id, job: name, on_target: true, .. } => log_on_target(&id, name.as_deref(), output),
            Self::Log { id, job: name, follow, .. } => {
                let routes = id.routes()?;
                let is_notable = |job: &Job| matches!(job.state, JobState::Running | JobState::Failed);
                let job = match name {
                    Some(name) => find(&routes, |job| is_named(job, &name)),
                    None => find(&routes, is_notable).or_else(|_| find(&routes, |_| true)),
                };
                log(&routes, job?, follow, output)
            }
            Self::Stop { id, job: name } => {
                let routes = id.routes()?;
                let job = find(&routes, |job| is_named(job, &name))?.id;
                routes.post::<Task>("/actions", &TaskCommand::StopJob { job })?;
                show(&find(&routes, |other| other.id == job)?, output)
            }
        }
    }
}

fn log(routes: &Client, mut job: Job, follow: bool, output: Output) -> Result {
    let mut pushes = follow.then(|| routes.pushes()).transpose()?;
    let mut reader = Reader::default();
    loop {
        // A job drops off the list once it has ended and been run again.
        job = find(routes, |other| other.id == job.id).unwrap_or(Job { state: JobState::Stopped, ..job });
        output.progress(&reader.read(routes, &job)?)?;
        let Some(pushes) = pushes.as_mut().filter(|_| job.state.is_active()) else {
            return output.show(&json!({ "job": job, "output": reader.text }), &Page::default());
        };
        pushes.wait_for(|push| matches!(push, Push::Job { .. }))?;
    }
}

fn log_on_target(id: &TaskId, name: Option<&str>, output: Output) -> Result {
    let task: Task = id.routes()?.get("")?;
    let failure = task.target_failures.into_iter().rfind(|it| name.is_none_or(|name| it.check == name));
    let job = failure.map(|failure| failure.job).ok_or_else(|| {
        let message = format!("no such check of the task is known to fail on {}", task.target);
        Problem::new("unknown_job", message, "`muster task show` names those that do.")
    })?;
    let mut reader = Reader::default();
    output.progress(&reader.read(&scope::project()?.within("check"), &job)?)?;
    output.show(&json!({ "job": job, "output": reader.text }), &Page::default())
}

fn show(job: &Job, output: Output) -> Result {
    output.show(job, &view::job::list(std::slice::from_ref(job)))
}

fn find(routes: &Client, wanted: impl Fn(&Job) -> bool) -> Result<Job> {
    let found = routes.list("/jobs", "jobs")?.into_iter().rfind(wanted);
    found.ok_or_else(|| {
        Problem::new("unknown_job", "the task has no such job", "`muster job list` shows its jobs.")
    })
}
