//! Teams.

use muster_api::Member;
use muster_domain::ProjectId;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query};

use crate::columns::{Columns, word};
use crate::{Result, Store, Tx};

impl Store {
    /// In the order they joined.
    pub async fn members(&self, project: ProjectId) -> Result<Vec<Member>> {
        let members = query("SELECT * FROM members WHERE project = ? ORDER BY rowid").bind(project.0);
        let members = members.try_map(|row: SqliteRow| {
            Ok(Member {
                name: row.try_get("name")?,
                agent: row.try_get("agent")?,
                model: row.try_get("model")?,
                effort: row.try_get("effort")?,
                role: row.word("role")?,
                rubric: row.try_get("rubric")?,
                permissions: row.word("permissions")?,
            })
        });
        Ok(members.fetch_all(&self.readers).await?)
    }
}

impl Tx<'_> {
    /// Says whether the name was free.
    pub async fn add_member(&mut self, project: ProjectId, member: &Member) -> Result<bool> {
        let insert =
            query("INSERT OR IGNORE INTO members (project, name, agent, role) VALUES (?, ?, '', '')");
        let is_new =
            insert.bind(project.0).bind(&member.name).execute(&mut *self.sql).await?.rows_affected() == 1;
        if is_new {
            self.save_member(project, member).await?;
        }
        Ok(is_new)
    }

    pub async fn save_member(&mut self, project: ProjectId, member: &Member) -> Result<()> {
        let update = query(
            "UPDATE members SET agent = ?, model = ?, effort = ?, role = ?, rubric = ?, permissions = ?
             WHERE project = ? AND name = ?",
        )
        .bind(&member.agent)
        .bind(&member.model)
        .bind(&member.effort)
        .bind(word(member.role))
        .bind(&member.rubric)
        .bind(word(member.permissions))
        .bind(project.0)
        .bind(&member.name);
        update.execute(&mut *self.sql).await?;
        Ok(())
    }

    /// A later member of the same name inherits none of its rules.
    pub async fn remove_member(&mut self, project: ProjectId, name: &str) -> Result<()> {
        for delete in [
            "DELETE FROM members WHERE project = ? AND name = ?",
            "DELETE FROM rules WHERE project = ? AND member = ?",
        ] {
            query(delete).bind(project.0).bind(name).execute(&mut *self.sql).await?;
        }
        Ok(())
    }
}
