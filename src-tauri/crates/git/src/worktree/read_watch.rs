//! Tells which files a command has not read, by their access times.

use std::fs::{File, FileTimes};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use muster_domain::RepoPath;

use super::Worktree;

pub struct ReadWatch(Vec<(RepoPath, PathBuf)>);

impl ReadWatch {
    /// Watches those of `paths` that are plain files.
    pub fn begin(worktree: &Worktree, paths: &[RepoPath]) -> Self {
        // With Linux's usual `relatime`, a read is recorded only if the last one is older than the file.
        let age = |file: &Path| File::open(file)?.set_times(FileTimes::new().set_accessed(UNIX_EPOCH));
        let files = paths.iter().map(|path| (path.clone(), worktree.file(path)));
        Self(files.filter(|(_, file)| is_plain(file) && age(file).is_ok()).collect())
    }

    /// The files that are sure not to have been read. On a file system that records no reads, there are none.
    pub fn unread(self) -> Vec<RepoPath> {
        let is_unread = |file: &Path| -> io::Result<bool> {
            let seems_unread = || Ok::<_, io::Error>(file.metadata()?.accessed()? == UNIX_EPOCH);
            Ok(is_plain(file) && seems_unread()? && File::open(file)?.read(&mut [0])? > 0 && !seems_unread()?)
        };
        self.0
            .into_iter()
            .filter(|(_, file)| is_unread(file).unwrap_or(false))
            .map(|(path, _)| path)
            .collect()
    }
}

/// A second hard link would keep the old bytes when git replaces the file, though nothing has read them.
fn is_plain(file: &Path) -> bool {
    file.symlink_metadata().is_ok_and(|found| found.is_file() && found.nlink() == 1)
}
