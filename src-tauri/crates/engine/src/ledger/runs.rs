//! Reading workflow runs.

use muster_api::{RunSummary, WorkflowRun};
use muster_domain::workflow::{Outcome, Progress, Workflow};
use muster_domain::{ProjectId, RunId};
use muster_store::RunRecord;

use super::status;
use crate::project::lookup;
use crate::task::TaskHandle;
use crate::workspace::revisions;
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

pub(crate) fn named(name: &str) -> Result<&'static Workflow> {
    Workflow::named(name).ok_or_else(|| Error::UnknownWorkflow(name.to_owned()))
}

pub(super) fn most_rounds(run: &RunRecord) -> Result<Option<u32>> {
    Ok((named(&run.summary.glance.workflow)?.most_rounds)(&run.brief.config))
}

/// Compares each pass with the worktree itself, which may be ahead of the newest stored revision.
async fn mark_stale_passes(task: &TaskHandle<'_>, runs: &mut [RunSummary]) {
    let is_own_pass =
        |run: &&mut RunSummary| run.task == task.number && run.glance.outcome == Some(Outcome::Passed);
    let passes = Vec::from_iter(runs.iter_mut().filter(is_own_pass));
    if !passes.is_empty()
        && let Ok(now) = revisions::peek(task).await
    {
        for run in passes {
            run.glance.stale = run.glance.tree.as_ref() != Some(&now.tree);
        }
    }
}

/// The project's runs, oldest first.
#[tracing::instrument(skip_all)]
pub async fn list(engine: &Engine, caller: &Caller, project: ProjectId) -> Result<Vec<RunSummary>> {
    let mut runs = engine.store.runs(lookup::project(engine, caller, project).await?.id, None).await?;
    for record in engine.store.tasks_under_way(project).await? {
        if record.workflows.latest.is_some() {
            mark_stale_passes(&task::load_own(engine, record.key).await?, &mut runs).await;
        }
    }
    Ok(runs)
}

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn of_task(engine: &Engine, caller: &Caller, address: &TaskAddress) -> Result<Vec<RunSummary>> {
    let task = task::load(engine, caller, address).await?;
    let mut runs = engine.store.runs(address.project, Some(task.key)).await?;
    mark_stale_passes(&task, &mut runs).await;
    Ok(runs)
}

#[tracing::instrument(skip_all)]
pub async fn show(engine: &Engine, caller: &Caller, project: ProjectId, id: RunId) -> Result<WorkflowRun> {
    let mut record = find(engine, caller, project, id).await?;
    let task = task::load_own(engine, record.task).await?;
    let shown = status::restated(&task, &record, record.progress.clone()).await?;
    let now = status::circumstances(&task, &record.summary.glance).await?;
    record.summary.glance.restate(&shown);
    record.summary.glance.stale = now.is_stale;
    let objection = shown.objection(now);
    let most_rounds = most_rounds(&record)?;
    let Progress { steps, findings, documents, notes, path, question, ending, .. } = shown;
    let live = if ending.is_none() { engine.turns.steps_of(record.task) } else { Vec::new() };
    let folder = engine.home.runs().join(record.folder);
    Ok(WorkflowRun {
        summary: record.summary,
        steps,
        live,
        findings,
        documents,
        notes,
        path,
        question,
        most_rounds,
        recommends_merge: objection.is_none(),
        objection,
        folder,
    })
}

/// Rebuilds a run's progress from its journal. `None` if the workflow's rules have changed since the run began.
pub(crate) async fn replay(engine: &Engine, run: &RunRecord) -> Result<Option<Progress>> {
    let journal = engine.store.journal(run.id()).await?;
    Ok(named(&run.summary.glance.workflow)?.replay(&run.brief, &journal, &run.progress))
}

pub(crate) async fn find(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    id: RunId,
) -> Result<RunRecord> {
    engine
        .store
        .run(lookup::project(engine, caller, project).await?.id, id)
        .await?
        .ok_or(Error::UnknownWorkflowRun(id))
}
