//! A user's repository: finding it, and its commits and refs.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use bstr::ByteSlice;
use muster_domain::ObjectId;

use crate::command::Git;
use crate::{Error, Result};

/// `git merge-tree --write-tree` came with this version.
const OLDEST_GIT: (u32, u32) = (2, 38);

#[derive(Clone, Debug)]
pub struct Repository {
    root: PathBuf,
    pub(crate) common_dir: PathBuf,
    /// git fails now and then when one worktree is registered while another is.
    pub(crate) registry: Arc<Mutex<()>>,
}

impl Repository {
    /// The checkout that holds `folder`.
    pub fn discover(folder: &Path) -> Result<Self> {
        let query = ["--path-format=absolute", "--show-toplevel", "--git-common-dir", "--show-object-format"];
        let output =
            Git::within(folder).args(["rev-parse"]).args(query).run().map_err(|error| match error {
                Error::Failed { stderr, .. }
                    if stderr.contains("not a git repo") || stderr.contains("work tree") =>
                {
                    Error::NotARepository(folder.to_owned())
                }
                other => other,
            })?;
        let path = |line| PathBuf::from(OsStr::from_bytes(line));
        match output.lines().collect::<Vec<_>>()[..] {
            [root, common_dir, b"sha1"] => {
                Ok(Self { root: path(root), common_dir: path(common_dir), registry: Arc::default() })
            }
            [root, _, b"sha256"] => Err(Error::Sha256(path(root))),
            _ => check_version(folder).and(Err(Error::Unexpected(output.to_str_lossy().into_owned()))),
        }
    }

