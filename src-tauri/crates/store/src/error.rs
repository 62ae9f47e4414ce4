//! What can go wrong with the database.

use muster_domain::Explain;
use sqlx::migrate::MigrateError;

/// SQLITE_CORRUPT and SQLITE_NOTADB.
const DAMAGE: [u32; 2] = [11, 26];

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database was written by a newer version of Muster")]
    Newer,
    #[error("the database is damaged: {}", cause(.0))]
    Damaged(sqlx::Error),
    #[error("the database can't be brought up to date: {0}")]
    Migration(#[from] MigrateError),
    #[error("the database can't be used: {}", cause(.0))]
    Sql(sqlx::Error),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let code = error.as_database_error().and_then(|error| error.code()?.parse::<u32>().ok());
        // The higher bits only say more about the same.
        if code.is_some_and(|code| DAMAGE.contains(&(code & 0xff))) {
            Self::Damaged(error)
        } else {
            Self::Sql(error)
        }
    }
}

impl Explain for Error {
    fn code(&self) -> &'static str {
        match self {
            Self::Newer => "newer_database",
            Self::Damaged(_) => "damaged_database",
            Self::Migration(_) | Self::Sql(_) => "database_failed",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Newer => "Update Muster, or set MUSTER_HOME to another folder.",
            Self::Damaged(_) => {
                "Run `muster backup restore` to go back to the newest backup. Worktrees and commits are unharmed."
            }
            Self::Migration(_) | Self::Sql(_) => {
                "Check that the data folder is writable and that its disk has room, and try again."
            }
        }
        .to_owned()
    }
}

fn cause(error: &sqlx::Error) -> String {
    error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().to_owned())
}
