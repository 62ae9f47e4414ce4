//! A branch's remote: how the two stand, fetching, and pushing. Only these calls use the network.

use std::time::Duration;

use bstr::ByteSlice;
use muster_domain::ObjectId;

use crate::command::Git;
use crate::{Error, Repository, Result};

const DEADLINE: Duration = Duration::from_secs(300);

/// Where a branch is pushed.
#[derive(Clone, Debug)]
pub struct Upstream {
    pub remote: String,
    pub branch: String,
}

impl Upstream {
    fn tracking_ref(&self) -> String {
        format!("refs/remotes/{}/{}", self.remote, self.branch)
    }
}

impl Repository {
    /// The branch's own upstream, else its namesake on `origin` or on the only remote.
    pub fn upstream(&self, branch: &str) -> Result<Option<Upstream>> {
        let setting = |key: &str| {
            let value = self.git().args(["config", "--get", &format!("branch.{branch}.{key}")]).ask()?;
            Ok::<_, Error>(value.map(|value| value.trim().to_str_lossy().into_owned()))
        };
        let remotes = self.git().args(["remote"]).run()?.to_str_lossy().into_owned();
        let remotes: Vec<_> = remotes.lines().collect();
        if let Some((remote, merge)) = setting("remote")?.zip(setting("merge")?)
            && remotes.contains(&remote.as_str())
            && let Some(branch) = merge.strip_prefix("refs/heads/")
        {
            return Ok(Some(Upstream { remote, branch: branch.to_owned() }));
        }
        let remote = remotes.iter().find(|name| **name == "origin" || remotes.len() == 1);
        Ok(remote.map(|remote| Upstream { remote: (*remote).to_owned(), branch: branch.to_owned() }))
    }

    /// As of the last fetch or push.
    pub fn remote_tip(&self, upstream: &Upstream) -> Result<Option<ObjectId>> {
        self.git().args(["rev-parse", "--verify", "--quiet", &upstream.tracking_ref()]).optional_id()
    }

    /// How many commits `tip` has that `other` lacks.
    pub fn count_ahead(&self, tip: &ObjectId, other: &ObjectId) -> Result<u32> {
        let count = self.git().args(["rev-list", "--count", &format!("{other}..{tip}")]).run()?;
        let count = count.trim().to_str_lossy();
        count.parse().map_err(|_| Error::Unexpected(count.into_owned()))
    }

    pub fn fetch(&self, upstream: &Upstream) -> Result<()> {
        let refspec = format!("+refs/heads/{}:{}", upstream.branch, upstream.tracking_ref());
        let options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--"];
        over_the_network(
            self.git().args(["fetch"]).args(options).args([upstream.remote.as_str(), &refspec]),
            upstream,
        )
    }

    /// Fast-forward only. The user's pre-push hook runs, because LFS uploads from there.
    pub fn push(&self, commit: &ObjectId, to: &Upstream) -> Result<()> {
        self.push_with(None, commit, to)
    }

    /// Replaces the remote's branch, but only if it is still at `expected`, or for `None` is not there.
    pub fn push_replacing(
        &self,
        commit: &ObjectId,
        to: &Upstream,
        expected: Option<&ObjectId>,
    ) -> Result<()> {
        let lease =
            format!("--force-with-lease=refs/heads/{}:{}", to.branch, expected.map_or("", ObjectId::as_str));
        self.push_with(Some(&lease), commit, to)
    }

    fn push_with(&self, option: Option<&str>, commit: &ObjectId, to: &Upstream) -> Result<()> {
        let refspec = format!("{commit}:refs/heads/{}", to.branch);
        let push = Git::with_hooks(self.root()).args(["push", "--quiet", "--no-follow-tags"]).args(option);
        over_the_network(push.args(["--", &to.remote, &refspec]), to)
    }
}

fn over_the_network(git: Git, upstream: &Upstream) -> Result<()> {
    git.deadline(DEADLINE).run().map(drop).map_err(|error| match error {
        Error::Failed { command, stderr } => {
            Error::Remote { command, remote: upstream.remote.clone(), stderr }
        }
        other => other,
    })
}