    /// A new repository in `folder`, with one commit on `main` of the files that are there.
    /// It has an identity of its own, so that it works for someone who has never configured git.
    pub fn create_sample(folder: &Path, author: &str, email: &str, message: &str) -> Result<Self> {
        let git = || Git::within(folder);
        git().args(["init", "--quiet", "--object-format=sha1", "--initial-branch=main"]).run()?;
        for (key, value) in [("user.name", author), ("user.email", email), ("commit.gpgSign", "false")] {
            git().args(["config", key, value]).run()?;
        }
        git().args(["add", "--all", "--force"]).run()?;
        git().args(["commit", "--quiet", "--allow-empty", "--message", message]).run()?;
        Self::discover(folder)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn git_dir(&self) -> &Path {
        &self.common_dir
    }

    /// The folders in which something changes whenever a branch moves, here or as fetched.
    pub fn ref_folders(&self) -> (PathBuf, [&'static str; 3]) {
        (self.common_dir.clone(), ["refs/heads", "refs/remotes", "reftable"])
    }

    /// Whether the two are checkouts of one repository.
    pub fn shares_history_with(&self, other: &Self) -> bool {
        self.common_dir == other.common_dir
    }

    /// The configured branch, else `main`, else `master`, else the one checked out.
    pub fn choose_target(&self, configured: Option<&str>) -> Result<String> {
        check_version(&self.root)?;
        let branches = self.branches()?;
        let head = self.git().args(["symbolic-ref", "--quiet", "HEAD"]).ask()?.unwrap_or_default();
        let checked_out = head.trim().strip_prefix(b"refs/heads/").and_then(|name| name.to_str().ok());
        let candidates =
            configured.map_or(vec![Some("main"), Some("master"), checked_out], |name| vec![Some(name)]);
        match candidates.into_iter().flatten().find(|name| branches.iter().any(|branch| branch == name)) {
            Some(name) => Ok(name.to_owned()),
            None if branches.is_empty() && checked_out.is_some() => Err(Error::NoCommit(self.root.clone())),
            None => Err(Error::UnknownBranch(configured.unwrap_or("main").to_owned())),
        }
    }

    pub fn branches(&self) -> Result<Vec<String>> {
        let names = self.git().args(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]).run()?;
        Ok(names.lines().map(|name| name.to_str_lossy().into_owned()).collect())
    }

    pub fn tip(&self, branch: &str) -> Result<ObjectId> {
        self.optional_tip(branch)?.ok_or_else(|| Error::UnknownBranch(branch.to_owned()))
    }

    pub fn optional_tip(&self, branch: &str) -> Result<Option<ObjectId>> {
        // These would make `main~1` or `main@{1}` resolve, and none is legal in a branch's name.
        if branch.contains(['~', '^', ':', '\0']) || branch.contains("@{") {
            return Ok(None);
        }
        self.git().args(["rev-parse", "--verify", "--quiet", &format!("refs/heads/{branch}")]).optional_id()
    }

    /// The commit that a person's spelling of one names.
    pub fn resolve(&self, spelling: &str) -> Result<ObjectId> {
        let commit = format!("{}^{{commit}}", spelling.replace('\0', " "));
        let found =
            self.git().args(["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).optional_id();
        found.ok().flatten().ok_or_else(|| Error::UnknownRevision(spelling.to_owned()))
    }

    pub fn tree_of(&self, commit: &ObjectId) -> Result<ObjectId> {
        self.git().args(["rev-parse", &format!("{commit}^{{tree}}")]).object_id()
    }

    pub fn is_ancestor(&self, ancestor: &ObjectId, of: &ObjectId) -> Result<bool> {
        Ok(self.git().args(["merge-base", "--is-ancestor", ancestor.as_str(), of.as_str()]).ask()?.is_some())
    }

    pub fn merge_base(&self, a: &ObjectId, b: &ObjectId) -> Result<Option<ObjectId>> {
        self.git().args(["merge-base", a.as_str(), b.as_str()]).optional_id()
    }

    /// The base of the work at `head`: its merge base with `target`, but never older than the base it
    /// had. If the user amends or drops a commit that the work began from, that commit is not the task's.
    pub fn base_of(&self, head: &ObjectId, target: &str, previous: &ObjectId) -> Result<ObjectId> {
        let Some(tip) = self.optional_tip(target)? else { return Ok(previous.clone()) };
        if *head == tip && tip == *previous {
            return Ok(tip);
        }
        match self.merge_base(head, &tip)? {
            Some(base) if base != *previous => {
                let target_went_back =
                    self.is_ancestor(&base, previous)? && self.is_ancestor(previous, head)?;
                Ok(if target_went_back { previous.clone() } else { base })
            }
            _ => Ok(previous.clone()),
        }
    }

    /// `muster/SLUG`, or the nearest name that no branch is in the way of.
    pub fn free_branch_name(&self, slug: &str) -> Result<String> {
        let branches = self.branches()?;
        let separator = if branches.iter().any(|branch| branch == "muster") { '-' } else { '/' };
        let wanted = format!("muster{separator}{slug}");
        let taken = |name: &str| branches.iter().any(|branch| Path::new(branch).starts_with(name));
        let mut name = wanted.clone();
        for attempt in 2.. {
            if !taken(&name) {
                break;
            }
            name = format!("{wanted}-{attempt}");
        }
        Ok(name)
    }

    pub fn delete_branch(&self, branch: &str) -> Result<()> {
        let _registry = self.registry.lock();
        self.git().args(["branch", "--quiet", "--delete", "--force", "--", branch]).run().map(drop)
    }

    /// Keeps a snapshot, and the commits it was taken on, from garbage collection under `refs/muster/NAME`.
    pub fn pin(&self, name: &str, tree: &ObjectId, head: &ObjectId, base: &ObjectId) -> Result<()> {
        let parents = if head == base { vec![head] } else { vec![head, base] };
        let commit = self.private_commit(tree, &parents, "Snapshot")?;
        self.git().args(["update-ref", &format!("refs/muster/{name}"), commit.as_str()]).run().map(drop)
    }

    pub(crate) fn git(&self) -> Git {
        Git::within(&self.root)
    }
}

pub fn check_version(folder: &Path) -> Result<()> {
    let banner = Git::within(folder).args(["version"]).run()?.trim().to_str_lossy().into_owned();
    let mut numbers = banner.split([' ', '.']).filter_map(|part| part.parse().ok());
    match numbers.next().zip(numbers.next()) {
        Some(version) if version < OLDEST_GIT => Err(Error::GitTooOld(banner)),
        _ => Ok(()),
    }
}
