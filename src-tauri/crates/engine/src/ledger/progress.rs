//! Stores how far a run has come, and ends it.

use muster_api::RunGlance;
use muster_domain::actor::SYSTEM;
use muster_domain::history::Happening;
use muster_domain::workflow::{Outcome, Progress, RunEnding, word};
use muster_store::{RunRecord, Tx};

use super::{artifacts, runs, status};
use crate::project::roster;
use crate::task::LockedTask;
use crate::{Caller, Result};

pub(crate) const STOPPED: &str = "The person stopped it.";
pub(crate) const OUTDATED: &str =
    "The workflow's rules have changed since this run began, so it can't go on. Start a new one.";

/// Ends the task's latest run from outside its workflow, keeping the progress that its journal holds.
pub(crate) async fn end_latest_run(task: &mut LockedTask<'_>, ending: RunEnding) -> Result<()> {
    let Some(glance) = task.workflows.latest.as_ref().filter(|run| run.outcome.is_none() || run.asks) else {
        return Ok(());
    };
    let run = runs::find(task.engine, &Caller::Person, task.project.id, glance.id).await?;
    let so_far = runs::replay(task.engine, &run).await?.unwrap_or_else(|| run.progress.clone());
    let progress = Progress { question: None, ending: Some(ending), ..so_far };
    end_run(task, &run, &progress).await
}

pub(crate) async fn end_run(task: &mut LockedTask<'_>, run: &RunRecord, progress: &Progress) -> Result<()> {
    let engine = task.engine;
    let workflow = run.summary.glance.workflow.clone();
    let shown = status::restated(task, run, progress.clone()).await?;
    let Some(RunEnding { outcome, reason, .. }) = shown.ending.clone() else { return Ok(()) };
    if task.workflows.latest.as_ref().is_none_or(|it| it.id != run.id() || (it.outcome.is_some() && !it.asks))
    {
        return Ok(());
    }
    let glance = glance_at(task, run, &shown).await;
    if outcome != Outcome::Stopped {
        let is_awaited = roster::lead(engine, task.project.id)
            .await?
            .is_some_and(|lead| lead.name == run.summary.started_by);
        let standing = glance.qualified_pass().unwrap_or_else(|| word(outcome));
        let news = format!("has been through {workflow} (run {}): {standing}. {reason}", run.id());
        task.tell_lead(&news, is_awaited);
    }
    let newest = task.newest_revision().await.ok();
    let policy = task.policy();
    task.workflow_ended(outcome, newest.as_ref(), &policy);
    let risks = glance.risks;
    task.note_by(SYSTEM, Happening::WorkflowEnded { run: run.id(), workflow, outcome, reason, risks });
    let mut ended = run.clone();
    ended.summary.glance = glance.clone();
    artifacts::write_report(task, &ended, &shown).await;
    artifacts::write_status(engine, run, &shown);
    keep(task, glance, progress, engine.store.begin().await?).await
}

/// Saves the run as the task's latest, and commits it together with what `tx` already holds.
pub(crate) async fn keep(
    task: &mut LockedTask<'_>,
    glance: RunGlance,
    progress: &Progress,
    mut tx: Tx<'_>,
) -> Result<()> {
    tx.save_run(&glance, progress).await?;
    task.set_latest_run(glance);
    task.commit(tx).await
}

/// Summarises the run for its card. `progress` must already be [restated](status::restated).
pub(crate) async fn glance_at(task: &LockedTask<'_>, run: &RunRecord, progress: &Progress) -> RunGlance {
    let ending = progress.ending.as_ref();
    let newest = task.newest_revision().await.ok();
    let passed = ending.and_then(|ending| ending.tree.clone().zip(ending.revision));
    let ended_on = passed.or(ending.and(newest.as_ref()).map(|it| (it.content.tree.clone(), it.number)));
    let (tree, revision) = ended_on.unzip();
    let mut glance = RunGlance {
        outcome: progress.outcome(),
        rounds: progress.rounds,
        stage: progress.stage().map(str::to_owned),
        asks: progress.question.is_some(),
        stale: tree.as_ref().zip(newest).is_some_and(|(tree, newest)| *tree != newest.content.tree),
        tree,
        revision,
        ..RunGlance::starting(run.id(), &run.summary.glance.workflow)
    };
    glance.restate(progress);
    glance
}
