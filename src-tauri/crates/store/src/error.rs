//! What can go wrong with the database.

use muster_domain::Explain;
use sqlx::migrate::MigrateError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database was written by a newer version of Muster")]
    Newer,
    #[error("the database can't be brought up to date: {0}")]
    Migration(MigrateError),
    #[error("the database can't be used: {0}")]
    Sql(#[from] sqlx::Error),
}

impl From<MigrateError> for Error {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(_) => Self::Newer,
            other => Self::Migration(other),
        }
    }
}

impl Explain for Error {
    fn code(&self) -> &'static str {
        match self {
            Self::Newer => "newer_database",
            Self::Migration(_) | Self::Sql(_) => "database_failed",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Newer => "Update Muster, or set MUSTER_HOME to another folder.".to_owned(),
            Self::Migration(_) | Self::Sql(_) => {
                "Check that the data folder is writable and that its disk has room, and try again.".to_owned()
            }
        }
    }
}
