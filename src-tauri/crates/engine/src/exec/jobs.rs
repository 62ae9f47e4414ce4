//! Runs the project's commands for a task, and keeps their results and output.

use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use muster_agent::{JobEnd, Tail};
use muster_api::{Job, JobOutput, JobState, Project, Push};
use muster_domain::test_report::TestCase;
use muster_store::JobOwner;
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use super::job_spec::{JobContext, JobSpec, OUTPUT_LIMIT};
use crate::base::prompts;
use crate::live::jobs::Started;
use crate::project::config::Trusted;
use crate::task::TaskHandle;
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

const MOST_FAILED_TESTS: usize = 50;

/// The task's newest job of each name and place, in the order they ran.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn list(engine: &Engine, caller: &Caller, address: &TaskAddress) -> Result<Vec<Job>> {
    let mut jobs = engine.store.jobs(task::load(engine, caller, address).await?.key).await?;
    for job in &mut jobs {
        job.url = engine.jobs.get(job.id).and_then(|live| live.url());
    }
    Ok(jobs)
}

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn output(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    id: u32,
    after: u64,
) -> Result<JobOutput> {
    find(&task::load(engine, caller, address).await?, id).await?;
    Ok(output_of(engine, id, after))
}

pub(crate) fn output_of(engine: &Engine, job: u32, after: u64) -> JobOutput {
    match engine.jobs.get(job) {
        Some(live) => live.read(after),
        None => Tail::load(&engine.home.job_log(job)).after(after),
    }
}

/// Runs a job to its end, and records that. It needs no lock on the task.
pub(crate) async fn finish(
    engine: &Engine,
    Started { mut job, process, live, news, junit }: Started,
) -> Result<Job> {
    let on_output = |bytes: &[u8]| {
        if live.hear(bytes) {
            engine.push(news.clone());
        }
    };
    let ran = run_process(&mut job, process, &live.cancel, on_output).await;
    job.report = junit.and_then(|junit| block_in_place(|| junit.test_cases()).ok());
    if job.state == JobState::Failed {
        job.failed_tests
            .extend(job.report.iter().flatten().filter_map(TestCase::failure).take(MOST_FAILED_TESTS));
    }
    if let Err(error) = live.save(&engine.home.job_log(job.id)) {
        tracing::warn!(%error, "could not keep a job's output");
    }
    let recorded = async {
        let mut tx = engine.store.begin().await?;
        tx.end_job(&job).await?;
        tx.commit().await
    };
    let recorded = recorded.await;
    engine.jobs.end(job.id);
    engine.push(news);
    recorded?;
    ran.map(|()| job)
}

/// Runs `process`, and writes into `job` how it ended. A runner's fault says nothing of the code, so it is an error.
pub(crate) async fn run_process(
    job: &mut Job,
    process: muster_agent::Job,
    cancel: &CancellationToken,
    on_output: impl FnMut(&[u8]),
) -> Result<()> {
    let (mut fault, is_remote) = (None, process.host.remote.is_some());
    let limit = process.time_limit.unwrap_or_default();
    let (state, failure) = match process.run(cancel, on_output).await {
        Ok(end) => {
            if let JobEnd::Exited { status, .. } = &end {
                job.exit_code = status.code();
            }
            outcome(end, limit)
        }
        Err(error) if is_remote => (JobState::Stopped, Some(fault.insert(error).to_string())),
        Err(error) => (JobState::Failed, Some(format!("could not be started: {error}"))),
    };
    job.state = state;
    // The note on how the job was run is kept only on a failure, which it may explain.
    job.detail = match (failure, job.detail.take()) {
        (Some(failure), Some(how)) => Some(format!("{failure}; {how}")),
        (failure, _) => failure,
    };
    job.ended_at = Some(muster_store::now());
    fault.map_or(Ok(()), |fault| Err(fault.into()))
}

pub(crate) async fn run(
    task: &TaskHandle<'_>,
    context: &JobContext<'_>,
    spec: JobSpec,
    cancel: &CancellationToken,
) -> Result<Job> {
    finish(task.engine, start(task, context, spec, cancel).await?).await
}

