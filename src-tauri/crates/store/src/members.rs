//! Teams.

use muster_api::{Member, TurnView};
use muster_domain::ProjectId;
use muster_domain::task::{Conversation, TurnStatus};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{FromRow, query, query_as, query_scalar};

use crate::{Result, Store, Tx};

/// Where a member reads the messages that are about no task of its own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Desk {
    #[serde(rename = "standing")]
    pub status: TurnStatus,
    pub conversation: Option<Conversation>,
    pub turns: u32,
}

impl Store {
    /// In the order they joined.
    pub async fn members(&self, project: ProjectId) -> Result<Vec<Member>> {
        #[derive(FromRow)]
        struct Row {
            #[sqlx(flatten)]
            member: Member,
            #[sqlx(json)]
            desk: Desk,
        }
        let rows = query_as("SELECT * FROM members WHERE project = ? ORDER BY rowid").bind(project);
        let with_turn =
            |Row { member, desk }| Member { run: TurnView::new(&desk.status, TurnView::default()), ..member };
        Ok(rows.fetch_all(&self.readers).await?.into_iter().map(with_turn).collect())
    }

    /// Those of every project that are queued or running, by their members' names.
    pub async fn busy_desks(&self) -> Result<Vec<(ProjectId, String, Desk)>> {
        let busy = query_as(
            "SELECT project, name, desk FROM members WHERE desk ->> '$.standing.state' IN ('queued', 'running')",
        );
        let busy = busy.fetch_all(&self.readers).await?;
        Ok(busy.into_iter().map(|(project, name, Json(desk))| (project, name, desk)).collect())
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
        let read =
            query_scalar("SELECT desk FROM members WHERE project = ? AND name = ?").bind(project).bind(name);
        let Some(Json(mut desk)) = read.fetch_optional(&mut *self.sql).await? else { return Ok(None) };
        change(&mut desk);
        let write = query("UPDATE members SET desk = ? WHERE project = ? AND name = ?");
        write.bind(Json(&desk)).bind(project).bind(name).execute(&mut *self.sql).await?;
        Ok(Some(desk))
    }

    /// Says whether the name was free.
    pub async fn add_member(&mut self, project: ProjectId, member: &Member) -> Result<bool> {
        let insert =
            query("INSERT OR IGNORE INTO members (project, name, agent, role) VALUES (?, ?, '', '')");
        let is_new =
            insert.bind(project).bind(&member.name).execute(&mut *self.sql).await?.rows_affected() == 1;
        if is_new {
            self.save_member(project, member).await?;
        }
        Ok(is_new)
    }

    pub async fn save_member(&mut self, project: ProjectId, member: &Member) -> Result<()> {
        let update = query(
            "UPDATE members SET agent = ?, model = ?, effort = ?, role = ?, rubric = ?, permissions = ?,
                                instructions = ?, max_tasks = ?, reviews = ?, runner = ?
             WHERE project = ? AND name = ?",
        )
        .bind(&member.agent)
        .bind(&member.model)
        .bind(&member.effort)
        .bind(member.role)
        .bind(&member.rubric)
        .bind(member.permissions)
        .bind(&member.instructions)
        .bind(member.max_tasks)
        .bind(member.reviews)
        .bind(&member.runner)
        .bind(project)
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
            query(change).bind(project).bind(name).execute(&mut *self.sql).await?;
        }
        Ok(())
    }
}
