//! The throwaway copy of a task's worktree in which a reviewer reads, and runs the tests.

use muster_api::LogEntry;
use muster_domain::ObjectId;
use muster_domain::config::Config;
use muster_git::{SeenAt, Worktree};
use muster_runner::Version;
use tokio::task::block_in_place;

use super::turn::{self, AgentContext, Turn};
use crate::Result;
use crate::base::files;
use crate::exec::sandbox::worktree::WorktreeAccess;
use crate::exec::workers::Worker;
use crate::live::sites::SiteFor;
use crate::live::turns::LiveTurn;
use crate::task::TaskHandle;
use crate::workspace::attachments;
use crate::workspace::remote::Placement;

/// The context for a turn in a copy of `tree`. It has no dependencies until [`add_dependencies`].
pub(super) async fn context(
    task: &TaskHandle<'_>,
    config: &Config,
    worker: &Worker,
    worktree: &Worktree,
    tree: &ObjectId,
) -> Result<AgentContext> {
    let (engine, access) = (task.engine, (worktree, WorktreeAccess::Read));
    let attachments = Some(attachments::folder(task));
    let tree = turn::fit_to_review(task, tree).await?;
    if let Some(runner) = worker.runner(engine).await? {
        let newest = task.newest_revision().await?;
        let version = Version { head: newest.head, tree };
        let (site, files) = ((&runner, SiteFor::OneUse), (worktree.path(), version));
        let placement = Placement::in_copy((engine, &task.project), Some(task), site, files)
            .await?
            .with_refs_of(&task.target);
        return AgentContext::on_runner(
            engine,
            placement.with_setup_of(task).await.for_agent(attachments, None),
            false,
        );
    }
    let mut context =
        turn::in_worktree(engine, (&task.project, config), worker, access, attachments, None).await?;
    let export = task.git(|git| git.export(Some(&tree), &engine.home.copies()))?;
    match &mut context.host.sandbox {
        // At the worktree's own path, the absolute paths in a virtual environment still work.
        Some(sandbox) => sandbox.divert(worktree.path(), &export.files()),
        None => context.folder = export.files(),
    }
    context.export = Some(export);
    Ok(context)
}

/// This can take many seconds, so the task must not be locked. If it fails, the review goes on without them.
pub(super) fn add_dependencies(turn: &mut Turn, worktree: &Worktree, live: &LiveTurn) {
    let Some(export) = &turn.context.export else { return };
    let seen_at = if turn.context.host.sandbox.is_some() { SeenAt::WorktreePath } else { SeenAt::OwnPath };
    let is_stopped = || live.cancel.is_cancelled();
    if let Err(error) = block_in_place(|| worktree.copy_extras_to(export, seen_at, &is_stopped))
        && !is_stopped()
    {
        let text = format!("The installed dependencies could not be copied, so tests may not run: {error}");
        turn.brief.fresh.0 += &format!("\n\n{text}");
        turn.log.append(LogEntry::Notice { text });
    }
}

/// Dropping the export would leave any folder that a test has made read-only.
pub(super) fn remove(turn: &Turn) {
    if let Some(export) = &turn.context.export
        && let Err(error) = files::remove(&export.files())
    {
        tracing::warn!(%error, "could not remove a reviewer's copy");
    }
}
