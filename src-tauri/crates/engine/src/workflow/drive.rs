//! Plays a run to its end: asks its workflow what is due, has that done, and stores how far it has come.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use muster_api::RunGlance;
use muster_domain::RunId;
use muster_domain::actor::SYSTEM;
use muster_domain::history::Happening;
use muster_domain::workflow::{Ending, Key, Outcome, Progress, Tally, word};
use muster_store::{RunRecord, TaskKey, Tx};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::{STOPPED, named};
use crate::run::LiveRun;
use crate::task::LockedTask;
use crate::{Caller, Engine, Error, Result};

const HEARTBEAT: Duration = Duration::from_secs(15);

/// The requests that are being carried out.
struct UnderWay {
    keys: HashSet<Key>,
    endings: JoinSet<(Key, Result<()>)>,
    stop: CancellationToken,
}

impl Engine {
    pub(crate) async fn drive(self: &Arc<Self>, key: TaskKey, live: &LiveRun) -> Result<()> {
        let task = self.lock_own(key).await?.unlock();
        let Some(glance) = task.record.gates.workflow.as_ref().filter(|run| run.outcome.is_none()) else {
            return Ok(());
        };
        let run = Arc::new(self.run_record(&Caller::Person, task.project.id, glance.id).await?);
        let mut under_way =
            UnderWay { keys: HashSet::new(), endings: JoinSet::new(), stop: live.cancel.child_token() };
        let outcome = match task.record.gates.setup.as_ref().and_then(|setup| setup.problem.clone()) {
            Some(problem) => Err(Error::Recorded(problem)),
            None => self.play(&run, &mut under_way).await,
        };
        // After an error, such as a spent budget, the reports of those at work are still worth having.
        if outcome.is_ok() {
            under_way.stop.cancel();
        }
        under_way.endings.join_all().await;

        let mut task = self.lock_own(key).await?;
        let ending = match (outcome, live.take_halt()) {
            (Ok(progress), _) => return task.end_run(&run, &progress).await,
            (Err(_), Some(cause)) => Ending::new(Outcome::Failed, sentence(&cause.message)),
            // It goes on with the next engine.
            _ if self.stopping.is_cancelled() => return Ok(()),
            _ if live.cancel.is_cancelled() => Ending::new(Outcome::Stopped, STOPPED),
            (Err(error), None) => Ending::new(Outcome::Failed, sentence(&error.to_string())),
        };
        task.end_latest_run(ending).await
    }

    /// Returns once the workflow has ended it, or has a question.
    async fn play(self: &Arc<Self>, run: &Arc<RunRecord>, under_way: &mut UnderWay) -> Result<Progress> {
        let workflow = named(&run.summary.glance.workflow)?;
        loop {
            let mut journal = self.store.journal(run.id()).await?;
            // A report is stored as it arrives, but its step isn't over until the process has gone.
            journal.retain(|key, _| !under_way.keys.iter().any(|busy| key == busy));
            let (progress, due) = workflow.advance(&run.brief, &journal);
            self.write_reports(run, &progress, &journal);
            if progress.ending.is_some() {
                return Ok(progress);
            }
            let mut task = self.lock_own(run.task).await?;
            if under_way.stop.is_cancelled() || !task.record.gates.is_in_workflow() {
                return Err(Error::Stopping);
            }
            let progress = self.marked(run, progress).await?;
            task.keep_progress((run.id(), workflow.name), &progress, self.store.begin().await?).await?;
            drop(task);

            for (key, request) in due.requests {
                if under_way.keys.len() < due.at_once && under_way.keys.insert(key.clone()) {
                    let (engine, run, stop) = (self.clone(), run.clone(), under_way.stop.clone());
                    under_way.endings.spawn(async move {
                        let outcome = engine.carry_out(&run, &key, request, &stop).await;
                        (key, outcome)
                    });
                }
            }
            let (key, outcome) = loop {
                self.write_status(run, &progress);
                if let Ok(ended) = timeout(HEARTBEAT, under_way.endings.join_next()).await {
                    break ended.and_then(std::result::Result::ok).ok_or(Error::Stopping)?;
                }
            };
            under_way.keys.remove(&key);
            outcome?;
        }
    }
}

