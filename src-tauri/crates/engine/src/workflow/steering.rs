//! Resuming a run, and answering its question.

use muster_api::RunGlance;
use muster_domain::history::Happening;
use muster_domain::workflow::{
    Answer, Choice, EndCause, Outcome, Progress, RunDecision, RunEnding, StepState, failure_key,
};
use muster_domain::{RunId, naming};
use muster_store::{RunRecord, Tx};

use super::findings::finding_of;
use crate::ledger::progress::OUTDATED;
use crate::ledger::{progress, runs};
use crate::review::snapshot;
use crate::task::LockedTask;
use crate::turns::spending;
use crate::{Caller, Error, Result};

pub(crate) async fn resume(task: &mut LockedTask<'_>, id: RunId) -> Result<()> {
    let run = run_to_go_on_with(task, id).await?;
    if !matches!(run.progress.outcome(), Some(Outcome::Stopped | Outcome::Failed)) {
        return Err(Error::invalid(
            "the run was not stopped, and has not failed",
            "Answer it, or start another.",
        ));
    }
    if run.summary.glance.cause == Some(EndCause::Abandoned) {
        return Err(Error::invalid("the run was abandoned", "Start a new one."));
    }
    if runs::replay(task.engine, &run).await?.is_none() {
        mark_outdated(task, run).await?;
        return Err(Error::invalid(
            "the workflow's rules have changed since the run began",
            "Start a new one.",
        ));
    }
    if task.workflows.run_over_budget().is_some() {
        spending::require_room(&spending::spent_for_task(task).await?)?;
    }
    // A resumed run would mistake the person's edits for its agent's.
    if run.summary.glance.tree != Some(snapshot::take(task).await?.revision.content.tree) {
        return Err(Error::invalid("the files have changed since the run ended", "Start a new one."));
    }
    let mut tx = task.engine.store.begin().await?;
    for step in
        run.progress.steps.iter().filter(|step| step.summary.is_none() && step.state != StepState::NotRun)
    {
        for attempt in 1..=step.failures.len() as u32 {
            tx.forget_answer(id, &failure_key(&step.key, attempt)).await?;
        }
    }
    go_on(task, run, tx).await
}

/// Resumes the run as a part of something larger. If that is refused, the task's timeline says why. Returns whether it
/// was resumed.
pub(crate) async fn try_to_resume(task: &mut LockedTask<'_>, id: RunId) -> Result<bool> {
    let Err(error) = resume(task, id).await else { return Ok(true) };
    task.notice(format!("Run {id} could not go on: {error}."));
    task.save().await.map(|()| false)
}

pub(crate) async fn answer_run(
    task: &mut LockedTask<'_>,
    id: RunId,
    RunDecision { choice, reason }: RunDecision,
) -> Result<()> {
    let run = run_to_go_on_with(task, id).await?;
    let reason = naming::optional_text("the reason", reason.as_deref())?;
    let question = run.progress.question.as_ref();
    let question = question.ok_or_else(|| {
        Error::invalid("the run asks nothing", "`muster workflow show` says how it stands.")
    })?;
    if !question.choices.contains(&choice) {
        let problem = format!("the choices here are {:?}", question.choices).to_lowercase();
        return Err(Error::invalid(problem, "Pick one of those."));
    }
    if choice == Choice::Override && reason.is_none() {
        return Err(Error::invalid("an override needs a reason", "Say why; it is kept with the run."));
    }
    if runs::replay(task.engine, &run).await?.is_none() {
        return progress::end_latest_run(task, RunEnding::new(Outcome::Blocked, OUTDATED)).await;
    }
    let mut tx = task.engine.store.begin().await?;
    if choice == Choice::Dismiss {
        for finding in &question.findings {
            tx.dismiss_finding(id, finding_of(&run, *finding)?, reason.as_deref().unwrap_or_default())
                .await?;
        }
    }
    tx.answer(id, &question.key, &Answer::Decided(RunDecision { choice, reason })).await?;
    go_on(task, run, tx).await
}

/// So that the run is no longer offered to be resumed.
async fn mark_outdated(
    task: &mut LockedTask<'_>,
    RunRecord { summary, progress, .. }: RunRecord,
) -> Result<()> {
    let glance = RunGlance { cause: Some(EndCause::Outdated), ..summary.glance };
    let ending = progress.ending.clone().map(|ending| ending.caused_by(EndCause::Outdated));
    let tx = task.engine.store.begin().await?;
    progress::keep(task, glance, &Progress { ending, ..progress }, tx).await
}

async fn run_to_go_on_with(task: &LockedTask<'_>, id: RunId) -> Result<RunRecord> {
    task.state.require_open()?;
    task.require_idle()?;
    if task.workflows.latest.as_ref().is_none_or(|latest| latest.id != id) {
        return Err(Error::invalid(
            "the task has had another run since",
            "Go on with that one, or start a new one.",
        ));
    }
    runs::find(task.engine, &Caller::Person, task.project.id, id).await
}

async fn go_on(
    task: &mut LockedTask<'_>,
    RunRecord { summary, progress, .. }: RunRecord,
    tx: Tx<'_>,
) -> Result<()> {
    let RunGlance { id, workflow, rounds, stage, open, risks, overridden, found, .. } = summary.glance;
    task.note(Happening::Notice { message: format!("Run {id} of {workflow} goes on.") });
    let glance =
        RunGlance { rounds, stage, open, risks, overridden, found, ..RunGlance::starting(id, &workflow) };
    progress::keep(task, glance, &Progress { question: None, ending: None, ..progress }, tx).await
}
