//! A task's evidence as callers see it.

use muster_api::{Evidence, EvidenceResults, Experiment, Problem};
use muster_evidence::Observation;

use super::gathering;
use crate::task::TaskHandle;
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn show(engine: &Engine, caller: &Caller, address: &TaskAddress) -> Result<Evidence> {
    of(&task::load(engine, caller, address).await?).await
}

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn experiment(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    id: u32,
) -> Result<Experiment> {
    let task = task::load(engine, caller, address).await?;
    let Some(Observation { title, command, ending, took, output, .. }) =
        engine.store.experiment(task.key, id).await?
    else {
        let hint = "Old ones are removed. `muster evidence` shows the newest results.";
        return Err(Error::invalid(format!("the task has no experiment {id}"), hint));
    };
    Ok(Experiment { id, title, command, ending: ending.to_string(), millis: took.as_millis() as u32, output })
}

pub(crate) async fn of(task: &TaskHandle<'_>) -> Result<Evidence> {
    let glance = task.checks.evidence.as_ref().map(|run| &run.glance);
    let mut results = EvidenceResults::default();
    if let Some(glance) = glance {
        results = task.engine.store.evidence(task.key, glance.revision).await?;
        results.explain_untried(glance.state);
    }
    Ok(Evidence {
        revision: glance.map(|glance| glance.revision),
        state: glance.map(|glance| glance.state),
        stale: glance.is_some_and(|glance| glance.stale),
        counts: results.counts(),
        results,
        unavailable: gathering::test_command(task).await.err().as_ref().map(Problem::of),
    })
}
