//! Teams.

use muster_api::{Member, Run};
use muster_domain::ProjectId;
use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, query, query_scalar};

use crate::columns::{Columns, word};
use crate::{Conversation, Result, Standing, Store, Tx};

/// Where a member reads the messages that are about no task of its own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Desk {
    pub standing: Standing,
    pub conversation: Option<Conversation>,
    pub turns: u32,
}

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
                instructions: row.try_get("instructions")?,
                permissions: row.word("permissions")?,
                max_tasks: row.try_get("max_tasks")?,
                reviews: row.try_get("reviews")?,
                run: row.json::<Desk>("desk")?.standing.run(Run::default()),
            })
        });
        Ok(members.fetch_all(&self.readers).await?)
    }

    /// Those of every project that are queued or running, by their members' names.
    pub async fn busy_desks(&self) -> Result<Vec<(ProjectId, String, Desk)>> {
        let busy = query("SELECT * FROM members WHERE desk ->> '$.standing.state' IN ('queued', 'running')");
        let busy = busy.try_map(|row: SqliteRow| {
            Ok((ProjectId(row.try_get("project")?), row.try_get("name")?, row.json("desk")?))
        });
        Ok(busy.fetch_all(&self.readers).await?)
    }
}

impl Tx<'_> {
    /// Returns the desk as `change` leaves it, if there is such a member.
    pub async fn change_desk(
        &mut self,
        project: ProjectId,
        name: &str,
        change: impl FnOnce(&mut Desk),
    ) -> Result<Option<Desk>> {
        let read = query_scalar("SELECT desk FROM members WHERE project = ? AND name = ?")
            .bind(project.0)
            .bind(name);
        let Some(Json(mut desk)) = read.fetch_optional(&mut *self.sql).await? else { return Ok(None) };
        change(&mut desk);
        let write = query("UPDATE members SET desk = ? WHERE project = ? AND name = ?");
        write.bind(Json(&desk)).bind(project.0).bind(name).execute(&mut *self.sql).await?;
        Ok(Some(desk))
    }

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
            "UPDATE members SET agent = ?, model = ?, effort = ?, role = ?, rubric = ?, permissions = ?,
                                instructions = ?, max_tasks = ?, reviews = ?
             WHERE project = ? AND name = ?",
        )
        .bind(&member.agent)
        .bind(&member.model)
        .bind(&member.effort)
        .bind(word(member.role))
        .bind(&member.rubric)
        .bind(word(member.permissions))
        .bind(&member.instructions)
        .bind(member.max_tasks)
        .bind(member.reviews)
        .bind(project.0)
        .bind(&member.name);
        update.execute(&mut *self.sql).await?;
        Ok(())
    }

    /// A later member of the same name inherits none of its rules or its mail.
    pub async fn remove_member(&mut self, project: ProjectId, name: &str) -> Result<()> {
        for change in [
            "DELETE FROM members WHERE project = ? AND name = ?",
            "DELETE FROM rules WHERE project = ? AND member = ?",
            "UPDATE messages SET delivery = 'none' WHERE project = ? AND recipient = ?",
            "UPDATE messages SET question = 0 WHERE project = ? AND sender = ?",
        ] {
            query(change).bind(project.0).bind(name).execute(&mut *self.sql).await?;
        }
        Ok(())
    }
}
