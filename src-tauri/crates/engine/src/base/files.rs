//! Writing files, measuring and removing folders, and paths as people type them.

use std::collections::HashMap;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tokio::task::block_in_place;
use walkdir::WalkDir;

use crate::{Error, Result};

/// The unit of `st_blocks`.
const BLOCK: u64 = 512;

/// Replaces a file so that neither a reader nor a power cut finds it half written. A file that exists keeps its
/// permissions, and a new one gets `mode` less the umask.
pub(crate) fn write_atomically(path: &Path, text: &str, mode: u32) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidFilename)?;
    let mut draft = tempfile::Builder::new()
        .prefix(".muster-")
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder)?;
    if let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

pub(crate) fn remove(folder: &Path) -> Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    block_in_place(|| {
        make_writable(folder);
        fs::remove_dir_all(folder).map_err(Error::at(folder))
    })
}

/// Go makes its cache folders read-only, which prevents removing their contents. Symlinks are not followed.
fn make_writable(folder: &Path) {
    let _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
    for entry in entries(folder).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())) {
        make_writable(&entry.path());
    }
}

pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// The disk space that the folder's contents use. Symlinks are not followed.
pub(crate) fn size_within(folder: &Path) -> u64 {
    let files = WalkDir::new(folder).min_depth(1).into_iter().flatten().flat_map(|entry| entry.metadata());
    files.map(|file| file.blocks() * BLOCK).sum()
}

/// The disk space that these files use. A file with several names counts once, and a missing one not at all.
pub(crate) fn size_of_files(files: &[PathBuf]) -> u64 {
    let found = files.iter().flat_map(|file| file.symlink_metadata());
    HashMap::<_, _>::from_iter(found.map(|file| (file.ino(), file.blocks() * BLOCK))).values().sum()
}

/// Expands a leading `~`, since no shell has done so for a path typed into the app.
pub(crate) fn expand_home(typed: PathBuf) -> PathBuf {
    let expanded = typed.strip_prefix("~").ok().zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
    expanded.unwrap_or(typed)
}