/// Records a job, for [`finish`] to run.
pub(crate) async fn start(
    task: &TaskHandle<'_>,
    context: &JobContext<'_>,
    spec: JobSpec,
    cancel: &CancellationToken,
) -> Result<Started> {
    task.permit_running_code()?;
    let (mut job, junit) = (context.describe(&spec), context.expect_junit(&spec));
    let process = context.process_for(task, spec);
    job.id = record_job(task, &job, context.trusted).await?;
    let live = task.engine.jobs.begin(Some(task.key), &job, &context.ports, cancel.child_token());
    task.engine.push(job_news(task));
    Ok(Started { job, process, live, news: job_news(task), junit })
}

/// Lists a check that needs no run among the task's jobs, with the output of the `earlier` one.
pub(crate) async fn record_earlier_pass(
    task: &TaskHandle<'_>,
    context: &JobContext<'_>,
    spec: &JobSpec,
    earlier: u32,
) -> Result<()> {
    let detail = Some("already passed on these files".to_owned());
    let ended_at = Some(muster_store::now());
    let job = Job { state: JobState::Passed, detail, ended_at, ..context.describe(spec) };
    let home = &task.engine.home;
    let id = record_job(task, &job, context.trusted).await?;
    // If the log can't be linked, the pass still counts.
    let _ = std::fs::hard_link(home.job_log(earlier), home.job_log(id));
    task.engine.push(job_news(task));
    Ok(())
}

pub(crate) async fn record_skipped(
    task: &TaskHandle<'_>,
    context: &JobContext<'_>,
    spec: &JobSpec,
) -> Result<()> {
    record_unrun(task, context, spec, JobState::Skipped, "nothing in its paths has changed").await
}

/// Lists a setup that ran while the task's worktree was a spare.
pub(crate) async fn record_run_ahead(
    task: &TaskHandle<'_>,
    context: &JobContext<'_>,
    spec: &JobSpec,
) -> Result<()> {
    record_unrun(task, context, spec, JobState::Passed, "ran in this worktree before the task began").await
}

async fn record_unrun(
    task: &TaskHandle<'_>,
    context: &JobContext<'_>,
    spec: &JobSpec,
    state: JobState,
    why: &str,
) -> Result<()> {
    let (detail, ended_at) = (Some(why.to_owned()), Some(muster_store::now()));
    let job = Job { state, detail, ended_at, ..context.describe(spec) };
    record_job(task, &job, context.trusted).await?;
    task.engine.push(job_news(task));
    Ok(())
}

pub(crate) async fn stop(task: &TaskHandle<'_>, id: u32) -> Result<()> {
    task.require_person("stop a job")?;
    if let Some(live) = task.engine.jobs.get(find(task, id).await?.id) {
        live.stop().await;
    }
    Ok(())
}

async fn find(task: &TaskHandle<'_>, id: u32) -> Result<Job> {
    task.engine.store.job(task.key, id).await?.ok_or(Error::UnknownJob(id))
}

async fn record_job(task: &TaskHandle<'_>, job: &Job, trusted: &Trusted) -> Result<u32> {
    let mut tx = task.engine.store.begin().await?;
    let id = tx.add_job(JobOwner::Task(task.key), job, &trusted.digest).await?;
    tx.commit().await?;
    Ok(id)
}

fn job_news(task: &TaskHandle<'_>) -> Push {
    Push::Job { project: task.project.id, task: task.number }
}

/// Turns a job that failed or was stopped into an error.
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

pub(crate) async fn run_on_target(
    engine: &Engine,
    project: &Project,
    check: u32,
    context: &JobContext<'_>,
    spec: JobSpec,
    cancel: &CancellationToken,
) -> Result<Job> {
    let (mut job, junit) = (context.describe(&spec), context.expect_junit(&spec));
    let process = context.process(engine, &project.path, spec);
    let mut tx = engine.store.begin().await?;
    job.id = tx.add_job(JobOwner::TargetCheck(check), &job, &context.trusted.digest).await?;
    tx.commit().await?;
    let live = engine.jobs.begin(None, &job, &context.ports, cancel.child_token());
    let news = Push::TargetCheck { project: project.id };
    engine.push(news.clone());
    finish(engine, Started { job, process, live, news, junit }).await
}

/// What `jobs` printed last, for an agent.
pub(crate) fn quote(engine: &Engine, jobs: &[Job]) -> String {
    prompts::jobs(jobs.iter().map(|job| (job, output_of(engine, job.id, 0).text)))
}
