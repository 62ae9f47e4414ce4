//! Merging by pull request, for a target that takes no direct push.

use std::time::Duration;

use muster_api::{Finding, PullRequest};
use muster_domain::actor::SYSTEM;
use muster_domain::history::Happening;
use muster_domain::lifecycle::Content;
use muster_domain::{ObjectId, naming};
use muster_git::Upstream;
use muster_store::{Proposal, TaskKey};
use tokio_util::sync::CancellationToken;

use super::gh::{Fate, Gh};
use super::landing::Landing;
use crate::task::LockedTask;
use crate::{Engine, Result};

/// GitHub can't call a program on the user's machine, so an open request is asked after.
const INTERVAL: Duration = Duration::from_secs(120);
/// GitHub refuses a body of more than 65,536 characters.
const DESCRIPTION_CHARS: usize = 40_000;
const LISTED_FINDINGS: usize = 50;

impl<'a> Landing<'a> {
    /// The task stays locked from the push on, so that what is on record is what the remote has.
    pub async fn propose(&mut self, task: LockedTask<'a>) -> Result<()> {
        let gh = Gh::find(self.engine, &task.project).await?;
        let upstream = task.repo()?.upstream(&task.record.target)?;
        let content = task.content_for(&upstream, &self.request.content)?;
        let (mut task, message) = self.pass_gates(task, &content).await?;

        let earlier = task.record.gates.pull_request.clone();
        let branch = earlier.as_ref().map_or_else(|| task.remote_branch(), |earlier| earlier.branch.clone());
        let commit = task.git(|git| git.commit_as_user(&content.tree, &[&content.base], &message))?;
        let to = Upstream { remote: upstream.remote, branch: branch.clone() };
        task.git(|git| git.push_replacing(&commit, &to, earlier.as_ref().map(|earlier| &earlier.commit)))?;
        let opened = earlier.and_then(|earlier| earlier.opened);
        let proposal = Proposal { opened, branch, commit, content: self.request.content.clone() };
        task.record.gates.pull_request = Some(proposal.clone());
        task.save().await?;

        let body = task.pull_request_body(self).await?;
        let url = match proposal.opened.clone() {
            Some(PullRequest { url, .. }) => gh.set_body(&url, &body).await.map(|()| url)?,
            None => {
                let title = message.trim().lines().next().unwrap_or_default();
                gh.create(&proposal.branch, &upstream.branch, title, &body).await?
            }
        };
        let revision = task.newest_revision().await?.number;
        let opened = Some(PullRequest { url: url.clone(), revision });
        task.record.gates.pull_request = Some(Proposal { opened, ..proposal });
        task.leave_queue(None);
        task.note_by(&self.request.by, Happening::Proposed { url, revision });
        task.save().await
    }
}

impl Engine {
    pub(crate) async fn follow_pull_request(&self, key: TaskKey, cancel: &CancellationToken) -> Result<()> {
        while cancel.run_until_cancelled(tokio::time::sleep(INTERVAL)).await.is_some() {
            if let Err(error) = self.refresh_pull_request(key).await {
                tracing::debug!(%error, "could not ask after a pull request");
            }
        }
        Ok(())
    }

    pub(crate) async fn refresh_pull_request(&self, key: TaskKey) -> Result<()> {
        let task = self.load_own(key).await?;
        let Some(PullRequest { url, .. }) = task.record.gates.open_pull_request() else { return Ok(()) };
        let fate = Gh::find(self, &task.project).await?.fate(url).await?;
        // Tasks that waited for this one start from the local branch.
        let synced = matches!(fate, Fate::Merged { .. }).then(|| task.repo()?.sync(&task.record.target));

        let mut task = self.lock_own(key).await?;
        let proposal = task.record.gates.pull_request.clone().filter(|it| it.opened.is_some());
        let Some(proposal) = proposal.filter(|_| task.record.state.is_open()) else { return Ok(()) };
        if let Some(Err(error)) = synced {
            task.notice(format!(
                "The pull request is merged, but your {} doesn't have it yet: {error}",
                task.record.target
            ));
        }
        match fate {
            Fate::Open => Ok(()),
            Fate::Closed => {
                task.record.gates.pull_request = None;
                task.notice(format!("{url} was closed without a merge."));
                task.save().await
            }
            Fate::Merged { merge_commit } => {
                let commit = merge_commit.map_or(proposal.commit, |commit| commit.oid);
                task.record_merged_request(&proposal.content, commit).await
            }
        }
    }
}

impl LockedTask<'_> {
    /// The approved work as it is, unless its base has commits that the remote lacks. Those are not the task's.
    fn content_for(&self, upstream: &Upstream, approved: &Content) -> Result<Content> {
        self.git(|git| git.fetch(upstream))?;
        match self.git(|git| git.remote_tip(upstream))? {
            Some(tip) if !self.git(|git| git.is_ancestor(&approved.base, &tip))? => {
                self.rebased_on(approved, &tip)
            }
            _ => Ok(approved.clone()),
        }
    }

    /// Others on the same remote have a task with this number too, and this task may have had a request before.
    fn remote_branch(&self) -> String {
        format!("muster/{}-{:04x}", naming::slug(self.record.number.0, &self.record.title), fastrand::u16(..))
    }

    async fn record_merged_request(&mut self, merged: &Content, commit: ObjectId) -> Result<()> {
        let (now, target) = (self.capture().await?.revision.content, self.record.target.clone());
        self.record.gates.landed.push(commit.clone());
        if now != *merged {
            self.record.gates.pull_request = None;
            self.note_by(SYSTEM, Happening::PartlyMerged { commit, target });
            self.notice(
                "The task has changed since its pull request was pushed. Update it to see what is left."
                    .into(),
            );
            return self.save().await;
        }
        self.leave_queue(None);
        self.record.state.note_merged_elsewhere(commit.clone());
        self.note_by(SYSTEM, Happening::Merged { commit, target });
        self.clear_trouble();
        self.save().await?;
        self.tidy_up().await
    }

    async fn pull_request_body(&self, Landing { request, .. }: &Landing<'_>) -> Result<String> {
        let checks = self.gate_config().unwrap_or_default().checks;
        let checks = match &request.overridden {
            Some(reason) => format!("Not run. The reason given: {reason}"),
            None if checks.is_empty() => "The project has none.".to_owned(),
            None => bullets(checks.keys().map(|name| format!("{name}: passed"))),
        };
        let findings = self.findings(&request.content).await?;
        let describe = |finding: &Finding| match &finding.waiver {
            Some(reason) => format!("{finding}. Waived: {reason}"),
            None => finding.to_string(),
        };
        let audit = match findings.len() {
            0 => "No findings.".to_owned(),
            1..=LISTED_FINDINGS => bullets(findings.iter().map(describe)),
            all => {
                bullets(findings.iter().take(LISTED_FINDINGS).map(describe).chain([format!("{all} in all")]))
            }
        };
        let description: String = self.record.description.chars().take(DESCRIPTION_CHARS).collect();
        Ok(format!(
            "## {}\n\n{description}\n\n## Checks\n\n{checks}\n\n## Audit\n\n{audit}\n",
            self.record.title
        ))
    }
}

fn bullets(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}
