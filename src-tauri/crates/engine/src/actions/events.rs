//! What the engine pushes to a client: stored events in order, and hints that are not stored.

use std::collections::VecDeque;
use std::sync::Arc;

use muster_api::Push;
use muster_domain::ProjectId;
use muster_domain::actor::PERSON;
use muster_domain::history::Happening;
use tokio::sync::{broadcast, watch};

use crate::{Caller, Engine, Result};

pub struct Subscription {
    engine: Arc<Engine>,
    seq: i64,
    ready: VecDeque<Push>,
    commits: watch::Receiver<()>,
    hints: broadcast::Receiver<Push>,
}

/// Subscribes to the events after `after`, or without it to those from now on.
#[tracing::instrument(skip_all)]
pub async fn subscribe(engine: Arc<Engine>, caller: &Caller, after: Option<i64>) -> Result<Subscription> {
    caller.require_person("follow every project's events")?;
    let (mut commits, hints) = (engine.store.commits(), engine.pushes.subscribe());
    commits.mark_changed();
    let newest = engine.store.last_seq().await?;
    Ok(Subscription {
        engine,
        seq: after.map_or(newest, |after| after.min(newest)),
        ready: [Push::Hello { seq: newest }].into(),
        commits,
        hints,
    })
}

/// Records something that the person has done outside the database.
pub(super) async fn announce(engine: &Engine, project: Option<ProjectId>, what: Happening) -> Result<()> {
    let mut tx = engine.store.begin().await?;
    tx.record(project, None, PERSON, &what).await?;
    Ok(tx.commit().await?)
}

impl Subscription {
    /// `None` when the engine stops, or when the client has missed a hint and must read afresh.
    pub async fn next(&mut self) -> Option<Push> {
        loop {
            if let Some(push) = self.ready.pop_front() {
                return Some(push);
            }
            tokio::select! {
                () = self.engine.stopping.cancelled() => return None,
                hint = self.hints.recv() => return hint.ok(),
                _ = self.commits.changed() => self.read_page().await.ok()?,
            }
        }
    }

    async fn read_page(&mut self) -> Result<()> {
        let events = self.engine.store.events_after(self.seq).await?;
        if let Some(last) = events.last() {
            self.seq = last.seq;
            // There may be another page.
            self.commits.mark_changed();
        }
        self.ready.extend(events.into_iter().map(|event| Push::Event { event }));
        Ok(())
    }
}
