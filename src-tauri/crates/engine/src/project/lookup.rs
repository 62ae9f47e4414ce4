//! Finding a project, or one of its tasks.

use muster_api::Project;
use muster_domain::ProjectId;
use muster_domain::task::TaskRecord;

use crate::{Caller, Engine, Error, Result};

#[tracing::instrument(skip_all)]
pub async fn projects(engine: &Engine, caller: &Caller) -> Result<Vec<Project>> {
    let mut projects = engine.store.projects().await?;
    projects.retain(|project| caller.may_see(project.id));
    Ok(projects)
}

pub(crate) async fn project(engine: &Engine, caller: &Caller, id: ProjectId) -> Result<Project> {
    if !caller.may_see(id) {
        return Err(Error::OtherProject);
    }
    project_by_id(engine, id).await
}

pub(crate) async fn project_by_id(engine: &Engine, id: ProjectId) -> Result<Project> {
    engine.store.project(id).await?.ok_or(Error::UnknownProject(id))
}

/// The project's tasks that have a worktree.
pub(crate) async fn started_tasks(engine: &Engine, project: ProjectId) -> Result<Vec<TaskRecord>> {
    let mut tasks = engine.store.tasks_with_a_worktree().await?;
    tasks.retain(|task| task.project == project);
    Ok(tasks)
}

pub(crate) async fn task(engine: &Engine, project: ProjectId, name: &str) -> Result<TaskRecord> {
    engine.store.find_task(project, name).await?.ok_or_else(|| Error::UnknownTask(name.to_owned()))
}
