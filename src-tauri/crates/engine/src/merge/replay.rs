//! Rebases the target's unpushed commits onto its upstream, after a colleague has pushed first.

use std::collections::HashMap;

use muster_api::{Place, Problem, Project};
use muster_domain::ObjectId;
use muster_domain::lifecycle::Changeset;
use muster_domain::task::TaskRecord;
use muster_git::{Commit, Merge, Moved, Repository};

use super::moved_commits::follow_moved_commits;
use crate::checks::session::CheckSession;
use crate::live::repo::Repo;
use crate::project::config;
use crate::{Engine, Error, Result, task};

/// How often it starts over because a merge or a commit has just moved the target.
const ATTEMPTS: u32 = 5;

/// A commit of the target's that the upstream lacks.
pub(crate) struct Unpushed {
    commit: Commit,
    /// The task that made the commit, or `None` if the person did.
    pub task: Option<TaskRecord>,
}

/// Oldest first.
pub(super) async fn unpushed(
    engine: &Engine,
    project: &Project,
    tip: &ObjectId,
    theirs: &ObjectId,
) -> Result<Vec<Unpushed>> {
    let commits = engine.repos.open(project)?.git(|git| git.first_parents_between(theirs, tip))?;
    let tasks = engine.store.tasks(project.id).await?;
    let maker = |commit: &Commit| tasks.iter().find(|task| task.merge.landed.contains(&commit.id)).cloned();
    Ok(commits.into_iter().map(|commit| Unpushed { task: maker(&commit), commit }).collect())
}

/// `branch` moves only if every commit applies, and the checks pass on the result.
pub(super) async fn replay(
    engine: &Engine,
    project: &Project,
    branch: &str,
    theirs: &ObjectId,
) -> Result<()> {
    let repo = engine.repos.open(project)?;
    for _ in 0..ATTEMPTS {
        let tip = repo.git(|git| git.tip(branch))?;
        let commits = unpushed(engine, project, &tip, theirs).await?;
        let newest_task = commits.iter().rev().find_map(|it| it.task.as_ref());
        let is_diverged = !repo.git(|git| git.is_ancestor(theirs, &tip))?;
        let Some(task) = newest_task.filter(|_| is_diverged) else { return Ok(()) };
        repo.git(Repository::require_identity)?;

        let trees = trees_on(&repo, theirs, &commits)?;
        if let Some(tree) = trees.last() {
            run_checks(engine, task, &Changeset { base: theirs.clone(), tree: tree.clone() }).await?;
        }
        let (new_tip, emptied) = commit_again(&repo, theirs, &commits, &trees)?;
        // Pin the old commits, since revisions and follow-ups refer to them.
        repo.git(|git| git.pin(branch, &git.tree_of(&tip)?, &tip, theirs))?;
        if let Moved::Yes { .. } =
            repo.git(|git| git.fast_forward(branch, &tip, &new_tip, engine.home.root()))?
        {
            return follow_moved_commits(engine, project, branch, &emptied).await;
        }
    }
    Err(Error::TargetMoving(branch.to_owned()))
}

/// The tree after each commit.
fn trees_on(repo: &Repo, theirs: &ObjectId, commits: &[Unpushed]) -> Result<Vec<ObjectId>> {
    let mut trees = Vec::new();
    for Unpushed { commit, task } in commits {
        let name = match task {
            Some(task) => format!("the merge of #{}", task.number),
            None => format!("your commit {}", commit.id.short()),
        };
        let Some(parent) = commit.parents.first().filter(|_| task.is_some() || commit.parents.len() == 1)
        else {
            return Err(Error::NotReplayed(format!("{name} is a merge, or has no parent")));
        };
        match repo.git(|git| git.merge_trees(parent, trees.last().unwrap_or(theirs), &commit.tree))? {
            Merge::Clean(tree) => trees.push(tree),
            Merge::Conflicts(files) => {
                let files = Vec::from_iter(files.iter().map(ToString::to_string)).join(", ");
                return Err(Error::NotReplayed(format!("{name} conflicts with the upstream in {files}")));
            }
        }
    }
    Ok(trees)
}

/// Runs the checks as a merge would, and lists them among the jobs of `task`.
async fn run_checks(engine: &Engine, task: &TaskRecord, content: &Changeset) -> Result<()> {
    let task = task::load_own(engine, task.key).await?;
    let config = task.config()?;
    if config.checks.is_empty() {
        return Ok(());
    }
    let trusted = config::trusted(engine, &task.project, config).await?;
    let mut session = CheckSession::new(&task, Place::Merge, content, &trusted, &engine.stopping);
    let checks = session.due_checks().await?;
    session.run_checks(checks).await.map_err(|error| match &error {
        Error::JobsFailed(jobs) => Error::Recorded(Problem {
            message: format!("together with what the upstream has gained, {error}"),
            hint: format!(
                "Nothing was changed. `muster job log {} {}` shows the output. Merge a task that mends it, and replay again.",
                task.number, jobs[0].id
            ),
            ..Problem::of(&error)
        }),
        _ => error,
    })
}

/// Returns the new tip, and a map from each commit that was left out to the commit in its place. A commit is left out
/// if the upstream already has its change.
fn commit_again(
    repo: &Repo,
    theirs: &ObjectId,
    commits: &[Unpushed],
    trees: &[ObjectId],
) -> Result<(ObjectId, HashMap<ObjectId, ObjectId>)> {
    repo.git(|git| {
        let mut tip = theirs.clone();
        let mut emptied = HashMap::new();
        for (Unpushed { commit, .. }, tree) in commits.iter().zip(trees) {
            let was_empty = git.tree_of(&commit.parents[0])? == commit.tree;
            if git.tree_of(&tip)? == *tree && !was_empty {
                emptied.insert(commit.id.clone(), tip.clone());
                continue;
            }
            let mut parents = vec![tip.clone()];
            if let Some(side) = commit.parents.get(1) {
                let side = git.read_commit(side)?;
                parents.push(git.commit_for(Some(&side.author), tree, &[&tip], &side.message)?);
            }
            tip = git.commit_for(Some(&commit.author), tree, &Vec::from_iter(&parents), &commit.message)?;
        }
        Ok((tip, emptied))
    })
}
