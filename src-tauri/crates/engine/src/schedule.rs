//! Keeps the work that is under way equal to what the database asks for.
//!
//! Nothing else starts an agent, a setup, a run of checks or a merge: they are asked for, and called off,
//! by saving a task or a message. So a restart loses no wake-up.

mod admission;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use muster_domain::ProjectId;
use muster_store::{TaskKey, TaskRecord};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::{Engine, Result};

/// Between two passes, so that a burst of commits is not slowed by a pass for each.
const REST: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Chore {
    Start(TaskKey),
    Setup(TaskKey),
    /// With the id of the request, here and for a merge.
    Checks(TaskKey, u32),
    AnnounceCompletion(TaskKey),
    Merge(TaskKey, u32),
    FollowPullRequest(TaskKey),
}

impl Chore {
    fn task(self) -> TaskKey {
        let (Self::Start(task)
        | Self::Setup(task)
        | Self::Checks(task, _)
        | Self::AnnounceCompletion(task)
        | Self::Merge(task, _)
        | Self::FollowPullRequest(task)) = self;
        task
    }
}

#[derive(Default)]
struct Chores {
    under_way: HashMap<Chore, CancellationToken>,
    endings: JoinSet<Option<Chore>>,
}

pub(crate) async fn run(engine: Arc<Engine>) {
    let (mut commits, mut chores) = (engine.store.commits(), Chores::default());
    while !engine.stopping.is_cancelled() {
        let alarm = pass(&engine, &mut chores).await.unwrap_or_else(|error| {
            tracing::error!(%error, "could not read what is due");
            None
        });
        sleep(REST).await;
        tokio::select! {
            _ = commits.changed() => {}
            Some(Ok(Some(chore))) = chores.endings.join_next() => drop(chores.under_way.remove(&chore)),
            () = sleep(alarm.unwrap_or_default()), if alarm.is_some() => {}
            () = engine.runs.room_made() => {}
            () = engine.stopping.cancelled() => {}
        }
    }
}

/// Returns how long it is until a rate limit ends.
async fn pass(engine: &Arc<Engine>, Chores { under_way, endings }: &mut Chores) -> Result<Option<Duration>> {
    for goal in engine.store.finished_goals().await? {
        engine.finish_goal(&goal).await?;
    }
    let due = engine.store.due_tasks().await?;
    let alarm = engine.launch_what_fits(&due).await?;

    let mut wanted = chores(&due, under_way);
    wanted.extend(engine.tasks_to_start(&due).await?.into_iter().map(Chore::Start));
    under_way.iter().filter(|(chore, _)| !wanted.contains(chore)).for_each(|(_, it)| it.cancel());
    for chore in wanted {
        under_way.entry(chore).or_insert_with(|| {
            let cancel = engine.stopping.child_token();
            let work = engine.detach(perform(engine.clone(), chore, cancel.clone()));
            endings.spawn(async move { work.await.ok().map(|()| chore) });
            cancel
        });
    }
    Ok(alarm)
}

fn chores(due: &[TaskRecord], under_way: &HashMap<Chore, CancellationToken>) -> HashSet<Chore> {
    let mut chores = HashSet::new();
    let mut queues = HashMap::<ProjectId, Vec<_>>::new();
    for record @ TaskRecord { key, project, gates, teamwork, .. } in due {
        chores.extend(gates.is_setting_up().then_some(Chore::Setup(*key)));
        chores.extend(
            gates.checks.as_ref().filter(|_| gates.is_checking()).map(|run| Chore::Checks(*key, run.id)),
        );
        chores.extend(
            (teamwork.is_unannounced && record.is_settled()).then_some(Chore::AnnounceCompletion(*key)),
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
        Chore::Start(task) => engine.start_when_ready(task).await,
        Chore::AnnounceCompletion(task) => engine.announce_completion(task).await,
        Chore::Setup(task) => engine.set_up(task, &cancel).await,
        Chore::Checks(task, run) => engine.check(task, run, &cancel).await,
        Chore::Merge(task, request) => engine.carry_out_merge(task, request, &cancel).await,
        Chore::FollowPullRequest(task) => engine.follow_pull_request(task, &cancel).await,
    };
    if let Err(error) = outcome {
        tracing::error!(?chore, %error, "could not record a result");
        engine.recover_chore(chore.task(), &cancel).await;
    }
}
