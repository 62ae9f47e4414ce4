//! Drives a run to its end: asks its workflow what is due, has that done, and stores the progress.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use muster_domain::task::TaskKey;
use muster_domain::workflow::{EndCause, Key, Outcome, Progress, RunEnding};
use muster_domain::{Problem, budget};
use muster_store::RunRecord;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::requests;
use crate::ledger::progress::{OUTDATED, STOPPED};
use crate::ledger::runs::named;
use crate::ledger::{artifacts, progress, runs, status};
use crate::live::turns::LiveTurn;
use crate::{Caller, Engine, Error, Result, task};

const HEARTBEAT: Duration = Duration::from_secs(15);

/// The requests that are being carried out.
struct UnderWay {
    keys: HashSet<Key>,
    endings: JoinSet<(Key, Result<()>)>,
    stop: CancellationToken,
}

pub(crate) async fn drive(engine: &Arc<Engine>, key: TaskKey, live: &LiveTurn) -> Result<()> {
    let task = task::lock_own(engine, key).await?.unlock();
    let Some(glance) = task.workflows.latest.as_ref().filter(|run| run.outcome.is_none()) else {
        return Ok(());
    };
    let run = Arc::new(runs::find(engine, &Caller::Person, task.project.id, glance.id).await?);
    if runs::replay(engine, &run).await?.is_none() {
        return progress::end_latest_run(
            &mut task::lock_own(engine, key).await?,
            RunEnding::new(Outcome::Blocked, OUTDATED),
        )
        .await;
    }
    let mut under_way =
        UnderWay { keys: HashSet::new(), endings: JoinSet::new(), stop: live.cancel.child_token() };
    let outcome = match task.checks.setup.as_ref().and_then(|setup| setup.problem.clone()) {
        Some(problem) => Err(Error::Recorded(problem)),
        None => play(engine, &run, &mut under_way).await,
    };
    // After an error, such as a spent budget, running steps may finish, since their reports are still useful.
    if outcome.is_ok() {
        under_way.stop.cancel();
    }
    under_way.endings.join_all().await;

    let mut task = task::lock_own(engine, key).await?;
    let ending = match (outcome, live.take_halt()) {
        (Ok(progress), _) => return progress::end_run(&mut task, &run, &progress).await,
        (Err(_), Some(cause)) => failure(&cause),
        // The next engine resumes the run.
        _ if engine.stopping.is_cancelled() => return Ok(()),
        _ if live.cancel.is_cancelled() => RunEnding::new(Outcome::Stopped, STOPPED),
        (Err(error), None) => failure(&Problem::of(&error)),
    };
    progress::end_latest_run(&mut task, ending).await
}

/// Returns once the workflow has ended the run, or has a question.
async fn play(engine: &Arc<Engine>, run: &Arc<RunRecord>, under_way: &mut UnderWay) -> Result<Progress> {
    let workflow = named(&run.summary.glance.workflow)?;
    loop {
        let mut journal = engine.store.journal(run.id()).await?;
        // A report is stored as it arrives, but its step isn't over until the process has gone.
        journal.retain(|key, _| !under_way.keys.iter().any(|busy| key == busy));
        let (progress, due) = workflow.advance(&run.brief, &journal);
        artifacts::write_reports(engine, run, &progress, &journal);
        if progress.ending.is_some() {
            return Ok(progress);
        }
        let mut task = task::lock_own(engine, run.task).await?;
        if under_way.stop.is_cancelled() || !task.workflows.is_running() {
            return Err(Error::Stopping);
        }
        let glance =
            progress::glance_at(&task, run, &status::restated(&task, run, progress.clone()).await?).await;
        progress::keep(&mut task, glance, &progress, engine.store.begin().await?).await?;
        drop(task);

        for (key, request) in due.requests {
            if under_way.keys.len() < due.at_once && under_way.keys.insert(key.clone()) {
                let (engine, run, stop) = (engine.clone(), run.clone(), under_way.stop.clone());
                under_way.endings.spawn(async move {
                    let outcome = requests::carry_out(&engine, &run, &key, request, &stop).await;
                    (key, outcome)
                });
            }
        }
        let (key, outcome) = loop {
            artifacts::write_status(engine, run, &progress);
            if let Ok(ended) = timeout(HEARTBEAT, under_way.endings.join_next()).await {
                break ended.and_then(std::result::Result::ok).ok_or(Error::Stopping)?;
            }
        };
        under_way.keys.remove(&key);
        outcome?;
    }
}

fn failure(problem: &Problem) -> RunEnding {
    let ending = RunEnding::new(Outcome::Failed, sentence(&problem.message));
    if problem.code == budget::SPENT { ending.caused_by(EndCause::OverBudget) } else { ending }
}

/// Formats an error's message as a sentence, like a workflow's own reasons.
fn sentence(message: &str) -> String {
    let (first, rest) = message.split_at(message.ceil_char_boundary(1));
    format!("{}{}.", first.to_uppercase(), rest.trim_end_matches('.'))
}
