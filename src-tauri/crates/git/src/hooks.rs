//! Finds the hooks that git would run in the user's checkout.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use muster_domain::edit::Mode;
use muster_domain::{ObjectId, RepoPath};

use crate::command::{Git, records};
use crate::{Repository, Result};

/// The hooks that can refuse a commit or change its message, in the order that git runs them.
pub const COMMIT_HOOKS: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];

impl Repository {
    /// Those of `events` that have a hook: in git's settings, or in its folder of hooks. Where that folder is
    /// tracked, a hook of `target` counts too, whichever branch is checked out.
    pub fn hooked<'a>(&self, events: &[&'a str], target: &ObjectId) -> Result<Vec<&'a str>> {
        let folder = self.hooks_folder()?;
        let mut hooked = Vec::new();
        for event in events {
            let file = folder.join(event);
            let tracked = self.path_in_checkout(&file).map_or(Ok(None), |path| self.entry(target, &path))?;
            if file.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
                || tracked.is_some_and(|entry| matches!(entry.mode, Mode::Executable | Mode::Symlink))
                || self.has_hook_in_settings(event)
            {
                hooked.push(*event);
            }
        }
        Ok(hooked)
    }

    /// The paths outside the git directory that hooks may need: scripts that they link to, and the checkout's installed
    /// packages, since pre-commit and lefthook write their own path into the hooks that they install.
    pub fn needed_by_hooks(&self) -> Vec<PathBuf> {
        let entries =
            |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
        let links = entries(&self.common_dir.join("hooks")).filter(|hook| hook.is_symlink());
        let has_packages =
            |path: &PathBuf| path.ends_with("node_modules") || path.join("pyvenv.cfg").is_file();
        links.chain(entries(self.root()).filter(has_packages)).collect()
    }

    pub(crate) fn hooks_folder(&self) -> Result<PathBuf> {
        let query = ["rev-parse", "--path-format=absolute", "--git-path", "hooks"];
        let folder = Git::with_hooks(self.root()).args(query).run()?;
        Ok(OsStr::from_bytes(folder.trim_end_with(|c| c == '\n')).into())
    }

    /// `None` for a path outside the checkout, or within its git directory.
    pub(crate) fn path_in_checkout(&self, path: &Path) -> Option<RepoPath> {
        let inner = path.strip_prefix(self.root()).ok().filter(|_| !path.starts_with(&self.common_dir))?;
        Some(RepoPath::new(inner.as_os_str().as_bytes()))
    }

    /// git before 2.54 has no hooks in its settings, and no command to list them.
    fn has_hook_in_settings(&self, event: &str) -> bool {
        let listing = Git::with_hooks(self.root()).args(["hook", "list", "-z", event]).run();
        let is_enabled = |hook: &[u8]| !hook.contains_str("disabled\t");
        listing.is_ok_and(|listing| records(&listing).any(is_enabled))
    }
}
