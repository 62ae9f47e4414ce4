//! Merging only what the person has accepted, and the decisions on what then stays in the task.

use muster_domain::actor::PERSON;
use muster_domain::lifecycle::Changeset;
use muster_domain::mark::{Decision, Mark};
use muster_domain::packages::settle;
use muster_domain::review::Reviewed;
use muster_domain::{ObjectId, takeout};
use muster_store::UndoEffect;

use crate::review::dropped::require_none_dropped;
use crate::review::marks;
use crate::review::marks::mark;
use crate::task::LockedTask;
use crate::workspace::rebase;
use crate::workspace::revisions::TaskSnapshot;
use crate::{Error, Result};

const STEP: &str = "merging accepted hunks";

/// The base with the accepted hunks, and with the accepted lines of those that are partly rejected.
pub(super) fn accepted(task: &LockedTask<'_>, now: &TaskSnapshot) -> Result<Changeset> {
    require_none_dropped(&now.review)?;
    if !now.review.hunks().any(|it| it.has_accepted_lines()) {
        return Err(Error::invalid("you have accepted no hunk", "Accept the hunks that should land now."));
    }
    let Changeset { base, tree } = &now.revision.content;
    let edits = takeout::edits_leaving_accepted(&now.review);
    let part = task.git(|git| git.edit_tree(tree, edits))?;
    let whole = task.repo()?.dependencies(base, tree)?;
    if !whole.changes.is_empty()
        && let Some(change) =
            settle::unasked(&task.repo()?.dependencies(base, &part)?.changes, &whole.changes).next()
    {
        return Err(Error::invalid(
            format!("{} would land through the lockfile alone", change.package.name),
            "Accept its manifest's hunk too, or reset the lockfile's hunks.",
        ));
    }
    Ok(Changeset { base: base.clone(), tree: part })
}

/// Once `part` has landed, the rejected lines of a partly accepted hunk are hunks of their own in `rest`.
/// Their rejection is stored before the work moves, so that they are never there without it.
pub(super) async fn keep_rejections(
    task: &LockedTask<'_>,
    now: &TaskSnapshot,
    part: &Changeset,
    rest: &Changeset,
) -> Result<()> {
    let divided = Vec::from_iter(now.review.hunks().filter(Reviewed::is_partly_rejected));
    if divided.is_empty() {
        return Ok(());
    }
    let unlanded = task.repo()?.diff(&part.tree, &now.revision.content.tree)?;
    let carried =
        marks::review_with(task, rest, &takeout::leftover_rejections(&now.review, &unlanded, &part.tree))?;
    let on_rest = carried.hunks().filter_map(|it| {
        Some(Mark { edit: it.hunk.edit.clone(), base: rest.base.clone(), ..it.mark?.clone() })
    });
    let replaced = divided.iter().flat_map(|it| now.review.replaced_acceptances(it));
    let withdrawals = replaced.map(|edit| mark(PERSON, &now.revision, edit, Decision::Pending));
    let marks: Vec<_> = withdrawals.chain(on_rest).collect();

    let mut tx = task.engine.store.begin().await?;
    tx.add_step(task.key, PERSON, STEP, &UndoEffect::Landed, &marks).await?;
    Ok(tx.commit().await?)
}

/// Withdraws the decisions on what has landed, so that later changes to the target don't show it as dropped.
pub(super) async fn conclude(task: &mut LockedTask<'_>) -> Result<()> {
    let review = marks::review_of(task, &task.newest_revision().await?.content).await?;
    let mut tx = task.engine.store.begin().await?;
    tx.clear_intent(task.key).await?;
    tx.add_step(task.key, PERSON, STEP, &UndoEffect::Landed, review.landed_withdrawals()).await?;
    task.commit(tx).await
}

/// The task's work without `part`, rebased onto `landed`, which already holds `part`.
pub(super) async fn rest_after(
    task: &LockedTask<'_>,
    part: &Changeset,
    landed: &ObjectId,
) -> Result<Changeset> {
    let tree = task.newest_revision().await?.content.tree;
    rebase::onto(task, &Changeset { base: part.tree.clone(), tree }, landed)
}
