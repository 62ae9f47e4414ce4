//! Copies what a worktree has beyond its revision, such as installed dependencies, into an export of that revision.
//!
//! Something may still be running in the worktree, so each folder is opened from its parent and no link is followed.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use muster_domain::RepoPath;
use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, openat, readlinkat, statat};

use super::Worktree;
use super::rebuildable::is_cargo_target;
use crate::{Error, Export, Result};

const MOST_GIB: u64 = 8;

/// The path at which programs will see a copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SeenAt {
    /// A sandbox shows it in place of the worktree, so paths that lead to the worktree lead to the copy.
    WorktreePath,
    OwnPath,
}

impl Worktree {
    /// Adds the files that `export` lacks. On a failure or a stop, the export is left as it was.
    pub fn copy_extras_to(
        &self,
        export: &Export,
        seen_at: SeenAt,
        is_stopped: &dyn Fn() -> bool,
    ) -> Result<()> {
        let mut copying = Copying {
            from: &self.path,
            to: export.files(),
            seen_at,
            is_stopped,
            bytes: 0,
            added: Vec::new(),
        };
        let outcome = File::open(&self.path).and_then(|root| copying.fill(&root, Path::new(""), false));
        if outcome.is_err() {
            for path in copying.added {
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            }
        }
        outcome.map_err(Error::at(&self.path))
    }
}

struct Copying<'a> {
    from: &'a Path,
    to: PathBuf,
    seen_at: SeenAt,
    is_stopped: &'a dyn Fn() -> bool,
    bytes: u64,
    /// The outermost files and folders that it has made.
    added: Vec<PathBuf>,
}

impl Copying<'_> {
    /// `inner` is the path of `folder` within the worktree. `is_new` says that the export lacked it.
    fn fill(&mut self, folder: &File, inner: &Path, is_new: bool) -> io::Result<()> {
        for entry in Dir::read_from(folder)? {
            if (self.is_stopped)() {
                return Err(ErrorKind::Interrupted.into());
            }
            let entry = entry?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            if name == "." || name == ".." {
                continue;
            }
            match self.copy(folder, name, &inner.join(name), is_new) {
                // It has just been removed, or belongs to another user, as a container's volume does.
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {}
                copied => copied?,
            }
        }
        Ok(())
    }

    fn copy(&mut self, folder: &File, name: &OsStr, inner: &Path, is_in_new_folder: bool) -> io::Result<()> {
        let kind = FileType::from_raw_mode(statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?.st_mode);
        if self.leaves_out(name, inner, kind) {
            return Ok(());
        }
        let to = self.to.join(inner);
        if let Ok(exported) = to.symlink_metadata() {
            let are_folders = exported.is_dir() && kind == FileType::Directory;
            return if are_folders { self.fill(&open_in(folder, name)?, inner, false) } else { Ok(()) };
        }
        if !is_in_new_folder {
            self.added.push(to.clone());
        }
        match kind {
            FileType::Directory => {
                fs::create_dir(to)?;
                self.fill(&open_in(folder, name)?, inner, true)
            }
            FileType::RegularFile => self.copy_file(open_in(folder, name)?, &to),
            FileType::Symlink => {
                let target = readlinkat(folder, name, Vec::new())?;
                symlink(self.link_target(Path::new(OsStr::from_bytes(target.as_bytes()))), to)
            }
            _ => Ok(()),
        }
    }

    fn leaves_out(&self, name: &OsStr, inner: &Path, kind: FileType) -> bool {
        let original = self.from.join(inner);
        let is_folder = kind == FileType::Directory;
        // Both name the real worktree, and git or pip would write to it.
        let leads_back = || name == ".git" || (is_folder && original.join("pyvenv.cfg").exists());
        // The export has the versions of these that may be trusted.
        RepoPath::new(name.as_bytes()).steers_agents()
            // It is often many gigabytes, and Cargo makes it again.
            || (is_folder && is_cargo_target(&original))
            || (self.seen_at == SeenAt::OwnPath && leads_back())
    }

    /// `io::copy` shares the blocks on a disk that can. The time is kept, since build tools compare it.
    fn copy_file(&mut self, mut original: File, to: &Path) -> io::Result<()> {
        let metadata = original.metadata()?;
        self.bytes += metadata.len();
        if self.bytes > MOST_GIB << 30 {
            return Err(io::Error::other(format!("its ignored files are more than {MOST_GIB} GiB")));
        }
        let mut copy = File::create_new(to)?;
        io::copy(&mut original, &mut copy)?;
        copy.set_modified(metadata.modified()?)?;
        copy.set_permissions(metadata.permissions())
    }

    fn link_target(&self, target: &Path) -> PathBuf {
        match target.strip_prefix(self.from) {
            Ok(inner) if self.seen_at == SeenAt::OwnPath => self.to.join(inner),
            _ => target.to_owned(),
        }
    }
}

/// It doesn't wait, in case a pipe has taken the place of a file.
fn open_in(folder: &File, name: &OsStr) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(openat(folder, name, flags, Mode::empty())?.into())
}
