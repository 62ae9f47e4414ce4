//! Adding and finding projects.

mod departure;

use std::path::{Path, PathBuf};

use muster_api::{NewProject, Project};
use muster_domain::ProjectId;
use muster_domain::actor::PERSON;
use muster_domain::history::Happening;
use muster_git::Repository;
use muster_store::TaskRecord;
use tokio::task::block_in_place;

use crate::{Caller, Engine, Error, Result, config};

impl Engine {
    pub async fn projects(&self, caller: &Caller) -> Result<Vec<Project>> {
        let mut projects = self.store.projects().await?;
        projects.retain(|project| caller.may_see(project.id));
        Ok(projects)
    }

    /// A file that can't be read is reported where it matters more, and the last target on record stands.
    pub(crate) fn usual_target(&self, project: &Project) -> String {
        config::read(&project.path).unwrap_or_default().target.unwrap_or_else(|| project.target.clone())
    }

    /// Adding one again returns it, with its target chosen afresh.
    pub async fn add_project(&self, caller: &Caller, new: NewProject) -> Result<Project> {
        caller.require_person("add a project")?;
        let folder = match self.project_of_worktree(&new.path).await? {
            Some(project) => project.path,
            None => expand_home(new.path),
        };
        self.register(&discover(&folder)?, new.trust, false).await
    }

    /// The project whose checkout, or one of whose worktrees, holds `folder`.
    pub async fn locate_project(&self, caller: &Caller, folder: &Path) -> Result<Project> {
        if let Caller::Agent(grant) = caller {
            return self.project(caller, grant.project).await;
        }
        let projects = self.store.projects().await?;
        let at = |root: &Path| projects.iter().find(|project| project.path == root);
        if let Some(project) = at(folder).cloned().or(self.project_of_worktree(folder).await?) {
            return Ok(project);
        }
        let here = discover(folder)?;
        let is_kin = |project: &&Project| {
            let shared =
                self.repos.open(project).and_then(|repo| repo.git(|git| Ok(git.shares_history_with(&here))));
            shared.unwrap_or(false)
        };
        let found = at(here.root()).or_else(|| projects.iter().find(is_kin));
        let (here, missing) = (
            here.root().to_owned(),
            projects.iter().rfind(|project| !project.demo && !project.path.exists()),
        );
        found.cloned().ok_or_else(|| match missing {
            Some(project) => Error::PerhapsMoved { here, missing: project.path.clone() },
            None => Error::NotAProject(here),
        })
    }

    pub async fn branches(&self, caller: &Caller, project: ProjectId) -> Result<Vec<String>> {
        self.repos.open(&self.project(caller, project).await?)?.git(Repository::branches)
    }

    pub(crate) async fn project(&self, caller: &Caller, id: ProjectId) -> Result<Project> {
        if !caller.may_see(id) {
            return Err(Error::OtherProject);
        }
        self.store.project(id).await?.ok_or(Error::UnknownProject(id))
    }

    /// Those that have a worktree.
    pub(crate) async fn started_tasks(&self, project: ProjectId) -> Result<Vec<TaskRecord>> {
        let mut tasks = self.store.tasks_with_a_worktree().await?;
        tasks.retain(|task| task.project == project);
        Ok(tasks)
    }

    pub(crate) async fn register(&self, repository: &Repository, trust: bool, demo: bool) -> Result<Project> {
        let root = repository.root();
        require_utf8(root)?;
        let config = config::read(root)?;
        let target = block_in_place(|| repository.choose_target(config.target.as_deref()))?;
        let name = root.file_name().unwrap_or(root.as_os_str()).to_string_lossy();

        let mut tx = self.store.begin().await?;
        let project = tx.add_project(&name, root, &target, demo).await?;
        tx.record(Some(project.id), None, PERSON, &Happening::ProjectAdded).await?;
        tx.commit().await?;
        if trust {
            self.settings_changed(&project, config.commands_digest()).await?;
        }
        self.watch_branches(&project)?;
        Ok(project)
    }

    /// Goes by the path alone, since whatever works there may have changed what git would say.
    async fn project_of_worktree(&self, folder: &Path) -> Result<Option<Project>> {
        if !folder.starts_with(self.home.worktrees()) {
            return Ok(None);
        }
        let projects = self.store.projects().await?;
        Ok(projects.into_iter().find(|project| folder.starts_with(self.worktrees_of(project))))
    }
}

/// A path typed into a page has been through no shell.
pub(crate) fn expand_home(typed: PathBuf) -> PathBuf {
    let expanded = typed.strip_prefix("~").ok().zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
    expanded.unwrap_or(typed)
}

fn discover(folder: &Path) -> Result<Repository> {
    if !folder.is_absolute() {
        let problem = format!("{:?} is not a full path", folder.display().to_string());
        return Err(Error::invalid(problem, "Give the folder's path from `/`."));
    }
    Ok(block_in_place(|| Repository::discover(folder))?)
}

fn require_utf8(root: &Path) -> Result<()> {
    let problem = || format!("the path {} is not UTF-8", root.display());
    root.to_str().map(drop).ok_or_else(|| Error::invalid(problem(), "Rename the folder, and try again."))
}
