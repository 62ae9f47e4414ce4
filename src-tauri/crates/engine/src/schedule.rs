//! Keeps the work that is under way equal to what the database asks for.
//!
//! Nothing else starts or cancels a setup, a run of checks or a merge: they are asked for, and called off,
//! by saving a task. So a restart loses no wake-up.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use muster_api::{Push, Task};
use muster_domain::ProjectId;
use muster_store::{TaskKey, TaskRecord};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::{Caller, Engine, Result, TaskAddress};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Chore {
    Setup(TaskKey),
    /// With the id of the request, here and for a merge.
    Checks(TaskKey, u32),
    Merge(TaskKey, u32),
    FollowPullRequest(TaskKey),
}

pub(crate) async fn run(engine: Arc<Engine>) {
    let mut commits = engine.store.commits();
    let (mut under_way, mut endings) = (HashMap::<Chore, CancellationToken>::new(), JoinSet::new());
    while !engine.stopping.is_cancelled() {
        let mut alarm = None;
        match engine.store.due_tasks().await {
            Ok(due) => {
                let now = muster_store::now();
                due.iter()
                    .filter(|record| record.is_ready_to_run(now))
                    .for_each(|record| engine.launch(record));
                let pauses =
                    due.iter().filter_map(|record| u64::try_from(record.assignment.resume_at? - now).ok());
                alarm = pauses.filter(|pause| *pause > 0).min().map(Duration::from_millis);

                let wanted = chores(&due, &under_way);
                under_way.iter().filter(|(chore, _)| !wanted.contains(chore)).for_each(|(_, it)| it.cancel());
                for chore in wanted {
                    under_way.entry(chore).or_insert_with(|| {
                        let cancel = engine.stopping.child_token();
                        let work = engine.detach(perform(engine.clone(), chore, cancel.clone()));
                        endings.spawn(async move { work.await.map(|()| chore) });
                        cancel
                    });
                }
            }
            Err(error) => tracing::error!(%error, "could not read the queue"),
        }
        tokio::select! {
            _ = commits.changed() => {}
            Some(Ok(Ok(chore))) = endings.join_next() => drop(under_way.remove(&chore)),
            () = tokio::time::sleep(alarm.unwrap_or_default()), if alarm.is_some() => {}
            () = engine.runs.one_ended() => {}
            () = engine.stopping.cancelled() => {}
        }
    }
}

fn chores(due: &[TaskRecord], under_way: &HashMap<Chore, CancellationToken>) -> HashSet<Chore> {
    let mut chores = HashSet::new();
    let mut queues = HashMap::<ProjectId, Vec<_>>::new();
    for TaskRecord { key, project, gates, .. } in due {
        chores.extend(gates.is_setting_up().then_some(Chore::Setup(*key)));
        chores.extend(
            gates.checks.as_ref().filter(|_| gates.is_checking()).map(|run| Chore::Checks(*key, run.id)),
        );
        chores.extend(gates.open_pull_request().map(|_| Chore::FollowPullRequest(*key)));
        if let Some(request) = &gates.merging {
            let merge = Chore::Merge(*key, request.id);
            let has_begun = under_way.contains_key(&merge);
            // The task's own checks go first, since the merge may be of the same tree.
            if has_begun || !gates.is_checking() || request.overridden.is_some() {
                queues.entry(*project).or_default().push(((!has_begun, request.queued_at, *key), merge));
            }
        }
    }
    let heads = queues.into_values().filter_map(|queue| queue.into_iter().min_by_key(|(place, _)| *place));
    chores.extend(heads.map(|(_, merge)| merge));
    chores
}

async fn perform(engine: Arc<Engine>, chore: Chore, cancel: CancellationToken) {
    let outcome = match chore {
        Chore::Setup(task) => engine.set_up(task, &cancel).await,
        Chore::Checks(task, run) => engine.check(task, run, &cancel).await,
        Chore::Merge(task, request) => engine.carry_out_merge(task, request, &cancel).await,
        Chore::FollowPullRequest(task) => engine.follow_pull_request(task, &cancel).await,
    };
    if let Err(error) = outcome {
        tracing::error!(?chore, %error, "could not record a result");
        // It may still be asked for, and trying again at once would only fail again.
        cancel.cancelled().await;
    }
}

impl Engine {
    /// The task, once nothing is under way for it, or its agent needs the person.
    pub async fn wait(&self, caller: &Caller, address: &TaskAddress) -> Result<Task> {
        let (mut commits, mut pushes) = (self.store.commits(), self.pushes.subscribe());
        loop {
            let task = self.load(caller, address).await?;
            let card = task.card(caller).await?;
            let is_busy = card.run.state.is_busy() || task.record.gates.is_busy();
            let needs_the_person = !card.run.permissions.is_empty() || card.run.silent_since.is_some();
            if !is_busy || needs_the_person || self.stopping.is_cancelled() {
                return Ok(card);
            }
            let own = Push::Run { project: card.project, task: card.id };
            tokio::select! {
                _ = commits.changed() => {}
                () = async { while pushes.recv().await.is_ok_and(|push| push != own) {} } => {}
                () = self.stopping.cancelled() => {}
            }
        }
    }
}
