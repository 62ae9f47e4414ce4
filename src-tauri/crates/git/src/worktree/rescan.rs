//! Follows a snapshot through a few edits, without looking at the files that nobody has touched.
//!
//! It handles plain files that are written, added or deleted. For anything else it gives up, and the caller takes a
//! snapshot. It is only as right as the caller's list of touched paths, so nothing is approved or merged on its word.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use muster_domain::diff_size::{Limit, SizedFile};
use muster_domain::{ObjectId, RepoPath};

use super::{Snapshot, Uncaptured, Worktree};
use crate::refs::version_of;
use crate::{Error, Result};

/// git compares each new path with each file near it, so past this many a snapshot is quicker.
const MOST_NEW_FILES: usize = 500;

/// What a worktree held when it was last looked at.
pub struct Scan {
    pub tree: ObjectId,
    pub head: Option<ObjectId>,
    pub uncaptured: Vec<Uncaptured>,
    untracked: Vec<SizedFile>,

    surroundings: Vec<u8>,
}

impl Snapshot {
    /// `None` if the snapshot can't be followed.
    pub fn as_scan(&self) -> Option<Scan> {
        Some(Scan {
            surroundings: self.surroundings.clone()?,
            tree: self.tree.clone(),
            head: self.head.clone(),
            uncaptured: self.uncaptured.clone(),
            untracked: self.untracked.clone(),
        })
    }
}

impl Worktree {
    /// What the worktree holds now, if only `touched` have changed since `last`. `None` if it takes a snapshot to tell.
    pub fn rescan(&self, last: Scan, touched: &[RepoPath], withheld: &[RepoPath]) -> Result<Option<Scan>> {
        // As for a snapshot, a failure is reported when the turn ends.
        let _ = self.take_private_commits();
        let steers_git = |path: &RepoPath| path.file_name().starts_with(b".git");
        let is_withheld =
            |path: &RepoPath| withheld.iter().any(|root| path.is_within(root) || root.is_within(path));
        if touched.iter().any(|path| steers_git(path) || is_withheld(path))
            || self.surroundings(withheld) != last.surroundings
            || self.head()? != last.head
        {
            return Ok(None);
        }
        if touched.is_empty() { Ok(Some(last)) } else { self.follow_edits(last, touched) }
    }

    fn follow_edits(&self, mut scan: Scan, touched: &[RepoPath]) -> Result<Option<Scan>> {
        let objects = self.repository.objects()?;
        let known = objects.files_within(&scan.tree, touched)?;
        let on_disk = |path: &RepoPath| self.file(path).symlink_metadata().ok();
        let new = touched.iter().filter(|path| !known.contains_key(path) && on_disk(path).is_some());
        let new = Vec::from_iter(new.cloned());
        let has_folder = touched.iter().filter_map(on_disk).any(|it| it.is_dir());
        if has_folder || !self.are_all_captured(&new)? {
            return Ok(None);
        }

        let rewritten = scan.untracked.extract_if(.., |file| known.contains_key(&file.path));
        let remeasured = self.measure(rewritten.map(|file| file.path).chain(new.iter().cloned()).collect());
        scan.untracked.extend(remeasured);
        if Limit::first_exceeded(&Limit::ON_UNTRACKED, &scan.untracked).is_some() {
            return Ok(None);
        }

        let before = known.into_iter().map(|(path, entry)| (path, Some(entry)));
        let before = BTreeMap::from_iter(before.chain(new.into_iter().map(|path| (path, None))));
        let mut edits = self.store_files(&before)?;
        edits.retain(|path, entry| before.get(path) != Some(entry));
        if !edits.is_empty() {
            scan.tree = objects.tree_with(&scan.tree, &edits)?;
        }
        let is_whole = self.repository.has_objects_of(&[&scan.tree], &Vec::from_iter(&scan.head))?;
        Ok(is_whole.then_some(scan))
    }

    /// Whether a snapshot would add each of these new files. If one is ignored, it takes a snapshot to tell, since the
    /// worktree's own index may track it.
    fn are_all_captured(&self, new: &[RepoPath]) -> Result<bool> {
        if new.is_empty() {
            return Ok(true);
        }
        // Where case is ignored, a new name may be that of a tracked file.
        if new.len() > MOST_NEW_FILES || self.repository.is_set("core.ignoreCase")? {
            return Ok(false);
        }
        let empty_index = tempfile::tempdir().map_err(Error::at(std::env::temp_dir()))?;
        let listed = self.list(self.git_on(&empty_index), &[], new)?.new;
        Ok(BTreeSet::from_iter(&listed) == BTreeSet::from_iter(new))
    }

    /// Bytes that change with what decides a snapshot, besides `HEAD` and the worktree's files.
    pub(super) fn surroundings(&self, withheld: &[RepoPath]) -> Vec<u8> {
        let files =
            [self.git_dir.join("index"), self.git_dir.join("info/sparse-checkout"), self.adopted_list()];
        let versions = files.map(|file| version_of(&file)).concat();
        [versions, self.settings_version(), format!("{withheld:?}").into_bytes()].concat()
    }

    /// Bytes that change with git's settings, in the places where people keep them.
    pub(super) fn settings_version(&self) -> Vec<u8> {
        let home = std::env::home_dir().unwrap_or_default();
        let users = [".gitconfig", ".config/git/config", ".config/git/ignore", ".config/git/attributes"];
        let own =
            ["config", "info/exclude", "info/attributes"].map(|name| self.repository.common_dir.join(name));
        let files = users.map(|name| home.join(name)).into_iter().chain(own);
        // By content, since git rewrites its settings whenever a branch is deleted.
        files.chain([self.git_dir.join("config.worktree")]).flat_map(fs::read).flatten().collect()
    }
}
