//! The diff audit of a task, with the person's waivers.

use muster_api::AuditFinding;
use muster_domain::audit::{self, Rule, standing_rules};
use muster_domain::lifecycle::Changeset;
use muster_domain::overrides::Obstacle;

use super::markers;
use crate::project::rules;
use crate::task::TaskHandle;
use crate::{Error, Result};

pub(crate) async fn findings(task: &TaskHandle<'_>, content: &Changeset) -> Result<Vec<AuditFinding>> {
    let mut found = task.repo()?.audit(&content.base, &content.tree)?.to_vec();
    match rules::read(task.engine, &task.project) {
        Ok(rules) => {
            found.extend(standing_rules::breaches(&task.repo()?.diff(&content.base, &content.tree)?, &rules));
        }
        Err(error) => found.push(standing_rules::unreadable(&error.to_string())),
    }
    audit::sort(&mut found);
    let waivers = task.engine.store.waivers(task.key).await?;
    let shown = found.iter().map(|finding| {
        let is_ours = finding.path.as_ref().is_some_and(|path| task.merge.conflicted.contains(path));
        let waivable = !(finding.rule == Rule::ConflictMarker && is_ours);
        AuditFinding {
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

pub(crate) async fn require_clean_audit(
    task: &TaskHandle<'_>,
    content: &Changeset,
    passed_over: &[Obstacle],
) -> Result<()> {
    markers::require_no_open_conflict(task, content)?;
    let mut failures = findings(task, content).await?;
    failures.retain(AuditFinding::stops_merge);
    require_none(failures.iter().filter(|finding| finding.rule == Rule::ConflictMarker))?;
    failures.retain(|finding| !passed_over.contains(&Obstacle::Finding(finding.id.clone())));
    if failures.is_empty() { Ok(()) } else { Err(Error::AuditFailed(failures)) }
}

/// Sends an owner back to the lines that break a standing rule, so that the person never has to.
pub(crate) async fn require_rules_kept(task: &TaskHandle<'_>, content: &Changeset) -> Result<()> {
    let mut breaches = findings(task, content).await?;
    breaches.retain(|finding| finding.rule == Rule::StandingRule && finding.stops_merge());
    if breaches.is_empty() { Ok(()) } else { Err(Error::RulesBroken(breaches)) }
}

/// Refuses markers that are left from the conflicts that Muster put in the worktree.
pub(crate) async fn require_no_own_markers(task: &TaskHandle<'_>, content: &Changeset) -> Result<()> {
    require_none(findings(task, content).await?.iter().filter(|finding| !finding.waivable))
}

fn require_none<'a>(markers: impl Iterator<Item = &'a AuditFinding>) -> Result<()> {
    let mut files: Vec<_> = markers.filter_map(|marker| marker.file.clone()).collect();
    files.dedup();
    if files.is_empty() { Ok(()) } else { Err(Error::ConflictMarkers(files)) }
}
