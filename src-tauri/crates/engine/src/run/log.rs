//! A task's agent log.

use muster_agent::LogFile;
use muster_api::{LogEntry, LogLine, LogPage, LogQuery, Push};
use tokio::task::block_in_place;

use crate::task::TaskHandle;
use crate::{Caller, Engine, Error, Result, TaskAddress};

impl Engine {
    pub async fn log(&self, caller: &Caller, address: &TaskAddress, query: LogQuery) -> Result<LogPage> {
        let task = self.load(caller, address).await?;
        let after = match query.turn {
            Some(turn) => Some(self.store.log_offset(task.record.key, turn).await?.ok_or_else(|| {
                Error::invalid(format!("the task has had no turn {turn}"), "The timeline lists its turns.")
            })?),
            None => query.after,
        };
        task.with_log(|log| match after {
            Some(offset) => log.page_after(offset),
            None => log.page_before(query.before.unwrap_or(u64::MAX)),
        })
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    /// A log that can't be written doesn't stop the agent.
    pub(super) fn append_log(&self, turn: u32, entry: LogEntry) {
        match self.with_log(|log| log.append(&LogLine { at: muster_store::now(), turn, entry })) {
            Ok(()) => self.engine.push(Push::Log { project: self.record.project, task: self.record.number }),
            Err(error) => tracing::warn!(%error, "could not write an agent's log"),
        }
    }

    pub(super) fn with_log<T>(&self, work: impl FnOnce(&LogFile) -> std::io::Result<T>) -> Result<T> {
        let path = self.engine.home.agent_log(&self.record.uuid);
        block_in_place(|| work(&LogFile::new(path.clone()))).map_err(Error::at(path))
    }
}
