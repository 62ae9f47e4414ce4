//! Creating a follow-up or a revert of a merged task.

use muster_api::{NewSuccessor, NewTask, Task, WorkerChoice};
use muster_domain::conflict::Conflict;
use muster_domain::{ObjectId, naming};

use crate::board::adding::{Existing, Origin};
use crate::board::{adding, cards};
use crate::exec::{agents, runners};
use crate::merge::update;
use crate::task::TaskHandle;
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn add(engine: &Engine, caller: &Caller, address: &TaskAddress, new: NewSuccessor) -> Result<Task> {
    caller.require_person("follow a task up, or revert it")?;
    let earlier = task::load(engine, caller, address).await?;
    let record = earlier.record();
    let Some(commit) = record.state.merged_commit().or(record.merge.landed.last()) else {
        return Err(Error::invalid(
            "the task has not been merged",
            "Request changes to it, or send its agent a message.",
        ));
    };
    let (prefix, relation) = if new.revert { ("Revert", "Reverts") } else { ("Follow up", "Follows") };
    let title = format!("{prefix}: {}", record.title).chars().take(naming::TITLE_LIMIT).collect();
    let origin =
        format!("{relation} #{} ({}), which was merged as {}.", record.number, record.title, commit.short());
    let task = NewTask {
        title: new.title.filter(|title| !title.trim().is_empty()).unwrap_or(title),
        description: Some(format!("{}\n\n{origin}", new.description.unwrap_or_default()).trim().to_owned()),
        ..with_same_worker_and_target(&earlier).await?
    };
    if new.revert {
        return add_revert(&earlier, caller, task, &record.merge.landed).await;
    }
    let task = adding::create_task(engine, caller, earlier.project.clone(), task, Origin::default()).await?;
    cards::of(&task, caller).await
}

/// Adds `new` as a completed task that takes `commits`, which are oldest first, off the target of `earlier`.
pub(super) async fn add_revert(
    earlier: &TaskHandle<'_>,
    caller: &Caller,
    new: NewTask,
    commits: &[ObjectId],
) -> Result<Task> {
    if earlier.merge.landed.is_empty() {
        return Err(Error::invalid(
            "the task made no commit of its own",
            "Revert the commit that has its change with git.",
        ));
    }
    let base = earlier.git(|git| git.tip(&earlier.target))?;
    let (tree, conflicts) = without_commits(earlier, &base, commits)?;
    if earlier.git(|git| git.compare_paths(&base, &tree, &[]))?.is_empty() {
        return Err(Error::invalid(
            format!("{} no longer has this change", earlier.target),
            "There is nothing to revert.",
        ));
    }
    let existing = Existing { head: earlier.git(|git| git.private_commit(&tree, &[&base], "Revert"))?, base };
    let mut task = adding::create_task(
        earlier.engine,
        caller,
        earlier.project.clone(),
        new,
        Origin { existing: Some(existing), ..Origin::default() },
    )
    .await?;
    if !conflicts.is_empty() {
        update::hand_conflicts_to_owner(&mut task, conflicts).await?;
    }
    cards::of(&task, caller).await
}

/// A new task that has the owner, the agent and the target of `task`, as far as those are still there.
pub(super) async fn with_same_worker_and_target(task: &TaskHandle<'_>) -> Result<NewTask> {
    let (engine, record) = (task.engine, task.record());
    let members = engine.store.members(record.project).await?;
    let assignment = record.assignment.clone();
    Ok(NewTask {
        owner: assignment.owner.filter(|owner| members.iter().any(|member| member.name == *owner)),
        worker: WorkerChoice {
            agent: match assignment.agent {
                Some(name) => agents::find(engine, &name).await.ok().map(|agent| agent.name),
                None => None,
            },
            model: assignment.model,
            effort: assignment.effort,
            runner: match assignment.runner {
                Some(name) => runners::choose(engine, &name).await.unwrap_or_default(),
                None => None,
            },
            permissions: assignment.permissions.map(Into::into),
            plan_first: None,
        },
        target: Some(record.target.clone()),
        ..NewTask::default()
    })
}

/// The tree of `tip` without `commits`, and the files in which that conflicts with later work.
pub(super) fn without_commits(
    task: &TaskHandle<'_>,
    tip: &ObjectId,
    commits: &[ObjectId],
) -> Result<(ObjectId, Vec<Conflict>)> {
    task.git(|git| {
        let (mut tree, mut conflicts) = (git.tree_of(tip)?, Vec::<Conflict>::new());
        for commit in commits.iter().rev() {
            let parent = git.resolve(&format!("{commit}^"))?;
            let (reverted, files) =
                git.merge_with_markers(commit, (&parent, "the revert"), (&tree, &task.target))?;
            tree = reverted;
            conflicts.retain(|earlier| files.iter().all(|file| file.path != earlier.path));
            conflicts.extend(files);
        }
        Ok((tree, conflicts))
    })
}
