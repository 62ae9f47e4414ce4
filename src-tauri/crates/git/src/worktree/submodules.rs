//! Submodules in a task's worktree.
//!
//! Each is cloned from the same submodule in the user's checkout, here called its source. That needs no network, and
//! writes nothing to the configuration that the user's checkout shares.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use muster_domain::change::EntryChange;
use muster_domain::edit::{Entry, Mode};
use muster_domain::{ObjectId, RepoPath};

use super::Worktree;
use super::nested::{Unconfigured, gitlinks, offline_git};
use crate::command::{Git, os_path, parse_id};
use crate::{Error, Result};

impl Worktree {
    /// Refuses a change that points a submodule at a commit that exists only in this worktree.
    pub fn require_shared_submodule_commits(&self, base: &ObjectId, tree: &ObjectId) -> Result<()> {
        for change in self.repository.compare_paths(base, tree, &[])? {
            let Some(entry) = change.new.filter(|entry| entry.mode == Mode::Submodule) else { continue };
            let folder = self.file(&change.path);
            if is_repository(&folder)
                && !has_commit(&self.repository.root().join(os_path(&change.path)), &entry.object)
            {
                let holders =
                    ["for-each-ref", "--count=1", "--contains", entry.object.as_str(), "refs/remotes"];
                if offline_git(&folder).args(holders).run()?.is_empty() {
                    return Err(Error::UnsharedSubmoduleCommit { path: change.path, commit: entry.object });
                }
            }
        }
        Ok(())
    }

    /// Applies `change` to the submodule's folder. git changes only the index entry, so the next snapshot would find
    /// the old commit again. A removed submodule is deleted only if its source can restore all of it.
    pub(super) fn follow_submodule(&self, change: &EntryChange) -> Result<()> {
        let source = self.repository.root().join(os_path(&change.path));
        let folder = self.file(&change.path);
        match (&change.old, &change.new) {
            (_, Some(Entry { mode: Mode::Submodule, object })) => {
                if check_out(&source, &folder, object)? {
                    populate(&source, &folder)?;
                }
                Ok(())
            }
            (Some(Entry { mode: Mode::Submodule, .. }), None)
                if is_repository(&folder) && !holds_work(&source, &folder) =>
            {
                fs::remove_dir_all(&folder).map_err(Error::at(&folder))
            }
            _ => Ok(()),
        }
    }

    /// Sets every submodule to the commit that the index names, dropping any changes to it.
    pub(super) fn follow_submodules(&self) -> Result<()> {
        for (path, commit) in submodules_of(&self.path)? {
            let source = self.repository.root().join(os_path(&path));
            let folder = self.file(&path);
            if is_dirty(&source, &folder) || (is_repository(&folder) && !has_commit(&folder, &commit)) {
                fs::remove_dir_all(&folder)
                    .and_then(|()| fs::create_dir(&folder))
                    .map_err(Error::at(&folder))?;
            }
            if check_out(&source, &folder, &commit)? {
                populate(&source, &folder)?;
            }
        }
        Ok(())
    }

    /// `git add` stages any repository that it meets as a submodule. One that `.gitmodules` doesn't name
    /// and the user's checkout doesn't have would merge as a link to nowhere.
    pub(super) fn is_nested_repository(&self, path: &RepoPath) -> Result<bool> {
        if !is_repository(&self.file(path)) || is_repository(&self.repository.root().join(os_path(path))) {
            return Ok(false);
        }
        let query = ["config", "--file=.gitmodules", "--fixed-value", "--get-regexp", r"\.path$"];
        let (declared, _) = self.git().args(query).arg(os_path(path)).run_yes_or_no()?;
        Ok(!declared)
    }
}

/// Fills in each empty submodule of `checkout`, at any depth. Returns why some stay empty.
pub fn populate(source: &Path, checkout: &Path) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for (path, commit) in submodules_of(checkout)? {
        let source = source.join(os_path(&path));
        let folder = checkout.join(os_path(&path));
        if !is_empty(&folder) {
            continue;
        }
        match check_out(&source, &folder, &commit) {
            Ok(true) => warnings.extend(populate(&source, &folder)?),
            Ok(false) => warnings.push(format!(
                "The submodule {path} is empty, because your checkout doesn't have its commit. \
                 Run `git submodule update --init` in your checkout for later tasks, or in the worktree for this one."
            )),
            Err(error) => warnings.push(format!("The submodule {path} could not be filled in: {error}")),
        }
    }
    Ok(warnings)
}

