//! Saves each snapshot from rehashing every edited file, whose entry in the worktree's own index is out of date.
//!
//! The cache is a copy of that index after `git add --update`. It is used until the real index changes.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use muster_domain::{ObjectId, RepoPath};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::objects::object_id;

const FOLDER: &str = "muster-index";
/// The clock that stamps files runs a little behind.
const CLOCK_LAG: Duration = Duration::from_millis(50);
const SUBMODULE: u32 = 0o160_000;
/// The bits of an entry's flags that are set for a side of a conflict.
const STAGE: u16 = 0x3000;

/// The cache for one state of a worktree's index.
pub(super) struct StatCache {
    path: PathBuf,
    entries: u32,
    /// No file was read before this.
    began: SystemTime,
}

/// A file as an index has it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Staged {
    pub path: RepoPath,
    pub mode: String,
    pub object: ObjectId,
}

impl StatCache {
    /// Copies the cached index to `scratch`, or the real index if nothing is cached for it.
    pub fn seed(git_dir: &Path, scratch: &Path) -> io::Result<Self> {
        let index = File::open(git_dir.join("index"))?;
        let it = index.metadata()?;
        let path = git_dir.join(FOLDER).join(format!(
            "{}-{}-{}.{}",
            it.ino(),
            it.len(),
            it.ctime(),
            it.ctime_nsec()
        ));
        copy_index(File::open(&path).unwrap_or(index), &mut File::create(scratch)?)?;
        Ok(Self { path, entries: entries_in(scratch)?, began: SystemTime::now() - CLOCK_LAG })
    }

    /// Caches `updated`, unless it has lost an entry: a deleted file that comes back must still count as tracked.
    pub fn keep(&self, updated: &Path) -> io::Result<()> {
        let Some(folder) = self.path.parent() else { return Ok(()) };
        if entries_in(updated)? != self.entries {
            return Ok(());
        }
        if !self.path.exists() {
            let _ = fs::remove_dir_all(folder);
            fs::create_dir(folder)?;
        }
        let mut draft = NamedTempFile::new_in(folder)?;
        copy_index(File::open(updated)?, draft.as_file_mut())?;
        // A file may have been edited again after it was read, and before git wrote the index.
        draft.as_file().set_modified(self.began.min(updated.metadata()?.modified()?))?;
        // A power cut must not leave half of an index under this name.
        draft.as_file().sync_data()?;
        draft.persist(&self.path)?;
        Ok(())
    }
}

/// The entries that could hide an edit. `None` for a split or a sparse index, which libgit2 can't read.
///
/// git compares times in whole seconds, so it rereads a file whose mtime is as late as the index's. That misses a file
/// that changes twice in one second and has its mtime set back, as by `cp -p`. The ctime reveals such a file.
pub(super) fn backdated_entries(index: &Path) -> Option<Vec<Staged>> {
    let written = index.metadata().ok()?.mtime();
    let hides = |entry: &git2::IndexEntry| {
        let (changed, modified) = (i64::from(entry.ctime.seconds()), i64::from(entry.mtime.seconds()));
        let is_file = entry.mode != SUBMODULE && entry.flags & STAGE == 0;
        // The index may be written in the second after the one in which the file was read.
        is_file && modified < changed && changed + 1 >= written
    };
    let staged = |entry: git2::IndexEntry| Staged {
        path: RepoPath::new(entry.path),
        mode: format!("{:o}", entry.mode),
        object: object_id(entry.id),
    };
    Some(git2::Index::open(index).ok()?.iter().filter(hides).map(staged).collect())
}

/// Copies an index with its mtime, because git trusts a file's cached timestamp only if the index is newer.
pub(crate) fn copy_index(mut from: File, to: &mut File) -> io::Result<()> {
    io::copy(&mut from, to)?;
    to.set_modified(from.metadata()?.modified()?)
}

/// Reads the entry count, which follows the signature and the version in the index's header.
fn entries_in(index: &Path) -> io::Result<u32> {
    let mut header = [0; 12];
    File::open(index)?.read_exact(&mut header)?;
    let [.., a, b, c, d] = header;
    Ok(u32::from_be_bytes([a, b, c, d]))
}
