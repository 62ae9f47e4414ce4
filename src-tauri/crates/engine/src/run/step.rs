//! One step of a workflow: a fresh process, a deadline, and a report to hand in.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use muster_agent::TurnEnd;
use muster_api::{LogEntry, Member};
use muster_domain::RunId;
use muster_domain::workflow::{Access, Answer, Failure, Report, Step, Workflow, failure_key, fenced};
use muster_store::{Player, RunRecord};
use tokio::sync::SetOnce;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::briefings::Briefing;
use super::outcome::resume_time;
use super::spending::Account;
use super::turn::{Brief, Heard, Stage, Turn};
use super::{LiveRun, Seat};
use crate::job::port_variables;
use crate::task::{TaskHandle, Worker};
use crate::{Caller, Engine, Error, Result, config};

/// How long an agent has to end its turn once it has reported. Some say only then what it cost.
const GRACE: Duration = Duration::from_secs(20);
/// A longer diff is given as a file.
const DIFF_BYTES: usize = 100_000;

/// What a step's token is for.
#[derive(Debug)]
pub(crate) struct Duty {
    run: RunId,
    key: String,
    step: Step,
    report: SetOnce<Report>,
}

impl Duty {
    pub fn tools(&self) -> &'static [&'static str] {
        match self.step.access {
            Access::Worktree => &["report_submit", "task_diff", "task_get", "task_add_comment"],
            Access::Copy(_) => &["report_submit", "task_diff"],
            Access::Sealed { .. } => &["report_submit"],
        }
    }

    pub fn writes(&self) -> bool {
        self.step.access == Access::Worktree
    }
}

impl Engine {
    pub async fn submit_report(&self, caller: &Caller, report: Report) -> Result<()> {
        let duty = caller.grant().and_then(|grant| grant.duty.as_ref());
        let duty =
            duty.ok_or_else(|| Error::invalid("you are no step of a workflow", "Use task_add_comment."))?;
        duty.step
            .expects
            .check(&report)
            .map_err(|flaw| Error::invalid(flaw, "Mend that, and call it again."))?;
        let mut tx = self.store.begin().await?;
        if duty.report.initialized() {
            return Err(Error::invalid("you have reported already", "End your turn."));
        }
        tx.answer(duty.run, &duty.key, &Answer::Reported { report: report.clone(), meddled: false }).await?;
        tx.commit().await?;
        let _ = duty.report.set(report);
        Ok(())
    }

    /// Adds its report or its failure to the journal. Being stopped, or a spent budget, is an error and adds nothing.
    pub(crate) async fn run_step(
        &self,
        run: &RunRecord,
        key: &str,
        step: Step,
        stop: &CancellationToken,
    ) -> Result<()> {
        let duty = Arc::new(Duty { run: run.id(), key: key.to_owned(), step, report: SetOnce::new() });
        let mut pauses = 0;
        let (key, answer) = loop {
            let (turn, outcome) = self.attempt(run, &duty, stop).await?;
            if let Some(report) = duty.report.get() {
                let meddled = turn.stage.export.as_ref().is_some_and(|copy| {
                    !tokio::task::block_in_place(|| copy.is_as_exported()).unwrap_or(true)
                });
                break (key.to_owned(), Answer::Reported { report: report.clone(), meddled });
            }
            let error = match outcome {
                _ if stop.is_cancelled() => return Err(Error::Stopping),
                Err(error @ Error::Recorded(_)) => return Err(error),
                Err(error) => error,
                Ok(_) => Error::NoReport(turn.last_words()),
            };
            let Some(resume_at) = resume_time(&error, pauses) else {
                let was_killed = matches!(&error, Error::Agent(error) if error.was_killed());
                break (
                    failure_key(key, duty.step.attempt),
                    Answer::Failed(Failure { cause: error.to_string(), was_killed }),
                );
            };
            let wait = Duration::from_millis(resume_at.saturating_sub(muster_store::now()).max(0) as u64);
            turn.log.append(self, LogEntry::Notice { text: format!("It goes on in {} s.", wait.as_secs()) });
            stop.run_until_cancelled(sleep(wait)).await.ok_or(Error::Stopping)?;
            pauses += 1;
        };
        let mut tx = self.store.begin().await?;
        tx.answer(run.id(), &key, &answer).await?;
        Ok(tx.commit().await?)
    }

    async fn attempt(
        &self,
        run: &RunRecord,
        duty: &Arc<Duty>,
        stop: &CancellationToken,
    ) -> Result<(Turn, Result<TurnEnd>)> {
        let mut turn = self.load_own(run.task).await?.prepare_step(run, duty).await?;
        let (seat, writer) = (turn.seat.clone(), duty.writes().then(|| turn.worker.name().to_owned()));
        let live =
            self.runs.begin(turn.project.id, &seat, writer, stop.child_token()).ok_or(Error::AgentBusy)?;
        let _ending = self.runs.end_on_drop(&seat);
        let limit = turn.config.workflow.step_seconds.get();
        let outcome = {
            let mut talk = pin!(self.converse(&mut turn, &live));
            tokio::select! {
                outcome = &mut talk => outcome,
                () = time_up(duty, &live, limit) => {
                    live.cancel();
                    talk.await.and_then(|end| duty.report.get().map(|_| end).ok_or(Error::StepTimedOut(limit)))
                }
            }
        };
        turn.log_end(self, &outcome);
        let mut task = self.lock_own(run.task).await?;
        if duty.writes() {
            task.capture().await?;
        }
        let mut tx = self.store.begin().await?;
        turn.settle_account(&mut tx, &outcome).await?;
        task.commit(tx).await?;
        Ok((turn, outcome))
    }
}

