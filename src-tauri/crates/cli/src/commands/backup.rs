//! `muster backup`. It works on the data folder, since no engine starts with a damaged database.

use clap::Subcommand;
use muster_api::Problem;
use muster_engine::startup::backup::{self, Restored};
use muster_engine::{Error, Home};
use serde_json::json;

use crate::launch::stop_engine;
use crate::output::Output;
use crate::page::{Page, bold, dim, plain};
use crate::{Result, scope, view};

/// How many times to stop the engine, since an open window restarts it at once.
const ATTEMPTS: u32 = 5;

#[derive(Subcommand)]
pub enum Command {
    /// List the backups, newest first
    List,
    /// Stop the engine, and put a backup in the database's place; the replaced file is kept
    Restore {
        /// Its day, from `muster backup list`; by default the newest that is undamaged
        day: Option<String>,
    },
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        scope::require_person("use the backups")?;
        match self {
            Self::List => {
                let backups = backup::list(&Home::locate()?);
                let rows = backups
                    .iter()
                    .map(|it| [bold(&it.day), plain(view::time(it.taken_at)), plain(it.path.display())]);
                let page = Page::table(["DAY", "TAKEN", "FILE"], rows, "No backups yet.");
                output.show(&json!({ "backups": backups }), &page)
            }
            Self::Restore { day } => {
                let restored = restore_backup(day.as_deref())?;
                let taken = view::time(restored.backup.taken_at);
                let mut page = Page::of([plain(format!("The board is back as it was at {taken}."))]);
                if let Some(path) = &restored.replaced {
                    page.line([dim(format!("The database that it replaced is now {}", path.display()))]);
                }
                output.show(&restored, &page)
            }
        }
    }
}

pub fn restore_backup(day: Option<&str>) -> Result<Restored> {
    let home = Home::locate()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| {
        Problem::new(
            "system",
            format!("Muster can't read the backups: {error}"),
            "Remove the cause and try again.",
        )
    })?;
    // The copy is taken first, because an engine that stops renews today's backup.
    let chosen = runtime.block_on(backup::choose(&home, day))?;
    let copy = backup::copy_of(&home, &chosen)?;
    let mut attempts = 1;
    let lock = loop {
        stop_engine()?;
        match home.lock() {
            Err(Error::EngineRunning(_)) if attempts < ATTEMPTS => attempts += 1,
            outcome => break outcome?,
        }
    };
    Ok(Restored { replaced: backup::replace_database(&lock, copy)?, backup: chosen })
}