impl LockedTask<'_> {
    /// For a run that its workflow didn't end. What its journal holds so far is kept.
    pub async fn end_latest_run(&mut self, ending: Ending) -> Result<()> {
        let Some(glance) =
            self.record.gates.workflow.as_ref().filter(|run| run.outcome.is_none() || run.asks)
        else {
            return Ok(());
        };
        let run = self.engine.run_record(&Caller::Person, self.project.id, glance.id).await?;
        let progress = Progress { question: None, ending: Some(ending), ..self.engine.replay(&run).await? };
        self.end_run(&run, &progress).await
    }

    async fn end_run(&mut self, run: &RunRecord, progress: &Progress) -> Result<()> {
        let (engine, workflow) = (self.engine, run.summary.glance.workflow.clone());
        let Some(Ending { outcome, reason, .. }) = progress.ending.clone() else { return Ok(()) };
        if self
            .record
            .gates
            .workflow
            .as_ref()
            .is_none_or(|it| it.id != run.id() || (it.outcome.is_some() && !it.asks))
        {
            return Ok(());
        }
        if outcome != Outcome::Stopped {
            let is_awaited =
                engine.lead(self.project.id).await?.is_some_and(|lead| lead.name == run.summary.started_by);
            let news = format!("has been through {workflow} (run {}): {}. {reason}", run.id(), word(outcome));
            self.tell_lead(&news, is_awaited).await?;
        }
        self.record.teamwork.is_unannounced &= outcome == Outcome::Passed;
        if self.record.state.is_handed_in() && outcome != Outcome::Stopped {
            self.renew_checks(&self.newest_revision().await?);
            // The run has had its say on them, and no owner need be woken.
            self.record.gates.checks.iter_mut().for_each(|checks| checks.is_reported = true);
        }
        self.note_by(
            SYSTEM,
            Happening::WorkflowEnded { run: run.id(), workflow: workflow.clone(), outcome, reason },
        );
        let progress = engine.marked(run, progress.clone()).await?;
        engine.write_ending(run, &progress);
        self.keep_progress((run.id(), &workflow), &progress, engine.store.begin().await?).await
    }

    /// Stores it with the task, whose latest run it is, and with what `tx` already holds.
    pub(super) async fn keep_progress(
        &mut self,
        (id, workflow): (RunId, &str),
        progress: &Progress,
        mut tx: Tx<'_>,
    ) -> Result<()> {
        let (ending, newest) = (progress.ending.as_ref(), self.newest_revision().await.ok());
        let passed = ending.and_then(|ending| ending.tree.clone().zip(ending.revision));
        let ended_on = passed.or(ending.and(newest.as_ref()).map(|it| (it.content.tree.clone(), it.number)));
        let (tree, revision) = ended_on.unzip();
        let glance = RunGlance {
            id,
            workflow: workflow.to_owned(),
            outcome: progress.outcome(),
            reason: ending.map(|ending| ending.reason.clone()),
            rounds: progress.rounds,
            stage: progress.stage().map(str::to_owned),
            asks: progress.question.is_some(),
            open: progress.standing(),
            found: Tally::of(&progress.findings),
            stale: tree.as_ref().zip(newest).is_some_and(|(tree, newest)| *tree != newest.content.tree),
            tree,
            revision,
        };
        tx.save_run(&glance, progress).await?;
        self.record.gates.workflow = Some(glance);
        self.commit(tx).await
    }
}

/// An error's message, to stand beside a workflow's own reasons.
fn sentence(message: &str) -> String {
    let (first, rest) = message.split_at(message.ceil_char_boundary(1));
    format!("{}{}.", first.to_uppercase(), rest.trim_end_matches('.'))
}
