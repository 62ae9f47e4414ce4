//! Repositories within a worktree. A task can make one, so its settings may name any command.
//!
//! So git is never allowed to recurse into one, as `git status` and `git add` would. Muster's own commands there either
//! can't start a program or don't see the repository's settings.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use bstr::ByteSlice;
use muster_domain::{ObjectId, RepoPath};
use tempfile::TempDir;

use super::Worktree;
use crate::command::{Git, parse_id, records};
use crate::guard::Guard;
use crate::{Error, Result};

/// What git needs of a git directory to compare and check out files, apart from `HEAD`.
const CONTENTS: [&str; 9] =
    ["objects", "refs", "packed-refs", "reftable", "shallow", "logs", "info", "index", "lfs"];

/// git with the network disabled, for commands that touch no working file. Only a fetch could make those run a program.
pub(super) fn offline_git(folder: &Path) -> Git {
    Git::within(folder).env("GIT_ALLOW_PROTOCOL", "")
}

/// The submodules in the index that `git` reads, and their commits.
pub(super) fn gitlinks(git: Git) -> Result<Vec<(RepoPath, ObjectId)>> {
    let listing = git.args(["ls-files", "-z", "--stage"]).run()?;
    let links = records(&listing).filter_map(|record| record.strip_prefix(b"160000 ")?.split_once_str("\t"));
    links.map(|(header, name)| Ok((RepoPath::new(name), parse_id(&header[..40])?))).collect()
}

impl Worktree {
    /// Does what `git add --update` does, but without running `git status` in each submodule.
    pub(super) fn stage_tracked(&self, git: impl Fn() -> Git) -> Result<()> {
        let update_index = |removal: &str, paths: &[RepoPath]| {
            if paths.is_empty() {
                return Ok(());
            }
            let options = ["--add", "--replace", "--ignore-skip-worktree-entries", removal, "-z", "--stdin"];
            git().args(["update-index"]).args(options).input_paths(paths).run().map(drop)
        };
        // git refuses to look for a path whose folder has become a link.
        let (links, gone): (Vec<_>, Vec<_>) =
            gitlinks(git())?.into_iter().map(|(path, _)| path).partition(|path| self.has_room_for(path));
        update_index("--force-remove", &gone)?;

        let mut add = git().args(["add", "--update", "--sparse"]);
        if !links.is_empty() {
            let others = links.iter().flat_map(|path| [b":(exclude,literal)", path.as_bytes(), b"\0"]);
            add = add
                .env("GIT_LITERAL_PATHSPECS", "0")
                .args(["--pathspec-from-file=-", "--pathspec-file-nul"])
                .input(others.collect::<Vec<_>>().concat());
        }
        add.run()?;
        update_index("--remove", &links)
    }
}

/// A nested repository without its own settings: a scratch git directory with links to the rest of it.
pub(super) struct Unconfigured {
    scratch: TempDir,
    folder: PathBuf,
    guard: Guard,
}

impl Unconfigured {
    /// `source` is where the user's checkout has, or would have, the same submodule.
    pub fn open(source: &Path, folder: &Path) -> Result<Self> {
        let found = offline_git(folder).args(["rev-parse", "--absolute-git-dir"]).run()?;
        let git_dir = PathBuf::from(OsStr::from_bytes(found.trim_end_with(|c| c == '\n')));
        let scratch = tempfile::tempdir().map_err(Error::at(std::env::temp_dir()))?;
        link_contents(&git_dir, scratch.path()).map_err(Error::at(&git_dir))?;
        let guard = Guard::new(source.ancestors().find(|it| it.is_dir()).unwrap_or(source));
        Ok(Self { scratch, folder: folder.to_owned(), guard })
    }

    /// A git command for the repository. Changes to `HEAD` are lost with the scratch directory.
    pub fn git(&self) -> Git {
        let git = self.guard.around(|| {
            Git::within(&self.folder).env("GIT_DIR", self.scratch.path()).env("GIT_WORK_TREE", &self.folder)
        });
        git.setting("core.splitIndex=false")
    }
}

fn link_contents(git_dir: &Path, scratch: &Path) -> io::Result<()> {
    // Create `lfs` so that it gets linked. Otherwise LFS downloads would be lost with the scratch directory.
    let _ = fs::create_dir(git_dir.join("lfs"));
    for name in CONTENTS.into_iter().filter(|name| *name == "index" || git_dir.join(name).exists()) {
        symlink(git_dir.join(name), scratch.join(name))?;
    }
    let names = fs::read_dir(git_dir)?.flatten().map(|entry| entry.file_name());
    for name in names.filter(|name| name.as_bytes().starts_with(b"sharedindex.")) {
        symlink(git_dir.join(&name), scratch.join(name))?;
    }
    fs::copy(git_dir.join("HEAD"), scratch.join("HEAD"))?;
    let format = "[core]\nrepositoryFormatVersion = 1\n[extensions]\nrefStorage = reftable\n";
    fs::write(scratch.join("config"), if git_dir.join("reftable").exists() { format } else { "" })
}
