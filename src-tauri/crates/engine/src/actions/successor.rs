//! Creating a follow-up or a revert of a merged task.

use muster_api::{NewSuccessor, NewTask, Task, WorkerChoice};
use muster_domain::conflict::Conflict;
use muster_domain::{ObjectId, naming};

use crate::board::adding::Existing;
use crate::board::{adding, cards};
use crate::exec::agents;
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
    let (existing, conflicts) = new.revert.then(|| reverted(&earlier)).transpose()?.unzip();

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
    let origin =
        format!("{relation} #{} ({}), which was merged as {}.", record.number, record.title, commit.short());
    let task = NewTask {
        title: new.title.filter(|title| !title.trim().is_empty()).unwrap_or(title),
        description: Some(format!("{}\n\n{origin}", new.description.unwrap_or_default()).trim().to_owned()),
        ..with_same_worker_and_target(&earlier).await?
    };
    let mut task = adding::create_task(engine, caller, earlier.project.clone(), task, existing).await?;
    if let Some(files) = conflicts.filter(|files| !files.is_empty()) {
        update::hand_conflicts_to_owner(&mut task, files).await?;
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
            permissions: assignment.permissions.map(Into::into),
            plan_first: None,
        },
        target: Some(record.target.clone()),
        ..NewTask::default()
    })
}

/// The target without this task's commits, and the files in which the revert conflicts with later work.
fn reverted(task: &TaskHandle<'_>) -> Result<(Existing, Vec<Conflict>)> {
    let (target, landed) = (&task.target, &task.merge.landed);
    if landed.is_empty() {
        return Err(Error::invalid(
            "the task made no commit of its own",
            "Revert the commit that has its change with git.",
        ));
    }
    task.git(|git| {
        let base = git.tip(target)?;
        let (mut tree, mut conflicts): (ObjectId, Vec<Conflict>) = (base.clone(), Vec::new());
        for commit in landed.iter().rev() {
            let parent = git.resolve(&format!("{commit}^"))?;
            let (reverted, files) =
                git.merge_with_markers(commit, (&parent, "the revert"), (&tree, target))?;
            tree = reverted;
            conflicts.retain(|earlier| files.iter().all(|file| file.path != earlier.path));
            conflicts.extend(files);
        }
        let head = git.private_commit(&tree, &[&base], "Revert")?;
        Ok((Existing { head, base }, conflicts))
    })
}
