//! New tasks that come of a merged one: a follow-up, or a revert.

use muster_api::{NewSuccessor, NewTask, Task, WorkerChoice};
use muster_domain::{ObjectId, naming};
use muster_git::Conflicted;

use super::editing::Existing;
use super::{TaskAddress, TaskHandle};
use crate::{Caller, Engine, Error, Result};

impl Engine {
    pub async fn add_successor(
        &self,
        caller: &Caller,
        address: &TaskAddress,
        new: NewSuccessor,
    ) -> Result<Task> {
        caller.require_person("follow a task up, or revert it")?;
        let earlier = self.load(caller, address).await?;
        let record = &earlier.record;
        let Some(commit) = record.state.merged_commit().or(record.gates.landed.last()) else {
            return Err(Error::invalid(
                "the task has not been merged",
                "Request changes to it, or send its agent a message.",
            ));
        };
        let (existing, conflicts) = new.revert.then(|| earlier.reverted()).transpose()?.unzip();

        if let Some(Existing { head, base }) = &existing
            && earlier.git(|git| git.compare_paths(base, head, &[]))?.is_empty()
        {
            return Err(Error::invalid(
                format!("{} no longer has this change", record.target),
                "There is nothing to revert.",
            ));
        }

        let (prefix, relation) = if new.revert { ("Revert", "Reverts") } else { ("Follow up", "Follows") };
        let title = format!("{prefix}: {}", record.title).chars().take(naming::TITLE_LIMIT).collect();
        let origin = format!(
            "{relation} #{} ({}), which was merged as {}.",
            record.number,
            record.title,
            commit.short()
        );
        let members = self.store.members(record.project).await?;
        let assignment = record.assignment.clone();
        let task = NewTask {
            title: new.title.filter(|title| !title.trim().is_empty()).unwrap_or(title),
            description: Some(
                format!("{}\n\n{origin}", new.description.unwrap_or_default()).trim().to_owned(),
            ),
            owner: assignment.owner.filter(|owner| members.iter().any(|member| member.name == *owner)),
            worker: WorkerChoice {
                agent: match assignment.agent {
                    Some(name) => self.agent(&name).await.ok().map(|agent| agent.name),
                    None => None,
                },
                model: assignment.model,
                effort: assignment.effort,
                permissions: assignment.permissions,
                plan_first: None,
            },
            target: Some(record.target.clone()),
            ..NewTask::default()
        };
        let mut task = self.create_task(caller, earlier.project.clone(), task, existing).await?;
        if let Some(files) = conflicts.filter(|files| !files.is_empty()) {
            task.hand_conflicts_to_owner(files).await?;
        }
        task.card(caller).await
    }
}

impl TaskHandle<'_> {
    /// The target without what this task put there, and the files in which later work is in the way.
    fn reverted(&self) -> Result<(Existing, Vec<Conflicted>)> {
        let (target, landed) = (&self.record.target, &self.record.gates.landed);
        if landed.is_empty() {
            return Err(Error::invalid(
                "the task made no commit of its own",
                "Revert the commit that has its change with git.",
            ));
        }
        self.git(|git| {
            let base = git.tip(target)?;
            let (mut tree, mut conflicts): (ObjectId, _) = (base.clone(), Vec::new());
            for commit in landed.iter().rev() {
                let parent = git.resolve(&format!("{commit}^"))?;
                let (reverted, files) =
                    git.merge_with_markers(commit, (&parent, "the revert"), (&tree, target))?;
                tree = reverted;
                conflicts.extend(files);
            }
            let head = git.private_commit(&tree, &[&base], "Revert")?;
            Ok((Existing { head, base }, conflicts))
        })
    }
}
