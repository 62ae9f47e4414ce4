//! Records what stopped a merge, so that an override skips that and nothing else.

use muster_api::{Job, JobKind, JobState, Place};
use muster_domain::config::Config;
use muster_domain::lifecycle::Changeset;
use muster_domain::overrides;
use muster_domain::overrides::{Obstacle, Obstacles};
use muster_domain::task::MergeRequest;

use crate::project::config;
use crate::project::config::Trusted;
use crate::task::LockedTask;
use crate::{Error, Result};

/// What an override of merging `content` would cover now.
pub(super) async fn overridable(task: &LockedTask<'_>, content: &Changeset) -> Result<Vec<Obstacle>> {
    let mut own_run = Vec::new();
    if let Some(run) = task.checks.run_on(&content.tree) {
        for id in &run.failed_jobs {
            own_run.extend(task.engine.store.job(task.key, *id).await?.as_ref().and_then(of_job));
        }
    }
    Ok(overrides::covered(content, task.merge.obstacles.as_ref(), own_run))
}

/// Records the obstacles behind `error`. Call it after any change that the refusal makes to the task.
pub(super) async fn note(task: &mut LockedTask<'_>, request: &MergeRequest, error: &Error) -> Result<()> {
    let mut content = request.content.clone();
    let mut all = request.passed_over.clone();
    match error {
        Error::Untrusted => all.push(Obstacle::Untrusted),
        Error::JobsFailed(jobs) => all.extend(jobs.iter().filter_map(of_job)),
        Error::EvidenceLacking(_) => all.push(Obstacle::Evidence),
        Error::JobStopped(_) => {
            let jobs = task.engine.store.jobs(task.key).await?;
            let stopped = jobs.iter().rfind(|it| it.place == Place::Merge && it.state == JobState::Stopped);
            all.extend(stopped.and_then(of_job));
        }
        Error::AuditFailed(findings) => {
            all.extend(findings.iter().filter_map(|it| Obstacle::of_finding(it.rule, &it.id)));
        }
        // A hook that changes a file at every run would otherwise never let the task through.
        Error::HookChangedFiles { hook, .. } => {
            content = task.newest_revision().await?.content;
            all = vec![Obstacle::Hook((*hook).to_owned())];
        }
        _ => {}
    }
    task.set_obstacles(Obstacles { content, all });
    Ok(())
}

/// Requires `config` to be trusted, and removes the commands that are overridden.
pub(super) async fn trusted_without(
    task: &LockedTask<'_>,
    config: Config,
    passed_over: &[Obstacle],
) -> Result<Trusted> {
    let mut trusted = match config::trusted(task.engine, &task.project, config).await {
        Err(Error::Untrusted) if passed_over.contains(&Obstacle::Untrusted) => {
            config::trusted(task.engine, &task.project, Config::default()).await?
        }
        other => other?,
    };
    trusted.config.checks.retain(|name, _| !passed_over.contains(&Obstacle::Check(name.clone())));
    if passed_over.contains(&Obstacle::Setup) {
        trusted.config.worktree.setup = None;
        // What passes now must not count for a later merge that has its setup.
        trusted.digest.push_str(" without setup");
    }
    Ok(trusted)
}

fn of_job(job: &Job) -> Option<Obstacle> {
    match job.kind {
        JobKind::Setup => Some(Obstacle::Setup),
        JobKind::Hook => Some(Obstacle::Hook(job.name.clone())),
        JobKind::Check => Some(Obstacle::Check(job.name.clone())),
        JobKind::Teardown | JobKind::Repro | JobKind::Lockfile | JobKind::Run => None,
    }
}
