//! Keeps what only a worktree's git directory held: staged versions, commits on no branch, and a sandboxed
//! agent's stash and side branches.
//!
//! They become branches of a new bare repository beside the worktree's files in the trash. It borrows the real
//! repository's objects, and has none of the agent's settings, so the person can safely run git on it.

use std::collections::HashSet;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use muster_domain::ObjectId;
use muster_domain::edit::Mode;
use muster_domain::layout::{IndexEntry, Layout};

use super::layout::{index_entries, index_record};
use super::private::{FOLDER as PRIVATE, PACKING_DEADLINE};
use super::salvage::move_path;
use super::{Snapshot, Worktree};
use crate::command::{Git, parse_id};
use crate::{Error, Result};

const STAGED: &str = "staged";
/// The prefix of branches that a restored worktree doesn't get back.
const UNATTACHED: &str = "unattached";
const AUTOSTASHES: [&str; 3] = ["MERGE_AUTOSTASH", "rebase-merge/autostash", "rebase-apply/autostash"];

/// A commit, and the name of the branch that keeps it.
pub(super) type Tip = (String, ObjectId);

/// The archive that belongs to a place in the trash.
pub fn archive_beside(trash: &Path) -> PathBuf {
    trash.with_added_extension("git")
}

impl Worktree {
    /// Archives whatever the revision (`layout`'s tree, taken at `head`) lacks. If it lacks nothing, does nothing.
    pub(super) fn archive(&self, layout: &Layout, head: &ObjectId, trash: &Path) -> Result<()> {
        let archive = archive_beside(trash);
        let mut held = self.blobs_of(head)?;
        held.extend(self.blobs_of(&layout.tree)?);
        let tips = self.unreachable(self.unattached_commits()?, head)?;
        self.write_archive(&archive, head, tips, STAGED, &unheld(layout.staged.clone(), &held))?;

        let private = self.git_dir.join(PRIVATE);
        // An unreadable private repository may hold work, so it is kept too.
        if private.is_dir() && self.archive_private(&archive, head, held).unwrap_or(true) {
            move_path(&private, &archive.join(PRIVATE))?;
        }
        Ok(())
    }

    /// Archives staged versions that `snapshot` lacks, before the index is reset. Returns whether there were any.
    pub fn archive_staged(&self, snapshot: &Snapshot, trash: &Path) -> Result<bool> {
        let Some(head) = &snapshot.head else { return Ok(false) };
        let mut held = self.blobs_of(head)?;
        held.extend(self.blobs_of(&snapshot.tree)?);
        // The sides of a conflict come from commits, so they need no archiving.
        let mut staged = unheld(index_entries(self.index_reader())?, &held);
        staged.retain(|it| it.stage == 0);
        self.write_archive(&archive_beside(trash), head, Vec::new(), STAGED, &staged)?;
        Ok(!staged.is_empty())
    }

    /// Restores the agent's repository and the staged versions. Deletes the archive unless it has unattached commits.
    pub(super) fn unarchive(&self, trash: &Path) -> Result<()> {
        let archive = archive_beside(trash);
        if archive.join(PRIVATE).is_dir() {
            move_path(&archive.join(PRIVATE), &self.git_dir.join(PRIVATE))?;
        }
        if archive.join("HEAD").exists() {
            self.lend_objects(&archive)?;
            let git = || Git::within(&archive).env("GIT_DIR", &archive);
            let branches = |name: &str| git().args(["for-each-ref", &format!("refs/heads/{name}")]).run();
            if !branches(STAGED)?.is_empty() {
                let pack = git().args(["pack-objects", "--quiet", "--revs", "--stdout"]);
                let pack = pack.input(format!("refs/heads/{STAGED}\n")).run()?;
                self.git().args(["unpack-objects", "-q"]).input(pack).run()?;
            }
            if !branches(UNATTACHED)?.is_empty() {
                return Ok(());
            }
        }
        if archive.exists() { fs::remove_dir_all(&archive).map_err(Error::at(archive)) } else { Ok(()) }
    }

    /// Says whether the agent's repository had anything to keep.
    fn archive_private(&self, archive: &Path, head: &ObjectId, mut held: HashSet<ObjectId>) -> Result<bool> {
        let tips = self.unreachable(self.private_tips(), head)?;
        if let Some(own_head) = self.private_head() {
            held.extend(self.blobs_of(&own_head)?);
        }
        let mut staged = Vec::new();
        if let Some(index) = self.plain_private_file("index") {
            staged = unheld(index_entries(self.index_reader().env("GIT_INDEX_FILE", index))?, &held);
        }
        let has_work = !tips.is_empty() || !staged.is_empty();
        self.write_archive(archive, head, tips, "agent-staged", &staged)?;
        Ok(has_work)
    }

