//! The one reader of `muster.toml` and of the project's prompts and rules.
//!
//! What counts is the file as the target has committed it, plus the person's uncommitted edits in their checkout.
//! So it doesn't matter which branch the checkout is on, and nothing is read from a worktree, where an agent writes.

pub(crate) mod file;
mod versions;

use std::fs;
use std::path::Path;

use muster_api::Project;
use muster_domain::RepoPath;
use muster_domain::config::Config;
use muster_git::Repository;
use tokio::task::block_in_place;

use self::file::ConfigFile;
use self::versions::Versions;
use super::folders;
use crate::base::files::write_atomically;
use crate::{Engine, Error, Result};

const NAME: &str = "muster.toml";

/// The settings in force. A setting that the person has not yet trusted has its default.
pub(crate) fn read(engine: &Engine, project: &Project) -> Result<Config> {
    Ok(as_written(engine, project)?.in_force(&project.trusted))
}

/// The settings including untrusted ones, for showing, trusting and editing.
pub(crate) fn as_written(engine: &Engine, project: &Project) -> Result<Config> {
    open(engine, project)?.parse()
}

pub(crate) fn open(engine: &Engine, project: &Project) -> Result<ConfigFile> {
    engine.repos.open(project)?.git(|git| {
        let branch =
            settings_branch(git, &project.target, &folders::settings_branch_record(engine, project))?;
        let file = ConfigFile::on(git, &branch)?;
        // The file may name another target than the one on record, and then that branch's own file counts.
        match file.parse().ok().and_then(|config| config.target).filter(|named| *named != branch) {
            Some(named) if git.committed_file(&named, NAME)?.is_some() => {
                let mut file = ConfigFile::on(git, &named)?;
                file.named_target = Some(named);
                Ok(file)
            }
            _ => Ok(file),
        }
    })
}

/// Reads another of the project's files by the same rule, except that an edited file replaces the committed one.
pub(crate) fn read_beside(engine: &Engine, project: &Project, name: &str) -> Result<Option<Vec<u8>>> {
    let versions = versions_beside(engine, project, name)?;
    if versions.is_edited() {
        // A missing file is no edit, since a sparse checkout may have left it out.
        Ok(versions.working.map_err(Error::at(project.path.join(name)))?.or(versions.committed))
    } else {
        Ok(versions.committed)
    }
}

/// Writes the checkout's file, so that [`read_beside`] gives `text`.
pub(crate) fn write_beside(engine: &Engine, project: &Project, name: &str, text: &str) -> Result<()> {
    let wanted = Versions { working: Ok(Some(text.into())), ..versions_beside(engine, project, name)? };
    if !wanted.is_edited() && wanted.head != wanted.committed {
        let problem =
            format!("your checkout's branch has this change to {name} already, and the target doesn't");
        return Err(Error::invalid(problem, "Merge that branch, or switch to the target and try again."));
    }
    let path = project.path.join(name);
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| write_atomically(&path, text, 0o666)).map_err(Error::at(&path))
}

fn versions_beside(engine: &Engine, project: &Project, name: &str) -> Result<Versions> {
    let settings = open(engine, project)?;
    engine.repos.open(project)?.git(|git| Versions::read(git, settings.branch(), name))
}

/// The `target` in the settings of a repository that is being added, and so has none on record.
pub(crate) fn named_target(git: &Repository) -> Result<Option<String>> {
    block_in_place(|| {
        let default = ConfigFile::on(git, &git.choose_target(None).unwrap_or_default())?;
        if let Some(named) = default.parse()?.target {
            return Ok(Some(named));
        }
        if !default.is_committed() {
            return Ok(default.own()?.target);
        }
        // A branch such as `develop` may name itself as the target before the default branch's file does.
        let checked_out = git.checked_out()?;
        Ok(default.own().unwrap_or_default().target.filter(|named| Some(named) == checked_out.as_ref()))
    })
}

/// The branch whose muster.toml counts: the target, if it has the file. Otherwise it is the first branch seen checked
/// out with the file committed. Its name is kept in `record`, so that switching away doesn't turn the gates off.
fn settings_branch(git: &Repository, target: &str, record: &Path) -> muster_git::Result<String> {
    if git.committed_file(target, NAME)?.is_some() {
        let _ = fs::remove_file(record);
        return Ok(target.to_owned());
    }
    if let Ok(branch) = fs::read_to_string(record)
        && git.committed_file(&branch, NAME)?.is_some()
    {
        return Ok(branch);
    }
    let Some(branch) = branch_that_adds_the_file(git, target)? else { return Ok(target.to_owned()) };
    let written =
        record.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(record, &branch));
    if let Err(error) = written {
        tracing::warn!(%error, "could not record which branch has muster.toml");
    }
    Ok(branch)
}

/// The checked-out branch, if it adds muster.toml. A task's branch doesn't count, nor does a branch that only inherited
/// a file that the target has since removed.
fn branch_that_adds_the_file(git: &Repository, target: &str) -> muster_git::Result<Option<String>> {
    if git.file_at_head(NAME)?.is_none() {
        return Ok(None);
    }
    let is_a_tasks = |branch: &String| branch.starts_with("muster/");
    let Some(branch) = git.checked_out()?.filter(|branch| !is_a_tasks(branch)) else { return Ok(None) };
    if let Some(tip) = git.optional_tip(target)?
        && let Some(base) = git.merge_base(&tip, &git.tip(&branch)?)?
        && git.entry(&base, &RepoPath::new(NAME))?.is_some()
    {
        return Ok(None);
    }
    Ok(Some(branch))
}

/// Settings whose commands the person has trusted. No command is taken from anywhere else.
pub(crate) struct Trusted {
    pub config: Config,
    /// The digest that identifies the commands.
    pub digest: String,
}

pub(crate) async fn trusted(engine: &Engine, project: &Project, config: Config) -> Result<Trusted> {
    if !config.are_commands_trusted(&engine.store.trusted(project.id).await?) {
        return Err(Error::Untrusted);
    }
    Ok(Trusted { digest: config.commands_digest().unwrap_or_default(), config })
}

pub(crate) async fn read_trusted(engine: &Engine, project: &Project) -> Result<Trusted> {
    trusted(engine, project, read(engine, project)?).await
}

/// The target that muster.toml names, or else the stored one. An unreadable file is reported elsewhere.
pub(crate) fn usual_target(engine: &Engine, project: &Project) -> String {
    read(engine, project).unwrap_or_default().target.unwrap_or_else(|| project.target.clone())
}
