//! Exports a tree's files to a plain folder that has no link to the repository or its history.

use std::fs;
use std::path::{Path, PathBuf};

use muster_domain::{ObjectId, RepoPath};
use tempfile::TempDir;

use crate::command::Git;
use crate::guard::Guard;
use crate::{Error, Repository, Result};

/// An exported tree. Dropping it deletes the folder.
pub struct Export {
    scratch: TempDir,
    repository: Repository,
    guard: Guard,
}

impl Repository {
    /// Writes `tree` to a new folder within `parent`. With no tree, the folder is empty.
    pub fn export(&self, tree: Option<&ObjectId>, parent: &Path) -> Result<Export> {
        let scratch = fs::create_dir_all(parent)
            .and_then(|()| tempfile::tempdir_in(parent))
            .map_err(Error::at(parent))?;
        let export = Export { scratch, repository: self.clone(), guard: Guard::new(self.root()) };
        for folder in [export.files(), export.annex()] {
            fs::create_dir(&folder).map_err(Error::at(folder))?;
        }
        if let Some(tree) = tree {
            export
                .git()
                .args(["read-tree", "--reset", "-u", "--no-recurse-submodules", tree.as_str()])
                .run()?;
        }
        Ok(export)
    }
}

impl Export {
    pub fn files(&self) -> PathBuf {
        self.scratch.path().join("files")
    }

    /// A folder next to the exported files, for any other material that their reader needs.
    pub fn annex(&self) -> PathBuf {
        self.scratch.path().join("annex")
    }

    /// Whether the files are unchanged since the export, apart from ignored ones.
    pub fn is_as_exported(&self) -> Result<bool> {
        Ok(self.git().args(["ls-files", "--modified", "--others", "--exclude-standard"]).run()?.is_empty())
    }

    /// The exported tree, with `paths` as they are in the folder now. git follows no link that was put there.
    pub fn tree_with(&self, paths: &[RepoPath]) -> Result<ObjectId> {
        self.git().args(["update-index", "--add", "--remove", "-z", "--stdin"]).input_paths(paths).run()?;
        self.git().args(["write-tree", "--missing-ok"]).object_id()
    }

    fn git(&self) -> Git {
        let git = self.guard.around(|| {
            Git::within(&self.files())
                .env("GIT_DIR", self.repository.git_dir())
                .env("GIT_WORK_TREE", self.files())
        });
        let git = git.env("GIT_INDEX_FILE", self.scratch.path().join("index"));
        git.setting("core.splitIndex=false").setting("core.sparseCheckout=false")
    }
}
