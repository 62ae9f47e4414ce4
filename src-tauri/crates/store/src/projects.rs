//! Projects, their members, and the agents that the person has added.

use std::path::Path;

use muster_api::{Member, Project};
use muster_domain::ProjectId;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, query, query_scalar};

use crate::columns::{Columns, word};
use crate::{Result, Store, Tx};

pub struct CustomAgent {
    pub name: String,
    pub command: Vec<String>,
    pub sandbox: bool,
}

impl Store {
    pub async fn projects(&self) -> Result<Vec<Project>> {
        let projects = query("SELECT * FROM projects ORDER BY id").try_map(|row| project(&row));
        Ok(projects.fetch_all(&self.readers).await?)
    }

    pub async fn project(&self, id: ProjectId) -> Result<Option<Project>> {
        let found = query("SELECT * FROM projects WHERE id = ?").bind(id.0).try_map(|row| project(&row));
        Ok(found.fetch_optional(&self.readers).await?)
    }

    /// The digest of the commands that the person has trusted.
    pub async fn trusted(&self, project: ProjectId) -> Result<Option<String>> {
        let trusted = query_scalar("SELECT trusted FROM projects WHERE id = ?").bind(project.0);
        Ok(trusted.fetch_one(&self.readers).await?)
    }

    /// In the order they joined.
    pub async fn members(&self, project: ProjectId) -> Result<Vec<Member>> {
        let members = query("SELECT * FROM members WHERE project = ? ORDER BY rowid").bind(project.0);
        let members = members.try_map(|row: SqliteRow| {
            Ok(Member {
                name: row.try_get("name")?,
                agent: row.try_get("agent")?,
                model: row.try_get("model")?,
                role: row.word("role")?,
                rubric: row.try_get("rubric")?,
            })
        });
        Ok(members.fetch_all(&self.readers).await?)
    }

    pub async fn custom_agents(&self) -> Result<Vec<CustomAgent>> {
        let agents = query("SELECT * FROM agents ORDER BY name").try_map(|row: SqliteRow| {
            Ok(CustomAgent {
                name: row.try_get("name")?,
                command: row.json("command")?,
                sandbox: row.try_get("sandbox")?,
            })
        });
        Ok(agents.fetch_all(&self.readers).await?)
    }
}

impl Tx<'_> {
    /// Returns the project that is already at `path`, if there is one.
    pub async fn add_project(
        &mut self,
        name: &str,
        path: &Path,
        target: &str,
        demo: bool,
    ) -> Result<Project> {
        let insert = query(
            "INSERT INTO projects (name, path, target, demo) VALUES (?, ?, ?, ?)
             ON CONFLICT (path) DO UPDATE SET target = excluded.target RETURNING *",
        );
        let insert = insert.bind(name).bind(path.to_str()).bind(target).bind(demo);
        Ok(insert.try_map(|row| project(&row)).fetch_one(&mut *self.sql).await?)
    }

    pub async fn trust(&mut self, project: ProjectId, digest: &str) -> Result<()> {
        query("UPDATE projects SET trusted = ? WHERE id = ?")
            .bind(digest)
            .bind(project.0)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    /// Says whether the name was free.
    pub async fn add_member(&mut self, project: ProjectId, member: &Member) -> Result<bool> {
        let insert = query("INSERT OR IGNORE INTO members (project, name, agent, model, role, rubric) VALUES (?, ?, ?, ?, ?, ?)")
            .bind(project.0)
            .bind(&member.name)
            .bind(&member.agent)
            .bind(&member.model)
            .bind(word(member.role))
            .bind(&member.rubric);
        Ok(insert.execute(&mut *self.sql).await?.rows_affected() == 1)
    }

    pub async fn remove_member(&mut self, project: ProjectId, name: &str) -> Result<()> {
        let delete = query("DELETE FROM members WHERE project = ? AND name = ?").bind(project.0).bind(name);
        delete.execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Replaces an agent of the same name.
    pub async fn put_agent(&mut self, agent: &CustomAgent) -> Result<()> {
        let put = query("REPLACE INTO agents (name, command, sandbox) VALUES (?, ?, ?)");
        put.bind(&agent.name).bind(Json(&agent.command)).bind(agent.sandbox).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn remove_agent(&mut self, name: &str) -> Result<()> {
        query("DELETE FROM agents WHERE name = ?").bind(name).execute(&mut *self.sql).await?;
        Ok(())
    }
}

fn project(row: &SqliteRow) -> sqlx::Result<Project> {
    Ok(Project {
        id: ProjectId(row.try_get("id")?),
        name: row.try_get("name")?,
        path: row.word("path")?,
        target: row.try_get("target")?,
        demo: row.try_get("demo")?,
    })
}
