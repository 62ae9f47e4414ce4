//! Follows a snapshot through a few edits, without looking at the files that nobody has touched.
//!
//! It handles plain files that are written, added or deleted. For anything else it gives up, and the caller takes a
//! snapshot. It is only as right as the caller's list of touched paths, so nothing is approved or merged on its word.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::PathBuf;

use muster_domain::diff_size::{Limit, SizedFile};
use muster_domain::{ObjectId, RepoPath};

use super::{Snapshot, Uncaptured, Worktree, copy_index};
use crate::Result;
use crate::committed::version_of;

/// What a worktree held when it was last looked at. Its index is in the git directory, which has room for only one.
pub struct Scan {
    pub tree: ObjectId,
    pub head: Option<ObjectId>,
    pub uncaptured: Vec<Uncaptured>,
    untracked: Vec<SizedFile>,
    surroundings: Vec<u8>,
}

impl Worktree {
    /// `None` if the snapshot can't be followed.
    pub fn begin_scans(&self, snapshot: &Snapshot) -> Option<Scan> {
        let surroundings = snapshot.surroundings.clone()?;
        let folder = self.scan_folder();
        // A killed git may have left its lock there.
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).ok()?;
        let index = File::open(snapshot.scratch.path().join("index")).ok()?;
        copy_index(index, &mut File::create(folder.join("index")).ok()?).ok()?;
        Some(Scan {
            tree: snapshot.tree.clone(),
            head: snapshot.head.clone(),
            uncaptured: snapshot.uncaptured.clone(),
            untracked: snapshot.untracked.clone(),
            surroundings,
        })
    }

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
        let folder = self.scan_folder();
        let git = || self.git_with_index(&folder.join("index"));
        let listing = self.list(git(), &[], touched)?;
        let tracked = listing.tracked.iter().map(|file| &file.path);
        let listed: HashSet<_> = tracked.chain(&listing.new).cloned().collect();
        // Such a file is ignored, unless the worktree's own index tracks it, and it has come back from a deletion.
        let is_unlisted =
            |path: &RepoPath| !listed.contains(path) && self.file(path).symlink_metadata().is_ok();
        if listing.has_repositories || !listing.hidden.is_empty() || touched.iter().any(is_unlisted) {
            return Ok(None);
        }

        let rewritten = scan.untracked.extract_if(.., |file| listed.contains(&file.path));
        let remeasured = self.measure(rewritten.map(|file| file.path).chain(listing.new).collect());
        scan.untracked.extend(remeasured);
        if Limit::first_exceeded(&Limit::ON_UNTRACKED, &scan.untracked).is_some() {
            return Ok(None);
        }

        self.read_again(git(), listing.tracked)?;
        self.update_entries(git(), listed.iter())?;
        scan.tree = self.write_tree(&folder)?;
        let is_whole = self.repository.has_objects_of(&[&scan.tree], &Vec::from_iter(&scan.head))?;
        Ok(is_whole.then_some(scan))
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

    fn scan_folder(&self) -> PathBuf {
        self.git_dir.join("muster-scan")
    }
}
