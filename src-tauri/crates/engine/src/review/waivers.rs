//! Showing a task's audit, and waiving its findings.

use muster_api::{Audit, AuditFinding, Waive};
use muster_domain::audit::Severity;
use muster_domain::history::Happening;
use muster_domain::naming;

use super::snapshot;
use crate::checks::audit;
use crate::task::LockedTask;
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

/// The audit of the worktree as it is now.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn show_audit(engine: &Engine, caller: &Caller, address: &TaskAddress) -> Result<Audit> {
    audit_now(&mut task::lock(engine, caller, address).await?).await
}

/// Waives a finding, or withdraws the waiver if `waive` is `None`. `id` may be an unambiguous prefix.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn waive(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    id: &str,
    waive: Option<Waive>,
) -> Result<Audit> {
    caller.require_person("waive a finding")?;
    let reason = waive.map(|waive| naming::text("the reason", &waive.reason)).transpose()?;
    let mut task = task::lock(engine, caller, address).await?;
    task.state.require_open()?;
    let mut named = audit_now(&mut task).await?.findings;
    named.retain(|finding| finding.id.starts_with(id));
    let finding = named.pop().filter(|last| named.iter().all(|other| other.id == last.id));
    let finding = finding.ok_or_else(|| Error::UnknownFinding(id.to_owned()))?;
    if !finding.waivable {
        return Err(Error::ConflictMarkers(finding.file.into_iter().collect()));
    }

    let mut tx = engine.store.begin().await?;
    tx.set_waiver(task.key, &finding.id, reason.as_deref()).await?;
    task.note(Happening::Waived { finding: finding.to_string(), reason });
    task.commit(tx).await?;
    let audit = audit_now(&mut task).await?;
    if finding.severity == Severity::Failure {
        restate_refusal(&mut task, &audit).await?;
    }
    Ok(audit)
}

/// Brings the card in step with an audit whose rules have changed.
pub(crate) async fn audit_again(task: &mut LockedTask<'_>) -> Result<()> {
    let audit = audit_now(task).await?;
    restate_refusal(task, &audit).await
}

/// If the audit refused the last merge, the refusal now names only the failures that are left, or is gone.
async fn restate_refusal(task: &mut LockedTask<'_>, audit: &Audit) -> Result<()> {
    const CODE: &str = "audit_failed";
    if task.merge.problem.as_ref().is_none_or(|problem| problem.code != CODE) {
        return Ok(());
    }
    let failures = Vec::from_iter(audit.findings.iter().filter(|it| it.stops_merge()).cloned());
    if failures.is_empty() {
        task.clear_merge_problem(CODE);
    } else {
        task.show_merge_problem(Error::AuditFailed(failures).into());
    }
    task.save().await
}

async fn audit_now(task: &mut LockedTask<'_>) -> Result<Audit> {
    snapshot::take_if_started(task).await?;
    let revision = task.newest_revision().await?;
    let findings = audit::findings(task, &revision.content).await?;
    Ok(Audit { revision: revision.number, counts: AuditFinding::count(&findings), findings })
}
