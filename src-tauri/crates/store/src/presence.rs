//! When the person was last at the board.

use muster_domain::digest::Presence;
use sqlx::{query, query_as};

use crate::{Result, Store, Tx};

impl Store {
    pub async fn presence(&self) -> Result<Presence> {
        Ok(query_as("SELECT * FROM presence").fetch_one(&self.readers).await?)
    }
}

impl Tx<'_> {
    pub async fn save_presence(
        &mut self,
        Presence { seen_at, left_at, returned_at }: Presence,
    ) -> Result<()> {
        let update = query("UPDATE presence SET seen_at = ?, left_at = ?, returned_at = ?");
        update.bind(seen_at).bind(left_at).bind(returned_at).execute(&mut *self.sql).await?;
        Ok(())
    }
}
