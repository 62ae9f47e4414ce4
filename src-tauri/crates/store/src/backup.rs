//! Copies of the database that can take its place.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, SqliteConnection, query, query_scalar};

use crate::{Result, Store};

impl Store {
    /// A new board has nothing to back up.
    pub async fn is_new(&self) -> Result<bool> {
        Ok(query_scalar("SELECT NOT EXISTS (SELECT 1 FROM projects)").fetch_one(&self.readers).await?)
    }

    /// Writes a copy to `path`, which must not exist. No writer waits for it.
    pub async fn copy_to(&self, path: &Path) -> Result<()> {
        let copy = query("VACUUM INTO CAST(? AS TEXT)").bind(path.as_os_str().as_encoded_bytes());
        copy.execute(&self.readers).await?;

        // By the time that the copy is used, these are long over. To roll one back, or to merge again,
        // would undo later work.
        let mut copy = SqliteConnection::connect_with(&SqliteConnectOptions::new().filename(path)).await?;
        query("DELETE FROM intents").execute(&mut copy).await?;
        query(
            "UPDATE tasks SET gates = json_remove(gates, '$.merging') WHERE gates ->> 'merging' IS NOT NULL",
        )
        .execute(&mut copy)
        .await?;
        Ok(copy.close().await?)
    }
}

/// Whether the file is a board in which SQLite finds no damage.
pub async fn is_sound(path: &Path) -> bool {
    let check = async {
        let options = SqliteConnectOptions::new().filename(path).read_only(true);
        let mut copy = SqliteConnection::connect_with(&options).await?;
        let verdict: String = query_scalar("PRAGMA quick_check(1)").fetch_one(&mut copy).await?;
        query("SELECT count(*) FROM projects").execute(&mut copy).await?;
        copy.close().await?;
        Ok::<_, sqlx::Error>(verdict == "ok")
    };
    check.await.unwrap_or(false)
}
