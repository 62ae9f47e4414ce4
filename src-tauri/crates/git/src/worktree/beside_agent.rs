//! Changes a few files of a worktree in which an agent is running.
//!
//! The agent could swap a folder for a link meanwhile, and have a file written outside its sandbox. So each
//! folder is opened from the one above it, and no link is followed. The branch and the index are left alone.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;
use muster_domain::RepoPath;
use muster_domain::change::EntryChange;
use muster_domain::edit::{Entry, Mode};
use rustix::fs::{AtFlags, Mode as Permissions, OFlags, mkdirat, open, openat, symlinkat, unlinkat};
use rustix::io::Errno;

use super::Worktree;
use crate::{Error, Result};

impl Worktree {
    /// Applies `changes`, which must have no renames or submodules. A file that git ignores is never replaced.
    pub fn write_beside_agent(&self, changes: &[EntryChange]) -> Result<()> {
        let mut writes = Vec::new();
        for EntryChange { path, new, .. } in changes {
            if let Some(entry) = new {
                writes.push((path, entry.mode, self.content_on_disk(path, entry)?));
            }
        }
        for EntryChange { path, .. } in changes.iter().filter(|change| change.old.is_some()) {
            self.unlink(path, AtFlags::empty()).map_err(Error::at(self.file(path)))?;
            for folder in Vec::from_iter(path.ancestors()).iter().rev() {
                // It fails unless the folder is now empty.
                let _ = self.unlink(folder, AtFlags::REMOVEDIR);
            }
        }
        for (path, mode, bytes) in writes {
            self.create(path, mode, &bytes).map_err(Error::at(self.file(path)))?;
        }
        Ok(())
    }

    fn content_on_disk(&self, path: &RepoPath, entry: &Entry) -> Result<Vec<u8>> {
        if entry.mode == Mode::Symlink {
            return self.repository.objects()?.blob(&entry.object);
        }
        let path = [b"--path=", path.as_bytes()].concat();
        let read = self.git().args(["cat-file", "--filters"]).arg(OsStr::from_bytes(&path));
        read.args([entry.object.as_str()]).run()
    }

    fn unlink(&self, path: &RepoPath, flags: AtFlags) -> io::Result<()> {
        match self.open_folder_of(path, false).and_then(|folder| unlinkat(folder, path.file_name(), flags)) {
            Ok(()) | Err(Errno::NOENT) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    fn create(&self, path: &RepoPath, mode: Mode, bytes: &[u8]) -> io::Result<()> {
        let folder = self.open_folder_of(path, true)?;
        if mode == Mode::Symlink {
            return Ok(symlinkat(bytes, folder, path.file_name())?);
        }
        let permissions = Permissions::from_raw_mode(if mode == Mode::Executable { 0o777 } else { 0o666 });
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        File::from(openat(folder, path.file_name(), flags, permissions)?).write_all(bytes)
    }

    fn open_folder_of(&self, path: &RepoPath, creates: bool) -> rustix::io::Result<OwnedFd> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let mut folder = open(self.path(), flags, Permissions::empty())?;
        let names: Vec<_> = path.as_bytes().split_str("/").collect();
        for name in &names[..names.len() - 1] {
            if creates {
                // If this fails for a reason that matters, the `openat` below reports it.
                let _ = mkdirat(&folder, *name, Permissions::from_raw_mode(0o777));
            }
            folder = openat(&folder, *name, flags | OFlags::NOFOLLOW, Permissions::empty())?;
        }
        Ok(folder)
    }
}
