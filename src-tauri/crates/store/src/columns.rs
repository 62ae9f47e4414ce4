//! Moves the other crates' types in and out of columns, by way of serde.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

pub(crate) trait Columns {
    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T>;

    /// A value that serde writes as a bare string: an enum's variant, or an id.
    fn word<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T>;

    fn optional_id<T>(&self, column: &str, id: fn(u32) -> T) -> sqlx::Result<Option<T>>;
}

impl Columns for SqliteRow {
    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        self.try_get::<Json<T>, _>(column).map(|json| json.0)
    }

    fn word<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        let word = serde_json::Value::String(self.try_get(column)?);
        T::deserialize(word).map_err(|error| sqlx::Error::Decode(error.into()))
    }

    fn optional_id<T>(&self, column: &str, id: fn(u32) -> T) -> sqlx::Result<Option<T>> {
        Ok(self.try_get::<Option<u32>, _>(column)?.map(id))
    }
}

/// The inverse of [`Columns::word`].
pub(crate) fn word(variant: impl Serialize) -> Option<String> {
    serde_json::to_value(variant).ok()?.as_str().map(str::to_owned)
}
