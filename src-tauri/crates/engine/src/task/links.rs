//! Links between two tasks, one at a time.

use muster_api::{Task, TaskEdit};
use muster_domain::history::Happening;

use super::TaskAddress;
use crate::{Caller, Engine, Error, Result};

#[derive(Clone, Copy)]
pub enum Link {
    BlockedBy,
    Related,
}

impl Engine {
    /// Makes the link from `address` to `other`, or with `is_wanted` unset removes it.
    pub async fn link(
        &self,
        caller: &Caller,
        address: &TaskAddress,
        link: Link,
        other: &TaskAddress,
        is_wanted: bool,
    ) -> Result<Task> {
        let other = self.load(caller, other).await?.record;
        let mut task = self.lock(caller, address).await?;
        if other.key == task.record.key {
            return Err(Error::invalid("a task can't be linked to itself", "Name another."));
        }
        match link {
            Link::Related => {
                let mut tx = self.store.begin().await?;
                tx.set_related(task.record.key, other.key, is_wanted).await?;
                task.note(Happening::Edited);
                task.commit(tx).await?;
            }
            Link::BlockedBy => {
                caller.require_lead("change what a task waits for")?;
                let mut blockers = task.card(caller).await?.blocked_by;
                blockers.retain(|blocker| *blocker != other.number);
                blockers.extend(is_wanted.then_some(other.number));
                task.edit(TaskEdit { blocked_by: Some(blockers), ..TaskEdit::default() }).await?;
            }
        }
        task.card(caller).await
    }
}
