//! One step of a workflow: a fresh process, a deadline, and a report to hand in.

use muster_domain::text::escaped;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use muster_agent::TurnEnd;
use muster_api::{LogEntry, Member};
use muster_domain::workflow::{
    Access, Answer, Dismissal, Failure, Report, Step, Workflow, failure_key, fenced,
};
use muster_store::{Player, RunRecord};
use tokio::sync::SetOnce;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::base::prompts;
use crate::exec::job_spec::port_variables;
use crate::exec::workers::Worker;
use crate::exec::{agents, runners};
use crate::ledger::runs;
use crate::live::access::Duty;
use crate::live::slot::AgentSlot;
use crate::live::turns::LiveTurn;
use crate::project::rules;
use crate::review::snapshot;
use crate::task::TaskHandle;
use crate::turns::briefings::Briefing;
use crate::turns::ending::{LONGEST_SLEEP, resume_time};
use crate::turns::spending::Account;
use crate::turns::turn::{AgentContext, Heard, Turn, TurnBrief};
use crate::turns::{ending, logs, session, turn};
use crate::workspace::attachments;
use crate::{Caller, Engine, Error, Result, task};

/// How long an agent has to end its turn once it has reported. Some agents report their cost only at the end.
const GRACE: Duration = Duration::from_secs(20);
/// A longer diff is given as a file.
const DIFF_BYTES: usize = 100_000;

#[tracing::instrument(skip_all)]
pub async fn submit_report(engine: &Engine, caller: &Caller, report: Report) -> Result<()> {
    let duty = caller.grant().and_then(|grant| grant.duty.as_ref());
    let duty =
        duty.ok_or_else(|| Error::invalid("you are no step of a workflow", "Use task_add_comment."))?;
    duty.step.expects.check(&report).map_err(|flaw| Error::invalid(flaw, "Mend that, and call it again."))?;
    let mut tx = engine.store.begin().await?;
    if duty.report.initialized() {
        return Err(Error::invalid("you have reported already", "End your turn."));
    }
    tx.answer(duty.run, &duty.key, &Answer::Reported { report: report.clone(), meddled: false }).await?;
    tx.commit().await?;
    let _ = duty.report.set(report);
    Ok(())
}

/// Runs a step, and adds its report or its failure to the journal. Being stopped, or a spent budget, is an error and
/// adds nothing.
pub(super) async fn run(
    engine: &Engine,
    run: &RunRecord,
    key: &str,
    step: Step,
    stop: &CancellationToken,
) -> Result<()> {
    let duty = Arc::new(Duty { run: run.id(), key: key.to_owned(), step, report: SetOnce::new() });
    let mut pauses = 0;
    let (key, answer) = loop {
        let (turn, outcome) = attempt(engine, run, &duty, stop).await?;
        if let Some(report) = duty.report.get() {
            let meddled =
                turn.context.export.as_ref().is_some_and(|copy| {
                    !tokio::task::block_in_place(|| copy.is_as_exported()).unwrap_or(true)
                });
            break (key.to_owned(), Answer::Reported { report: report.clone(), meddled });
        }
        let error = match outcome {
            _ if stop.is_cancelled() => return Err(Error::Stopping),
            Err(error @ Error::Recorded(_)) => return Err(error),
            Err(error) => error,
            Ok(_) => Error::NoReport(ending::last_words(&turn)),
        };
        let Some(resume_at) = resume_time(&error, pauses) else {
            let was_killed = matches!(&error, Error::Agent(error) if error.was_killed());
            break (
                failure_key(key, duty.step.attempt),
                Answer::Failed(Failure { cause: error.to_string(), was_killed }),
            );
        };
        let wait = Duration::from_millis(resume_at.saturating_sub(muster_store::now()).max(0) as u64);
        turn.log.append(LogEntry::Notice { text: format!("It goes on in {} s.", wait.as_secs()) });
        while let Ok(left @ 1..) = u64::try_from(resume_at - muster_store::now()) {
            let pause = sleep(Duration::from_millis(left).min(LONGEST_SLEEP));
            stop.run_until_cancelled(pause).await.ok_or(Error::Stopping)?;
        }
        pauses += 1;
    };
    let mut tx = engine.store.begin().await?;
    tx.answer(run.id(), &key, &answer).await?;
    Ok(tx.commit().await?)
}

async fn attempt(
    engine: &Engine,
    run: &RunRecord,
    duty: &Arc<Duty>,
    stop: &CancellationToken,
) -> Result<(Turn, Result<TurnEnd>)> {
    let mut turn = prepare_step(&task::load_own(engine, run.task).await?, run, duty).await?;
    let slot = turn.slot.clone();
    let writer = duty.writes().then(|| turn.worker.name().to_owned());
    let live = engine
        .turns
        .begin(turn.project.id, &slot, writer, turn.worker.member.runner.clone(), stop.child_token())
        .ok_or(muster_domain::Refusal::AgentBusy)?;
    let _ending = engine.turns.end_on_drop(&slot);
    let limit = turn.config.workflow.step_seconds.get();
    let outcome = {
        let mut talk = pin!(session::converse(engine, &mut turn, &live));
        tokio::select! {
            outcome = &mut talk => outcome,
            () = time_up(duty, &live, limit) => {
                live.cancel();
                talk.await.and_then(|end| duty.report.get().map(|_| end).ok_or(Error::StepTimedOut(limit)))
            }
        }
    };
    ending::log_end(&turn, &outcome);
    let mut task = task::lock_own(engine, run.task).await?;
    if duty.writes() {
        snapshot::take(&mut task).await?;
    }
    let mut tx = engine.store.begin().await?;
    ending::settle_account(&turn, &mut tx, &outcome).await?;
    task.commit(tx).await?;
    Ok((turn, outcome))
}

