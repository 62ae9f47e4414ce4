//! The workflows that a project requires, and what an approval therefore waits for.

use muster_api::{AuditFinding, Requirement, RunGlance, Waive, WorkflowInfo};
use muster_domain::audit::Severity;
use muster_domain::history::Happening;
use muster_domain::task::RevisionRecord;
use muster_domain::workflow::{AuditFailure, Outcome, Work, Workflow, WorkflowConfig, calls_for_production};
use muster_domain::{ObjectId, ProjectId, naming, workflow};

use crate::checks::audit;
use crate::project::{config, lookup};
use crate::review::snapshot;
use crate::task::{LockedTask, TaskHandle};
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

#[tracing::instrument(skip_all)]
pub async fn list(engine: &Engine, caller: &Caller, project: ProjectId) -> Result<Vec<WorkflowInfo>> {
    let config = config::read(engine, &lookup::project(engine, caller, project).await?)?.workflow;
    Ok(workflow::ALL.map(|workflow| describe(workflow, &config)).into())
}

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn list_for_task(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
) -> Result<Vec<WorkflowInfo>> {
    let task = task::load(engine, caller, address).await?;
    let mut all = list(engine, caller, address.project).await?;
    if let Ok(revision) = task.newest_revision().await {
        for (workflow, requirement) in requirements(&task, &revision).await? {
            all.iter_mut()
                .filter(|it| it.name == workflow.name)
                .for_each(|it| it.requirement = Some(requirement));
        }
    }
    Ok(all)
}

/// Waives the required workflows for the task's files as they are now.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn waive(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    waive: Waive,
) -> Result<Vec<WorkflowInfo>> {
    caller.require_person("waive a workflow")?;
    let reason = naming::text("the reason", &waive.reason)?;
    let mut task = task::lock(engine, caller, address).await?;
    task.state.require_open()?;
    let revision = snapshot::take(&mut task).await?.revision;
    if !survey(&task, &revision).await?.is_small_fix() {
        return Err(Error::invalid("only a fix of under 5 lines can be waived", "Run the workflow."));
    }
    let mut tx = engine.store.begin().await?;
    tx.set_waiver(task.key, &waiver_for(&revision.content.tree), Some(&reason)).await?;
    let finding = format!("the required workflows, for revision {}", revision.number);
    task.note(Happening::Waived { finding, reason: Some(reason) });
    task.commit(tx).await?;
    drop(task);
    list_for_task(engine, caller, address).await
}

pub(crate) async fn require_passed(task: &TaskHandle<'_>, revision: &RevisionRecord) -> Result<()> {
    let lacking = Vec::from_iter(without_a_pass(task, revision).await?.iter().map(|workflow| workflow.name));
    if lacking.is_empty() { Ok(()) } else { Err(Error::WorkflowRequired(lacking)) }
}

/// The required workflows that a handed-in task has not passed. An error gives none, so the card still shows.
pub(crate) async fn owed(task: &TaskHandle<'_>) -> Vec<String> {
    if !task.state.is_handed_in() {
        return Vec::new();
    }
    let lacking = async { without_a_pass(task, &task.newest_revision().await?).await };
    lacking.await.unwrap_or_default().iter().map(|workflow| workflow.name.to_owned()).collect()
}

/// The workflow that takes the owner's place in a task that has not been started.
pub(crate) fn builder(task: &TaskHandle<'_>) -> Option<&'static Workflow> {
    let required = task.config().ok()?.workflow.required;
    let is_for_it = calls_for_production(&format!("{}\n{}", task.title, task.description));
    let builder =
        required.iter().map(muster_domain::workflow::WorkflowName::workflow).find(|workflow| workflow.builds);
    builder.filter(|_| is_for_it && !task.assignment.is_planning())
}

pub(crate) async fn without_a_pass(
    task: &TaskHandle<'_>,
    revision: &RevisionRecord,
) -> Result<Vec<&'static Workflow>> {
    let requirements = requirements(task, revision).await?.into_iter();
    let lacking = requirements.filter(|(_, it)| matches!(it, Requirement::Missing | Requirement::Waivable));
    Ok(lacking.map(|(workflow, _)| workflow).collect())
}

async fn requirements(
    task: &TaskHandle<'_>,
    revision: &RevisionRecord,
) -> Result<Vec<(&'static Workflow, Requirement)>> {
    let required = task.config()?.workflow.required;
    let tree = &revision.content.tree;
    if required.is_empty() {
        return Ok(Vec::new());
    }
    let store = &task.engine.store;
    let work = survey(task, revision).await?;
    let runs = store.runs(task.project.id, Some(task.key)).await?;
    let is_waived = store.waivers(task.key).await?.contains_key(&waiver_for(tree));
    let requirement = |workflow: &Workflow| {
        let mut glances = runs.iter().map(|run| &run.glance);
        let latest = glances.rfind(|it| {
            it.workflow == workflow.name
                && it.tree.as_ref() == Some(tree)
                && it.outcome != Some(Outcome::Stopped)
        });
        if latest.is_some_and(|run| run.holds_a_pass() && run.overridden) {
            Requirement::Overridden
        } else if latest.is_some_and(RunGlance::holds_a_pass) {
            Requirement::Passed
        } else if !workflow.applies_to(&work) {
            Requirement::Exempt
        } else if is_waived {
            Requirement::Waived
        } else if work.is_small_fix() {
            Requirement::Waivable
        } else {
            Requirement::Missing
        }
    };
    Ok(required.iter().map(|name| (name.workflow(), requirement(name.workflow()))).collect())
}

/// An unreadable muster.toml doesn't stop an approval, so the required workflows are checked again at the merge.
pub(crate) fn defer_if_unreadable(task: &mut LockedTask<'_>, gate: Result<()>) -> Result<()> {
    let is_unreadable = matches!(gate, Err(Error::BadConfig { .. }));
    task.set_recheck_at_merge(is_unreadable);
    if is_unreadable { Ok(()) } else { gate }
}

fn waiver_for(tree: &ObjectId) -> String {
    format!("workflows {tree}")
}

fn describe(workflow: &Workflow, config: &WorkflowConfig) -> WorkflowInfo {
    let owned = |words: &[&str]| words.iter().copied().map(str::to_owned).collect();
    let (fewest_runs, most_runs) = (workflow.agent_runs)(config).into_inner();
    WorkflowInfo {
        name: workflow.name.to_owned(),
        summary: workflow.summary.to_owned(),
        stages: owned(workflow.stages),
        roles: owned(workflow.roles),
        builds: workflow.builds,
        fewest_runs,
        most_runs,
        required: config.required.iter().any(|name| name.workflow().name == workflow.name),
        requirement: None,
    }
}

pub(crate) async fn survey(
    task: &TaskHandle<'_>,
    RevisionRecord { number, content, .. }: &RevisionRecord,
) -> Result<Work> {
    let findings = audit::findings(task, content).await?.into_iter();
    let failures = findings.filter(|it| it.severity == Severity::Failure && it.waiver.is_none());
    // A whole-file finding gets a new id with every edit to the file, so its text identifies it instead.
    let known = |failure: AuditFinding| {
        let text = failure.to_string();
        AuditFailure::Known { id: if failure.line.is_some() { failure.id } else { text.clone() }, text }
    };
    Ok(Work::new(
        (*number, content.clone()),
        &task.repo()?.diff(&content.base, &content.tree)?,
        &task.config()?.protection(),
        failures.map(known).collect(),
    ))
}
