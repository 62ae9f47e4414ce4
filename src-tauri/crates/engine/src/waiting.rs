//! Answers that are held back until there is something to tell.

use muster_api::{Push, Task};

use crate::{Caller, Engine, Result, TaskAddress};

impl Engine {
    /// The task, once nothing is under way for it, or its agent needs the person.
    pub async fn wait(&self, caller: &Caller, address: &TaskAddress) -> Result<Task> {
        loop {
            let changes = self.changes();
            let task = self.load(caller, address).await?;
            let card = task.card(caller).await?;
            let is_starting = card.starts_itself && card.waiting_for.is_empty();
            if !(task.record.is_busy() || is_starting)
                || card.run.needs_the_person()
                || self.stopping.is_cancelled()
            {
                return Ok(card);
            }
            changes.await;
        }
    }

    /// Ends at the first commit or change to a run from now on, or when the engine stops.
    pub(crate) fn changes(&self) -> impl Future<Output = ()> {
        let (mut commits, mut pushes) = (self.store.commits(), self.pushes.subscribe());
        async move {
            let of_a_run = async {
                while pushes.recv().await.is_ok_and(|it| !matches!(it, Push::Run { .. } | Push::Desk { .. }))
                {
                }
            };
            tokio::select! {
                _ = commits.changed() => {}
                () = of_a_run => {}
                () = self.stopping.cancelled() => {}
            }
        }
    }
}
