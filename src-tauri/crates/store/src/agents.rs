//! The agents that the person has added, and what the person always allows.

use std::path::PathBuf;

use muster_api::PermissionRule;
use muster_domain::ProjectId;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, query};

use crate::columns::Columns;
use crate::{Result, Store, Tx};

pub struct CustomAgent {
    pub name: String,
    pub command: Vec<String>,
    pub sandbox: bool,
    pub writable: Vec<PathBuf>,
}

impl Store {
    pub async fn custom_agents(&self) -> Result<Vec<CustomAgent>> {
        let agents = query("SELECT * FROM agents ORDER BY name").try_map(|row: SqliteRow| {
            Ok(CustomAgent {
                name: row.try_get("name")?,
                command: row.json("command")?,
                sandbox: row.try_get("sandbox")?,
                writable: row.json("writable")?,
            })
        });
        Ok(agents.fetch_all(&self.readers).await?)
    }

    pub async fn rules(&self, project: ProjectId) -> Result<Vec<PermissionRule>> {
        let rules = query("SELECT * FROM rules WHERE project = ? ORDER BY member, id").bind(project.0);
        let rules = rules.try_map(|row: SqliteRow| {
            Ok(PermissionRule {
                id: row.try_get("id")?,
                member: row.try_get("member")?,
                rule: row.try_get("rule")?,
            })
        });
        Ok(rules.fetch_all(&self.readers).await?)
    }
}

impl Tx<'_> {
    /// Replaces an agent of the same name.
    pub async fn put_agent(&mut self, agent: &CustomAgent) -> Result<()> {
        let put = query("REPLACE INTO agents (name, command, sandbox, writable) VALUES (?, ?, ?, ?)");
        let put =
            put.bind(&agent.name).bind(Json(&agent.command)).bind(agent.sandbox).bind(Json(&agent.writable));
        put.execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn remove_agent(&mut self, name: &str) -> Result<()> {
        query("DELETE FROM agents WHERE name = ?").bind(name).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn add_rule(&mut self, project: ProjectId, member: &str, rule: &str) -> Result<()> {
        let insert = query("INSERT OR IGNORE INTO rules (project, member, rule) VALUES (?, ?, ?)");
        insert.bind(project.0).bind(member).bind(rule).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Says whether there was one.
    pub async fn remove_rule(&mut self, project: ProjectId, id: u32) -> Result<bool> {
        let delete = query("DELETE FROM rules WHERE project = ? AND id = ?").bind(project.0).bind(id);
        Ok(delete.execute(&mut *self.sql).await?.rows_affected() == 1)
    }
}
