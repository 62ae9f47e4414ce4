//! Relocating a project whose repository has moved, and removing a project from the list.

use muster_api::{Project, Relocation};
use muster_domain::ProjectId;
use muster_domain::actor::PERSON;
use muster_domain::history::Happening;
use muster_domain::task::TaskRecord;
use muster_git::Repository;
use muster_store::Tx;
use tokio::task::block_in_place;

use super::projects::{discover, require_utf8};
use crate::base::files::expand_home;
use crate::project::{branches, lookup};
use crate::workspace::worktrees;
use crate::{Caller, Engine, Error, Result, task};

/// The project's own path is stored last, so a relocation that was cut short can be asked for again.
#[tracing::instrument(skip_all)]
pub async fn relocate_project(
    engine: &Engine,
    caller: &Caller,
    id: ProjectId,
    to: Relocation,
) -> Result<Project> {
    caller.require_person("relocate a project")?;
    let project = lookup::project(engine, caller, id).await?;
    let repository = discover(&expand_home(to.path))?;
    if repository.root() == project.path {
        return Ok(project);
    }
    let started = lookup::started_tasks(engine, id).await?;
    require_moved(engine, &project, &repository, &started).await?;
    require_at_rest(engine, &project).await?;

    let worktrees = block_in_place(|| repository.reconnect_worktrees(engine.home.root()))?;
    for record in &started {
        let mut task = task::lock_own(engine, record.key).await?;
        if let Some(location) = &mut task.workspace_mut().worktree
            && let Some(worktree) = worktrees.iter().find(|it| it.path() == location.path)
        {
            location.git_dir = worktree.git_dir().to_owned();
            task.save().await?;
        }
    }
    let mut tx = engine.store.begin().await?;
    tx.relocate_project(id, repository.root()).await?;
    announce(tx, id).await?;

    let project = lookup::project(engine, caller, id).await?;
    branches::watch(engine, &project)?;
    for record in started.iter().filter(|record| record.state.is_open()) {
        worktrees::watch(&task::lock_own(engine, record.key).await?);
    }
    Ok(project)
}

/// Takes the project off the list, and deletes nothing.
#[tracing::instrument(skip_all)]
pub async fn remove_project(engine: &Engine, caller: &Caller, id: ProjectId) -> Result<()> {
    caller.require_person("remove a project")?;
    require_at_rest(engine, &lookup::project(engine, caller, id).await?).await?;
    for record in lookup::started_tasks(engine, id).await? {
        engine.jobs.stop_in_worktree_of(record.key).await;
    }
    let mut tx = engine.store.begin().await?;
    tx.remove_project(id).await?;
    announce(tx, id).await
}

/// Refuses a copy, which would take the worktrees from the original, and any other repository.
async fn require_moved(
    engine: &Engine,
    project: &Project,
    to: &Repository,
    started: &[TaskRecord],
) -> Result<()> {
    let (from, root) = (&project.path, to.root());
    require_utf8(root)?;
    if from.join(".git").exists() {
        let problem = format!("{} is still at {}", project.name, from.display());
        return Err(Error::invalid(
            problem,
            "Move its folder first, or add the copy as a project of its own.",
        ));
    }
    if engine.store.has_tasks_at(root).await? {
        let problem = format!("{} has a board of its own", root.display());
        return Err(Error::invalid(problem, "To keep both boards, put the repository in a third place."));
    }
    for record in started {
        let newest = task::load_own(engine, record.key).await?.newest_revision().await?;
        if block_in_place(|| to.tree_of(&newest.content.tree)).is_err() {
            let problem = format!("{} doesn't have the history of #{}", root.display(), record.number);
            return Err(Error::invalid(problem, "Choose the folder that was moved, and not a new clone."));
        }
    }
    Ok(())
}

async fn require_at_rest(engine: &Engine, project: &Project) -> Result<()> {
    let (tasks, desks) = (engine.store.due_tasks().await?, engine.store.busy_desks().await?);
    let is_busy = tasks
        .iter()
        .any(|task| task.project == project.id && (task.is_busy() || !task.teamwork.unanswered.is_empty()))
        || desks.iter().any(|(of, _, desk)| *of == project.id && desk.status.state.is_busy())
        || engine.target_checks.is_running(project.id).await;
    if is_busy { Err(Error::ProjectBusy(project.name.clone())) } else { Ok(()) }
}

async fn announce(mut tx: Tx<'_>, project: ProjectId) -> Result<()> {
    tx.record(Some(project), None, PERSON, &Happening::ProjectsChanged).await?;
    Ok(tx.commit().await?)
}
