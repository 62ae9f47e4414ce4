//! The one case in which evidence blocks: a project that requires it.

use muster_domain::lifecycle::Changeset;

use crate::task::TaskHandle;
use crate::{Error, Result};

pub(crate) fn require_enough(task: &TaskHandle<'_>, content: &Changeset) -> Result<()> {
    let shortfalls = task.checks.evidence_shortfalls(content);
    if task.policy().requires_evidence && !shortfalls.is_empty() {
        Err(Error::EvidenceLacking(shortfalls))
    } else {
        Ok(())
    }
}
