//! Has the project's package manager write a lockfile again, in a throwaway copy of a tree.

use muster_api::Place;
use muster_domain::check_inputs::changes_install;
use muster_domain::edit::Mode;
use muster_domain::lifecycle::Changeset;
use muster_domain::packages::Comparison;
use muster_domain::packages::settle::{self, AfterTakeout, Relock};
use muster_domain::takeout::TreeEdit;
use muster_domain::{ObjectId, RepoPath};

use crate::exec::job_spec::{JobContext, JobSpec};
use crate::exec::jobs;
use crate::exec::sandbox::host_for_copy;
use crate::project::config;
use crate::task::TaskHandle;
use crate::{Error, Result};

/// A tree in which Muster has written manifests or lockfiles again.
pub(crate) struct Regenerated {
    pub tree: ObjectId,
    pub paths: Vec<RepoPath>,
    /// How the lockfiles differ from what was reviewed. If they don't, they need no second review.
    pub differences: Vec<String>,
    /// Those of `paths` that have the differences.
    pub to_read_again: Vec<RepoPath>,
}

impl Regenerated {
    pub fn unchanged(tree: ObjectId) -> Self {
        Self { tree, paths: Vec::new(), differences: Vec::new(), to_read_again: Vec::new() }
    }
}

/// Brings the lockfiles in step with `left`, which is `seen` without some changes of its manifests.
pub(crate) async fn follow_takeout(
    task: &TaskHandle<'_>,
    seen: &Changeset,
    left: ObjectId,
) -> Result<Regenerated> {
    let repo = task.repo()?;
    if repo.dependencies(&seen.base, &seen.tree)?.changes.is_empty() {
        return Ok(Regenerated::unchanged(left));
    }
    let (base_files, seen_files, left_files) =
        (repo.package_files(&seen.base)?, repo.package_files(&seen.tree)?, repo.package_files(&left)?);
    let mut result = Regenerated::unchanged(left);
    for step in
        task.git(|git| settle::after_takeout([&base_files, &seen_files, &left_files], &git.objects()?))?
    {
        match step {
            AfterTakeout::Revert(lockfile) => {
                let edit = TreeEdit::set(lockfile.clone(), base_files.entry(&lockfile).cloned());
                result.tree = task.git(|git| git.edit_tree(&result.tree, vec![edit]))?;
                result.paths.push(lockfile);
            }
            AfterTakeout::Relock(job) => {
                // What was rejected in the lockfile itself is no longer wanted, if what is left of it can be read.
                let edit = TreeEdit::set(job.lockfile.clone(), left_files.entry(&job.lockfile).cloned());
                let tree = task.git(|git| git.edit_tree(&seen.tree, vec![edit]))?;
                let is_readable = repo.dependencies(&seen.base, &tree)?.unreadable.is_empty();
                let wanted = if is_readable { &Changeset { base: seen.base.clone(), tree } } else { seen };
                relock(task, Place::Checks, &job, wanted, &seen.base, &mut result).await?;
            }
        }
    }
    Ok(result)
}

/// Writes a lockfile of `result`, whose base is `base`, from each start in turn until one has no differences from
/// `reviewed`. Failing that, it takes the one with the fewest. After an error, `result` is as it was.
pub(crate) async fn relock(
    task: &TaskHandle<'_>,
    place: Place,
    job: &Relock,
    reviewed: &Changeset,
    base: &ObjectId,
    result: &mut Regenerated,
) -> Result<()> {
    let repo = task.repo()?;
    let compare = |old: &ObjectId, new: &ObjectId| {
        let (old, new) = (repo.package_files(old)?, repo.package_files(new)?);
        repo.git(|git| Comparison::of(&job.lockfile, &old, &new, &git.objects()?))
    };
    let as_reviewed = compare(&reviewed.base, &reviewed.tree)?;
    // Work that changes what the package manager runs could read the registries' keys.
    let unapproved_input =
        changes_install(&repo.diff(&reviewed.base, &reviewed.tree)?).filter(|_| place != Place::Merge);

    let (mut candidates, mut failed) = (Vec::new(), Vec::new());
    for start in &job.starts {
        let spec = JobSpec::relock(&job.lockfile, job.manager.lock_command(start), unapproved_input.clone());
        match run(task, place, job, start, &result.tree, spec).await {
            Ok(tree) => {
                let mut differences = compare(base, &tree)?.differences_from(&as_reviewed);
                differences.extend(compare(&result.tree, &tree)?.manifest_edits());
                candidates.push((differences, tree));
            }
            Err(Error::JobsFailed(jobs)) => failed = jobs,
            Err(error) => return Err(error),
        }
        if candidates.last().is_some_and(|(differences, _)| differences.is_empty()) {
            break;
        }
    }
    let best = candidates.into_iter().min_by_key(|(differences, _)| differences.len());
    let (differences, tree) = best.ok_or(Error::JobsFailed(failed))?;
    result.tree = tree;
    let written = job.manager.written_with(&job.lockfile);
    if !differences.is_empty() {
        result.to_read_again.extend_from_slice(&written);
    }
    result.paths.extend(written);
    result.differences.extend(differences);
    Ok(())
}

/// Returns `tree` with the files that the package manager wrote, when its lockfile held `start`.
async fn run(
    task: &TaskHandle<'_>,
    place: Place,
    job: &Relock,
    start: &str,
    tree: &ObjectId,
    spec: JobSpec,
) -> Result<ObjectId> {
    let (engine, project) = (task.engine, &task.project);
    let trusted = config::read_trusted(engine, project).await?;
    let copy = task.git(|git| {
        let started =
            git.edit_tree(tree, vec![TreeEdit::Write(job.lockfile.clone(), Mode::File, start.into())])?;
        git.export(Some(&started), &engine.home.copies())
    })?;
    let host = host_for_copy(engine, project, &trusted.config.sandbox, &copy.files(), place).await?;
    let context = JobContext { folder: copy.files(), host, ..JobContext::nowhere(place, &trusted) };
    jobs::require_passed(jobs::run(task, &context, spec, &engine.stopping).await?)?;
    task.git(|_| copy.tree_with(&job.manager.written_with(&job.lockfile)))
}
