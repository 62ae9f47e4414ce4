//! An agent's log.

use std::path::PathBuf;

use muster_agent::LogFile;
use muster_api::{LogEntry, LogLine, LogPage, LogQuery, Push};
use muster_domain::{ProjectId, RunId, naming};
use tokio::task::block_in_place;

use crate::task::TaskHandle;
use crate::{Caller, Engine, Error, Result, TaskAddress};

/// One turn's place in it.
#[derive(Clone)]
pub(crate) struct Log {
    path: PathBuf,
    pub turn: u32,
    /// What tells clients that it has grown, and that the run has changed.
    grown: Push,
    pub changed: Push,
}

impl Log {
    /// A log that can't be written doesn't stop the agent.
    pub fn append(&self, engine: &Engine, entry: LogEntry) {
        match self.with_file(|file| file.append(&LogLine { at: muster_store::now(), turn: self.turn, entry }))
        {
            Ok(()) => engine.push(self.grown.clone()),
            Err(error) => tracing::warn!(%error, "could not write an agent's log"),
        }
    }

    pub fn size(&self) -> Result<u64> {
        self.with_file(LogFile::size)
    }

    fn page(&self, LogQuery { after, before, .. }: LogQuery) -> Result<LogPage> {
        self.with_file(|file| match after {
            Some(offset) => file.page_after(offset),
            None => file.page_before(before.unwrap_or(u64::MAX)),
        })
    }

    fn with_file<T>(&self, work: impl FnOnce(&LogFile) -> std::io::Result<T>) -> Result<T> {
        block_in_place(|| work(&LogFile::new(self.path.clone()))).map_err(Error::at(&self.path))
    }
}

impl Engine {
    pub async fn log(&self, caller: &Caller, address: &TaskAddress, mut query: LogQuery) -> Result<LogPage> {
        let task = self.load(caller, address).await?;
        if let Some(turn) = query.turn.filter(|_| query.reviewer.is_none()) {
            query.after = Some(self.store.log_offset(task.record.key, turn).await?.ok_or_else(|| {
                Error::invalid(format!("the task has had no turn {turn}"), "The timeline lists its turns.")
            })?);
        }
        match &query.reviewer {
            Some(name) => {
                // One who has left the team still has a log.
                let name = self
                    .member(task.project.id, name)
                    .await
                    .map_or_else(|_| naming::name(name), |it| Ok(it.name))?;
                task.review_log(&name, 0).page(query)
            }
            None => task.log(0).page(query),
        }
    }

    pub async fn desk_log(
        &self,
        caller: &Caller,
        project: ProjectId,
        name: &str,
        query: LogQuery,
    ) -> Result<LogPage> {
        caller.require_person("read a member's log")?;
        self.log_of_desk(project, &self.member(project, name).await?.name, 0).page(query)
    }

    pub async fn step_log(
        &self,
        caller: &Caller,
        project: ProjectId,
        (run, key): (RunId, &str),
        query: LogQuery,
    ) -> Result<LogPage> {
        caller.require_person("read a step's log")?;
        let record = self.run_record(caller, project, run).await?;
        if record.progress.steps.iter().all(|step| step.key != key) {
            return Err(Error::invalid(
                format!("the run has no step {key:?}"),
                "`muster workflow show` lists them.",
            ));
        }
        self.load_own(record.task).await?.step_log(run, key, 0).page(query)
    }

    pub(super) fn log_of_desk(&self, project: ProjectId, name: &str, turn: u32) -> Log {
        let path = self.home.agent_log(&format!("desk-{project}-{name}"));
        Log { path, turn, grown: Push::DeskLog { project }, changed: Push::Desk { project } }
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    pub(super) fn review_log(&self, reviewer: &str, turn: u32) -> Log {
        Log {
            path: self.engine.home.agent_log(&format!("{}-{reviewer}", self.record.uuid)),
            ..self.log(turn)
        }
    }

    pub(super) fn step_log(&self, run: RunId, key: &str, attempt: u32) -> Log {
        Log { path: self.engine.home.agent_log(&format!("run-{run}-{key}")), ..self.log(attempt) }
    }

    pub fn log(&self, turn: u32) -> Log {
        let (project, task) = (self.record.project, self.record.number);
        let path = self.engine.home.agent_log(&self.record.uuid);
        Log { path, turn, grown: Push::Log { project, task }, changed: Push::Run { project, task } }
    }
}
