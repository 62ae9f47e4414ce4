//! Adding a task, which may be made from work that exists already.

use muster_api::{NewTask, Project, Task};
use muster_domain::edit::digest;
use muster_domain::goal::Goal;
use muster_domain::history::Happening;
use muster_domain::task::{Assignment, Footing, ForgeTies, TaskRecord};
use muster_domain::{ObjectId, ProjectId, naming};
use muster_store::CommentRecord;
use uuid::Uuid;

use super::{cards, editing};
use crate::exec::workers;
use crate::project::branches::follow_remote_default;
use crate::project::{config, lookup};
use crate::review::{aids, snapshot};
use crate::task::{LockedTask, TaskHandle};
use crate::workspace::revisions::TaskSnapshot;
use crate::workspace::{ground, worktrees};
use crate::{Caller, Engine, Error, Result, task};

/// Work that exists already: a commit, and the commit at which it branched off the target.
pub(crate) struct Existing {
    pub head: ObjectId,
    pub base: ObjectId,
}

/// What a task begins with besides what its caller has asked for.
#[derive(Default)]
pub(crate) struct Origin {
    pub existing: Option<Existing>,
    pub forge: ForgeTies,
    pub comments: Vec<CommentRecord>,
}

#[tracing::instrument(skip_all)]
pub async fn add_task(engine: &Engine, caller: &Caller, project: ProjectId, new: NewTask) -> Result<Task> {
    let project = lookup::project(engine, caller, project).await?;
    // If the remote's default branch can't be followed, the stored target is used.
    let project = follow_remote_default(engine, project.clone()).await.unwrap_or(project);
    // With a key, the answer may be an earlier task.
    let is_plain = new.owner.is_none()
        && new.blocked_by.is_empty()
        && new.on.is_none()
        && new.from.is_none()
        && new.key.is_none();
    let task = create_task(engine, caller, project, new, Origin::default()).await?;
    if is_plain && task.goal.is_none() {
        return Ok(cards::of_new_and_unlinked(&task, caller));
    }
    cards::of(&task, caller).await
}

