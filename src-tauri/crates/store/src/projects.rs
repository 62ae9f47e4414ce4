//! Projects.

use std::path::Path;

use muster_api::Project;
use muster_domain::ProjectId;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query, query_scalar};

use crate::columns::Columns;
use crate::{Result, Store, Tx};

impl Store {
    /// Without the removed ones.
    pub async fn projects(&self) -> Result<Vec<Project>> {
        let projects =
            query("SELECT * FROM projects WHERE NOT removed ORDER BY id").try_map(|row| project(&row));
        Ok(projects.fetch_all(&self.readers).await?)
    }

    /// With the removed ones.
    pub async fn count_projects(&self) -> Result<u32> {
        Ok(query_scalar("SELECT count(*) FROM projects").fetch_one(&self.readers).await?)
    }

    /// Whether the project at `path`, removed or not, has ever had a task.
    pub async fn has_tasks_at(&self, path: &Path) -> Result<bool> {
        let any =
            query_scalar("SELECT EXISTS (SELECT 1 FROM tasks JOIN projects ON project = id WHERE path = ?)");
        Ok(any.bind(path.to_str()).fetch_one(&self.readers).await?)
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
             ON CONFLICT (path) DO UPDATE SET target = excluded.target, removed = 0 RETURNING *",
        );
        let insert = insert.bind(name).bind(path.to_str()).bind(target).bind(demo);
        Ok(insert.try_map(|row| project(&row)).fetch_one(&mut *self.sql).await?)
    }

    /// Any other project that is at `path` is removed, and gives the path up.
    pub async fn relocate_project(&mut self, project: ProjectId, path: &Path) -> Result<()> {
        for update in [
            "UPDATE projects SET removed = 1, path = 'displaced ' || id WHERE path = ?1 AND id != ?2",
            "UPDATE projects SET path = ?1 WHERE id = ?2",
        ] {
            query(update).bind(path.to_str()).bind(project.0).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    pub async fn remove_project(&mut self, project: ProjectId) -> Result<()> {
        query("UPDATE projects SET removed = 1 WHERE id = ?").bind(project.0).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn trust(&mut self, project: ProjectId, digest: &str) -> Result<()> {
        query("UPDATE projects SET trusted = ? WHERE id = ?")
            .bind(digest)
            .bind(project.0)
            .execute(&mut *self.sql)
            .await?;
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