pub fn git_paths(checkout: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = vec![checkout.join(".git")];
    for (path, _) in submodules_of(checkout)? {
        let folder = checkout.join(os_path(&path));
        if is_repository(&folder) { paths.extend(git_paths(&folder)?) } else { paths.push(folder) }
    }
    Ok(paths)
}

fn submodules_of(checkout: &Path) -> Result<Vec<(RepoPath, ObjectId)>> {
    if !checkout.join(".gitmodules").exists() {
        return Ok(Vec::new());
    }
    gitlinks(offline_git(checkout))
}

/// Sets the submodule in `folder` to `commit`, cloning it if needed. Returns whether the commit was available.
fn check_out(source: &Path, folder: &Path, commit: &ObjectId) -> Result<bool> {
    let url = if is_repository(source) {
        Git::within(source).args(["config", "remote.origin.url"]).ask()?
    } else {
        None
    };
    let url = url.map(|url| url.trim().to_str_lossy().into_owned());
    if is_empty(folder) && has_commit(source, commit) {
        Git::within(source)
            .args(["clone", "--quiet", "--no-checkout", "--origin=origin", "."])
            .arg(folder)
            .run()?;
        if let Some(url) = &url {
            offline_git(folder).args(["config", "--", "remote.origin.url", url]).run()?;
        }
    }
    if !has_commit(folder, commit) {
        return Ok(false);
    }
    let submodule = Unconfigured::open(source, folder)?;
    // LFS fetches its files from the origin.
    let origin = url.unwrap_or_else(|| source.display().to_string());
    let git = submodule.git().setting(&format!("remote.origin.url={origin}"));
    git.args(["checkout", "--quiet", "--detach", commit.as_str()]).run()?;
    offline_git(folder).args(["update-ref", "--no-deref", "HEAD", commit.as_str()]).run()?;
    Ok(true)
}

/// Whether it has edits or new files. One that can't be examined counts as having them.
pub fn is_dirty(source: &Path, folder: &Path) -> bool {
    !is_empty(folder) && !is_clean(source, folder, "--ignored=no")
}

/// Whether deleting it would lose anything, at any depth: edits, ignored files, commits that were never
/// pushed, or a checkout that its source can't make again.
pub fn holds_work(source: &Path, folder: &Path) -> bool {
    let examine = || -> Result<bool> {
        let git = || offline_git(folder);
        let head = git().args(["rev-parse", "HEAD"]).run()?;
        let unpushed = git().args(["rev-list", "--all", "--reflog", "--not", "--remotes"]).run()?;
        let is_shared = |line| parse_id(line).is_ok_and(|commit| has_commit(source, &commit));
        let inner = |path: &RepoPath| holds_work(&source.join(os_path(path)), &folder.join(os_path(path)));
        Ok(!head.lines().chain(unpushed.lines()).all(is_shared)
            || submodules_of(folder)?.iter().any(|(path, _)| inner(path)))
    };
    !is_empty(folder) && (!is_clean(source, folder, "--ignored") || examine().unwrap_or(true))
}

fn is_clean(source: &Path, folder: &Path, ignored: &str) -> bool {
    let examine = || -> Result<bool> {
        let status =
            ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty", ignored];
        let inner = |path: &RepoPath| is_dirty(&source.join(os_path(path)), &folder.join(os_path(path)));
        Ok(Unconfigured::open(source, folder)?.git().args(status).run()?.is_empty()
            && !gitlinks(offline_git(folder))?.iter().any(|(path, _)| inner(path)))
    };
    is_repository(folder) && examine().unwrap_or(false)
}

fn has_commit(folder: &Path, commit: &ObjectId) -> bool {
    is_repository(folder) && offline_git(folder).args(["cat-file", "-e", commit.as_str()]).run().is_ok()
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

fn is_empty(folder: &Path) -> bool {
    fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none())
}
