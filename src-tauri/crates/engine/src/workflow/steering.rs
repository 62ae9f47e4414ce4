//! The person's commands on a run.

use muster_api::{RunCommand, TaskCommand, WorkflowRun};
use muster_domain::actor::PERSON;
use muster_domain::history::Happening;
use muster_domain::workflow::{Answer, Choice, Decision, Ending, Outcome, Progress, StepState, failure_key};
use muster_domain::{ProjectId, RunId, naming};
use muster_store::{RunRecord, Tx};

use super::STOPPED;
use super::findings::finding_of;
use crate::task::LockedTask;
use crate::{Caller, Engine, Error, Result, TaskAddress};

impl Engine {
    pub async fn act_on_run(
        &self,
        caller: &Caller,
        project: ProjectId,
        id: RunId,
        command: RunCommand,
    ) -> Result<WorkflowRun> {
        caller.require_person("steer a workflow")?;
        let run = self.run_record(caller, project, id).await?;
        match command {
            RunCommand::Stop => self.stop_run(&run).await?,
            RunCommand::Resume => self.lock_own(run.task).await?.resume(id).await?,
            RunCommand::Answer(decision) => self.lock_own(run.task).await?.answer_run(id, decision).await?,
            RunCommand::Dismiss { finding, reason } => {
                let reason = naming::optional_text("the reason", reason.as_deref())?.unwrap_or_default();
                self.mark(&run, finding, |mark| mark.dismissal = Some(reason)).await?;
            }
            RunCommand::Undismiss { finding } => self.undismiss(&run, finding).await?,
            RunCommand::File { finding } => {
                let task = self.file_finding(PERSON, &run, finding_of(&run, finding)?).await?;
                self.mark(&run, finding, |mark| mark.filed_as = Some(task)).await?;
            }
        }
        self.run(caller, project, id).await
    }

    async fn stop_run(&self, RunRecord { summary, task, .. }: &RunRecord) -> Result<()> {
        if summary.glance.outcome.is_none() {
            let address = TaskAddress { project: summary.project, task: summary.task.to_string() };
            self.act(&Caller::Person, &address, TaskCommand::Stop).await?;
        } else if summary.glance.asks {
            self.lock_own(*task).await?.end_latest_run(Ending::new(Outcome::Stopped, STOPPED)).await?;
        }
        Ok(())
    }
}

impl LockedTask<'_> {
    async fn resume(&mut self, id: RunId) -> Result<()> {
        let run = self.run_to_go_on_with(id).await?;
        if !matches!(run.progress.outcome(), Some(Outcome::Stopped | Outcome::Failed)) {
            return Err(Error::invalid(
                "the run was not stopped, and has not failed",
                "Answer it, or start another.",
            ));
        }
        if self.engine.replay(&run).await?.outcome() == Some(Outcome::Stopped) {
            return Err(Error::invalid("the run was abandoned", "Start a new one."));
        }
        // It would take the person's edits for its agent's.
        if run.summary.glance.tree != Some(self.capture().await?.revision.content.tree) {
            return Err(Error::invalid("the files have changed since the run ended", "Start a new one."));
        }
        let mut tx = self.engine.store.begin().await?;
        for step in
            run.progress.steps.iter().filter(|step| step.summary.is_none() && step.state != StepState::NotRun)
        {
            for attempt in 1..=step.failures.len() as u32 {
                tx.forget_answer(id, &failure_key(&step.key, attempt)).await?;
            }
        }
        self.go_on(run, tx).await
    }

    async fn answer_run(&mut self, id: RunId, Decision { choice, reason }: Decision) -> Result<()> {
        let run = self.run_to_go_on_with(id).await?;
        let reason = naming::optional_text("the reason", reason.as_deref())?;
        let question = run.progress.question.as_ref();
        let question = question.ok_or_else(|| {
            Error::invalid("the run asks nothing", "`muster workflow show` says how it stands.")
        })?;
        if !question.choices.contains(&choice) {
            let problem = format!("the choices here are {:?}", question.choices).to_lowercase();
            return Err(Error::invalid(problem, "Pick one of those."));
        }
        if choice == Choice::Override && reason.is_none() {
            return Err(Error::invalid("an override needs a reason", "Say why; it is kept with the run."));
        }
        let mut tx = self.engine.store.begin().await?;
        tx.answer(id, &question.key, &Answer::Decided(Decision { choice, reason })).await?;
        self.go_on(run, tx).await
    }

    async fn run_to_go_on_with(&self, id: RunId) -> Result<RunRecord> {
        self.record.state.require_open()?;
        self.require_idle()?;
        if self.record.gates.workflow.as_ref().is_none_or(|latest| latest.id != id) {
            return Err(Error::invalid(
                "the task has had another run since",
                "Go on with that one, or start a new one.",
            ));
        }
        self.engine.run_record(&Caller::Person, self.project.id, id).await
    }

    async fn go_on(&mut self, RunRecord { summary, progress, .. }: RunRecord, tx: Tx<'_>) -> Result<()> {
        let (run, workflow) = (summary.glance.id, summary.glance.workflow);
        self.note(Happening::Notice { message: format!("Run {run} of {workflow} goes on.") });
        self.keep_progress((run, &workflow), &Progress { question: None, ending: None, ..progress }, tx).await
    }
}
