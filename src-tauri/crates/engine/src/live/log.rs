//! Writes and reads an agent's log.

use std::path::PathBuf;

use muster_agent::LogFile;
use muster_api::{LogEntry, LogLine, LogPage, LogQuery, Push};
use tokio::sync::broadcast;
use tokio::task::block_in_place;

use crate::base::tool_titles;
use crate::{Error, Result};

/// A handle on an agent's log, for one turn.
#[derive(Clone)]
pub(crate) struct Log {
    path: PathBuf,
    pub turn: u32,
    /// The push that tells clients that the log has grown. `changed` tells them that the turn has changed.
    grown: Push,
    pub changed: Push,
    pushes: broadcast::Sender<Push>,
}

impl Log {
    pub fn new(
        path: PathBuf,
        turn: u32,
        grown: Push,
        changed: Push,
        pushes: broadcast::Sender<Push>,
    ) -> Self {
        Self { path, turn, grown, changed, pushes }
    }

    /// A log that can't be written doesn't stop the agent.
    pub fn append(&self, entry: LogEntry) {
        match self.with_file(|file| file.append(&LogLine { at: muster_store::now(), turn: self.turn, entry }))
        {
            // Sending fails only when nobody is listening.
            Ok(()) => drop(self.pushes.send(self.grown.clone())),
            Err(error) => tracing::warn!(%error, "could not write an agent's log"),
        }
    }

    pub fn size(&self) -> Result<u64> {
        self.with_file(LogFile::size)
    }

    pub fn page(&self, LogQuery { after, before, .. }: LogQuery) -> Result<LogPage> {
        let mut page = self.with_file(|file| match after {
            Some(offset) => file.page_after(offset),
            None => file.page_before(before.unwrap_or(u64::MAX)),
        })?;
        for line in &mut page.lines {
            if let LogEntry::Tool { call } = &mut line.entry {
                call.title = tool_titles::in_plain_words(&call.title);
            }
        }
        Ok(page)
    }

    fn with_file<T>(&self, work: impl FnOnce(&LogFile) -> std::io::Result<T>) -> Result<T> {
        block_in_place(|| work(&LogFile::new(self.path.clone()))).map_err(Error::at(&self.path))
    }
}
