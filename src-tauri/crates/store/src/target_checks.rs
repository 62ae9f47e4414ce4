//! Runs of the setup and the checks on a project's target.

use muster_api::{JobState, Problem};
use muster_domain::{ObjectId, ProjectId};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{query, query_as, query_scalar};

use crate::{Result, Store, Tx};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TargetCheckRecord {
    /// Muster ran it to compare a task's failure with, and the person didn't ask for it.
    #[serde(default)]
    pub is_baseline: bool,
    pub suggested: bool,
    /// The digest of the commands that it runs.
    pub commands: String,
    pub target: String,
    pub commit: ObjectId,
    pub checks: Vec<String>,
    /// `None` until it ends, and for good if the engine died first.
    pub outcome: Option<JobState>,
    pub problem: Option<Problem>,
    pub unignored: Vec<String>,
}

impl Store {
    /// The newest that the person asked for, with its id.
    pub async fn newest_target_check(&self, project: ProjectId) -> Result<Option<(u32, TargetCheckRecord)>> {
        let newest = query_as(
            "SELECT id, record FROM target_checks WHERE project = ? AND record ->> 'is_baseline' IS NOT TRUE
             ORDER BY id DESC LIMIT 1",
        );
        Ok(newest.bind(project).fetch_optional(&self.readers).await?.map(|(id, Json(record))| (id, record)))
    }
}

impl Tx<'_> {
    pub async fn add_target_check(&mut self, project: ProjectId, record: &TargetCheckRecord) -> Result<u32> {
        let insert = query_scalar("INSERT INTO target_checks (project, record) VALUES (?, ?) RETURNING id");
        Ok(insert.bind(project).bind(Json(record)).fetch_one(&mut *self.sql).await?)
    }

    pub async fn save_target_check(&mut self, id: u32, record: &TargetCheckRecord) -> Result<()> {
        let update = query("UPDATE target_checks SET record = ? WHERE id = ?");
        update.bind(Json(record)).bind(id).execute(&mut *self.sql).await?;
        Ok(())
    }
}
