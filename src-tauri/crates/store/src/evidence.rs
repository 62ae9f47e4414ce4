//! Each task's newest evidence, and the experiments that it rests on.

use muster_domain::RevisionNumber;
use muster_domain::evidence::EvidenceResults;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::types::Json;
use sqlx::{query, query_as, query_scalar};

use crate::{Result, Store, TaskKey, Tx};

/// An experiment is forgotten once the task's evidence is this many revisions on.
const REVISIONS_KEPT: u32 = 5;

impl Store {
    /// Empty unless the stored results are of `revision`.
    pub async fn evidence(&self, task: TaskKey, revision: RevisionNumber) -> Result<EvidenceResults> {
        let results = query_scalar("SELECT results FROM evidence WHERE task = ? AND revision = ?");
        let results = results.bind(task).bind(revision).fetch_optional(&self.readers).await?;
        Ok(results.map(|Json(results)| results).unwrap_or_default())
    }

    pub async fn experiment<T>(&self, task: TaskKey, id: u32) -> Result<Option<T>>
    where
        T: DeserializeOwned + Send + Unpin + 'static,
    {
        let one = query_scalar("SELECT observation FROM experiments WHERE task = ? AND id = ?");
        Ok(one.bind(task).bind(id).fetch_optional(&self.readers).await?.map(|Json(seen)| seen))
    }
}

impl Tx<'_> {
    pub async fn set_evidence(
        &mut self,
        task: TaskKey,
        revision: RevisionNumber,
        results: &EvidenceResults,
    ) -> Result<()> {
        let set = query("REPLACE INTO evidence (task, revision, results) VALUES (?, ?, ?)");
        set.bind(task).bind(revision).bind(Json(results)).execute(&mut *self.sql).await?;
        let forget = query("DELETE FROM experiments WHERE task = ? AND revision < ? - ?");
        forget.bind(task).bind(revision).bind(REVISIONS_KEPT).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// The newest experiment of this trial, with its id. It is then kept for `revision` too.
    pub async fn reuse_experiment<T>(
        &mut self,
        task: TaskKey,
        revision: RevisionNumber,
        trial: &str,
    ) -> Result<Option<(u32, T)>>
    where
        T: DeserializeOwned + Send + Unpin + 'static,
    {
        let newest = query_as(
            "UPDATE experiments SET revision = ?1
             WHERE id = (SELECT max(id) FROM experiments WHERE task = ?2 AND trial = ?3) RETURNING id, observation",
        );
        let found = newest.bind(revision).bind(task).bind(trial).fetch_optional(&mut *self.sql).await?;
        Ok(found.map(|(id, Json(seen))| (id, seen)))
    }

    pub async fn add_experiment(
        &mut self,
        task: TaskKey,
        revision: RevisionNumber,
        trial: &str,
        observation: &(impl Serialize + Sync),
    ) -> Result<u32> {
        let add = query_scalar(
            "INSERT INTO experiments (task, revision, trial, observation) VALUES (?, ?, ?, ?) RETURNING id",
        );
        Ok(add
            .bind(task)
            .bind(revision)
            .bind(trial)
            .bind(Json(observation))
            .fetch_one(&mut *self.sql)
            .await?)
    }

    pub async fn forget_experiments(&mut self, task: TaskKey) -> Result<()> {
        query("DELETE FROM experiments WHERE task = ?").bind(task).execute(&mut *self.sql).await?;
        Ok(())
    }
}