    /// Commits that were made with a detached `HEAD`, autostashes, and the worktree's own refs.
    fn unattached_commits(&self) -> Result<Vec<Tip>> {
        let read = |name: &str| fs::read(self.git_dir.join(name)).unwrap_or_default();
        let mut commits: Vec<_> = AUTOSTASHES.iter().filter_map(|name| parse_id(&read(name)).ok()).collect();
        let head = ["rev-parse", "--verify", "--quiet", "HEAD"];
        if self.index_reader().args(["symbolic-ref", "--quiet", "HEAD"]).ask()?.is_none() {
            commits.extend(self.index_reader().args(head).optional_id()?);
        }
        // This fails on a branch with no commit, or if there is no reflog.
        let reflog = ["log", "--walk-reflogs", "--no-show-signature", "--format=%gs", "HEAD", "--"];
        for line in self.index_reader().args(reflog).run().unwrap_or_default().lines() {
            let left = line.strip_prefix(b"checkout: moving from ").and_then(|rest| rest.fields().next());
            commits.extend(left.and_then(|name| parse_id(name).ok()));
        }
        let own =
            self.index_reader().args(["for-each-ref", "--format=%(objectname)", "refs/worktree"]).run()?;
        commits.extend(own.lines().filter_map(|line| parse_id(line).ok()));
        Ok(commits.into_iter().map(|commit| (format!("{UNATTACHED}/{commit}"), commit)).collect())
    }

    /// The `tips` that are not reachable from `head`, nor from any branch, tag or revision of the real repository.
    fn unreachable(&self, tips: Vec<Tip>, head: &ObjectId) -> Result<Vec<Tip>> {
        let mut unreachable = Vec::new();
        for (name, commit) in tips {
            let list =
                ["rev-list", "--max-count=1", "--ignore-missing", commit.as_str(), "--not", head.as_str()];
            let holders = ["--branches", "--remotes", "--tags", "--glob=refs/muster"];
            if !self.with_private_objects(self.repository.git()).args(list).args(holders).run()?.is_empty() {
                unreachable.push((name, commit));
            }
        }
        Ok(unreachable)
    }

    fn blobs_of(&self, tree: &ObjectId) -> Result<HashSet<ObjectId>> {
        let list = ["ls-tree", "-r", "--full-tree", "--object-only", tree.as_str()];
        self.with_private_objects(self.repository.git()).args(list).run()?.lines().map(parse_id).collect()
    }

    /// Adds `tips`, and `staged` as one commit on `staged_branch`.
    fn write_archive(
        &self,
        archive: &Path,
        head: &ObjectId,
        mut tips: Vec<Tip>,
        staged_branch: &str,
        staged: &[IndexEntry],
    ) -> Result<()> {
        if tips.is_empty() && staged.is_empty() {
            return Ok(());
        }
        fs::create_dir_all(archive).map_err(Error::at(archive))?;
        Git::within(archive)
            .args(["init", "--quiet", "--bare", "--template=", "--object-format=sha1"])
            .run()?;
        self.lend_objects(archive)?;
        let git = || self.with_private_objects(Git::within(archive).env("GIT_DIR", archive));
        if !staged.is_empty() {
            tips.push((staged_branch.to_owned(), commit_staged(git, staged)?));
        }
        let revisions: String = tips.iter().map(|(_, commit)| format!("{commit}\n")).collect();
        let list = git().args(["rev-list", "--objects", "--missing=allow-any", "--stdin"]);
        let objects = list.input(format!("{revisions}^{head}\n")).run()?;
        git()
            .args(["pack-objects", "--quiet"])
            .arg(archive.join("objects/pack/pack"))
            .input(objects)
            .run()?;
        for (name, commit) in &tips {
            git().args(["update-ref", &format!("refs/heads/{name}"), commit.as_str()]).run()?;
        }
        Ok(())
    }

    fn lend_objects(&self, archive: &Path) -> Result<()> {
        let common = &self.repository.common_dir;
        if common.join("shallow").exists() {
            fs::copy(common.join("shallow"), archive.join("shallow")).map_err(Error::at(archive))?;
        }
        let alternates = archive.join("objects/info/alternates");
        fs::write(&alternates, common.join("objects").as_os_str().as_bytes()).map_err(Error::at(alternates))
    }

    fn with_private_objects(&self, git: Git) -> Git {
        let objects = self.git_dir.join(PRIVATE).join("objects");
        if !objects.is_dir() {
            return git;
        }
        let objects = crate::settings::quoted(&objects.to_string_lossy());
        git.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", objects).deadline(PACKING_DEADLINE)
    }
}

fn unheld(mut staged: Vec<IndexEntry>, held: &HashSet<ObjectId>) -> Vec<IndexEntry> {
    const EMPTY_BLOB: &str = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
    staged.retain(|it| {
        it.mode != Mode::Submodule.octal() && it.object.as_str() != EMPTY_BLOB && !held.contains(&it.object)
    });
    staged
}

/// Commits only the `staged` files. The sides of a conflict are stored as `PATH~1` to `PATH~3`.
fn commit_staged(git: impl Fn() -> Git, staged: &[IndexEntry]) -> Result<ObjectId> {
    let scratch = tempfile::tempdir().map_err(Error::at(std::env::temp_dir()))?;
    let git = || git().env("GIT_INDEX_FILE", scratch.path().join("index"));
    let mut input = Vec::new();
    for IndexEntry { path, mode, object, stage } in staged {
        let side = if *stage == 0 { String::new() } else { format!("~{stage}") };
        input.extend(index_record(mode, object.as_str(), 0, &[path.as_bytes(), side.as_bytes()].concat()));
    }
    git().args(["update-index", "-z", "--index-info"]).input(input).run()?;
    let tree = git().args(["write-tree", "--missing-ok"]).object_id()?;
    let commit = git().setting("user.name=Muster").setting("user.email=muster@localhost");
    commit.args(["commit-tree", "--no-gpg-sign", "-m", "Staged versions", tree.as_str()]).object_id()
}
