//! Searching all of a tree for a word.

use std::time::Duration;

use muster_domain::{ObjectId, RepoPath};

use crate::command::records;
use crate::{Repository, Result};

const DEADLINE: Duration = Duration::from_secs(60);

impl Repository {
    /// The paths of the files in `tree` that have `word`. Attributes are ignored, so none can hide a file.
    pub fn files_with_word(&self, tree: &ObjectId, word: &str) -> Result<Vec<RepoPath>> {
        let plain = ["--text", "--no-textconv", "--no-color", "--no-recurse-submodules", "--full-name"];
        let grep = self
            .git_without_index()
            .env("GIT_NO_LAZY_FETCH", "1")
            .deadline(DEADLINE)
            .args(["grep"])
            .args(plain);
        let found =
            grep.args(["-z", "-l", "-w", "-F", "-e", word, tree.as_str(), "--"]).ask()?.unwrap_or_default();
        // Each record is `TREE:PATH`.
        Ok(records(&found)
            .filter_map(|record| record.get(tree.as_str().len() + 1..))
            .map(RepoPath::new)
            .collect())
    }
}
