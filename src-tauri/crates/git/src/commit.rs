//! Making commits: the user's, which go on their branches, and Muster's own, which never do.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;
use muster_domain::ObjectId;

use crate::command::Git;
use crate::{Error, Repository, Result};

/// Time enough to touch a hardware key, or to answer an agent's dialog.
const SIGNING_DEADLINE: Duration = Duration::from_secs(45);

impl Repository {
    pub fn require_identity(&self) -> Result<()> {
        // Left to itself, git makes an identity up from the host's name.
        let ask = |role| self.git().setting("user.useConfigOnly=true").args(["var", role]).run().map(drop);
        ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"]
            .into_iter()
            .try_for_each(ask)
            .map_err(|_| Error::NoIdentity)
    }

    /// A commit in the user's name, signed if their settings say so. See [`Self::require_identity`].
    pub fn commit_as_user(&self, tree: &ObjectId, parents: &[&ObjectId], message: &str) -> Result<ObjectId> {
        let git = self.git().args(["commit-tree", tree.as_str()]).args(as_options(parents));
        let git = git.input(format!("{}\n", message.trim()));
        let signs = self.git().args(["config", "--type=bool", "commit.gpgSign"]).ask()?;
        if signs.is_none_or(|value| value.trim() != b"true") {
            return git.object_id();
        }
        git.args(["--gpg-sign"]).deadline(SIGNING_DEADLINE).object_id().map_err(|error| match error {
            Error::Failed { stderr, .. } => Error::Signing(stderr),
            Error::TimedOut { deadline, .. } => Error::Signing(format!(
                "the signing program gave no answer in {} seconds",
                deadline.as_secs()
            )),
            other => other,
        })
    }

    /// The hook that a commit in the user's checkout would run. A task's own copy of it never counts.
    pub fn commit_hook(&self, name: &str) -> Result<Option<PathBuf>> {
        let query = ["rev-parse", "--path-format=absolute", "--git-path", "hooks"];
        let folder = Git::with_hooks(self.root()).args(query).run()?;
        let hook = Path::new(OsStr::from_bytes(folder.trim_end_with(|c| c == '\n'))).join(name);
        Ok(hook
            .metadata()
            .is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
            .then_some(hook))
    }

    /// Unsigned, and needing no identity of the user's.
    pub fn private_commit(&self, tree: &ObjectId, parents: &[&ObjectId], message: &str) -> Result<ObjectId> {
        let git = self.git().env("GIT_AUTHOR_NAME", "Muster").env("GIT_AUTHOR_EMAIL", "muster@localhost");
        let git = git.env("GIT_COMMITTER_NAME", "Muster").env("GIT_COMMITTER_EMAIL", "muster@localhost");
        git.args(["commit-tree", "--no-gpg-sign", "-m", message, tree.as_str()])
            .args(as_options(parents))
            .object_id()
    }
}

fn as_options<'a>(parents: &'a [&ObjectId]) -> impl Iterator<Item = &'a str> {
    parents.iter().flat_map(|parent| ["-p", parent.as_str()])
}
