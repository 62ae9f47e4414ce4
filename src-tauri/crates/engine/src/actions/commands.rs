//! Starting and stopping the project's commands for a task: its checks, its setup and its previews.

use muster_api::JobKind;

use crate::checks::setup;
use crate::exec::job_spec::JobSpec;
use crate::exec::jobs;
use crate::project::config;
use crate::review::snapshot;
use crate::task::LockedTask;
use crate::workspace::{supplies, worktrees};
use crate::{Error, Result};

/// Queues the checks for the worktree as it is now.
pub(super) async fn run_checks(task: &mut LockedTask<'_>) -> Result<()> {
    task.state.require_open()?;
    if config::trusted(task.engine, &task.project, task.config()?).await?.config.checks.is_empty() {
        return Err(Error::NoChecks);
    }
    let revision = snapshot::take(task).await?.revision;
    let policy = task.policy();
    task.request_checks(&revision, &policy)?;
    task.save().await
}

pub(super) async fn stop_checks(task: &mut LockedTask<'_>) -> Result<()> {
    task.require_person("stop the checks")?;
    task.call_off_checks();
    task.save().await
}

pub(super) async fn set_up_again(task: &mut LockedTask<'_>) -> Result<()> {
    task.require_person("run the setup command")?;
    task.state.require_open()?;
    config::read_trusted(task.engine, &task.project).await?;
    let worktree = worktrees::ensure(task, &task.newest_revision().await?).await?;
    if !task.checks.is_setting_up() {
        supplies::supply(task, &worktree);
    }
    task.save().await
}

pub(super) async fn start_preview(task: &mut LockedTask<'_>, name: &str) -> Result<()> {
    task.require_person("start a run command")?;
    task.state.require_open()?;
    let trusted = config::read_trusted(task.engine, &task.project).await?;
    let command = trusted.config.run.get(name).ok_or_else(|| Error::UnknownRun(name.to_owned()))?;
    let context = setup::worktree_context(task, &trusted, JobKind::Run).await?;
    if task.checks.is_setting_up() {
        return Err(Error::SettingUp);
    }
    if !task.engine.jobs.is_running(task.key, JobKind::Run, name) {
        let started =
            jobs::start(task, &context, JobSpec::shell(JobKind::Run, name, command), &task.engine.stopping)
                .await?;
        task.engine.spawn(|engine| async move {
            if let Err(error) = jobs::finish(&engine, started).await {
                tracing::error!(%error, "could not record the end of a run command");
            }
        });
    }
    Ok(())
}
