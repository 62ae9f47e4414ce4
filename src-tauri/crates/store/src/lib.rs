//! The board in SQLite.
//!
//! [`Store`] reads, on a few connections. [`Tx`] writes, on the only one that may, so writers queue
//! here and never meet a locked database. This crate decides nothing about tasks, and knows nothing of git.

mod agents;
mod attachments;
mod board;
mod columns;
mod comments;
mod error;
mod events;
mod gates;
mod goals;
mod intents;
mod jobs;
mod links;
mod members;
mod messages;
mod opening;
mod projects;
mod prompts;
mod revisions;
mod runs;
mod spending;
mod steps;
mod tasks;
mod teamwork;

use std::time::{SystemTime, UNIX_EPOCH};

use muster_api::Timestamp;
use sqlx::{Sqlite, SqlitePool, Transaction};
use tokio::sync::watch;

pub use self::agents::CustomAgent;
pub use self::attachments::AttachmentRecord;
pub use self::board::Hit;
pub use self::comments::CommentRecord;
pub use self::error::{Error, Result};
pub use self::gates::{CheckRun, Gates, MergeRequest, Proposal};
pub use self::intents::Intent;
pub use self::links::Dependency;
pub use self::members::Desk;
pub use self::messages::{Delivery, Letter};
pub use self::prompts::Prompt;
pub use self::revisions::RevisionRecord;
pub use self::runs::{Casting, FindingMark, Player, RunRecord};
pub use self::spending::{Report, SpendId};
pub use self::steps::{Effect, Step, StepId};
pub use self::tasks::{Assignment, Conversation, Location, TaskKey, TaskRecord, Workspace};
pub use self::teamwork::{ReviewRun, Standing, Teamwork};

pub struct Store {
    writer: SqlitePool,
    readers: SqlitePool,
    commits: watch::Sender<()>,
}

/// Dropping it without [`Tx::commit`] changes nothing.
pub struct Tx<'s> {
    sql: Transaction<'static, Sqlite>,
    store: &'s Store,
}

impl Store {
    pub async fn begin(&self) -> Result<Tx<'_>> {
        Ok(Tx { sql: self.writer.begin().await?, store: self })
    }

    /// Changes after every commit.
    pub fn commits(&self) -> watch::Receiver<()> {
        self.commits.subscribe()
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

impl Tx<'_> {
    pub async fn commit(self) -> Result<()> {
        self.sql.commit().await?;
        self.store.commits.send_replace(());
        Ok(())
    }
}

pub fn now() -> Timestamp {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as Timestamp)
}
