//! Finds the files that a checkout of a snapshot would bring back.
//!
//! It is not enough that the snapshot has the file: the file may have been saved since, and a filter or a conversion of
//! line endings may have dropped some of its bytes.

use std::fs::{self, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use git2::{ObjectType, Oid};
use muster_domain::RepoPath;
use muster_domain::edit::{Entry, Mode};

use super::{Snapshot, Worktree};
use crate::command::os_path;

/// An empty file in the git directory, written when the worktree's first checkout had ended.
const CHECKED_OUT: &str = "muster-checked-out";
/// How many filtered files are written out at a time, to be compared.
const BATCH: usize = 500;

/// A file as it was when it was examined.
pub(super) struct Examined<'a> {
    pub path: &'a RepoPath,
    seen: Metadata,
}

impl Worktree {
    pub(super) fn note_checkout(&self) {
        // If this fails, every file is hashed later, which is only slower.
        let _ = fs::write(self.git_dir.join(CHECKED_OUT), "");
    }

    pub(super) fn unchanged_files<'a>(
        &self,
        snapshot: &Snapshot,
        entries: &'a [(RepoPath, Entry)],
    ) -> Vec<Examined<'a>> {
        let time_of = |name| self.git_dir.join(name).metadata().ok().as_ref().map(change_time);
        let checkout = time_of("commondir").zip(time_of(CHECKED_OUT));
        let (mut unchanged, mut differing) = (Vec::new(), Vec::new());
        for (path, entry) in entries.iter().filter(|(_, entry)| entry.mode != Mode::Submodule) {
            let file = self.file(path);
            let Ok(seen) = file.symlink_metadata() else { continue };
            if seen.is_dir() || !self.has_room_for(path) {
                continue;
            }
            let changed = change_time(&seen);
            let is_untouched = checkout.is_some_and(|(start, end)| start < changed && changed < end);
            if is_untouched || hash(&file).is_some_and(|id| id.to_string() == entry.object.as_str()) {
                unchanged.push(Examined { path, seen });
            } else {
                differing.push(Examined { path, seen });
            }
        }
        while !differing.is_empty() {
            let batch = differing.split_off(differing.len().saturating_sub(BATCH));
            unchanged.extend(self.as_checked_out(snapshot, batch));
        }
        unchanged
    }

    /// Deletes the file, unless it was written to since it was examined.
    pub(super) fn remove_unchanged(&self, Examined { path, seen }: &Examined<'_>) {
        let identity = |it: &Metadata| (it.ino(), it.len(), change_time(it));
        if self.file(path).symlink_metadata().is_ok_and(|now| identity(&now) == identity(seen)) {
            let _ = fs::remove_file(self.file(path));
        }
    }

    /// The `files` that are identical to what a checkout, with git's filters, would write.
    fn as_checked_out<'a>(&self, snapshot: &Snapshot, mut files: Vec<Examined<'a>>) -> Vec<Examined<'a>> {
        let Ok(copies) = tempfile::tempdir_in(&self.git_dir) else { return Vec::new() };
        let write = self.git_on(&snapshot.scratch).args(["checkout-index", "-z", "--stdin", "--prefix"]);
        // If a copy can't be written, the comparison below fails and the file is kept.
        let _ = write.arg(copies.path().join("")).input_paths(files.iter().map(|it| it.path)).run();
        files.retain(|it| {
            let copy = hash(&copies.path().join(os_path(it.path)));
            copy.is_some() && copy == hash(&self.file(it.path))
        });
        files
    }
}

fn change_time(file: &Metadata) -> (i64, i64) {
    (file.ctime(), file.ctime_nsec())
}

/// The blob id of a file's unfiltered bytes, or of a link's target path.
fn hash(path: &Path) -> Option<Oid> {
    let kind = path.symlink_metadata().ok()?.file_type();
    if kind.is_symlink() {
        Oid::hash_object(ObjectType::Blob, fs::read_link(path).ok()?.as_os_str().as_bytes()).ok()
    } else if kind.is_file() {
        Oid::hash_file(ObjectType::Blob, path).ok()
    } else {
        None
    }
}
