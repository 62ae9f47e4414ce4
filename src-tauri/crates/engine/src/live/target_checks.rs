//! The checks of projects' targets that are running.

use std::collections::HashMap;

use muster_domain::ProjectId;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

/// At most one for each project. The lock is held while its record is added or ended, so map and store always agree.
#[derive(Default)]
pub(crate) struct LiveTargetChecks(pub Mutex<HashMap<ProjectId, Live>>);

#[derive(Clone)]
pub(crate) struct Live {
    pub commands: String,
    pub cancel: CancellationToken,
    pub ended: CancellationToken,
}

impl LiveTargetChecks {
    pub async fn is_running(&self, project: ProjectId) -> bool {
        self.0.lock().await.contains_key(&project)
    }
}
