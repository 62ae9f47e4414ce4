//! A worktree and its repository, as a sandbox sees them.

use muster_agent::Sandbox;
use muster_api::Project;
use muster_git::{Repository, SafeSettings, Worktree};

use crate::base::files::expand_home;
use crate::{Engine, Result};

#[derive(Clone, Copy)]
pub(crate) enum WorktreeAccess<'a> {
    Read,
    /// Write access to the files, but not to git's own data.
    Edit,
    /// Write access to the files, and commits on this branch.
    Commit(&'a str),
}

impl WorktreeAccess<'_> {
    pub fn is_writable(self) -> bool {
        !matches!(self, Self::Read)
    }
}

pub(crate) fn open_worktree(
    sandbox: &mut Sandbox,
    engine: &Engine,
    project: &Project,
    worktree: &Worktree,
    access: WorktreeAccess<'_>,
) -> Result<()> {
    engine.repos.open(project)?.git(|git| {
        let settings = worktree.safe_settings()?;
        show_repository(sandbox, git, &settings)?;
        if access.is_writable() {
            let_edit(sandbox, worktree)?;
        } else {
            sandbox.let_read(worktree.path());
        }
        match access {
            WorktreeAccess::Commit(branch) => let_commit(sandbox, worktree, branch, &settings)?,
            // Even `git status` has LFS store the files that have changed.
            WorktreeAccess::Read | WorktreeAccess::Edit => sandbox.make_scratch(&git.git_dir().join("lfs")),
        }
        Ok(())
    })
}

fn show_repository(
    sandbox: &mut Sandbox,
    git: &Repository,
    settings: &SafeSettings,
) -> muster_git::Result<()> {
    // A checkout's ignored files are where people keep their secrets.
    sandbox.show_empty(git.root());
    sandbox.show(git.git_dir());
    for path in git.needed_by_hooks() {
        sandbox.show(&path);
    }
    for objects in git.borrowed_objects()? {
        sandbox.show(&objects);
    }
    for file in &settings.files {
        sandbox.show(&expand_home(file.clone()));
    }
    sandbox.show_text(&settings.global, &expand_home("~/.gitconfig".into()));
    sandbox.show_text(&settings.local, &git.git_dir().join("config"));
    Ok(())
}

fn let_edit(sandbox: &mut Sandbox, worktree: &Worktree) -> muster_git::Result<()> {
    sandbox.let_write(worktree.path());
    for path in worktree.git_paths()? {
        // A folder with its own rule can't be renamed, so a pinned path can't be moved away with its parent.
        for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(worktree.path())) {
            sandbox.let_write(folder);
        }
        sandbox.pin(&path);
    }
    Ok(())
}

fn let_commit(
    sandbox: &mut Sandbox,
    worktree: &Worktree,
    branch: &str,
    settings: &SafeSettings,
) -> muster_git::Result<()> {
    let private = worktree.private_repository(branch, settings)?;
    for (source, place) in &private.writable {
        sandbox.divert(&worktree.git_dir().join(place), source);
    }
    for (source, place) in &private.read_only {
        sandbox.show_as(source, &worktree.git_dir().join(place));
    }
    Ok(())
}
