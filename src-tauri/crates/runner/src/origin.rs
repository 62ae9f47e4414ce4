//! What a mirror needs from this machine.

use async_trait::async_trait;
use muster_domain::{ObjectId, RepoPath};
use muster_git::Repository;

use crate::Result;

#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub head: ObjectId,
    pub tree: ObjectId,
}

/// What a site has changed.
pub struct Incoming<'a> {
    pub base: &'a ObjectId,
    pub tree: &'a ObjectId,
    /// The folder's commit as the site knew it, and the one that the site has moved to.
    pub commits: Option<(&'a ObjectId, &'a ObjectId)>,
    /// Work has gone into a stash, which stays on the site. So what the folder holds now may be its only other copy.
    pub has_stashed: bool,
}

/// The folder on this machine that a site mirrors.
#[async_trait]
pub trait Origin: Send + Sync {
    async fn read(&self) -> Result<Version>;

    /// Whether the site's changes come back. If not, they are overwritten at its next use.
    fn receives(&self) -> bool;

    /// Merges the changes into the folder, and returns the tree from which the next merge begins.
    async fn receive(&self, incoming: Incoming<'_>) -> Result<ObjectId>;

    fn files_of_submodules(&self) -> Result<Vec<RepoPath>>;

    /// Shows why the site is not ready yet, or that the wait is over.
    fn show_wait(&self, reason: Option<&str>);

    async fn notice(&self, text: String);
}

/// What the site's repository takes over from the person's.
#[derive(Clone)]
pub struct RepositorySettings {
    pub repository: Repository,
    /// A project's sites share its history, on a machine that keeps files.
    pub project: String,
    pub branch: String,
    /// The branch that the work is for. With none, the site gets no other ref.
    pub target: Option<String>,
    /// Ignore rules, besides the person's own.
    pub ignored: Vec<String>,
}
