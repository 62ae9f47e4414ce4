//! What the person does with findings, and where each is in the worktree now.

use std::collections::BTreeMap;

use muster_api::{NewTask, PlacedFinding};
use muster_domain::workflow::{Claim, Finding, FindingId};
use muster_domain::{TaskNumber, naming};
use muster_store::RunRecord;

use crate::base::prompts;
use crate::board::adding;
use crate::ledger::{runs, status};
use crate::review::places::Locator;
use crate::task::LockedTask;
use crate::workspace::revisions;
use crate::{Caller, Engine, Error, Grant, Result, TaskAddress, task};

const TITLE_CHARS: usize = 120;

/// The findings of each workflow's latest run, at their places in the worktree now.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn placed(engine: &Engine, caller: &Caller, address: &TaskAddress) -> Result<Vec<PlacedFinding>> {
    let task = task::load(engine, caller, address).await?;
    let runs = engine.store.runs(address.project, Some(task.key)).await?.into_iter();
    let latest = BTreeMap::from_iter(runs.map(|run| (run.glance.workflow, run.glance.id)));
    if latest.is_empty() {
        return Ok(Vec::new());
    }
    let now = revisions::peek(&task).await?;
    let mut placed = Vec::new();
    let mut locator = Locator::new(task.repo()?, &now);
    for (workflow, run) in latest {
        let record = runs::find(engine, caller, address.project, run).await?;
        for finding in status::restated(&task, &record, record.progress.clone()).await?.findings {
            let (file, line) =
                locator.follow_line(&finding.tree, finding.claim.path(), finding.claim.line).unzip();
            placed.push(PlacedFinding {
                run,
                workflow: workflow.clone(),
                finding,
                file,
                line: line.flatten(),
            });
        }
    }
    placed.sort_by_key(|it| it.finding.rank());
    Ok(placed)
}

/// Files a finding as a new task that waits for the run's task. Filing it again returns the same task.
pub(crate) async fn file_as_task(
    engine: &Engine,
    by: &str,
    run: &RunRecord,
    finding: &Finding,
) -> Result<TaskNumber> {
    let source = engine.store.task(run.task).await?;
    let Claim { issue, why, fix, repro, .. } = &finding.claim;
    let mut text = format!(
        "{issue}\n\n{why}\n\nSuggested fix: {fix}\n\nFound at `{}` in #{}, by {} (run {}).",
        finding.claim.place(),
        source.number,
        run.summary.glance.workflow,
        run.id(),
    );
    for Claim { issue, why, fix, .. } in finding.other_claims() {
        text += &format!("\n\nAlso reported as: {issue}\n\n{why}\n\nSuggested fix: {fix}");
    }
    text.extend(repro.as_ref().map(prompts::repro));
    let new = NewTask {
        title: naming::one_line(issue).chars().take(TITLE_CHARS).collect(),
        description: Some(text),
        blocked_by: Vec::from_iter(source.state.is_open().then_some(source.number)),
        target: Some(source.target),
        key: Some(format!("run {}: finding {}", run.id(), finding.id)),
        ..NewTask::default()
    };
    match adding::add_task(
        engine,
        &Caller::Agent(Grant::new(by.to_owned(), source.project, false)),
        source.project,
        new,
    )
    .await
    {
        Err(Error::KeyReused(task)) => Ok(task),
        added => Ok(added?.id),
    }
}

pub(crate) async fn dismiss(
    task: &mut LockedTask<'_>,
    run: &RunRecord,
    id: FindingId,
    reason: &str,
) -> Result<()> {
    let mut tx = task.engine.store.begin().await?;
    tx.dismiss_finding(run.id(), finding_of(run, id)?, reason).await?;
    tx.commit().await?;
    status::restate_runs(task).await
}

/// Removes every dismissal that covers the finding, including those made in another run.
pub(crate) async fn undismiss(task: &mut LockedTask<'_>, run: &RunRecord, id: FindingId) -> Result<()> {
    finding_of(run, id)?;
    let dismissals = status::dismissals_among(task, run.id(), &run.progress.findings).await?;
    let mut tx = task.engine.store.begin().await?;
    for (dismissal, _) in dismissals.iter().filter(|(_, covered)| covered.contains(&id)) {
        tx.undismiss_finding(dismissal.run, dismissal.finding).await?;
    }
    tx.commit().await?;
    status::restate_runs(task).await
}

pub(crate) fn finding_of(run: &RunRecord, id: FindingId) -> Result<&Finding> {
    let finding = run.progress.findings.iter().find(|finding| finding.id == id);
    finding.ok_or_else(|| {
        Error::invalid(format!("the run has no finding {id}"), "`muster workflow show` lists them.")
    })
}
