//! A tree's files in a plain folder, with no way from there to the repository or its history.

use std::fs;
use std::path::{Path, PathBuf};

use muster_domain::ObjectId;
use tempfile::TempDir;

use crate::command::Git;
use crate::{Error, Repository, Result};

/// It is removed when it is dropped.
pub struct Export {
    scratch: TempDir,
    repository: Repository,
}

impl Repository {
    /// In a new folder within `parent`. With no tree, it is empty.
    pub fn export(&self, tree: Option<&ObjectId>, parent: &Path) -> Result<Export> {
        let scratch = fs::create_dir_all(parent)
            .and_then(|()| tempfile::tempdir_in(parent))
            .map_err(Error::at(parent))?;
        let export = Export { scratch, repository: self.clone() };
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

    /// A folder beside them, for what else their reader is given.
    pub fn annex(&self) -> PathBuf {
        self.scratch.path().join("annex")
    }

    /// Whether only ignored files have changed since.
    pub fn is_as_exported(&self) -> Result<bool> {
        Ok(self.git().args(["ls-files", "--modified", "--others", "--exclude-standard"]).run()?.is_empty())
    }

    fn git(&self) -> Git {
        let git = Git::within(&self.files())
            .env("GIT_DIR", self.repository.git_dir())
            .env("GIT_WORK_TREE", self.files());
        let git = git.env("GIT_INDEX_FILE", self.scratch.path().join("index"));
        git.setting("core.splitIndex=false").setting("core.sparseCheckout=false")
    }
}
