//! Daily backups of the database, and restoring one.
//!
//! There is one file for each day of use. It is renewed when the board changes and when the engine stops, and
//! never on a timer, so an idle engine doesn't wake for it.

use std::fs;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};
use muster_api::Problem;
use muster_store::Store;
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::base::home::free_path;
use crate::{Engine, Error, Home, HomeLock, Result};

const DAYS_KEPT: usize = 5;
/// A change renews a backup that is older than this.
const FRESH_FOR: Duration = Duration::from_secs(60 * 60);
/// A database in WAL mode is these files.
const SUFFIXES: [&str; 3] = ["-wal", "-shm", ""];
const DAMAGED: &str = "damaged_database";

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    /// As `2026-01-31`.
    pub day: String,
    pub path: PathBuf,
    pub taken_at: muster_api::Timestamp,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Restored {
    pub backup: Backup,
    /// Where the database that it replaced is now.
    pub replaced: Option<PathBuf>,
}

/// Newest first.
pub fn list(home: &Home) -> Vec<Backup> {
    let backup = |entry: fs::DirEntry| {
        let day: Date =
            entry.file_name().to_str()?.strip_prefix("muster-")?.strip_suffix(".db")?.parse().ok()?;
        let taken = Timestamp::try_from(entry.metadata().ok()?.modified().ok()?).ok()?;
        Some(Backup { day: day.to_string(), path: entry.path(), taken_at: taken.as_millisecond() })
    };
    let mut backups: Vec<_> =
        fs::read_dir(home.backups()).into_iter().flatten().flatten().filter_map(backup).collect();
    backups.sort_by(|a, b| b.day.cmp(&a.day));
    backups
}

/// The undamaged backup of `day`, or without a day the newest undamaged one.
pub async fn choose(home: &Home, day: Option<&str>) -> Result<Backup> {
    for backup in list(home).into_iter().filter(|backup| day.is_none_or(|day| day == backup.day)) {
        if muster_store::is_sound(&backup.path).await {
            return Ok(backup);
        }
    }
    let of_day = day.map(|day| format!(" of {day:?}")).unwrap_or_default();
    Err(Error::Recorded(Problem::new(
        "no_backup",
        format!("there is no undamaged backup{of_day}"),
        "`muster backup list` shows the backups. Without one, `sqlite3 muster.db .recover` may save the board.",
    )))
}

/// Copies the backup to a temporary file beside the database.
pub fn copy_of(home: &Home, backup: &Backup) -> Result<NamedTempFile> {
    let copy = || {
        let copy = NamedTempFile::new_in(home.root())?;
        fs::copy(&backup.path, &copy)?;
        copy.as_file().sync_all().map(|()| copy)
    };
    copy().map_err(Error::at(home.root()))
}

/// Puts `copy` in the database's place, and returns where the old database was moved to.
pub fn replace_database(lock: &HomeLock, copy: NamedTempFile) -> Result<Option<PathBuf>> {
    let database = lock.home().database();
    let aside = free_path(&database.with_added_extension("replaced"));
    for suffix in SUFFIXES {
        let [from, to] = [&database, &aside].map(|path| with_suffix(path, suffix));
        if from.exists() {
            fs::rename(&from, to).map_err(Error::at(from))?;
        }
    }
    copy.persist(&database).map_err(|failure| Error::at(&database)(failure.error))?;
    Ok(aside.exists().then_some(aside))
}

pub(super) async fn open_store(home: &Home) -> Result<Store> {
    let database = home.database();
    if let Some(newest) = list(home).first() {
        match database.metadata() {
            // SQLite would treat an empty file as a new database.
            Ok(file) if file.len() == 0 => return Err(offer("the database is damaged: it is empty", home)),
            Ok(_) => {}
            // The database is missing. Keep a copy of the newest backup, since the new board's will replace it.
            Err(_) => {
                let kept = free_path(&database.with_added_extension(format!("of-{}", newest.day)));
                fs::copy(&newest.path, &kept).map_err(Error::at(kept))?;
            }
        }
    }
    Store::open(&database).await.map_err(|error| with_offer(error.into(), home))
}

/// Names the newest backup, if `error` is that the database is damaged.
pub(super) fn with_offer(error: Error, home: &Home) -> Error {
    match error {
        Error::Store(muster_store::Error::Damaged(_)) => offer(&error.to_string(), home),
        other => other,
    }
}

fn offer(message: &str, home: &Home) -> Error {
    let hint = match list(home).first() {
        Some(Backup { taken_at, .. }) => {
            let taken =
                Timestamp::from_millisecond(*taken_at).unwrap_or_default().to_zoned(TimeZone::system());
            format!(
                "The newest backup is of {}. `muster backup restore` goes back to it, and keeps the damaged file. \
                 Worktrees and commits are unharmed.",
                taken.strftime("%Y-%m-%d %H:%M")
            )
        }
        None => format!(
            "There is no backup. Replace {} with what `sqlite3 muster.db .recover` saves, or move it away to \
             begin a new board. Worktrees and commits are unharmed.",
            home.database().display()
        ),
    };
    Error::Recorded(Problem::new(DAMAGED, message, hint))
}

/// Renews the backup as the board changes, until the engine stops. A failed one is not retried at every change.
pub(super) async fn keep_up(engine: Arc<Engine>) {
    let mut commits = engine.store.commits();
    let mut last_tried = list(&engine.home).first().and_then(|it| it.path.metadata().ok()?.modified().ok());
    loop {
        let is_fresh = last_tried.is_some_and(|time| time.elapsed().is_ok_and(|age| age < FRESH_FOR));
        if !is_fresh && take(&engine).await {
            last_tried = Some(SystemTime::now());
        }
        if engine.stopping.run_until_cancelled(commits.changed()).await.is_none() {
            return;
        }
    }
}

/// Takes a backup, and returns whether there was a board to back up. A failure is logged, and leaves earlier ones.
pub(super) async fn take(engine: &Engine) -> bool {
    if engine.store.is_new().await.unwrap_or(false) {
        return false;
    }
    let draft = engine.home.backups().join("draft");
    if let Err(error) = write(engine, &draft).await {
        tracing::warn!(%error, "could not back the database up");
        let _ = fs::remove_file(draft);
    }
    true
}

async fn write(engine: &Engine, draft: &Path) -> Result<()> {
    let folder = engine.home.backups();
    fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
    // An engine that was killed may have left these.
    for suffix in ["", "-journal"] {
        let _ = fs::remove_file(with_suffix(draft, suffix));
    }
    engine.store.copy_to(draft).await?;
    if !muster_store::is_sound(draft).await {
        return Err(offer("the database is damaged", &engine.home));
    }
    let today = folder.join(format!("muster-{}.db", Zoned::now().date()));
    File::open(draft)
        .and_then(|it| it.sync_all())
        .and_then(|()| fs::rename(draft, &today))
        .map_err(Error::at(&today))?;
    for old in list(&engine.home).iter().filter(|it| it.path != today).skip(DAYS_KEPT - 1) {
        fs::remove_file(&old.path).map_err(Error::at(&old.path))?;
    }
    Ok(())
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
