//! Spares a snapshot the hashing of every edited file, which the worktree's own index knows only as it was.
//!
//! What is kept is that index after `git add --update`. It stands in for the index until the index changes.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const FOLDER: &str = "muster-index";

/// For one state of a worktree's index.
pub(super) struct StatCache {
    path: PathBuf,
    entries: u32,
}

impl StatCache {
    /// Copies the index to `scratch`, or what is kept in its place.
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
        Ok(Self { path, entries: entries_in(scratch)? })
    }

    /// An index that has lost a file is not kept: should the file come back, it has to count as tracked.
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
        // A power cut must not leave half of an index under this name.
        draft.as_file().sync_data()?;
        draft.persist(&self.path)?;
        Ok(())
    }
}

/// git trusts a file's cached timestamp only if the index is younger, so the copy must be no younger.
fn copy_index(mut from: File, to: &mut File) -> io::Result<()> {
    io::copy(&mut from, to)?;
    to.set_modified(from.metadata()?.modified()?)
}

/// The header is a signature, a version and this count.
fn entries_in(index: &Path) -> io::Result<u32> {
    let mut header = [0; 12];
    File::open(index)?.read_exact(&mut header)?;
    let [.., a, b, c, d] = header;
    Ok(u32::from_be_bytes([a, b, c, d]))
}
