//! Removes the folders, containers and pods on runners that are no longer needed.

use std::sync::Arc;
use std::time::Duration;

use muster_runner::Site;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use crate::exec::{host, runners};
use crate::live::sites::{Record, SiteState};
use crate::{Engine, Error, Result};

/// How long a task's site waits for its next turn. An idle pod holds its share of the cluster.
const LINGER: Duration = Duration::from_secs(5 * 60);
const RETRY: Duration = Duration::from_secs(10 * 60);
const LOOK_AGAIN: Duration = Duration::from_millis(500);
/// What a stopping engine can't remove in this time, the next one does.
const LAST_CHANCE: Duration = Duration::from_secs(8);

enum Chore {
    Disconnect,
    Remove,
}

/// Takes over what earlier engines have left. Only a host's folder is worth keeping, and only for an open task.
pub(super) async fn adopt(engine: &Engine) -> Result<()> {
    let records = engine.sites.records();
    if records.is_empty() {
        return Ok(());
    }
    let (found, under_way) = (host::probe(engine).await, engine.store.tasks_with_a_worktree().await?);
    for (name, Record { runner, kept_for }) in records {
        let kept_for =
            kept_for.filter(|key| runner.keeps_files() && under_way.iter().any(|it| it.key == *key));
        engine.sites.adopt(name, Record { runner, kept_for }, &found.host)?;
    }
    Ok(())
}

pub(super) async fn keep_tidy(engine: Arc<Engine>) {
    let mut chores = JoinSet::new();
    loop {
        let (due, look_again) = due_chores(&engine);
        for (site, chore) in due {
            chores.spawn(perform(engine.clone(), site, chore));
        }
        tokio::select! {
            () = engine.sites.changed.notified() => {}
            () = sleep(look_again.unwrap_or_default()), if look_again.is_some() => {}
            Some(_) = chores.join_next() => {}
            () = engine.stopping.cancelled() => break,
        }
    }
    let _ = timeout(LAST_CHANCE, chores.join_all()).await;
}

/// For an engine that is stopping, and whose work has ended.
pub(super) async fn leave_all(engine: &Engine) {
    let Some(engine) = engine.this.upgrade() else { return };
    let mut chores = JoinSet::new();
    for entry in engine.sites.table().values().filter(|entry| matches!(entry.state, SiteState::UsedAt(_))) {
        let is_kept = entry.kept_for.is_some() && entry.site.spec.runner.keeps_files();
        let chore = if is_kept { Chore::Disconnect } else { Chore::Remove };
        chores.spawn(perform(engine.clone(), entry.site.clone(), chore));
    }
    let _ = timeout(LAST_CHANCE, chores.join_all()).await;
}

/// Also returns when another may fall due just by waiting. A site counts as used during its chore.
fn due_chores(engine: &Engine) -> (Vec<(Arc<Site>, Chore)>, Option<Duration>) {
    let (mut due, mut look_again) = (Vec::new(), None);
    for entry in engine.sites.table().values_mut() {
        let is_kept = entry.kept_for.is_some();
        let chore = match entry.state {
            SiteState::Dormant if is_kept => continue,
            SiteState::UsedAt(_) if !entry.is_unused() => {
                entry.state = SiteState::UsedAt(Instant::now());
                None
            }
            _ if !entry.is_unused() => None,
            SiteState::RemovalFailedAt(then) if then.elapsed() < RETRY => {
                look_again = look_again.or(Some(RETRY));
                continue;
            }
            SiteState::UsedAt(then) if is_kept && then.elapsed() < LINGER => None,
            _ if is_kept && entry.site.spec.runner.keeps_files() => {
                entry.state = SiteState::Dormant;
                Some(Chore::Disconnect)
            }
            _ => Some(Chore::Remove),
        };
        look_again = Some(LOOK_AGAIN);
        due.extend(chore.map(|chore| (entry.site.clone(), chore)));
    }
    (due, look_again)
}

async fn perform(engine: Arc<Engine>, site: Arc<Site>, chore: Chore) {
    match chore {
        Chore::Disconnect => site.disconnect().await,
        Chore::Remove => match site.remove().await {
            Ok(()) => engine.sites.forget(site),
            Err(error) => {
                tracing::warn!(%error, site = site.spec.name, "could not remove a site from its runner");
                if matches!(
                    runners::find(&engine, &site.spec.runner.name).await,
                    Err(Error::UnknownRunner(_))
                ) {
                    // The person has given that machine up.
                    engine.sites.forget(site);
                } else if let Some(entry) = engine.sites.table().get_mut(&site.spec.name) {
                    entry.state = SiteState::RemovalFailedAt(Instant::now());
                }
            }
        },
    }
}
