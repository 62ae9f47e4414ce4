//! Projects.

use std::path::Path;

use muster_api::Project;
use muster_domain::ProjectId;
use muster_domain::config::TrustDigest;
use sqlx::{query, query_as, query_scalar};

use crate::{Result, Store, Tx};

/// The columns of a [`Project`]. `trusted` is `NULL` until the person trusts its commands.
macro_rules! columns {
    () => {
        "id, name, path, target, demo, coalesce(trusted, '') AS trusted"
    };
}

impl Store {
    /// Without the removed ones.
    pub async fn projects(&self) -> Result<Vec<Project>> {
        let projects =
            query_as(concat!("SELECT ", columns!(), " FROM projects WHERE NOT removed ORDER BY id"));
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
        let found = query_as(concat!("SELECT ", columns!(), " FROM projects WHERE id = ?")).bind(id);
        Ok(found.fetch_optional(&self.readers).await?)
    }

    pub async fn trusted(&self, project: ProjectId) -> Result<TrustDigest> {
        Ok(self.project(project).await?.map(|project| project.trusted).unwrap_or_default())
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
        let insert = query_as(concat!(
            "INSERT INTO projects (name, path, target, demo) VALUES (?, ?, ?, ?)
             ON CONFLICT (path) DO UPDATE SET target = excluded.target, removed = 0 RETURNING ",
            columns!()
        ));
        let insert = insert.bind(name).bind(path.to_str()).bind(target).bind(demo);
        Ok(insert.fetch_one(&mut *self.sql).await?)
    }

    /// Any other project that is at `path` is removed, and gives the path up.
    pub async fn relocate_project(&mut self, project: ProjectId, path: &Path) -> Result<()> {
        for update in [
            "UPDATE projects SET removed = 1, path = 'displaced ' || id WHERE path = ?1 AND id != ?2",
            "UPDATE projects SET path = ?1 WHERE id = ?2",
        ] {
            query(update).bind(path.to_str()).bind(project).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    pub async fn remove_project(&mut self, project: ProjectId) -> Result<()> {
        query("UPDATE projects SET removed = 1 WHERE id = ?").bind(project).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn trust(&mut self, project: ProjectId, digest: &TrustDigest) -> Result<()> {
        query("UPDATE projects SET trusted = ? WHERE id = ?")
            .bind(digest.to_string())
            .bind(project)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }
}
