//! git-crypt, which stores files encrypted and keeps an unlocked checkout's keys in its git directory.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use muster_domain::RepoPath;
use muster_domain::change::{EntryChange, FileChange};
use muster_domain::edit::Entry;
use muster_domain::text::Text;

use crate::command::os_path;
use crate::objects::as_text;
use crate::{Error, Repository, Result};

const KEYS: &str = "git-crypt";
const ENCRYPTED: &[u8] = b"\0GITCRYPT\0";

impl Repository {
    pub fn has_git_crypt_keys(&self) -> bool {
        self.own_dir.join(KEYS).is_dir()
    }

    /// Links the checkout's keys into `git_dir`. git-crypt looks for them in each worktree's own git directory, and
    /// `git status` fails without them. Unlike a copy, a link leaves no keys behind when the checkout is locked.
    pub(crate) fn share_keys_with(&self, git_dir: &Path) -> Result<()> {
        let keys = self.own_dir.join(KEYS);
        let link = git_dir.join(KEYS);
        if !keys.is_dir() || link.exists() {
            return Ok(());
        }
        // A link made before the repository moved is dangling.
        let _ = fs::remove_file(&link);
        symlink(keys, &link).map_err(Error::at(link))
    }

    /// The decrypted change to an encrypted file. `None` for other files, and while the checkout is locked.
    pub fn decrypt(&self, file: &FileChange) -> Option<FileChange> {
        if !file.binary || !self.has_git_crypt_keys() {
            return None;
        }
        let EntryChange { path, old, new, .. } = &file.entries;
        let old = self.plain_text(file.entries.base_path(), old.as_ref())?;
        Some(file.decrypted(&old, self.plain_text(path, new.as_ref())?))
    }

    fn plain_text(&self, path: &RepoPath, entry: Option<&Entry>) -> Option<Text> {
        let Some(Entry { object, .. }) = entry else { return Some(Text::default()) };
        let stored = self.objects().ok()?.blob(object).ok()?;
        if !stored.starts_with(ENCRYPTED) {
            return as_text(&stored);
        }
        let filter = self.git().args(["cat-file", "--filters", "--path"]).arg(os_path(path));
        as_text(&filter.arg(object.as_str()).run().ok()?)
    }
}
