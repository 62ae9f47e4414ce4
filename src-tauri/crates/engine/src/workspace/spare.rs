//! Keeps one worktree ready for a project's next task, with the setup command already run if that is safe.
//!
//! A spare is always made new from the target, and goes to one task. So no task finds another's files.

use std::path::{Path, PathBuf};

use muster_agent::JobEnd;
use muster_api::{JobState, Place, Project, Setup};
use muster_domain::config::{Config, InnerPath, ShellCommand};
use muster_domain::edit::digest;
use muster_domain::{ObjectId, RepoPath};
use muster_git::{Spare, Worktree};
use serde::{Deserialize, Serialize};
use tokio::sync::OwnedMutexGuard;

use super::supplies;
use crate::base::home::new_token;
use crate::exec::job_spec::{self, JobContext, JobSpec};
use crate::exec::jobs;
use crate::live::repo::Repo;
use crate::project::{config, folders};
use crate::task::{LockedTask, TaskHandle};
use crate::{Engine, Result};

/// With fewer files and no setup command, a new worktree is quick enough.
const FEWEST_FILES: usize = 1_000;
/// Turns spares off for every project.
const OFF_VARIABLE: &str = "MUSTER_NO_SPARES";
/// How the variables begin that tell a command its task, its ports and the person's checkout.
const OWN_VARIABLES: &str = "MUSTER_";

/// What a finished spare says of itself.
#[derive(Serialize, Deserialize)]
struct Note {
    commit: ObjectId,
    /// A digest of the settings and the files that went into it.
    recipe: String,
    is_set_up: bool,
    /// What came from the person's checkout.
    brought: Vec<RepoPath>,
}

/// A spare that only one task can now get.
pub(super) struct Reserved {
    spare: Spare,
    note: Note,
    _busy: OwnedMutexGuard<()>,
}

/// What a task's worktree has had done to it as a spare.
pub(super) struct HeadStart(Note);

/// `None` if there is none, if it is being made, or if its settings are out of date.
pub(super) fn reserve(task: &TaskHandle<'_>) -> Option<Reserved> {
    let (repo, config) = (task.repo().ok()?, task.config().ok().filter(is_on)?);
    let busy = repo.spare.busy.clone().try_lock_owned().ok()?;
    let spare = spares(task.engine, &task.project, &repo).ok()?.pop()?;
    let note = current_note(&repo, &spare, &config)?;
    Some(Reserved { spare, note, _busy: busy })
}

impl Reserved {
    /// A setup may write its folder's path into files, as a Python environment does. Then the folder must stay.
    pub fn fixed_path(&self) -> Option<PathBuf> {
        self.note.is_set_up.then(|| self.spare.worktree().path().to_owned())
    }

    /// `None` if that fails, and then nothing is left at `path`.
    pub fn hand_over(
        self,
        task: &TaskHandle<'_>,
        path: &Path,
        (branch, head): (&str, &ObjectId),
    ) -> Result<Option<(Worktree, HeadStart)>> {
        match task.git(|_| self.spare.hand_over(path, branch, head)) {
            Ok(worktree) => Ok(Some((worktree, HeadStart(self.note)))),
            Err(error) => {
                tracing::warn!(%error, "could not hand over a spare worktree");
                task.git(|git| git.abandon_worktree(path)).map(|()| None)
            }
        }
    }
}

impl HeadStart {
    /// Call it once the worktree is supplied. The setup stays queued unless it has run on this very commit.
    pub async fn credit(self, task: &mut LockedTask<'_>, head: &ObjectId) -> Result<()> {
        let Self(note) = self;
        task.workspace_mut().withheld.extend(note.brought);
        if note.is_set_up
            && note.commit == *head
            && task.checks.is_setting_up()
            && let Ok(trusted) = config::read_trusted(task.engine, &task.project).await
            && let Some(command) = &trusted.config.worktree.setup
        {
            let context = JobContext::nowhere(Place::Worktree, &trusted);
            jobs::record_run_ahead(task, &context, &JobSpec::setup(command, None)).await?;
            task.set_setup(Some(Setup { state: JobState::Passed, problem: None }));
        }
        Ok(())
    }
}

/// Makes the project's spare again, if a task has taken it or it is out of date.
pub(crate) async fn renew(engine: &Engine, project: &Project) -> Result<()> {
    let Some(repo) = engine.repos.get(project.id).filter(|repo| repo.spare.is_wanted()) else {
        return Ok(());
    };
    let tip = repo.git(|git| git.tip(&config::usual_target(engine, project)))?;
    if !repo.spare.begin_try(&tip) {
        return Ok(());
    }
    let _busy = repo.spare.busy.lock().await;
    let config = config::read(engine, project)?;
    let is_wanted = is_on(&config) && !project.demo && is_worth_it(&repo, &config, &tip)?;
    for spare in spares(engine, project, &repo)? {
        // Without a setup to run again, it is quickly moved to the tip when it is handed over.
        let note = current_note(&repo, &spare, &config);
        if is_wanted && note.is_some_and(|note| note.commit == tip || !note.is_set_up) {
            return Ok(());
        }
        repo.git(|_| spare.remove())?;
    }
    if is_wanted { make(engine, project, &repo, &config, tip).await } else { Ok(()) }
}

