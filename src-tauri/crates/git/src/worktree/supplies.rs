//! Brings files that git doesn't carry from the user's checkout into a worktree.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use muster_domain::RepoPath;

use super::Worktree;
use crate::command::{os_path, records};
use crate::{Error, Result};

/// These fail, and don't fall back to copying, on a disk that can't share blocks.
const CLONE: [&str; 2] = if cfg!(target_os = "macos") { ["-Rp", "-c"] } else { ["-a", "--reflink=always"] };

impl Worktree {
    /// Copies the checkout's untracked files that `pattern` names, and returns the paths that it wrote, or
    /// their folder if that is new. A file that is there already stays.
    pub fn copy_in(&self, pattern: &RepoPath) -> Result<Vec<RepoPath>> {
        let was_there = self.file(pattern).exists();
        let mut copied = Vec::new();
        for path in self.supplies(pattern)? {
            let (from, to) = (self.repository.root().join(os_path(&path)), self.file(&path));
            if !self.has_room_for(&path) {
                continue;
            }
            if to.symlink_metadata().is_err() {
                copy(&from, &to).map_err(Error::at(from))?;
                copied.push(path);
            }
        }
        Ok(if !was_there && self.file(pattern).is_dir() { vec![pattern.clone()] } else { copied })
    }

    /// Deletes the copies that still equal their originals, which there is then no need to salvage.
    pub fn discard_copies(&self, pattern: &RepoPath) -> Result<()> {
        for path in self.supplies(pattern)?.iter().filter(|path| self.has_room_for(path)) {
            let (original, copy) = (self.repository.root().join(os_path(path)), self.file(path));
            if copy.is_file()
                && fs::read(&copy).is_ok_and(|bytes| fs::read(original).is_ok_and(|own| own == bytes))
            {
                fs::remove_file(&copy).map_err(Error::at(&copy))?;
            }
        }
        Ok(())
    }

    /// Clones one of the checkout's folders, if the disk can do that for free. Says whether it did.
    pub fn seed(&self, folder: &RepoPath) -> bool {
        let (from, to) = (self.repository.root().join(os_path(folder)), self.file(folder));
        if !from.is_dir() || to.symlink_metadata().is_ok() || !self.has_room_for(folder) {
            return false;
        }
        // cp goes on after an error, so one file finds out before a whole build folder is tried.
        let probe = first_file(&from).is_some_and(|file| clone(&file, &to));
        let _ = fs::remove_file(&to);
        let cloned = probe && clone(&from, &to);
        if !cloned {
            let _ = fs::remove_dir_all(&to);
        }
        cloned
    }

    fn supplies(&self, pattern: &RepoPath) -> Result<Vec<RepoPath>> {
        let list =
            self.repository.git().env("GIT_LITERAL_PATHSPECS", "0").args(["ls-files", "-z", "--others"]);
        let listing =
            list.args(["--", &format!(":(glob){pattern}"), &format!(":(glob){pattern}/**")]).run()?;
        Ok(records(&listing).filter(|name| !name.ends_with(b"/")).map(RepoPath::new).collect())
    }

    /// A task can make any folder a link to somewhere else, and nothing is written through one.
    fn has_room_for(&self, path: &RepoPath) -> bool {
        path.ancestors().all(|folder| self.file(&folder).symlink_metadata().map_or(true, |it| it.is_dir()))
    }
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    match fs::read_link(from) {
        Ok(target) => symlink(from.canonicalize().unwrap_or(target), to),
        Err(_) => fs::copy(from, to).map(drop),
    }
}

fn clone(from: &Path, to: &Path) -> bool {
    let mut cp = Command::new("cp");
    cp.args(CLONE)
        .arg("--")
        .args([from, to])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    to.parent().is_none_or(|parent| fs::create_dir_all(parent).is_ok())
        && cp.status().is_ok_and(|it| it.success())
}

fn first_file(folder: &Path) -> Option<PathBuf> {
    fs::read_dir(folder).ok()?.flatten().find_map(|entry| match entry.metadata().ok()? {
        it if it.is_dir() => first_file(&entry.path()),
        it => (it.is_file() && it.len() > 0).then(|| entry.path()),
    })
}