pub(crate) async fn create_task<'e>(
    engine: &'e Engine,
    caller: &Caller,
    project: Project,
    new: NewTask,
    Origin { existing, forge, comments }: Origin,
) -> Result<LockedTask<'e>> {
    let request = digest(&serde_json::to_vec(&new).expect("a request is plain data"));
    let NewTask { title, description, owner, worker, blocked_by, on, target, from, start, labels, key } = new;
    if worker.permissions.is_some() || worker.runner.is_some() {
        caller.require_person("set what an agent may do")?;
    }
    let (title, labels) = (naming::title(&title)?, naming::labels(&labels.unwrap_or_default())?);
    let description = naming::optional_text("the description", description.as_deref())?.unwrap_or_default();
    let mut assignment = Assignment::default();
    workers::reassign(engine, project.id, &mut assignment, owner, worker).await?;
    let blockers =
        editing::keys_of(engine, project.id, &Vec::from_iter(blocked_by.into_iter().chain(on))).await?;
    let lower = editing::lower_task(engine, project.id, on).await?;
    let goal = caller.grant().and_then(|grant| grant.goal);
    let mut target = target.or(lower.as_ref().map(|lower| lower.target.clone()));
    if let Some(id) = goal.filter(|_| target.is_none()) {
        target = engine.store.goal(project.id, id).await?.and_then(|goal| goal.record.target);
    }
    let target = choose_target(engine, &project, target)?;
    if let Some(lower) = &lower {
        caller.require_lead("build a task on another")?;
        lower.permit_building_on(&target)?;
    }
    let existing =
        from.map(|from| find_existing(engine, caller, &project, &from, &target)).transpose()?.or(existing);
    if start {
        caller.require_lead("have a task started")?;
    }
    if start && goal.is_none() && !assignment.is_delegated() {
        return Err(Error::NoAgent);
    }

    let key = naming::optional_text("the key", key.as_deref())?;
    // A lead may well use the same keys for each goal.
    let key = key.map(|key| goal.map_or(key.clone(), |goal| format!("goal {goal}: {key}")));
    let mut tx = engine.store.begin().await?;
    if let Some(key) = &key
        && let Some((task, first_request)) = tx.task_with_key(project.id, key).await?
    {
        drop(tx);
        if first_request != request {
            return Err(Error::KeyReused(engine.store.task(task).await?.number));
        }
        return task::lock_by_key(engine, caller, task).await;
    }
    let address =
        forge.issue.as_ref().map(|issue| &issue.url).or(forge.imported.as_ref().map(|request| &request.url));
    if let Some(url) = address
        && let Some(task) = tx.task_at_address(project.id, url).await?
    {
        drop(tx);
        return task::lock_by_key(engine, caller, task).await;
    }
    if let Some(id) = goal {
        tx.change_goal(id, caller.name(), Goal::task_is_added).await?;
    }
    let uuid = Uuid::new_v4().to_string();
    let mut record = tx.add_task(project.id, &uuid, (&title, &description), &target, &assignment).await?;
    if !blockers.is_empty() {
        tx.set_blockers(record.key, &blockers).await?;
    }
    if let Some(key) = &key {
        tx.add_task_key(&record, key, &request).await?;
    }
    for comment in &comments {
        tx.add_comment(record.key, comment).await?;
    }
    if start || goal.is_some() || on.is_some() || address.is_some() || !labels.is_empty() {
        record.forge = forge;
        record.stack.on = on;
        record.labels = labels;
        // A goal's tasks start together, once the lead has ended its turn.
        record.teamwork.starts_itself = start && goal.is_none();
        record.goal = goal;
        tx.save_task(&record).await?;
    }
    tx.record(Some(project.id), Some(record.number), caller.name(), &Happening::Created).await?;
    // Nobody else can know of the task yet, so this never waits.
    let lock = engine.locks.take(record.key).await;
    tx.commit().await?;

    let mut task = TaskHandle::new(engine, project, caller.actor_on(&record), record).locked_with(lock);
    if let Some(existing) = existing {
        adopt(&mut task, existing, lower.as_ref()).await?;
    }
    Ok(task)
}

fn choose_target(engine: &Engine, project: &Project, named: Option<String>) -> Result<String> {
    let branch = named.unwrap_or_else(|| config::usual_target(engine, project));
    if branch != project.target {
        engine.repos.open(project)?.git(|git| git.tip(&branch))?;
    }
    Ok(branch)
}

fn find_existing(
    engine: &Engine,
    caller: &Caller,
    project: &Project,
    from: &str,
    target: &str,
) -> Result<Existing> {
    caller.require_person("make a task of existing work")?;
    let repo = engine.repos.open(project)?;
    let head = repo.git(|git| git.resolve(from))?;
    match repo.git(|git| git.merge_base(&head, &git.tip(target)?))? {
        Some(base) => Ok(Existing { head, base }),
        None => Err(Error::invalid(
            format!("{from} has no commit in common with {target}"),
            "Name another target. In a shallow clone, fetch more history with `git fetch --deepen`.",
        )),
    }
}

/// The task gets a branch of its own, so that the one under review is never written to.
async fn adopt(
    task: &mut LockedTask<'_>,
    Existing { head, mut base }: Existing,
    lower: Option<&TaskRecord>,
) -> Result<()> {
    // The commits that it shares with the lower task are that one's work. From there it follows as any task does.
    if let Some(lower) = lower {
        for revision in task.engine.store.revisions(lower.key).await? {
            if let Some(shared) = task.git(|git| git.merge_base(&head, &revision.head))?
                && ground::has_commit(task, &shared, &base)
            {
                base = shared;
            }
        }
        task.set_footing(Some(Footing { commit: base.clone(), layers: Vec::new(), is_left: false }));
    }
    worktrees::begin_work_at(task, head, base).await?;
    let TaskSnapshot { revision, review, .. } = snapshot::take(task).await?;
    let policy = task.policy();
    task.begin_as_completed(&revision, &policy);
    aids::measure(task, &revision.content, &review).await?;
    task.save().await
}
