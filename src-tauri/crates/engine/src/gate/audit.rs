//! The diff audit of a task, with the person's waivers.

use muster_api::{Audit, AuditCounts, Finding, Waive};
use muster_domain::audit::{Rule, Severity};
use muster_domain::history::Happening;
use muster_domain::lifecycle::Content;
use muster_domain::naming;

use crate::task::{LockedTask, TaskHandle};
use crate::{Caller, Engine, Error, Result, TaskAddress};

impl Engine {
    /// Of the worktree as it is now.
    pub async fn audit(&self, caller: &Caller, address: &TaskAddress) -> Result<Audit> {
        self.lock(caller, address).await?.audit().await
    }

    /// With no reason, it withdraws the waiver. `id` may be an unambiguous beginning.
    pub async fn waive(
        &self,
        caller: &Caller,
        address: &TaskAddress,
        id: &str,
        waive: Option<Waive>,
    ) -> Result<Audit> {
        caller.require_person("waive a finding")?;
        let reason = waive.map(|waive| naming::text("the reason", &waive.reason)).transpose()?;
        let mut task = self.lock(caller, address).await?;
        task.record.state.require_open()?;
        let mut named = task.audit().await?.findings;
        named.retain(|finding| finding.id.starts_with(id));
        let finding = named.pop().filter(|last| named.iter().all(|other| other.id == last.id));
        let finding = finding.ok_or_else(|| Error::UnknownFinding(id.to_owned()))?;
        if !finding.waivable {
            return Err(Error::ConflictMarkers(finding.file.into_iter().collect()));
        }

        let mut tx = self.store.begin().await?;
        tx.set_waiver(task.record.key, &finding.id, reason.as_deref()).await?;
        task.note(Happening::Waived { finding: finding.to_string(), reason });
        task.record.merge_problem.take_if(|problem| problem.code == "audit_failed");
        task.commit(tx).await?;
        task.audit().await
    }
}

impl LockedTask<'_> {
    async fn audit(&mut self) -> Result<Audit> {
        self.capture_if_started().await?;
        let revision = self.newest_revision().await?;
        let findings = self.findings(&revision.content).await?;
        Ok(Audit { revision: revision.number, counts: AuditCounts::of(&findings), findings })
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    pub async fn findings(&self, content: &Content) -> Result<Vec<Finding>> {
        let found = self.repo()?.audit(&content.base, &content.tree)?;
        let waivers = self.engine.store.waivers(self.record.key).await?;
        let shown = found.iter().map(|finding| {
            let is_ours =
                finding.path.as_ref().is_some_and(|path| self.record.gates.conflicted.contains(path));
            let waivable = !(finding.rule == Rule::ConflictMarker && is_ours);
            Finding {
                id: finding.id.clone(),
                rule: finding.rule,
                severity: finding.rule.severity(),
                file: finding.path.as_ref().map(ToString::to_string),
                line: finding.line,
                message: finding.message.clone(),
                waivable,
                waiver: waivers.get(&finding.id).filter(|_| waivable).cloned(),
            }
        });
        Ok(shown.collect())
    }

    /// An override lets every failure through but a conflict marker.
    pub async fn require_clean_audit(&self, content: &Content, is_overridden: bool) -> Result<()> {
        let mut failures = self.findings(content).await?;
        failures.retain(|finding| finding.severity == Severity::Failure && finding.waiver.is_none());
        require_none(failures.iter().filter(|finding| finding.rule == Rule::ConflictMarker))?;
        if failures.is_empty() || is_overridden { Ok(()) } else { Err(Error::AuditFailed(failures)) }
    }

    /// Of the conflicts that Muster has put in the worktree.
    pub async fn require_conflicts_resolved(&self, content: &Content) -> Result<()> {
        require_none(self.findings(content).await?.iter().filter(|finding| !finding.waivable))
    }
}

fn require_none<'a>(markers: impl Iterator<Item = &'a Finding>) -> Result<()> {
    let mut files: Vec<_> = markers.filter_map(|marker| marker.file.clone()).collect();
    files.dedup();
    if files.is_empty() { Ok(()) } else { Err(Error::ConflictMarkers(files)) }
}
