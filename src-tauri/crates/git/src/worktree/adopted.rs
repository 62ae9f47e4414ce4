//! Files that are tracked only because Muster committed a finished task's work.
//!
//! Nobody chose to track them. So a later line in `.gitignore` still takes them out of the task.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use muster_domain::{ObjectId, RepoPath};

use super::Worktree;
use crate::command::{Git, records};
use crate::{Error, Result};

impl Worktree {
    /// Updates the list of adopted files. Call it before resetting the index to the tree `files`.
    pub(super) fn note_adopted(&self, files: &ObjectId) -> Result<()> {
        let unstaged = |filter: &str| {
            let compare = ["diff-index", "--cached", "-z", "--no-renames", "--name-only", filter];
            self.git().args(compare).args([files.as_str(), "--"]).run()
        };
        let (arriving, leaving) = (unstaged("--diff-filter=D")?, unstaged("--diff-filter=A")?);
        let leaving: HashSet<_> = records(&leaving).collect();
        let earlier = self.adopted();
        let adopted = records(&earlier).filter(|path| !leaving.contains(path)).chain(records(&arriving));
        let list = self.adopted_list();
        fs::write(&list, Vec::from_iter(adopted).join(&0)).map_err(Error::at(list))
    }

    /// Clears the list, so that the adopted files are tracked like any other.
    pub(super) fn forget_adopted(&self) {
        let _ = fs::remove_file(self.adopted_list());
    }

    pub(super) fn adopted_and_ignored(&self, git: Git) -> Result<Vec<RepoPath>> {
        let adopted = self.adopted();
        if adopted.is_empty() {
            return Ok(Vec::new());
        }
        let adopted: HashSet<_> = records(&adopted).collect();
        let ignored = git.args(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]).run()?;
        Ok(records(&ignored).filter(|path| adopted.contains(path)).map(RepoPath::new).collect())
    }

    fn adopted(&self) -> Vec<u8> {
        fs::read(self.adopted_list()).unwrap_or_default()
    }

    pub(super) fn adopted_list(&self) -> PathBuf {
        self.git_dir.join("muster-adopted")
    }
}
