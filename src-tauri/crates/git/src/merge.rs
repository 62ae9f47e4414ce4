//! Merging trees, and moving a branch without harming the checkout that has it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use muster_domain::{ObjectId, RepoPath};

use crate::command::{Git, parse_id, records, run_hook};
use crate::{Error, Repository, Result};

pub enum Merge {
    Clean(ObjectId),
    Conflicts(Vec<RepoPath>),
}

pub enum Moved {
    /// With what the post-merge hook had to complain of, if anything.
    Yes { warning: Option<String> },
    /// Someone else moved the branch first.
    Overtaken,
}

impl Repository {
    /// The changes from `base` to `theirs`, made on `ours`. Each is a tree or a commit. No file is touched.
    pub fn merge_trees(&self, base: &ObjectId, ours: &ObjectId, theirs: &ObjectId) -> Result<Merge> {
        let (base, ours, theirs) = (self.tree_of(base)?, self.tree_of(ours)?, self.tree_of(theirs)?);
        if base == ours {
            return Ok(Merge::Clean(theirs));
        }
        // Three throwaway commits name the base to any git, whatever history a shallow clone lacks.
        let base = self.private_commit(&base, &[], "Base")?;
        let ours = self.private_commit(&ours, &[&base], "Ours")?;
        let theirs = self.private_commit(&theirs, &[&base], "Theirs")?;
        let merge = [
            "merge-tree",
            "--write-tree",
            "--name-only",
            "--no-messages",
            "-z",
            ours.as_str(),
            theirs.as_str(),
        ];
        let (clean, output) = self.git().args(merge).run_yes_or_no()?;
        let mut fields = records(&output);
        let tree = parse_id(fields.next().unwrap_or_default())?;
        Ok(if clean { Merge::Clean(tree) } else { Merge::Conflicts(fields.map(RepoPath::new).collect()) })
    }

    /// A commit in the user's name, signed if their settings say so.
    pub fn commit_as_user(&self, tree: &ObjectId, parent: &ObjectId, message: &str) -> Result<ObjectId> {
        for role in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
            // Left to itself, git makes an identity up from the host's name.
            self.git()
                .setting("user.useConfigOnly=true")
                .args(["var", role])
                .run()
                .map_err(|_| Error::NoIdentity)?;
        }
        let signs = self.git().args(["config", "--type=bool", "commit.gpgSign"]).ask()?;
        let sign = signs.is_some_and(|value| value.trim() == b"true").then_some("--gpg-sign");
        let git = self.git().args(["commit-tree", "-p", parent.as_str()]).args(sign).args([tree.as_str()]);
        git.input(format!("{}\n", message.trim())).object_id()
    }

    /// Moves `branch` from `tip` to `commit`, which is its child.
    pub fn fast_forward(&self, branch: &str, tip: &ObjectId, commit: &ObjectId) -> Result<Moved> {
        let checkout = self.checkout_of(branch)?;
        let attempt = match &checkout {
            Some(checkout) => self.fast_forward_checkout(checkout, tip, commit),
            // Unlike update-ref, fetch refuses a branch that is being rebased or bisected.
            None => {
                let quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
                let refspec = format!("{commit}:refs/heads/{branch}");
                self.git().args(["fetch"]).args(quietly).args([".", &refspec]).run().map(drop)
            }
        };
        let now = self.tip(branch)?;
        match attempt {
            _ if self.is_ancestor(commit, &now)? => Ok(Moved::Yes {
                warning: checkout.and_then(|checkout| run_hook(&checkout, "post-merge", &["0"])),
            }),
            _ if now != *tip => Ok(Moved::Overtaken),
            Err(Error::Failed { stderr, .. }) => {
                Err(Error::BranchInUse { branch: branch.to_owned(), cause: stderr })
            }
            Err(error) => Err(error),
            Ok(()) => {
                Err(Error::BranchInUse { branch: branch.to_owned(), cause: "git left it as it was".into() })
            }
        }
    }

    fn fast_forward_checkout(&self, checkout: &Path, tip: &ObjectId, commit: &ObjectId) -> Result<()> {
        let in_the_way = |files| Error::InTheWay { checkout: checkout.to_owned(), files };

        // Without a word, git would bring back a file that the user has deleted, and would drop a staged
        // one from a folder that becomes a file.
        let incoming = self.compare_paths(tip, commit, &[])?;
        let status =
            ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules"];
        let status = Git::within(checkout).args(status).run()?;
        let edited = records(&status).map(|record| RepoPath::new(&record[3..]));
        let collides = |a: &RepoPath, b: &RepoPath| a.is_within(b) || b.is_within(a);
        let overlap: Vec<_> =
            edited.filter(|path| incoming.iter().any(|it| collides(path, &it.path))).collect();
        if !overlap.is_empty() {
            return Err(in_the_way(overlap.iter().map(RepoPath::to_string).collect()));
        }

        let guards =
            ["--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash", "--no-verify-signatures"];
        match Git::within(checkout).args(["merge", "--quiet"]).args(guards).args([commit.as_str()]).run() {
            Err(Error::Failed { stderr, .. }) if stderr.contains("\n\t") => Err(in_the_way(
                stderr.lines().filter_map(|line| line.strip_prefix('\t')).map(Into::into).collect(),
            )),
            other => other.map(drop),
        }
    }

    fn checkout_of(&self, branch: &str) -> Result<Option<PathBuf>> {
        let _registry = self.registry.lock();
        let listing = self.git().args(["worktree", "list", "--porcelain", "-z"]).run()?;
        let wanted = format!("branch refs/heads/{branch}");
        let mut checkout = None;
        for record in records(&listing) {
            if let Some(path) = record.strip_prefix(b"worktree ") {
                checkout = Some(PathBuf::from(OsStr::from_bytes(path)));
            } else if record == wanted.as_bytes() {
                return Ok(checkout);
            }
        }
        Ok(None)
    }
}
