//! Opening the database. One that this version can't use is left as it is, and one that it changes is copied first.

use std::path::Path;

use sqlx::migrate::Migrator;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{SqlitePool, query, query_scalar};
use tokio::sync::watch;

use crate::{Error, Result, Store};

const READERS: u32 = 3;

static MIGRATIONS: Migrator = sqlx::migrate!("../../../migrations");

impl Store {
    /// Creates and migrates it as needed.
    pub async fn open(path: &Path) -> Result<Self> {
        let options = SqliteConnectOptions::new()
            .filename(path)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full);
        // With no time-outs the pools keep no timer, and an idle engine never wakes.
        let pool = |size| {
            SqlitePoolOptions::new()
                .max_connections(size)
                .idle_timeout(None)
                .max_lifetime(None)
                .test_before_acquire(false)
        };
        let writer = pool(1).connect_with(options.clone()).await?;
        if let Err(error) = migrate(&writer, path).await {
            writer.close().await;
            return Err(error);
        }
        let readers = pool(READERS).connect_with(options.read_only(true)).await?;
        Ok(Self { writer, readers, commits: watch::Sender::new(()) })
    }
}

async fn migrate(database: &SqlitePool, path: &Path) -> Result<()> {
    let ours = MIGRATIONS.iter().map(|migration| migration.version).max();
    match version_of(database).await? {
        version if version > ours => return Err(Error::Newer),
        Some(version) if Some(version) < ours => {
            let backup = path.with_extension(format!("db.before-{}", version + 1));
            // An earlier attempt may have left a copy, perhaps a partial one. Nothing has changed since.
            let _ = std::fs::remove_file(&backup);
            query("VACUUM INTO CAST(? AS TEXT)")
                .bind(backup.as_os_str().as_encoded_bytes())
                .execute(database)
                .await?;
        }
        _ => {}
    }
    Ok(MIGRATIONS.run(database).await?)
}

/// `None` if it is new.
async fn version_of(database: &SqlitePool) -> Result<Option<i64>> {
    let is_migrated =
        query_scalar("SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = '_sqlx_migrations')");
    if !is_migrated.fetch_one(database).await? {
        return Ok(None);
    }
    Ok(query_scalar("SELECT max(version) FROM _sqlx_migrations").fetch_one(database).await?)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use muster_domain::{Explain, ProjectId};

    use super::*;

    async fn database_at(path: &Path, version: i64) -> SqlitePool {
        let options = SqliteConnectOptions::new()
            .filename(path)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal);
        let database = SqlitePool::connect_with(options).await.unwrap();
        MIGRATIONS.run_to(version, &database).await.unwrap();
        database
    }

    #[tokio::test]
    async fn an_older_database_is_copied_before_it_is_migrated() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("muster.db");
        database_at(&path, 1).await.close().await;
        let store = Store::open(&path).await.unwrap();
        assert!(store.runs(ProjectId(1), None).await.unwrap().is_empty());

        let copy = SqliteConnectOptions::new().filename(folder.path().join("muster.db.before-2"));
        assert_eq!(version_of(&SqlitePool::connect_with(copy).await.unwrap()).await.unwrap(), Some(1));
    }

    #[tokio::test]
    async fn a_newer_or_damaged_database_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let [newer, damaged] = ["newer.db", "damaged.db"].map(|name| folder.path().join(name));
        let database = database_at(&newer, 1).await;
        query("UPDATE _sqlx_migrations SET version = 9999").execute(&database).await.unwrap();
        database.close().await;
        fs::write(&damaged, [7; 8192]).unwrap();

        for (path, code) in [(newer, "newer_database"), (damaged, "damaged_database")] {
            let before = fs::read(&path).unwrap();
            assert_eq!(Store::open(&path).await.err().unwrap().code(), code);
            assert!(fs::read(&path).unwrap() == before, "{code}");
        }
    }
}
