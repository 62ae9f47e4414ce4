//! Cleans up after the last use of a check worktree.

use muster_api::{JobKind, Project};
use tokio_util::sync::CancellationToken;

use crate::exec::job_spec;
use crate::exec::job_spec::{JobContext, JobSpec};
use crate::live::check_worktrees::Lease;
use crate::project::config::Trusted;
use crate::{Engine, Result};

/// Runs the teardown command on what the last use left, if there was one. A failure is only logged.
pub(crate) async fn tear_down_last_use(
    lease: &Lease,
    engine: &Engine,
    project: &Project,
    trusted: &Trusted,
    cancel: &CancellationToken,
) -> Result<()> {
    let Some(command) = &trusted.config.worktree.teardown else { return Ok(()) };
    let check_worktree = engine.repos.open(project)?.git(|git| Ok(git.find_check_worktree(&lease.path)))?;
    let Some(check_worktree) = check_worktree.filter(|_| !lease.memo().was_remote) else { return Ok(()) };
    let place = lease.place();
    match job_spec::context(engine, project, check_worktree.worktree(), place, trusted).await {
        Ok(context) => {
            let context = JobContext { ports: lease.memo().ports, ..context };
            let spec = JobSpec::shell(JobKind::Teardown, "teardown", command);
            let end = context.process(engine, &project.path, spec).run(cancel, |_| {}).await;
            tracing::debug!(?end, "tore down a check worktree");
        }
        Err(error) => tracing::warn!(%error, "could not tear down a check worktree"),
    }
    Ok(())
}
