//! The board in SQLite.
//!
//! [`Store`] reads, on a few connections. [`Tx`] writes, on the only one that may, so writers queue
//! here and never meet a locked database. This crate decides nothing about tasks, and knows nothing of git.

mod agents;
mod attachments;
mod attempts;
mod backup;
mod board;
mod budgets;
mod comments;
mod error;
mod events;
mod evidence;
mod forge;
mod goals;
mod intents;
mod jobs;
mod line_decisions;
mod links;
mod members;
mod messages;
mod opening;
mod presence;
mod projects;
mod prompts;
mod pruning;
mod revisions;
mod runners;
mod runs;
mod sections;
mod spending;
mod steps;
mod target_checks;
mod task_json;
mod task_row;
mod tasks;
mod tours;
mod waivers;

use std::time::{SystemTime, UNIX_EPOCH};

use muster_domain::Timestamp;
use muster_domain::task::TaskKey;
use sqlx::{Sqlite, SqlitePool, Transaction};
use tokio::sync::watch;

pub use self::agents::{CustomAgent, Installed};
pub use self::attachments::AttachmentRecord;
pub use self::backup::is_sound;
pub use self::board::Searchable;
pub use self::comments::CommentRecord;
pub use self::error::{Error, Result};
pub use self::goals::GoalWithTasks;
pub use self::intents::Intent;
pub use self::jobs::JobOwner;
pub use self::line_decisions::LineRejection;
pub use self::links::Dependency;
pub use self::members::Desk;
pub use self::messages::{Delivery, Letter, OutgoingMessage};
pub use self::prompts::Prompt;
pub use self::pruning::{LogOwner, PruningTimes};
pub use self::runs::{Casting, DismissalRecord, Player, RunRecord};
pub use self::sections::SectionHead;
pub use self::spending::{Report, SpendId};
pub use self::steps::{UndoEffect, UndoStep, UndoStepId};
pub use self::target_checks::TargetCheckRecord;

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
