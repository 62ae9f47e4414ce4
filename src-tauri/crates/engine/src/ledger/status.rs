//! A run as it stands now: with the person's dismissals, and against the task's files, audit and checks.

use std::collections::BTreeMap;

use muster_api::{AuditFinding, JobState, RunGlance};
use muster_domain::RunId;
use muster_domain::workflow::{Circumstances, Finding, FindingId, FindingState, Progress};
use muster_store::{DismissalRecord, RunRecord};

use super::{artifacts, runs};
use crate::checks::audit;
use crate::review::places::Locator;
use crate::task::{LockedTask, TaskHandle};
use crate::workspace::revisions;
use crate::{Caller, Result};

/// Each of the task's dismissals, with the ids of the run's `findings` that it covers.
pub(crate) async fn dismissals_among(
    task: &TaskHandle<'_>,
    run: RunId,
    findings: &[Finding],
) -> Result<Vec<(DismissalRecord, Vec<FindingId>)>> {
    let dismissals = task.engine.store.dismissals(task.key).await?.into_iter();
    let with_findings = dismissals.map(|it| {
        let own = (it.run == run).then_some(it.finding);
        let follow = |spot: &_, tree: &_| Locator::follow_spot(task.repo().ok()?, spot, tree);
        let covered = it.dismissal.covered(findings, own, follow);
        (it, covered)
    });
    Ok(with_findings.collect())
}

/// Applies the person's dismissals and filed tasks to `progress`, which is as its workflow left it.
pub(crate) async fn restated(
    task: &TaskHandle<'_>,
    run: &RunRecord,
    mut progress: Progress,
) -> Result<Progress> {
    let filed = task.engine.store.filed_findings(run.id()).await?;
    for finding in &mut progress.findings {
        finding.filed_as = finding.filed_as.or(filed.get(&finding.id).copied());
    }
    let mut dismissed = BTreeMap::new();
    for (dismissal, ids) in dismissals_among(task, run.id(), &progress.findings).await? {
        dismissed.extend(ids.into_iter().map(|id| (id, dismissal.reason.clone())));
    }
    Ok(progress.restated(&dismissed, run.brief.config.confidence_threshold))
}

/// Whether the run is stale and whether the audit or the checks fail. An open task is judged by its worktree.
pub(super) async fn circumstances(task: &TaskHandle<'_>, run: &RunGlance) -> Result<Circumstances> {
    let stored = Circumstances { is_stale: run.stale, ..Circumstances::default() };
    let Some(tree) = &run.tree else { return Ok(stored) };
    let checks = task.checks.run.as_ref().map(|checks| &checks.result);
    let checks_fail = checks.is_some_and(|it| it.tree == *tree && it.state == JobState::Failed);
    if !task.state.is_open() {
        return Ok(Circumstances { audit_fails: task.checks.audit.failures > 0, checks_fail, ..stored });
    }
    let now = revisions::peek(task).await?;
    let audit_fails = AuditFinding::count(&audit::findings(task, &now).await?).failures > 0;
    Ok(Circumstances { is_stale: now.tree != *tree, audit_fails, checks_fail })
}

/// Updates the card, the ledger and the stored reports of all the task's runs, since a dismissal applies to each.
pub(crate) async fn restate_runs(task: &mut LockedTask<'_>) -> Result<()> {
    let engine = task.engine;
    let mut runs = Vec::new();
    for summary in engine.store.runs(task.project.id, Some(task.key)).await? {
        let mut run = runs::find(engine, &Caller::Person, task.project.id, summary.glance.id).await?;
        // Earlier versions overwrote a finding's state with its dismissal, so the state is restored from the journal.
        for played in runs::replay(engine, &run).await?.map(|it| it.findings).unwrap_or_default() {
            let stored = run.progress.findings.iter_mut().find(|it| it.id == played.id);
            if let Some(stored) = stored.filter(|it| it.state == FindingState::Dismissed) {
                stored.state = played.state;
                stored.note = played.note;
            }
        }
        let shown = restated(task, &run, run.progress.clone()).await?;
        run.summary.glance.restate(&shown);
        task.restate_run(&run.summary.glance, &shown);
        if shown.ending.is_some() {
            artifacts::write_report(task, &run, &shown).await;
        }
        runs.push(run);
    }
    let mut tx = engine.store.begin().await?;
    for run in runs {
        tx.save_run(&run.summary.glance, &run.progress).await?;
    }
    task.commit(tx).await
}
