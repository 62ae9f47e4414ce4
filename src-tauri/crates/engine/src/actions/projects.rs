//! Adding and finding projects.

use std::path::Path;

use muster_api::{NewProject, Project};
use muster_domain::actor::PERSON;
use muster_domain::history::Happening;
use muster_git::Repository;
use tokio::task::block_in_place;

use super::settings;
use crate::base::files::expand_home;
use crate::project::{branches, config, folders, lookup};
use crate::{Caller, Engine, Error, Result};

/// Adds a project. If it is already added, returns it with its target chosen again.
#[tracing::instrument(skip_all)]
pub async fn add(engine: &Engine, caller: &Caller, new: NewProject) -> Result<Project> {
    caller.require_person("add a project")?;
    let folder = match project_of_worktree(engine, &new.path).await? {
        Some(project) => project.path,
        None => expand_home(new.path),
    };
    register(engine, &discover(&folder)?, new.trust, false).await
}

/// The project whose checkout, or one of whose worktrees, holds `folder`.
#[tracing::instrument(skip_all)]
pub async fn locate(engine: &Engine, caller: &Caller, folder: &Path) -> Result<Project> {
    if let Caller::Agent(grant) = caller {
        return lookup::project(engine, caller, grant.project).await;
    }
    let projects = engine.store.projects().await?;
    let at = |root: &Path| projects.iter().find(|project| project.path == root);
    if let Some(project) = at(folder).cloned().or(project_of_worktree(engine, folder).await?) {
        return Ok(project);
    }
    let here = discover(folder)?;
    let is_kin = |project: &&Project| {
        let shared =
            engine.repos.open(project).and_then(|repo| repo.git(|git| Ok(git.shares_history_with(&here))));
        shared.unwrap_or(false)
    };
    let found = at(here.root()).or_else(|| projects.iter().find(is_kin));
    let here = here.root().to_owned();
    let missing = projects.iter().rfind(|project| !project.demo && !project.path.exists());
    found.cloned().ok_or_else(|| match missing {
        Some(project) => Error::PerhapsMoved { here, missing: project.path.clone() },
        None => Error::NotAProject(here),
    })
}

pub(super) async fn register(
    engine: &Engine,
    repository: &Repository,
    trust: bool,
    demo: bool,
) -> Result<Project> {
    let root = repository.root();
    require_utf8(root)?;
    let named = config::named_target(repository)?;
    let target = block_in_place(|| repository.choose_target(named.as_deref()))?;
    let name = root.file_name().unwrap_or(root.as_os_str()).to_string_lossy();

    let mut tx = engine.store.begin().await?;
    let project = tx.add_project(&name, root, &target, demo).await?;
    tx.record(Some(project.id), None, PERSON, &Happening::ProjectAdded).await?;
    tx.commit().await?;
    if trust {
        let config = config::as_written(engine, &project)?;
        settings::record_change(engine, &project, Some(config.trust_digest())).await?;
    }
    branches::watch(engine, &project)?;
    Ok(project)
}

/// Uses only the path, since an agent in the worktree may have changed what git would report.
async fn project_of_worktree(engine: &Engine, folder: &Path) -> Result<Option<Project>> {
    if !folder.starts_with(engine.home.worktrees()) {
        return Ok(None);
    }
    let projects = engine.store.projects().await?;
    Ok(projects.into_iter().find(|project| folder.starts_with(folders::worktrees(engine, project))))
}

pub(super) fn discover(folder: &Path) -> Result<Repository> {
    if !folder.is_absolute() {
        let problem = format!("{:?} is not a full path", folder.display().to_string());
        return Err(Error::invalid(problem, "Give the folder's path from `/`."));
    }
    Ok(block_in_place(|| Repository::discover(folder))?)
}

pub(super) fn require_utf8(root: &Path) -> Result<()> {
    let problem = || format!("the path {} is not UTF-8", root.display());
    root.to_str().map(drop).ok_or_else(|| Error::invalid(problem(), "Rename the folder, and try again."))
}
