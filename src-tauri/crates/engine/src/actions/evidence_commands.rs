//! What can be asked of a task's evidence.

use muster_api::EvidenceState;

use super::starting;
use crate::base::prompts;
use crate::evidence::{gathering, showing};
use crate::review::snapshot;
use crate::task::LockedTask;
use crate::{Error, Result};

pub(super) async fn run(task: &mut LockedTask<'_>) -> Result<()> {
    task.require_person("gather evidence")?;
    task.state.require_open()?;
    gathering::test_command(task).await?;
    let revision = snapshot::take(task).await?.revision;
    let is_finished =
        task.checks.current_evidence().is_some_and(|run| run.glance.state == EvidenceState::Finished);
    let policy = task.policy();
    task.queue_evidence(&revision, &policy);
    let mut tx = task.engine.store.begin().await?;
    if is_finished {
        tx.forget_experiments(task.key).await?;
        tx.set_evidence(task.key, revision.number, &Default::default()).await?;
    }
    task.commit(tx).await
}

pub(super) async fn stop(task: &mut LockedTask<'_>) -> Result<()> {
    task.require_person("stop the evidence")?;
    task.call_off_evidence();
    task.save().await
}

pub(super) async fn ask_for_tests(task: &mut LockedTask<'_>) -> Result<()> {
    task.require_person("ask for tests")?;
    // A second click must not ask a second time.
    task.require_idle()?;
    snapshot::take_if_started(task).await?;
    let evidence = showing::of(task).await?;
    if evidence.stale || evidence.state.is_none() {
        return Err(Error::invalid(
            "there is no evidence for these files",
            "Gather it with `muster evidence --run`.",
        ));
    }
    let gaps = evidence.results.gaps();
    if gaps.is_empty() {
        return Err(Error::invalid(
            "the evidence shows no missing test",
            "To ask for one anyway, send the owner a message.",
        ));
    }
    starting::follow_up(task, &prompts::missing_tests(&gaps), &[]).await
}