impl TaskHandle<'_> {
    async fn prepare_step(&self, run: &RunRecord, duty: &Arc<Duty>) -> Result<Turn> {
        let (engine, step, task) = (self.engine, &duty.step, (self.record.key, self.record.number));
        let (workflow, config) =
            (crate::workflow::named(&run.summary.glance.workflow)?, config::read(&self.project.path)?);
        let Player { agent, model, effort, permissions } =
            run.casting.get(step.role).cloned().unwrap_or_default();
        let name = format!("{}/{}", workflow.name, step.role);
        let worker = Worker {
            agent: engine.agent(&agent).await?,
            member: Member { name, agent, model, effort, permissions, ..Member::default() },
        };
        let (setting, mut env) = ((&self.project, &config), Vec::new());
        let stage = match &step.access {
            Access::Worktree => {
                let worktree = engine.lock_own(task.0).await?.capture().await?.worktree;
                env = port_variables(&self.record.workspace.ports);
                engine.stage(setting, &worker, (&worktree, true), Some(self.attachments_folder())).await?
            }
            Access::Copy(tree) | Access::Sealed { tree: Some(tree), .. } => {
                engine.stage_copy(setting, &worker, Some(&self.fit_to_review(tree).await?)).await?
            }
            Access::Sealed { tree: None, .. } => engine.stage_copy(setting, &worker, None).await?,
        };
        let text = self.step_prompt(workflow, step, &worker, &stage)?;
        let attachments = if duty.writes() { self.attachments(false).await? } else { Vec::new() };
        let own = [
            ("MUSTER_STEP", step.name.to_owned()),
            ("MUSTER_ROLE", step.role.to_owned()),
            ("MUSTER_ROUND", step.round.to_string()),
        ];
        env.extend(own.map(|(name, value)| (name.to_owned(), value)));

        let mut tx = engine.store.begin().await?;
        let account = Account { project: &self.project, budget: &config.budget, task: Some(task) };
        let spending = account.open_for_run(&mut tx, worker.name(), (run.id(), &config.workflow)).await?;
        tx.commit().await?;
        Ok(Turn {
            project: self.project.clone(),
            config,
            seat: Seat::Step(task.0, duty.key.clone()),
            task: Some(task),
            goal: None,
            worker,
            stage,
            log: self.step_log(run.id(), &duty.key, step.attempt),
            brief: Brief { fresh: (text, attachments), ..Brief::default() },
            conversation: None,
            env,
            spending,
            heard: Heard::default(),
            duty: Some(duty.clone()),
        })
    }

    /// It has nothing of the task but what its workflow has put in the step.
    fn step_prompt(
        &self,
        workflow: &Workflow,
        step: &Step,
        worker: &Worker,
        stage: &Stage,
    ) -> Result<String> {
        let mut parts =
            vec![Briefing::of_step(workflow, step).for_member(&self.project.path, &worker.member, &[])];
        parts.extend(step.material.iter().map(|(heading, text)| format!("## {heading}\n\n{text}")));
        if let (Access::Sealed { diff: Some(content), .. }, Some(copy)) = (&step.access, &stage.export) {
            let (patch, file) =
                (self.git(|git| git.patch(&content.base, &content.tree))?, copy.annex().join("change.diff"));
            let shown = if patch.len() <= DIFF_BYTES {
                fenced("diff", &String::from_utf8_lossy(&patch))
            } else {
                std::fs::write(&file, patch).map_err(Error::at(&file))?;
                format!("It is long, so read it in `{}`.", file.display())
            };
            parts.push(format!("## The diff\n\n{shown}"));
        }
        parts.push(format!("## Your report\n\n{}", step.expects.instructions()));
        if !matches!(step.access, Access::Sealed { .. }) {
            parts.push(format!("For the other tools, the `taskId` is {}.", self.record.number));
        }
        Ok(parts.join("\n\n"))
    }
}

/// Ends after `limit` seconds of work, or a little after the report. Waiting for the person is not work.
async fn time_up(duty: &Duty, live: &LiveRun, limit: u32) {
    let deadline = async {
        let mut worked = 0;
        while worked < limit {
            sleep(Duration::from_secs(1)).await;
            worked += u32::from(live.report().permissions.is_empty());
        }
    };
    tokio::select! {
        () = deadline => {}
        () = async { duty.report.wait().await; sleep(GRACE).await } => {}
    }
}
