//! The workflows that a project requires: when they start by themselves, and what approval waits for.

use muster_api::{NewRun, Requirement, Waive, WorkflowInfo};
use muster_domain::actor::SYSTEM;
use muster_domain::history::Happening;
use muster_domain::workflow::{self, Outcome, Workflow, WorkflowConfig, calls_for_production};
use muster_domain::{ObjectId, ProjectId, naming};
use muster_store::RevisionRecord;

use crate::task::{LockedTask, TaskHandle};
use crate::{Caller, Engine, Error, Result, TaskAddress, config};

/// One workflow's fixes void another's pass, so two could keep each other going.
const MOST_AUTOMATIC_RUNS: u32 = 6;

impl Engine {
    pub async fn workflows(&self, caller: &Caller, project: ProjectId) -> Result<Vec<WorkflowInfo>> {
        let config = config::read(&self.project(caller, project).await?.path)?.workflow;
        Ok(workflow::ALL.map(|workflow| describe(workflow, &config)).into())
    }

    pub async fn workflows_for(&self, caller: &Caller, address: &TaskAddress) -> Result<Vec<WorkflowInfo>> {
        let (task, mut all) =
            (self.load(caller, address).await?, self.workflows(caller, address.project).await?);
        if let Ok(revision) = task.newest_revision().await {
            for (workflow, requirement) in task.requirements(&revision).await? {
                all.iter_mut()
                    .filter(|it| it.name == workflow.name)
                    .for_each(|it| it.requirement = Some(requirement));
            }
        }
        Ok(all)
    }

    /// For the files as they are now.
    pub async fn waive_workflows(
        &self,
        caller: &Caller,
        address: &TaskAddress,
        waive: Waive,
    ) -> Result<Vec<WorkflowInfo>> {
        caller.require_person("waive a workflow")?;
        let (reason, mut task) =
            (naming::text("the reason", &waive.reason)?, self.lock(caller, address).await?);
        task.record.state.require_open()?;
        let revision = task.capture().await?.revision;
        if !task.work(&revision).await?.is_small_fix() {
            return Err(Error::invalid("only a fix of under 5 lines can be waived", "Run the workflow."));
        }
        let mut tx = self.store.begin().await?;
        tx.set_waiver(task.record.key, &waiver_for(&revision.content.tree), Some(&reason)).await?;
        let finding = format!("the required workflows, for revision {}", revision.number);
        task.note(Happening::Waived { finding, reason: Some(reason) });
        task.commit(tx).await?;
        drop(task);
        self.workflows_for(caller, address).await
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    pub async fn require_workflows_passed(&self, revision: &RevisionRecord) -> Result<()> {
        let lacking = Vec::from_iter(self.lacking(revision).await?.iter().map(|workflow| workflow.name));
        if lacking.is_empty() { Ok(()) } else { Err(Error::WorkflowRequired(lacking)) }
    }

    /// The workflow that takes the owner's place in a task that has not been started.
    pub fn required_builder(&self) -> Option<&'static Workflow> {
        let required = self.gate_config().ok()?.workflow.required;
        let is_for_it = calls_for_production(&format!("{}\n{}", self.record.title, self.record.description));
        let builder = required
            .iter()
            .map(muster_domain::workflow::WorkflowName::workflow)
            .find(|workflow| workflow.builds);
        builder.filter(|_| is_for_it && !self.record.assignment.is_planning())
    }

    async fn lacking(&self, revision: &RevisionRecord) -> Result<Vec<&'static Workflow>> {
        let requirements = self.requirements(revision).await?.into_iter();
        let lacking =
            requirements.filter(|(_, it)| matches!(it, Requirement::Missing | Requirement::Waivable));
        Ok(lacking.map(|(workflow, _)| workflow).collect())
    }

    async fn requirements(&self, revision: &RevisionRecord) -> Result<Vec<(&'static Workflow, Requirement)>> {
        let (required, tree) = (self.gate_config()?.workflow.required, &revision.content.tree);
        if required.is_empty() {
            return Ok(Vec::new());
        }
        let (store, work) = (&self.engine.store, self.work(revision).await?);
        let runs = store.runs(self.project.id, Some(self.record.key)).await?;
        let is_waived = store.waivers(self.record.key).await?.contains_key(&waiver_for(tree));
        let requirement = |workflow: &Workflow| {
            let mut glances = runs.iter().map(|run| &run.glance);
            let latest = glances.rfind(|it| {
                it.workflow == workflow.name
                    && it.tree.as_ref() == Some(tree)
                    && it.outcome != Some(Outcome::Stopped)
            });
            match () {
                () if latest.is_some_and(|run| run.outcome == Some(Outcome::Passed)) => Requirement::Passed,
                () if !workflow.applies_to(&work) => Requirement::Exempt,
                () if is_waived => Requirement::Waived,
                () if work.is_small_fix() => Requirement::Waivable,
                () => Requirement::Missing,
            }
        };
        Ok(required.iter().map(|name| (name.workflow(), requirement(name.workflow()))).collect())
    }
}

impl LockedTask<'_> {
    /// A muster.toml that can't be read stops the merge, and not the approval, so the merge has to look again.
    pub fn defer_if_unreadable(&mut self, gate: Result<()>) -> Result<()> {
        self.record.gates.owes_workflows = matches!(gate, Err(Error::BadConfig { .. }));
        if self.record.gates.owes_workflows { Ok(()) } else { gate }
    }

    /// For an agent's task that has just been handed in. Says whether one has begun; the news of it then waits.
    pub async fn start_required_workflow(&mut self) -> Result<bool> {
        let is_eligible = self.record.state.is_handed_in()
            && self.is_delegated()
            && self.record.teamwork.automatic_runs < MOST_AUTOMATIC_RUNS;
        let lacking = self.lacking(&self.newest_revision().await?).await.unwrap_or_default();
        let Some(workflow) = lacking.first().filter(|_| is_eligible) else { return Ok(false) };
        self.record.teamwork.automatic_runs += 1;
        self.record.teamwork.is_unannounced = true;
        let begun =
            self.begin_run(SYSTEM, NewRun { workflow: workflow.name.to_owned(), ..NewRun::default() }).await;
        if let Err(error) = &begun {
            self.record.teamwork.is_unannounced = false;
            self.notice(format!("{} is required, and could not be started: {error}", workflow.name));
        }
        Ok(begun.is_ok())
    }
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
