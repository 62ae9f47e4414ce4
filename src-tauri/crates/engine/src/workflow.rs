//! Carries out what the workflows of `domain` ask for, and lets the person start, follow and answer them.

mod artifacts;
mod drive;
mod findings;
mod requests;
mod required;
mod start;
mod steering;

use muster_api::{RunSummary, WorkflowRun};
use muster_domain::workflow::{Progress, Workflow};
use muster_domain::{ProjectId, RunId};
use muster_store::RunRecord;

use crate::{Caller, Engine, Error, Result, TaskAddress};

pub(crate) const STOPPED: &str = "The person stopped it.";

pub(crate) fn named(name: &str) -> Result<&'static Workflow> {
    Workflow::named(name).ok_or_else(|| Error::UnknownWorkflow(name.to_owned()))
}

impl Engine {
    /// The ledger, oldest first.
    pub async fn runs(&self, caller: &Caller, project: ProjectId) -> Result<Vec<RunSummary>> {
        Ok(self.store.runs(self.project(caller, project).await?.id, None).await?)
    }

    pub async fn runs_of(&self, caller: &Caller, address: &TaskAddress) -> Result<Vec<RunSummary>> {
        let task = self.load(caller, address).await?.record.key;
        Ok(self.store.runs(address.project, Some(task)).await?)
    }

    pub async fn run(&self, caller: &Caller, project: ProjectId, id: RunId) -> Result<WorkflowRun> {
        let record = self.run_record(caller, project, id).await?;
        let Progress { steps, findings, documents, notes, path, question, ending, .. } =
            self.marked(&record, record.progress.clone()).await?;
        let live = if ending.is_none() { self.runs.steps_of(record.task) } else { Vec::new() };
        let recommends_merge = ending.is_some_and(|ending| ending.recommends_merge);
        let folder = self.home.runs().join(record.folder);
        Ok(WorkflowRun {
            summary: record.summary,
            steps,
            live,
            findings,
            documents,
            notes,
            path,
            question,
            recommends_merge,
            folder,
        })
    }

    /// The run, once it has an outcome or one of its agents asks for permission.
    pub async fn wait_for_run(&self, caller: &Caller, project: ProjectId, id: RunId) -> Result<WorkflowRun> {
        loop {
            let changes = self.changes();
            let run = self.run(caller, project, id).await?;
            let asks = run.live.iter().any(|step| !step.run.permissions.is_empty());
            if run.summary.glance.outcome.is_some() || asks || self.stopping.is_cancelled() {
                return Ok(run);
            }
            changes.await;
        }
    }

    /// As its journal has it, with none of the person's marks.
    async fn replay(&self, run: &RunRecord) -> Result<Progress> {
        let journal = self.store.journal(run.id()).await?;
        Ok(named(&run.summary.glance.workflow)?.advance(&run.brief, &journal).0)
    }

    pub(crate) async fn run_record(
        &self,
        caller: &Caller,
        project: ProjectId,
        id: RunId,
    ) -> Result<RunRecord> {
        self.store
            .run(self.project(caller, project).await?.id, id)
            .await?
            .ok_or(Error::UnknownWorkflowRun(id))
    }
}
