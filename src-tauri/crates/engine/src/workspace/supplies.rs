//! What a worktree needs besides its tracked files: ports and copied files. Also its teardown.

use muster_api::{JobKind, JobState, Place, Setup};
use muster_domain::RepoPath;
use muster_domain::config::{Config, InnerPath};
use muster_git::Worktree;

use super::remote::{self, Placement};
use super::worktrees;
use crate::Result;
use crate::exec::job_spec::{JobContext, JobSpec};
use crate::exec::jobs::require_passed;
use crate::exec::{job_spec, jobs, runners};
use crate::project::config;
use crate::project::config::Trusted;
use crate::task::{LockedTask, TaskHandle};

/// Gives a worktree its ports and the files that git doesn't carry, and queues the setup command.
pub(crate) fn supply(task: &mut LockedTask<'_>, worktree: &Worktree) {
    note_untrusted_settings(task);
    let supplied = task.config().and_then(|config| {
        provide_ports(task, &config);
        bring_files(task, worktree, &config)?;
        Ok(config.worktree.setup.is_some())
    });
    task.set_setup(match supplied {
        Ok(true) => Some(Setup { state: JobState::Queued, problem: None }),
        Ok(false) => None,
        Err(error) => Some(Setup { state: JobState::Failed, problem: Some(error.into()) }),
    });
}

/// If the task has come to run elsewhere, tears the old place down and queues the setup for the new one. Returns whether
/// it has. A member's runner may change at any time, so whoever is about to use the worktree asks.
pub(crate) async fn follow_runner(task: &mut LockedTask<'_>) -> Result<bool> {
    let runner = runners::name_for_task(task).await?;
    let worktree = worktrees::recorded(task)?.filter(Worktree::exists);
    let Some(worktree) = worktree.filter(|_| runner != task.workspace.runner) else { return Ok(false) };
    task.engine.jobs.stop_in_worktree_of(task.key).await;
    remote::retire_sites(task, &worktree).await;
    tear_down(task, &worktree).await;
    task.workspace_mut().runner = runner;
    supply(task, &worktree);
    task.save().await.map(|()| true)
}

/// Brings in the files of `copy` and `seed` again, as after they are trusted. A file that is there already stays.
pub(crate) fn bring_files_again(task: &mut LockedTask<'_>) -> Result<()> {
    match worktrees::recorded(task)?.filter(Worktree::exists) {
        Some(worktree) => bring_files(task, &worktree, &task.config()?),
        None => Ok(()),
    }
}

fn bring_files(task: &mut LockedTask<'_>, worktree: &Worktree, config: &Config) -> Result<()> {
    let brought = task.git(|_| bring(worktree, config))?;
    // These files are not the task's work, so they stay out of its diff even if it changes `.gitignore`.
    let withheld = &mut task.workspace_mut().withheld;
    withheld.retain(|path| !brought.contains(path));
    withheld.extend(brought);
    Ok(())
}

/// Brings in what `seed` and `copy` list, and returns the paths that it wrote.
pub(super) fn bring(worktree: &Worktree, config: &Config) -> muster_git::Result<Vec<RepoPath>> {
    let seeds = config.worktree.seed.iter().map(InnerPath::path);
    let seeded: Vec<_> = seeds.filter(|folder| worktree.seed(folder)).collect();
    Ok([seeded, copy_in(worktree, config)?].concat())
}

fn note_untrusted_settings(task: &mut LockedTask<'_>) {
    let written = config::as_written(task.engine, &task.project).unwrap_or_default();
    let keys = Vec::from_iter(written.untrusted_settings(&task.project.trusted).into_iter().map(|it| it.key));
    if !keys.is_empty() {
        task.notice(format!(
            "These settings don't apply until you trust them, in Settings or with `muster project trust`: {}",
            keys.join(", ")
        ));
    }
}

/// Undoes [`supply`] in a worktree that is about to be removed. A failure only adds a notice.
pub(super) async fn tear_down(task: &mut LockedTask<'_>, worktree: &Worktree) {
    if let Err(error) = run_teardown(task, worktree).await {
        task.notice(format!("The worktree was not torn down: {error}"));
    }
}

pub(crate) fn provide_ports(task: &mut LockedTask<'_>, config: &Config) {
    let engine = task.engine;
    engine.ports.provide(&mut task.workspace_mut().ports, &config.worktree.ports);
}

async fn run_teardown(task: &LockedTask<'_>, worktree: &Worktree) -> Result<()> {
    let config = task.config()?;
    let copied: Vec<_> = config.worktree.copy.iter().map(InnerPath::path).collect();
    let outcome = async {
        // A site on a runner is torn down as it is removed.
        let is_here = task.workspace.runner.is_none();
        let Some(command) = config.worktree.teardown.clone().filter(|_| is_here) else { return Ok(()) };
        let trusted = config::trusted(task.engine, &task.project, config).await?;
        let context =
            job_spec::context(task.engine, &task.project, worktree, Place::Worktree, &trusted).await?;
        let context = JobContext { ports: task.workspace.ports.clone(), ..context };
        let spec = JobSpec::shell(JobKind::Teardown, "teardown", &command);
        require_passed(jobs::run(task, &context, spec, &task.engine.stopping).await?)
    };
    let outcome = outcome.await;
    outcome.and(task.git(|_| copied.iter().try_for_each(|pattern| worktree.discard_copies(pattern))))
}

pub(crate) async fn job_context<'t>(
    task: &TaskHandle<'_>,
    worktree: &Worktree,
    trusted: &'t Trusted,
    kind: JobKind,
) -> Result<JobContext<'t>> {
    let context = match runners::for_commands(task).await? {
        Some(runner) => {
            // It may be a preview's snapshot that finds an agent's commit.
            let mut placement = Placement::in_worktree(task, &runner, worktree, true).await?;
            match kind {
                JobKind::Run => placement.plan.ports.extend(task.workspace.ports.values()),
                _ => placement.plan.setup = muster_runner::Setup::IsThis,
            }
            let (folder, host) = (worktree.path().to_owned(), placement.into_host());
            JobContext { folder, host, ..JobContext::nowhere(Place::Worktree, trusted) }
        }
        None => job_spec::context(task.engine, &task.project, worktree, Place::Worktree, trusted).await?,
    };
    Ok(JobContext { ports: task.workspace.ports.clone(), ..context })
}

/// Brings in what `copy` lists, and returns the paths that it wrote.
pub(crate) fn copy_in(worktree: &Worktree, config: &Config) -> muster_git::Result<Vec<RepoPath>> {
    let mut copied = Vec::new();
    for pattern in &config.worktree.copy {
        copied.extend(worktree.copy_in(&pattern.path())?);
    }
    Ok(copied)
}
