//! Runs an agent's reproduction of a finding, to see whether it fails as claimed.

use muster_api::{JobKind, Place};
use muster_domain::config::ShellCommand;
use muster_domain::edit::Mode;
use muster_domain::lifecycle::Changeset;
use muster_domain::takeout::TreeEdit;
use muster_domain::workflow;
use muster_domain::workflow::Repro;
use tokio_util::sync::CancellationToken;

use crate::checks::session::CheckSession;
use crate::exec::job_spec::JobSpec;
use crate::exec::jobs;
use crate::project::config;
use crate::task::TaskHandle;
use crate::{Error, Result};

/// Runs `repro` on a check worktree, as a check is run.
pub(super) async fn try_out(
    task: &TaskHandle<'_>,
    content: &Changeset,
    repro: &Repro,
    stop: &CancellationToken,
) -> Result<workflow::ReproResult> {
    match add_and_run(task, content, repro, stop).await {
        _ if stop.is_cancelled() => Err(Error::Stopping),
        Err(error) => Ok(workflow::ReproResult::NotRun(format!("It could not be run: {error}"))),
        session => session,
    }
}

async fn add_and_run(
    task: &TaskHandle<'_>,
    content: &Changeset,
    repro: &Repro,
    stop: &CancellationToken,
) -> Result<workflow::ReproResult> {
    let Some((path, test)) = repro.path().zip(repro.test.clone()) else {
        return run(task, content, repro, stop).await;
    };
    let write = TreeEdit::Write(path, Mode::File, test.into_bytes());
    let tree = task.git(|git| git.edit_tree(&content.tree, vec![write]))?;
    let changes = task.git(|git| git.compare_paths(&content.tree, &tree, &[]))?;
    if !Repro::may_make(&changes) {
        return Err(Error::invalid("it would replace a file that is no test", ""));
    }
    let session = run(task, &Changeset { tree, ..content.clone() }, repro, stop).await?;
    let is_new = changes.iter().any(|change| change.old.is_none());
    if matches!(session, workflow::ReproResult::Failed(_))
        && is_new
        && !repro.runs_only_its_test()
        && let workflow::ReproResult::Failed(output) = run(task, content, repro, stop).await?
    {
        let why = "It shows nothing, because its command also fails without its test.";
        return Ok(workflow::ReproResult::NotRun(format!("{why}\n\n{output}")));
    }
    Ok(session)
}

async fn run(
    task: &TaskHandle<'_>,
    content: &Changeset,
    repro: &Repro,
    stop: &CancellationToken,
) -> Result<workflow::ReproResult> {
    let trusted = config::trusted(task.engine, &task.project, task.config()?).await?;
    let command = ShellCommand::try_from(repro.command.clone()).map_err(|flaw| Error::invalid(flaw, ""))?;
    let spec = JobSpec::shell(JobKind::Repro, "repro", &command);
    let job = CheckSession::new(task, Place::Checks, content, &trusted, stop).run_alone(spec).await?;
    let output = jobs::output_of(task.engine, job.id, 0).text;
    let quoted = jobs::quote(task.engine, std::slice::from_ref(&job));
    Ok(repro.judge(job.exit_code, job.report.as_deref(), &output, quoted))
}
