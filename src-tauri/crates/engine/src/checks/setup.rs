//! Runs the setup command in a task's own worktree.

use muster_api::{JobKind, JobState, Problem, Setup, TurnState};
use muster_domain::check_inputs::changed_for_setup;
use muster_domain::task::TaskKey;
use tokio_util::sync::CancellationToken;

use super::inputs;
use crate::exec::job_spec::{JobContext, JobSpec};
use crate::exec::jobs;
use crate::exec::jobs::require_passed;
use crate::project::config;
use crate::project::config::Trusted;
use crate::task::LockedTask;
use crate::workspace::{revisions, supplies, worktrees};
use crate::{Engine, Error, Result, task};

pub(crate) async fn run_queued(engine: &Engine, key: TaskKey, cancel: &CancellationToken) -> Result<()> {
    let outcome = run_command(engine, key, cancel).await;
    let mut task = task::lock_own(engine, key).await?;
    if cancel.is_cancelled() || !task.checks.is_setting_up() {
        return Ok(());
    }
    if outcome.as_ref().is_err_and(Error::is_runner_lost) && task.turn.state == TurnState::Queued {
        // The turn waits for the runner to come back, and sets its site up then.
        task.set_setup(None);
        return task.save().await;
    }
    let (state, problem) = (Error::job_state(&outcome), outcome.as_ref().err().map(Problem::of));
    task.set_setup(Some(Setup { state, problem }));
    if let Err(error) = outcome {
        // Only a first turn fails on this. Later, the agent may be the one who can fix the setup.
        let is_first_turn = task.turn.state == TurnState::Queued && engine.store.last_turn(key).await? == 0;
        match state {
            JobState::Failed if is_first_turn => task.fail(error.into()),
            _ => task.notice(format!("The worktree is not set up: {error}")),
        }
    }
    task.save().await
}

async fn run_command(engine: &Engine, key: TaskKey, cancel: &CancellationToken) -> Result<()> {
    let mut task = task::lock_own(engine, key).await?;
    let trusted = config::read_trusted(engine, &task.project).await?;
    let command = trusted.config.worktree.setup.as_ref();
    let Some(command) = command.filter(|_| task.checks.is_setting_up()) else { return Ok(()) };
    supplies::follow_runner(&mut task).await?;
    task.set_setup(Some(Setup { state: JobState::Running, problem: None }));
    let context = worktree_context(&mut task, &trusted, JobKind::Setup).await?;
    let changed =
        inputs::find_changed(&task, &revisions::peek(&task).await?, &trusted.config, changed_for_setup)?;
    let started = jobs::start(&task, &context, JobSpec::setup(command, changed), cancel).await?;
    drop(task);
    require_passed(jobs::finish(engine, started).await?)
}

pub(crate) async fn worktree_context<'t>(
    task: &mut LockedTask<'_>,
    trusted: &'t Trusted,
    kind: JobKind,
) -> Result<JobContext<'t>> {
    let worktree = worktrees::ensure(task, &task.newest_revision().await?).await?;
    supplies::follow_runner(task).await?;
    supplies::provide_ports(task, &trusted.config);
    task.save().await?;
    supplies::job_context(task, &worktree, trusted, kind).await
}
