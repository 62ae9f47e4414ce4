//! Reads a worktree's index and file modes before it is removed, and sets them in the one that replaces it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use bstr::ByteSlice;
use muster_domain::edit::{Entry, Mode};
use muster_domain::layout::{IndexEntry, Layout};
use muster_domain::{ObjectId, RepoPath};

use super::Worktree;
use crate::command::{Git, parse_id, records};
use crate::{Error, Result};

const NO_OBJECT: &str = "0000000000000000000000000000000000000000";

impl Worktree {
    /// Reads the index and the file modes, or what is left of them if the folder or the git directory is gone.
    pub fn layout(&self, tree: &ObjectId) -> Result<Layout> {
        let entries: HashMap<_, _> = self.repository.entries(tree)?.into_iter().collect();
        let mut layout = Layout {
            tree: tree.clone(),
            staged: Vec::new(),
            untracked: Vec::new(),
            intended: Vec::new(),
            modes: self.unusual_modes(&entries),
        };
        if !(self.exists() || self.is_registered()) || !self.git_dir.join("index").exists() {
            return Ok(layout);
        }
        let absent = ["diff-index", "--cached", "--ita-invisible-in-index", "--diff-filter=D", "--name-only"];
        let absent = self.index_reader().args(absent).args(["-z", "--no-renames", tree.as_str()]).run()?;
        layout.untracked = records(&absent).map(RepoPath::new).collect();
        let untracked: HashSet<_> = layout.untracked.iter().collect();
        for staged in index_entries(self.index_reader())? {
            let is_same = |it: &Entry| it.object == staged.object && it.mode.octal() == staged.mode;
            if untracked.contains(&staged.path) {
                layout.intended.push(staged.path);
            } else if staged.stage != 0 || !entries.get(&staged.path).is_some_and(is_same) {
                layout.staged.push(staged);
            }
        }
        Ok(layout)
    }

    /// Applies `layout` to a fresh checkout of its tree. Returns the paths whose staged version no longer exists.
    pub fn apply_layout(&self, layout: &Layout) -> Result<Vec<RepoPath>> {
        let lost = self.restore_index(layout);
        // Files come before their folders, because a folder's mode may deny its owner access.
        for (path, mode) in layout.modes.iter().rev() {
            let file = self.file(path);
            if self.has_room_for(path) && file.symlink_metadata().is_ok_and(|it| !it.is_symlink()) {
                fs::set_permissions(&file, Permissions::from_mode(*mode)).map_err(Error::at(file))?;
            }
        }
        lost
    }

    /// For commands that read the index and no file, and so work without the worktree's folder.
    pub(super) fn index_reader(&self) -> Git {
        self.repository.git().env("GIT_DIR", &self.git_dir)
    }

    fn restore_index(&self, layout: &Layout) -> Result<Vec<RepoPath>> {
        let blobs = layout.staged.iter().filter(|it| it.mode != Mode::Submodule.octal());
        let ids: String = blobs.clone().map(|it| format!("{}\n", it.object)).collect();
        let answers = self.repository.git().args(["cat-file", "--batch-check"]).input(ids).run()?;
        let lost = blobs.zip(answers.lines()).filter(|(_, answer)| answer.ends_with(b" missing"));
        let lost: BTreeSet<_> = lost.map(|(it, _)| it.path.clone()).collect();

        // Outside a sparse checkout's cone, only the index holds the task's version of a file.
        let files = self.repository.entries(&layout.tree)?.into_iter().map(|(path, _)| path);
        let unwritten: HashSet<_> =
            files.filter(|path| self.file(path).symlink_metadata().is_err()).collect();
        let is_restored = |path: &RepoPath| !lost.contains(path) && !unwritten.contains(path);

        let staged: Vec<_> = layout.staged.iter().filter(|it| is_restored(&it.path)).collect();
        let untracked = layout.untracked.iter().filter(|path| is_restored(path));
        let mut input = Vec::new();
        for path in untracked.chain(staged.iter().map(|it| &it.path)) {
            input.extend(index_record("0", NO_OBJECT, 0, path.as_bytes()));
        }
        for IndexEntry { path, mode, object, stage } in staged {
            input.extend(index_record(mode, object.as_str(), *stage, path.as_bytes()));
        }
        if !input.is_empty() {
            self.git().args(["update-index", "-z", "--index-info"]).input(input).run()?;
        }
        let intended: Vec<_> = layout.intended.iter().filter(|path| is_restored(path)).collect();
        if !intended.is_empty() {
            let add = ["add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"];
            self.git().args(add).input_paths(intended).run()?;
        }
        Ok(lost.into_iter().collect())
    }

    /// The paths whose permissions differ from those of a fresh checkout, sorted by path.
    fn unusual_modes(&self, entries: &HashMap<RepoPath, Entry>) -> Vec<(RepoPath, u32)> {
        // git created `.git` along with the other files, so its mode reveals the umask.
        let plain = self.path.join(".git").symlink_metadata().map_or(0o644, |it| it.mode() & 0o666);
        let executable = plain | ((plain & 0o444) >> 2);
        let paths: BTreeSet<_> =
            entries.keys().flat_map(|path| path.ancestors().chain([path.clone()])).collect();
        let unusual = |path: RepoPath| {
            let found = self.file(&path).symlink_metadata().ok().filter(|it| !it.is_symlink())?;
            let is_plain = entries.get(&path).is_some_and(|entry| entry.mode == Mode::File);
            let usual = if is_plain { plain } else { executable };
            (found.mode() & 0o777 != usual).then(|| (path, found.mode() & 0o7777))
        };
        paths.into_iter().filter_map(unusual).collect()
    }
}

/// The entries of the index that `git` reads.
pub(super) fn index_entries(git: Git) -> Result<Vec<IndexEntry>> {
    let listing = git.args(["ls-files", "-z", "--stage"]).run()?;
    let entry = |record: &[u8]| {
        let (header, path) = record.split_once_str("\t").unwrap_or_default();
        let [mode, object, &[stage]] = header.fields().collect::<Vec<_>>()[..] else {
            return Err(Error::Unexpected(record.to_str_lossy().into_owned()));
        };
        let mode = mode.to_str_lossy().into_owned();
        Ok(IndexEntry { path: RepoPath::new(path), mode, object: parse_id(object)?, stage: stage - b'0' })
    };
    records(&listing).map(entry).collect()
}

/// For `update-index -z --index-info`.
pub(super) fn index_record(mode: &str, object: &str, stage: u8, path: &[u8]) -> Vec<u8> {
    [format!("{mode} {object} {stage}\t").as_bytes(), path, b"\0"].concat()
}
