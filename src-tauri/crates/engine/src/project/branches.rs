//! Follows a project's branches: for conflicts that are coming, and for its remote's default branch.

use muster_api::{Project, Push};
use muster_domain::ProjectId;
use muster_domain::actor::SYSTEM;
use muster_domain::history::Happening;
use muster_git::Repository;

use super::{config, lookup};
use crate::base::locked;
use crate::{Caller, Engine, Result};

/// Changes the project's target to the remote's default branch, unless muster.toml names one, and returns the project.
/// Existing tasks keep their targets.
pub(crate) async fn follow_remote_default(engine: &Engine, project: Project) -> Result<Project> {
    let id = project.id;
    let repo = engine.repos.open(&project)?;
    let default = repo.git(Repository::remote_default)?;
    if default.is_none_or(|default| default.branch == project.target)
        || config::read(engine, &project)?.target.is_some()
    {
        return Ok(project);
    }
    // Storing a project that has been removed would put it back on the list.
    if !engine.store.projects().await?.contains(&project) {
        return Ok(project);
    }
    let target = repo.git(|git| git.choose_target(None))?;
    let mut tx = engine.store.begin().await?;
    let project = tx.add_project(&project.name, &project.path, &target, project.demo).await?;
    tx.record(Some(id), None, SYSTEM, &Happening::SettingsChanged).await?;
    tx.commit().await?;
    Ok(project)
}

/// Updates the tasks' `conflicts` and `behind` now. Otherwise the branch watcher does so a moment later.
#[tracing::instrument(skip_all)]
pub async fn forecast(engine: &Engine, caller: &Caller, project: ProjectId) -> Result<()> {
    let project = lookup::project(engine, caller, project).await?;
    // A board can be read after its repository has gone.
    let Ok(repo) = engine.repos.open(&project) else { return Ok(()) };
    if let Err(error) = repo.forecast().await {
        tracing::debug!(%error, "could not look for conflicts");
    }
    Ok(())
}

/// Follows the project's branches from now on.
pub(crate) fn watch(engine: &Engine, project: &Project) -> Result<()> {
    let repo = engine.repos.open(project)?;
    let project = project.id;
    let (root, folders) = repo.git(|git| Ok(git.ref_folders()))?;
    let watch = engine.watches.begin_within(&root, &folders, engine.stopping.child_token());
    if let Some(earlier) = locked(&repo.forecaster.watch).replace(watch.clone()) {
        engine.watches.end(&earlier);
    }
    engine.spawn(|engine| async move {
        while watch.settled().await {
            let following = async {
                follow_remote_default(&engine, lookup::project_by_id(&engine, project).await?).await
            };
            if let Err(error) = following.await {
                tracing::debug!(%error, "could not follow the remote's default branch");
            }
            if forecast(&engine, &Caller::Person, project).await.is_ok() {
                engine.push(Push::Project { project });
            }
            watch.stirred().await;
        }
    });
    Ok(())
}

#[tracing::instrument(skip_all)]
pub async fn list(engine: &Engine, caller: &Caller, project: ProjectId) -> Result<Vec<String>> {
    engine.repos.open(&lookup::project(engine, caller, project).await?)?.git(Repository::branches)
}
