//! Starting a workflow run, and the person's commands on one.

use muster_api::{NewRun, RunCommand, Start, TaskCommand, WorkflowRun};
use muster_domain::actor::PERSON;
use muster_domain::lifecycle::Status;
use muster_domain::workflow::{ALL, Outcome, RunEnding, Workflow};
use muster_domain::{ProjectId, RunId, naming};
use muster_store::RunRecord;
use serde_json::json;

use super::{starting, tasks};
use crate::ledger::progress::STOPPED;
use crate::ledger::runs::named;
use crate::ledger::{progress, runs, status};
use crate::review::snapshot;
use crate::workflow::findings::finding_of;
use crate::workflow::{beginning, findings, steering};
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn start(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    new: NewRun,
) -> Result<WorkflowRun> {
    caller.require_lead("run a workflow")?;
    if new != (NewRun { workflow: new.workflow.clone(), ..NewRun::default() }) {
        caller.require_person("choose how a workflow runs")?;
    }
    let workflow = named(&new.workflow)?;
    let mut task = task::lock(engine, caller, address).await?;
    require_own_options(workflow, &new)?;
    task.permit_workflow()?;
    task.require_goals_leave().await?;
    let casting = beginning::cast(&task, workflow, &new).await?;
    if task.state.status() == Status::Pending && workflow.builds {
        starting::start(&mut task, Start { manual: true, ..Start::default() }).await?;
        task.delegate(casting.get("implement").map(|player| player.agent.clone()));
    } else if snapshot::take(&mut task).await?.review.counts().total == 0
        && !(workflow.builds || new.whole_project)
    {
        return Err(Error::invalid("the task has no change to review", "Run it once the task has a diff."));
    }
    let id = beginning::begin(&mut task, new).await?;
    drop(task);
    runs::show(engine, caller, address.project, id).await
}

/// Refuses another workflow's options. Ignoring one could leave the caller believing that the run's cost is capped.
fn require_own_options(workflow: &Workflow, new: &NewRun) -> Result<()> {
    let (given, unset) = (json!(new), json!(NewRun::default()));
    let others = ALL.iter().filter(|other| other.name != workflow.name);
    let mut options = others.flat_map(|other| other.options.iter().map(|option| (*option, other.name)));
    match options.find(|(option, _)| given[option] != unset[option] && !workflow.options.contains(option)) {
        Some((option, other)) => {
            Err(Error::invalid(format!("{option} is an option of {other}"), "Leave it out."))
        }
        None => Ok(()),
    }
}

#[tracing::instrument(skip_all)]
pub async fn act(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    id: RunId,
    command: RunCommand,
) -> Result<WorkflowRun> {
    caller.require_person("steer a workflow")?;
    let run = runs::find(engine, caller, project, id).await?;
    match command {
        RunCommand::Stop => stop(engine, &run).await?,
        RunCommand::Resume => {
            steering::resume(&mut task::lock_by_key(engine, caller, run.task).await?, id).await?;
        }
        RunCommand::Answer(decision) => {
            steering::answer_run(&mut task::lock_by_key(engine, caller, run.task).await?, id, decision)
                .await?;
        }
        RunCommand::Dismiss { finding, reason } => {
            let reason = naming::optional_text("the reason", reason.as_deref())?.unwrap_or_default();
            findings::dismiss(&mut task::lock_own(engine, run.task).await?, &run, finding, &reason).await?;
        }
        RunCommand::Undismiss { finding } => {
            findings::undismiss(&mut task::lock_own(engine, run.task).await?, &run, finding).await?;
        }
        RunCommand::File { finding } => {
            let finding = finding_of(&run, finding)?;
            let filed = findings::file_as_task(engine, PERSON, &run, finding).await?;
            let (mut task, mut tx) = (task::lock_own(engine, run.task).await?, engine.store.begin().await?);
            tx.file_finding(id, finding, filed).await?;
            tx.commit().await?;
            status::restate_runs(&mut task).await?;
        }
    }
    runs::show(engine, caller, project, id).await
}

async fn stop(engine: &Engine, RunRecord { summary, task, .. }: &RunRecord) -> Result<()> {
    if summary.glance.outcome.is_none() {
        let address = TaskAddress { project: summary.project, task: summary.task.to_string() };
        tasks::act(engine, &Caller::Person, &address, TaskCommand::Stop).await?;
    } else if summary.glance.asks {
        progress::end_latest_run(
            &mut task::lock_own(engine, *task).await?,
            RunEnding::new(Outcome::Stopped, STOPPED),
        )
        .await?;
    }
    Ok(())
}
