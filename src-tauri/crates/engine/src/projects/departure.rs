//! A project whose repository has moved, or that the person no longer wants to see.

use muster_api::{Project, Relocation};
use muster_domain::ProjectId;
use muster_domain::actor::PERSON;
use muster_domain::history::Happening;
use muster_git::Repository;
use muster_store::{TaskRecord, Tx};
use tokio::task::block_in_place;

use super::{discover, expand_home, require_utf8};
use crate::{Caller, Engine, Error, Result};

impl Engine {
    /// The project's own path is stored last, so a relocation that was cut short can be asked for again.
    pub async fn relocate_project(&self, caller: &Caller, id: ProjectId, to: Relocation) -> Result<Project> {
        caller.require_person("relocate a project")?;
        let project = self.project(caller, id).await?;
        let repository = discover(&expand_home(to.path))?;
        if repository.root() == project.path {
            return Ok(project);
        }
        let started = self.started_tasks(id).await?;
        self.require_moved(&project, &repository, &started).await?;
        self.require_at_rest(&project).await?;

        let worktrees = block_in_place(|| repository.reconnect_worktrees(self.home.root()))?;
        for record in &started {
            let mut task = self.lock_own(record.key).await?;
            if let Some(location) = &mut task.record.workspace.worktree
                && let Some(worktree) = worktrees.iter().find(|it| it.path() == location.path)
            {
                location.git_dir = worktree.git_dir().to_owned();
                task.save().await?;
            }
        }
        let mut tx = self.store.begin().await?;
        tx.relocate_project(id, repository.root()).await?;
        announce(tx, id).await?;

        let project = self.project(caller, id).await?;
        self.watch_branches(&project)?;
        for record in started.iter().filter(|record| record.state.is_open()) {
            self.lock_own(record.key).await?.watch();
        }
        Ok(project)
    }

    /// Takes it off the list, and deletes nothing.
    pub async fn remove_project(&self, caller: &Caller, id: ProjectId) -> Result<()> {
        caller.require_person("remove a project")?;
        self.require_at_rest(&self.project(caller, id).await?).await?;
        for record in self.started_tasks(id).await? {
            self.jobs.stop_in_worktree_of(record.key).await;
        }
        let mut tx = self.store.begin().await?;
        tx.remove_project(id).await?;
        announce(tx, id).await
    }

    /// Refuses a copy, which would take the worktrees from the original, and any other repository.
    async fn require_moved(&self, project: &Project, to: &Repository, started: &[TaskRecord]) -> Result<()> {
        let (from, root) = (&project.path, to.root());
        require_utf8(root)?;
        if from.join(".git").exists() {
            let problem = format!("{} is still at {}", project.name, from.display());
            return Err(Error::invalid(
                problem,
                "Move its folder first, or add the copy as a project of its own.",
            ));
        }
        if self.store.has_tasks_at(root).await? {
            let problem = format!("{} has a board of its own", root.display());
            return Err(Error::invalid(problem, "To keep both boards, put the repository in a third place."));
        }
        for record in started {
            let newest = self.load_own(record.key).await?.newest_revision().await?;
            if block_in_place(|| to.tree_of(&newest.content.tree)).is_err() {
                let problem = format!("{} doesn't have the history of #{}", root.display(), record.number);
                return Err(Error::invalid(
                    problem,
                    "Choose the folder that was moved, and not a new clone.",
                ));
            }
        }
        Ok(())
    }

    async fn require_at_rest(&self, project: &Project) -> Result<()> {
        let (tasks, desks) = (self.store.due_tasks().await?, self.store.busy_desks().await?);
        let is_busy = tasks.iter().any(|task| task.project == project.id && task.is_busy())
            || desks.iter().any(|(of, _, desk)| *of == project.id && desk.standing.state.is_busy());
        if is_busy { Err(Error::ProjectBusy(project.name.clone())) } else { Ok(()) }
    }
}

async fn announce(mut tx: Tx<'_>, project: ProjectId) -> Result<()> {
    tx.record(Some(project), None, PERSON, &Happening::ProjectsChanged).await?;
    Ok(tx.commit().await?)
}