/// Removes the project's spare, unless it is being made. The next start of a task brings another.
pub(crate) fn remove(engine: &Engine, project: &Project) -> Result<()> {
    let repo = engine.repos.open(project)?;
    let Ok(_busy) = repo.spare.busy.try_lock() else { return Ok(()) };
    spares(engine, project, &repo)?.into_iter().try_for_each(|spare| repo.git(|_| spare.remove()))
}

pub(crate) fn paths(engine: &Engine, project: &Project) -> Result<Vec<PathBuf>> {
    let spares = spares(engine, project, &*engine.repos.open(project)?)?;
    Ok(spares.iter().map(|spare| spare.worktree().path().to_owned()).collect())
}

async fn make(
    engine: &Engine,
    project: &Project,
    repo: &Repo,
    config: &Config,
    commit: ObjectId,
) -> Result<()> {
    // No name is used twice, since tools keep data by a project's path.
    let path = folders::worktrees(engine, project).join(format!("task-{}", &new_token()[..8]));
    let spare = repo.git(|git| git.add_spare(&path, &commit))?;
    let mut note =
        Note { commit, recipe: recipe(repo, &spare, config)?, is_set_up: false, brought: Vec::new() };

    if let Some(command) = setup_for_any_task(repo, &spare, config)? {
        note.brought = repo.git(|_| {
            spare.worktree().prepare(Some(&note.commit))?;
            supplies::bring(spare.worktree(), config)
        })?;
        note.is_set_up = run_setup(engine, project, config, spare.worktree(), command).await.unwrap_or(false);
        if !note.is_set_up {
            // The next task runs the setup itself, and shows why it fails.
            return repo.git(|_| spare.remove());
        }
    }
    repo.git(|_| spare.write_note(&serde_json::to_vec(&note).expect("a note is plain data")))
}

/// The setup command, unless it may do something for one task in particular, such as making its database.
fn setup_for_any_task<'c>(
    repo: &Repo,
    spare: &Spare,
    config: &'c Config,
) -> Result<Option<&'c ShellCommand>> {
    let Some(command) = &config.worktree.setup else { return Ok(None) };
    let may_be_particular = config.worktree.teardown.is_some()
        || command.as_str().contains(OWN_VARIABLES)
        || repo.git(|_| spare.mentions(OWN_VARIABLES, "muster.toml", &copied(config)))?;
    Ok((!may_be_particular).then_some(command))
}

/// Returns whether it has passed.
async fn run_setup(
    engine: &Engine,
    project: &Project,
    config: &Config,
    worktree: &Worktree,
    command: &ShellCommand,
) -> Result<bool> {
    let trusted = config::trusted(engine, project, config.clone()).await?;
    let context = job_spec::context(engine, project, worktree, Place::Worktree, &trusted).await?;
    let process = context.process(engine, &project.path, JobSpec::setup(command, None));
    let end = process.run(&engine.stopping, |_: &[u8]| {}).await;
    Ok(matches!(end, Ok(JobEnd::Exited { status, .. }) if status.success()))
}

fn is_on(config: &Config) -> bool {
    config.worktree.spare && std::env::var_os(OFF_VARIABLE).is_none()
}

/// Submodules would have to be moved along, so a repository that has them gets no spare.
fn is_worth_it(repo: &Repo, config: &Config, tip: &ObjectId) -> Result<bool> {
    let files = repo.git(|git| git.entries(tip))?;
    let has_submodules = files.iter().any(|(path, _)| path.as_bytes() == b".gitmodules");
    Ok(!has_submodules && (config.worktree.setup.is_some() || files.len() >= FEWEST_FILES))
}

fn spares(engine: &Engine, project: &Project, repo: &Repo) -> Result<Vec<Spare>> {
    repo.git(|git| Ok(git.spares_within(&folders::worktrees(engine, project))))
}

/// `None` if the spare is unfinished, or was made from other settings.
fn current_note(repo: &Repo, spare: &Spare, config: &Config) -> Option<Note> {
    let note: Note = serde_json::from_slice(&spare.note()).ok()?;
    (note.recipe == recipe(repo, spare, config).ok()?).then_some(note)
}

fn recipe(repo: &Repo, spare: &Spare, config: &Config) -> Result<String> {
    let origins = repo.git(|_| spare.origins(&copied(config)))?;
    Ok(digest(&serde_json::to_vec(&(&config.worktree, &config.sandbox, origins)).expect("plain data")))
}

fn copied(config: &Config) -> Vec<RepoPath> {
    config.worktree.copy.iter().map(InnerPath::path).collect()
}