async fn prepare_step(task: &TaskHandle<'_>, run: &RunRecord, duty: &Arc<Duty>) -> Result<Turn> {
    let (engine, step, key, number) = (task.engine, &duty.step, task.key, task.number);
    let workflow = runs::named(&run.summary.glance.workflow)?;
    let config = task.config()?;
    let Player { agent, model, effort, permissions } =
        run.casting.get(step.role).cloned().unwrap_or_default();
    let name = format!("{}/{}", workflow.name, step.role);
    let runner = runners::name_for_task(task).await?;
    let worker = Worker {
        agent: agents::find(engine, &agent).await?,
        member: Member { name, agent, model, effort, runner, permissions, ..Member::default() },
    };
    let setting = (task, &config);
    let mut env = Vec::new();
    let context = match &step.access {
        Access::Worktree => {
            let mut locked = task::lock_own(engine, key).await?;
            let worktree = snapshot::take(&mut locked).await?.worktree;
            env = port_variables(&task.workspace.ports);
            let access = (&worktree, turn::authors_access(&locked));
            turn::in_own_worktree((&locked, &config), &worker, access, None).await?
        }
        Access::Copy(tree) | Access::Sealed { tree: Some(tree), .. } => {
            turn::in_copy(setting, &worker, Some(&turn::fit_to_review(task, tree).await?)).await?
        }
        Access::Sealed { tree: None, .. } => turn::in_copy(setting, &worker, None).await?,
    };
    let text = step_prompt(task, workflow, step, &worker, &context).await?;
    let attachments = if duty.writes() { attachments::list(task, false).await? } else { Vec::new() };
    let own = [
        ("MUSTER_STEP", step.name.to_owned()),
        ("MUSTER_ROLE", step.role.to_owned()),
        ("MUSTER_ROUND", step.round.to_string()),
    ];
    env.extend(own.map(|(name, value)| (name.to_owned(), value)));

    let mut tx = engine.store.begin().await?;
    let account =
        Account { engine, project: &task.project, budget: &config.budget, task: Some((key, number)) };
    let spending = account.open_for_run(&mut tx, worker.name(), (run.id(), &config.workflow)).await?;
    tx.commit().await?;
    Ok(Turn {
        project: task.project.clone(),
        config,
        slot: AgentSlot::Step(key, duty.key.clone()),
        task: Some((key, number)),
        goal: None,
        worker,
        context,
        log: logs::of_step(task, run.id(), &duty.key, step.attempt),
        own_turn: step.attempt,
        brief: TurnBrief { fresh: (text, attachments), ..TurnBrief::default() },
        conversation: None,
        env,
        spending,
        heard: Heard::default(),
        duty: Some(duty.clone()),
    })
}

/// The prompt tells only what the workflow has put in the step, and what the person has dismissed.
async fn step_prompt(
    task: &TaskHandle<'_>,
    workflow: &Workflow,
    step: &Step,
    worker: &Worker,
    context: &AgentContext,
) -> Result<String> {
    let mut parts =
        vec![Briefing::of_step(workflow, step).for_member(task.engine, &task.project, &worker.member, &[])];
    parts.extend(step.material.iter().map(|(heading, text)| format!("## {heading}\n\n{text}")));
    if let (Access::Sealed { diff: Some(content), .. }, Some(copy)) = (&step.access, &context.export) {
        let patch = task.git(|git| git.patch(&content.base, &content.tree))?;
        let file = copy.annex().join("change.diff");
        let shown = if patch.len() <= DIFF_BYTES {
            fenced("diff", &escaped(&patch))
        } else {
            std::fs::write(&file, patch).map_err(Error::at(&file))?;
            format!("It is long, so read it in `{}`.", file.display())
        };
        parts.push(format!("## The diff\n\n{shown}"));
    }
    if step.reviews_files() {
        let dismissals = task.engine.store.dismissals(task.key).await?;
        parts.extend(Dismissal::briefing(dismissals.iter().map(|it| &it.dismissal)));
    }
    if step.reviews_files() || !matches!(step.access, Access::Sealed { .. }) {
        parts.extend(prompts::standing_rules(&rules::read(task.engine, &task.project)?));
    }
    parts.push(format!("## Your report\n\n{}", step.expects.instructions()));
    if !matches!(step.access, Access::Sealed { .. }) {
        parts.push(format!("For the other tools, the `taskId` is {}.", task.number));
    }
    Ok(parts.join("\n\n"))
}

/// Resolves after `limit` seconds, not counting waits for permission, or `GRACE` after the report.
async fn time_up(duty: &Duty, live: &LiveTurn, limit: u32) {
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
