//! Submodules in a task's worktree.
//!
//! Each is cloned from its twin in the user's checkout, here called its source. That needs no
//! network, and writes nothing to the configuration that the user's checkout shares.

use std::fs;
use std::path::Path;

use bstr::ByteSlice;
use muster_domain::edit::Mode;
use muster_domain::{ObjectId, RepoPath};

use super::Worktree;
use crate::command::{Git, os_path, parse_id, records};
use crate::{Error, Result};

impl Worktree {
    /// Refuses a change that points a submodule at a commit which would go with this worktree.
    pub fn require_shared_submodule_commits(&self, base: &ObjectId, tree: &ObjectId) -> Result<()> {
        for change in self.repository.compare_paths(base, tree, &[])? {
            let Some(entry) = change.new.filter(|entry| entry.mode == Mode::Submodule) else { continue };
            let folder = self.file(&change.path);
            if is_repository(&folder)
                && !has_commit(&self.repository.root().join(os_path(&change.path)), &entry.object)
            {
                let holders =
                    ["for-each-ref", "--count=1", "--contains", entry.object.as_str(), "refs/remotes"];
                if Git::within(&folder).args(holders).run()?.is_empty() {
                    return Err(Error::UnsharedSubmoduleCommit { path: change.path, commit: entry.object });
                }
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
    if !checkout.join(".gitmodules").exists() {
        return Ok(warnings);
    }
    let listing = Git::within(checkout).args(["ls-files", "-z", "--stage"]).run()?;
    for record in records(&listing) {
        let Some((header, name)) = record.strip_prefix(b"160000 ").and_then(|rest| rest.split_once_str("\t"))
        else {
            continue;
        };
        let path = RepoPath::new(name);
        let (source, folder) = (source.join(os_path(&path)), checkout.join(os_path(&path)));
        if !is_empty(&folder) {
            continue;
        }
        match check_out(&source, &folder, &parse_id(&header[..40])?) {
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

/// Sets the submodule in `folder` to `commit`, cloning it if need be. Says whether the commit was to be had.
pub fn check_out(source: &Path, folder: &Path, commit: &ObjectId) -> Result<bool> {
    if is_empty(folder) && has_commit(source, commit) {
        Git::within(source)
            .args(["clone", "--quiet", "--no-checkout", "--origin=origin", "."])
            .arg(folder)
            .run()?;
        if let Some(url) = Git::within(source).args(["config", "remote.origin.url"]).ask()? {
            Git::within(folder)
                .args(["config", "--", "remote.origin.url", &url.trim().to_str_lossy()])
                .run()?;
        }
    }
    let available = has_commit(folder, commit);
    if available {
        Git::within(folder).args(["checkout", "--quiet", "--detach", commit.as_str()]).run()?;
    }
    Ok(available)
}

/// Whether it has edits or new files. One that can't be examined counts as having them.
pub fn is_dirty(folder: &Path) -> bool {
    !is_empty(folder) && !is_quiet(folder, &["status", "--porcelain", "--untracked-files=normal"])
}

/// Whether deleting it would lose anything: edits, ignored files, or commits that its source lacks.
pub fn holds_work(source: &Path, folder: &Path) -> bool {
    if is_empty(folder) {
        return false;
    }
    if !is_quiet(folder, &["status", "--porcelain", "--untracked-files=normal", "--ignored"]) {
        return true;
    }
    let unpushed = Git::within(folder).args(["rev-list", "--all", "--reflog", "--not", "--remotes"]).run();
    let shared = |line: &[u8]| parse_id(line).is_ok_and(|commit| has_commit(source, &commit));
    !unpushed.is_ok_and(|commits| commits.lines().all(shared))
}

fn is_quiet(folder: &Path, command: &[&str]) -> bool {
    is_repository(folder)
        && Git::within(folder).args(command.iter().copied()).run().is_ok_and(|out| out.is_empty())
}

fn has_commit(folder: &Path, commit: &ObjectId) -> bool {
    is_repository(folder) && Git::within(folder).args(["cat-file", "-e", commit.as_str()]).run().is_ok()
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

fn is_empty(folder: &Path) -> bool {
    fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none())
}
