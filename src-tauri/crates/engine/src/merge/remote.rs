//! A project's target and its remote. Only Sync and Push use the network.

use muster_api::{Project, Push, Remote};
use muster_domain::ProjectId;
use muster_git::{Moved, Upstream};

use crate::repo::Repo;
use crate::{Caller, Engine, Error, Result};

impl Engine {
    pub async fn remote(&self, caller: &Caller, project: ProjectId) -> Result<Remote> {
        let project = self.project(caller, project).await?;
        let branch = self.usual_target(&project);
        self.repos.open(&project)?.git(|git| {
            let (tip, upstream) = (git.tip(&branch)?, git.upstream(&branch)?);
            let theirs = upstream.as_ref().map(|upstream| git.remote_tip(upstream)).transpose()?.flatten();
            let (ahead, behind) = match &theirs {
                Some(theirs) => (git.count_ahead(&tip, theirs)?, git.count_ahead(theirs, &tip)?),
                None => (0, 0),
            };
            Ok(Remote {
                branch,
                remote: upstream.map(|it| it.remote),
                published: theirs.is_some(),
                ahead,
                behind,
            })
        })
    }

    /// Fetches, moves the target forward, and asks after the open pull requests.
    pub async fn sync(&self, caller: &Caller, id: ProjectId) -> Result<Remote> {
        caller.require_person("sync with the remote")?;
        let project = self.project(caller, id).await?;
        let synced = self.repos.open(&project)?.sync(&self.usual_target(&project));
        self.push(Push::Project { project: id });
        for record in self.store.due_tasks().await? {
            if record.project == id && record.gates.open_pull_request().is_some() {
                self.refresh_pull_request(record.key).await?;
            }
        }
        synced.and(self.remote(caller, id).await)
    }

    pub async fn push_target(&self, caller: &Caller, id: ProjectId) -> Result<Remote> {
        caller.require_person("push")?;
        let project: Project = self.project(caller, id).await?;
        let (repo, branch) = (self.repos.open(&project)?, self.usual_target(&project));
        let upstream = repo.upstream(&branch)?;
        repo.git(|git| git.push(&git.tip(&branch)?, &upstream))?;
        self.push(Push::Project { project: id });
        self.remote(caller, id).await
    }
}

impl Repo {
    pub(super) fn upstream(&self, branch: &str) -> Result<Upstream> {
        self.git(|git| git.upstream(branch))?.ok_or_else(|| Error::NoRemote(branch.to_owned()))
    }

    /// Only ever forward: whether to merge or to rebase their own commits is the user's choice.
    pub(super) fn sync(&self, branch: &str) -> Result<()> {
        let upstream = self.upstream(branch)?;
        self.git(|git| git.fetch(&upstream))?;
        let (tip, theirs) = self.git(|git| Ok((git.tip(branch)?, git.remote_tip(&upstream)?)))?;
        let Some(theirs) = theirs else { return Ok(()) };
        if self.git(|git| git.is_ancestor(&theirs, &tip))? {
            return Ok(());
        }
        if !self.git(|git| git.is_ancestor(&tip, &theirs))? {
            return Err(Error::Diverged { branch: branch.to_owned(), remote: upstream.remote });
        }
        match self.git(|git| git.fast_forward(branch, &tip, &theirs))? {
            Moved::Yes { .. } => Ok(()),
            Moved::Overtaken => Err(Error::TargetMoving(branch.to_owned())),
        }
    }
}
