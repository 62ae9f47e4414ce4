//! Adds a worktree's untracked files to a snapshot. They are measured first, and a large one is hashed only once.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use muster_domain::diff_size::{Excess, Limit, SizedFile};
use muster_domain::edit::digest;
use muster_domain::{ObjectId, RepoPath};

use super::Worktree;
use super::stat_cache::Staged;
use crate::command::{Git, records};
use crate::trees::attribute;
use crate::{Error, Result};

/// A smaller file is hashed sooner than it is looked up.
const LARGE_BYTES: u64 = 1 << 20;
/// The coarsest clock of any file system. A file that has changed since could change again and keep its time.
const SETTLING: Duration = Duration::from_secs(2);

/// What large files were stored as, by their [versions](Worktree::version_of).
type Hashed = HashMap<String, Staged>;

impl Worktree {
    pub(super) fn measure(&self, paths: Vec<RepoPath>) -> Vec<SizedFile> {
        let size = |path: &RepoPath| self.file(path).symlink_metadata().map_or(0, |file| file.len());
        paths.into_iter().map(|path| SizedFile { bytes: size(&path), path, is_new: true }).collect()
    }

    pub(super) fn require_within_limits(&self, files: &[SizedFile], head: Option<&ObjectId>) -> Result<()> {
        if Limit::first_exceeded(&Limit::ON_UNTRACKED, files).is_none() {
            return Ok(());
        }
        // Of a file in LFS, a diff has only the pointer.
        let filters = attribute(self.git(), "filter", files.iter().map(|file| &file.path))?;
        let as_stored = |file: &SizedFile| {
            let is_in_lfs = filters.get(&file.path).is_some_and(|filter| filter == "lfs");
            SizedFile { path: file.path.clone(), bytes: if is_in_lfs { 0 } else { file.bytes }, is_new: true }
        };
        let files = Vec::from_iter(files.iter().map(as_stored));
        let Some(limit) = Limit::first_exceeded(&Limit::ON_UNTRACKED, &files) else { return Ok(()) };
        let mut old_folders = head.map(|head| self.repository.folders(head)).transpose()?.unwrap_or_default();
        for path in records(&self.git().args(["ls-files", "-z"]).run()?).map(RepoPath::new) {
            old_folders.extend(path.ancestors());
        }
        Err(Error::TooLarge(Excess::new(limit, &files, &old_folders)))
    }

    pub(super) fn add_untracked(&self, git: impl Fn() -> Git, files: &[SizedFile]) -> Result<()> {
        let large = files.iter().filter(|file| file.bytes >= LARGE_BYTES);
        let versions = large.filter_map(|file| Some((file.path.clone(), self.version_of(&file.path)?)));
        let versions: HashMap<_, _> = versions.collect();
        let earlier = if versions.is_empty() { Hashed::new() } else { self.hashed() };
        let known = Vec::from_iter(versions.values().filter_map(|version| earlier.get(version)).cloned());
        let known_paths: HashSet<_> = known.iter().map(|file| file.path.clone()).collect();

        self.read_again(git(), known)?;
        self.update_entries(
            git(),
            files.iter().map(|file| &file.path).filter(|it| !known_paths.contains(it)),
        )?;

        if known_paths.len() < versions.len() {
            let stored = self.list(git(), &[], &Vec::from_iter(versions.keys().cloned()))?.tracked;
            let by_version = stored.into_iter().filter_map(|file| Some((versions.get(&file.path)?, file)));
            let json = serde_json::to_vec(&HashMap::<_, _>::from_iter(by_version)).expect("plain data");
            // The list only saves time, so a failure is ignored.
            let _ = fs::write(self.hashed_list(), json);
        }
        Ok(())
    }

    /// Brings the index's entries for `paths` up to date. A file that a running agent has just deleted is no error.
    pub(super) fn update_entries<'a>(
        &self,
        git: Git,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<()> {
        let mut paths = paths.peekable();
        if paths.peek().is_some() {
            git.args(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"])
                .input_paths(paths)
                .run()?;
        }
        Ok(())
    }

    pub(super) fn forget_large_files(&self) {
        let _ = fs::remove_file(self.hashed_list());
    }

    /// A digest that changes with the file, and with how git would convert it. `None` until the file has settled.
    fn version_of(&self, path: &RepoPath) -> Option<String> {
        let file = self.file(path).symlink_metadata().ok()?;
        let changed = UNIX_EPOCH + Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32);
        if changed.elapsed().ok()? < SETTLING {
            return None;
        }
        let attributes = self.git().args(["check-attr", "--all"]).paths([path]).run().ok()?;
        let identity = format!("{:?}", (path, file.ino(), file.len(), changed));
        Some(digest(&[identity.as_bytes(), &attributes, &self.settings_version()].concat()))
    }

    fn hashed(&self) -> Hashed {
        serde_json::from_slice(&fs::read(self.hashed_list()).unwrap_or_default()).unwrap_or_default()
    }

    fn hashed_list(&self) -> PathBuf {
        self.git_dir.join("muster-large-files")
    }
}
