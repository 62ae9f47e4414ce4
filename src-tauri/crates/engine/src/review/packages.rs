//! Rejecting a package, and keeping the person's decisions when Muster writes a manifest or a lockfile again.

use muster_domain::actor::PERSON;
use muster_domain::history::Happening;
use muster_domain::lifecycle::Changeset;
use muster_domain::mark::{Decision, Mark};
use muster_domain::packages::changes::DependencyChange;
use muster_domain::packages::{Manifest, Scope};
use muster_domain::review::{Review, regenerated};
use muster_domain::takeout::TreeEdit;
use muster_domain::task::RevisionRecord;
use muster_domain::{ObjectId, RepoPath, naming};
use muster_store::UndoEffect;

use super::{conflicts, marks, snapshot};
use crate::base::prompts;
use crate::task::{LockedTask, TaskHandle};
use crate::workspace::lockfiles::{self, Regenerated};
use crate::workspace::rewrite;
use crate::{Error, Result};

/// Takes the package out at once, since it has no hunk of its own to hold the decision until a verdict.
pub(crate) async fn reject(task: &mut LockedTask<'_>, name: &str, reason: Option<&str>) -> Result<()> {
    task.require_person("reject a package")?;
    task.state.require_open()?;
    task.require_idle()?;
    let reason = naming::optional_text("the reason", reason)?;
    let now = snapshot::take_if_started(task).await?.ok_or(Error::NoDiff)?;
    let seen = &now.revision.content;
    conflicts::require_resolved(task, seen).await?;
    let listing = task.repo()?.dependencies(&seen.base, &seen.tree)?;
    let changes = declared_changes(&listing.changes, name)?;

    let manifests = Vec::from_iter(changes.iter().map(|change| RepoPath::from_display(&change.manifest)));
    let mut result =
        lockfiles::follow_takeout(task, seen, without_package(task, seen, &manifests, name)?).await?;
    result.paths.extend(manifests);
    require_as_reviewed(&result)?;
    let content = Changeset { base: seen.base.clone(), tree: result.tree.clone() };
    if marks::review_of(task, &content).await?.counts().rejected < now.review.counts().rejected {
        return Err(Error::invalid(
            format!("{name} is in a hunk that is rejected"),
            "Your next verdict takes that hunk out. To reject only this package, reset the hunk first.",
        ));
    }

    let revision = rewrite::to_tree(task, &now, result.tree.clone(), &format!("Take out {name}")).await?;
    let marks = carried_marks(task, &now.review, &revision, &result, &[]).await?;
    task.note(Happening::PackageRejected { name: name.to_owned(), reason: reason.clone() });
    snapshot::refresh_derived(task, &content, &marks::review_adding(task, &content, &marks).await?).await?;
    snapshot::keep_handed_in(task, &now.revision, &revision);

    let mut tx = rewrite::conclude(task, &now.revision, &revision).await?;
    let effect = UndoEffect::Restore { from: now.revision.number, to: revision.number };
    let step = tx.add_step(task.key, PERSON, &format!("rejecting {name}"), &effect, &marks).await?;
    tx.add_prompt(task.key, Some(step), &prompts::package_rejected(&changes[0].package, reason.as_deref()))
        .await?;
    task.commit(tx).await
}

pub(crate) fn require_as_reviewed(result: &Regenerated) -> Result<()> {
    if result.differences.is_empty() {
        Ok(())
    } else {
        Err(Error::LockfileDiffers(result.differences.clone()))
    }
}

/// The marks that carry the person's acceptances from `before` to the files that were regenerated for `revision`.
/// `earlier` are marks of the same step, which come before these.
pub(crate) async fn carried_marks(
    task: &TaskHandle<'_>,
    before: &Review,
    revision: &RevisionRecord,
    result: &Regenerated,
    earlier: &[Mark],
) -> Result<Vec<Mark>> {
    if result.paths.is_empty() {
        return Ok(Vec::new());
    }
    let mut all = [&task.engine.store.marks(task.key).await?, earlier].concat();
    let mut carried = regenerated::withdrawals(before, &all, &result.paths);
    all.extend_from_slice(&carried);
    let after = marks::review_with(task, &revision.content, &all)?;
    let as_reviewed =
        Vec::from_iter(result.paths.iter().filter(|it| !result.to_read_again.contains(it)).cloned());
    let accepted = regenerated::still_accepted(before, &after, &as_reviewed);
    carried.extend(accepted.iter().map(|hunk| marks::mark(PERSON, revision, &hunk.edit, Decision::Accepted)));
    Ok(carried)
}

/// The changes of `name` that a manifest asks for. Otherwise the error says what to do instead.
fn declared_changes<'c>(changes: &'c [DependencyChange], name: &str) -> Result<Vec<&'c DependencyChange>> {
    let found = Vec::from_iter(changes.iter().filter(|it| it.declared && it.package.name == name));
    if !found.is_empty() {
        return Ok(found);
    }
    let has_it = |it: &&DependencyChange| it.brings.iter().chain([&it.package]).any(|it| it.name == name);
    Err(match changes.iter().find(has_it) {
        Some(DependencyChange { declared: true, package, .. }) => Error::invalid(
            format!("{name} comes with {}", package.name),
            "Reject that package to take both out.",
        ),
        Some(_) => {
            Error::invalid(format!("only the lockfile changes {name}"), "Reject the lockfile's hunks.")
        }
        None => Error::invalid(
            format!("the task changes no package named {name}"),
            "`muster diff` lists the packages that it changes.",
        ),
    })
}

/// The task's tree, with the package in each of `manifests` as the base has it.
fn without_package(
    task: &TaskHandle<'_>,
    seen: &Changeset,
    manifests: &[RepoPath],
    name: &str,
) -> Result<ObjectId> {
    let repo = task.repo()?;
    let (base, own) = (repo.package_files(&seen.base)?, repo.package_files(&seen.tree)?);
    let mut edits = Vec::new();
    for path in manifests {
        let (before, now) =
            task.git(|git| Ok((base.text(path, &git.objects()?)?, own.text(path, &git.objects()?)?)))?;
        let reverted =
            Manifest::of(path).and_then(|kind| kind.carry(&now, &before, &now, Scope::Package(name)));
        let Some((text, entry)) = reverted.zip(own.entry(path)) else {
            return Err(Error::invalid(
                format!("{name} can't be taken out of {path} alone"),
                "Reject its hunk instead.",
            ));
        };
        edits.push(TreeEdit::Write(path.clone(), entry.mode, text.into()));
    }
    task.git(|git| git.edit_tree(&seen.tree, edits))
}
