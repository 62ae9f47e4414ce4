//! The one case in which evidence blocks: a project that requires it.

use crate::task::TaskHandle;
use crate::{Error, Result};

pub(crate) fn require_enough(task: &TaskHandle<'_>) -> Result<()> {
    let shortfalls = task.checks.evidence_shortfalls();
    if task.policy().requires_evidence && !shortfalls.is_empty() {
        Err(Error::EvidenceLacking(shortfalls))
    } else {
        Ok(())
    }
}
