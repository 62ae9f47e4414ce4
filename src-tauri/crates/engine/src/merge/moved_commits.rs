//! Updates cards when the target's commits are rewritten, by a replay or by the person's own rebase.
//!
//! Both keep a commit's author, date and message, so its copy is found by those. That needs no record of the move, and
//! the next Sync finishes an update that was cut short.

use std::collections::HashMap;

use muster_api::Project;
use muster_domain::ObjectId;
use muster_domain::task::TaskRecord;
use muster_git::Repository;

use crate::{Engine, Result, task};

/// `emptied` maps each commit that was left out to a commit that holds its change.
pub(super) async fn follow_moved_commits(
    engine: &Engine,
    project: &Project,
    branch: &str,
    emptied: &HashMap<ObjectId, ObjectId>,
) -> Result<()> {
    let mut tasks = engine.store.tasks(project.id).await?;
    tasks.retain(|task| task.target == branch);
    let named: Vec<_> = tasks.iter().flat_map(commits_of).collect();
    let moved = engine.repos.open(project)?.git(|git| find_moved(git, &named, &git.tip(branch)?))?;
    let new_name = |commit: &ObjectId| emptied.get(commit).or(moved.get(commit));

    for record in tasks.iter().filter(|task| commits_of(task).any(|commit| new_name(commit).is_some())) {
        let mut task = task::lock_own(engine, record.key).await?;
        let last = commits_of(task.record()).filter_map(|old| Some((old.clone(), new_name(old)?))).last();
        task.follow_rebased_target(|commit| new_name(commit).cloned(), |commit| emptied.contains_key(commit));
        if let Some((old, new)) = last {
            task.notice(format!(
                "{branch} was rebased. What was merged as {} is now in {}.",
                old.short(),
                new.short()
            ));
        }
        task.save().await?;
    }
    Ok(())
}

fn commits_of(task: &TaskRecord) -> impl Iterator<Item = &ObjectId> {
    task.merge.landed.iter().chain(task.state.merged_commit())
}

/// Each of `commits` that `tip` lacks, with its copy there.
fn find_moved(
    git: &Repository,
    commits: &[&ObjectId],
    tip: &ObjectId,
) -> muster_git::Result<HashMap<ObjectId, ObjectId>> {
    let mut moved = HashMap::new();
    for id in git.not_within(commits, tip)? {
        let old = git.read_commit(&id)?;
        let since = git.commits_between(&id, tip)?;
        if let Some(copy) = since.into_iter().rfind(|it| it.author == old.author && it.message == old.message)
        {
            moved.insert(id, copy.id);
        }
    }
    Ok(moved)
}
