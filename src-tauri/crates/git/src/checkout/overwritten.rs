//! Saves an edit that is made after git has found a file unchanged, and before git replaces it.
//!
//! No lock keeps an editor out. But git replaces a file by unlinking it, never by writing into it, so a handle that was
//! opened beforehand can still read the edit.

use std::cmp::Reverse;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Well within the number of files that a process may have open.
const MOST_WATCHED: usize = 64;

pub(super) struct Watched {
    path: PathBuf,
    file: File,
    before: Metadata,
}

impl Watched {
    /// Opens the files. If there are too many, it opens the most recently modified.
    pub fn open(paths: impl Iterator<Item = PathBuf>) -> Vec<Self> {
        let with_metadata =
            |path: PathBuf| Some((path.symlink_metadata().ok().filter(Metadata::is_file)?, path));
        let mut files: Vec<_> = paths.filter_map(with_metadata).collect();
        files.sort_by_key(|(metadata, _)| Reverse(metadata.mtime()));
        let open =
            |(before, path): (Metadata, PathBuf)| Some(Self { file: File::open(&path).ok()?, path, before });
        files.into_iter().take(MOST_WATCHED).filter_map(open).collect()
    }

    /// If the file was edited and then replaced, saves the edit as a new file and returns a message for the user.
    pub fn rescue(mut self, checkout: &Path) -> Option<String> {
        let now = self.file.metadata().ok()?;
        let is_edited = (now.len(), now.modified().ok()) != (self.before.len(), self.before.modified().ok());
        let is_in_place = self.path.symlink_metadata().is_ok_and(|it| it.ino() == now.ino());
        if !is_edited || is_in_place {
            return None;
        }
        let outcome = match self.copy(checkout) {
            Ok(copy) => format!("Your version is in {}", copy.display()),
            Err(error) => format!("Your version could not be kept, so save it again: {error}"),
        };
        Some(format!("{} was saved just as the merge replaced it. {outcome}", self.path.display()))
    }

    fn copy(&mut self, checkout: &Path) -> io::Result<PathBuf> {
        let mut content = Vec::new();
        self.file.read_to_end(&mut content)?;
        // The merge may have removed the file's folder.
        let folder = self.path.parent().filter(|it| it.symlink_metadata().is_ok_and(|it| it.is_dir()));
        let prefix = format!("{}.yours-", self.path.file_name().unwrap_or_default().to_string_lossy());
        let copy = tempfile::Builder::new().prefix(&prefix).tempfile_in(folder.unwrap_or(checkout))?;
        fs::write(copy.path(), content)?;
        Ok(copy.keep()?.1)
    }
}
