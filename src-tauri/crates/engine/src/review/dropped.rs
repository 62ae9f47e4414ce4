//! Deciding on accepted changes that have left the diff: agreeing, or putting them back.

use muster_domain::history::Happening;
use muster_domain::mark::Decision;
use muster_domain::review::{Dropped, Review, put_back};
use muster_domain::{HunkId, RepoPath};
use muster_store::UndoEffect;

use super::decisions::SHORTEST_PREFIX;
use super::{marks, snapshot};
use crate::task::LockedTask;
use crate::workspace::revisions::TaskSnapshot;
use crate::workspace::rewrite;
use crate::{Error, Result};

/// Refuses an approval or a merge while there are dropped changes to decide on.
pub(crate) fn require_none_dropped(review: &Review) -> Result<()> {
    match review.dropped() {
        [] => Ok(()),
        dropped => Err(Error::DroppedChanges(paths(dropped.iter()))),
    }
}

/// The dropped changes that `ids` name, and the ids that name none.
pub(super) fn named(review: &Review, ids: Vec<HunkId>) -> Result<(Vec<&Dropped>, Vec<HunkId>)> {
    let (mut chosen, mut others) = (Vec::<&Dropped>::new(), Vec::new());
    for id in ids {
        let begins = |other: &HunkId| id.0.len() >= SHORTEST_PREFIX && other.0.starts_with(&id.0);
        let mut found = review.dropped().iter().filter(|it| begins(&it.id));
        match found.next() {
            None => others.push(id),
            Some(_) if found.next().is_some() || review.hunks().any(|it| begins(&it.hunk.id)) => {
                return Err(Error::invalid(format!("several hunks begin with {id}"), "Give more of the id."));
            }
            Some(only) if chosen.iter().all(|it| it.id != only.id) => chosen.push(only),
            Some(_) => {}
        }
    }
    Ok((chosen, others))
}

/// Accepting agrees that they are gone. Rejecting puts them back at once, since they have no hunk to hold
/// the decision until a verdict.
pub(super) async fn decide(
    task: &mut LockedTask<'_>,
    now: &TaskSnapshot,
    chosen: &[&Dropped],
    decision: Decision,
) -> Result<()> {
    task.require_person("decide on an accepted change that was dropped")?;
    match decision {
        Decision::Accepted => agree(task, now, chosen).await,
        Decision::Rejected => restore(task, now, chosen).await,
        Decision::Pending => Err(Error::invalid(
            "a dropped change has no decision to reset",
            "Accept it to agree that it is gone, or reject it to put it back.",
        )),
    }
}

async fn agree(task: &mut LockedTask<'_>, now: &TaskSnapshot, chosen: &[&Dropped]) -> Result<()> {
    let marks: Vec<_> = chosen.iter().flat_map(|it| it.withdrawals.iter().cloned()).collect();
    let review = marks::review_adding(task, &now.revision.content, &marks).await?;
    task.note(happening(chosen, false));
    snapshot::refresh_derived(task, &now.revision.content, &review).await?;

    let mut tx = task.engine.store.begin().await?;
    let label = format!("agreeing to {}", counted(chosen));
    tx.add_step(task.key, task.actor().name(), &label, &UndoEffect::Decision, &marks).await?;
    task.commit(tx).await
}

async fn restore(task: &mut LockedTask<'_>, now: &TaskSnapshot, chosen: &[&Dropped]) -> Result<()> {
    task.require_idle()?;
    let content = &now.revision.content;
    let tree = task.git(|git| {
        let entry_in = |commit: &_, path: &_| git.entry(commit, path);
        git.edit_tree(&content.tree, put_back(&now.review, chosen, &content.base, entry_in, &git.objects()?)?)
    })?;
    if tree == content.tree {
        return Err(Error::invalid(
            "the files already read as you accepted them",
            "Accept the dropped change, and decide the hunk that is in its place.",
        ));
    }
    let result = rewrite::to_tree(task, now, tree, "Put back accepted changes").await?;
    task.note_edit();
    task.note(happening(chosen, true));
    let review = marks::review_of(task, &result.content).await?;
    snapshot::refresh_derived(task, &result.content, &review).await?;
    snapshot::keep_handed_in(task, &now.revision, &result);

    let mut tx = rewrite::conclude(task, &now.revision, &result).await?;
    let label = format!("putting back {}", counted(chosen));
    let effect = UndoEffect::Restore { from: now.revision.number, to: result.number };
    tx.add_step(task.key, task.actor().name(), &label, &effect, &[]).await?;
    task.commit(tx).await
}

fn happening(chosen: &[&Dropped], put_back: bool) -> Happening {
    let files = paths(chosen.iter().copied()).iter().map(RepoPath::to_string).collect();
    Happening::DroppedDecided { put_back, changes: chosen.len() as u32, files }
}

fn paths<'d>(dropped: impl Iterator<Item = &'d Dropped>) -> Vec<RepoPath> {
    let mut paths: Vec<_> = dropped.map(|it| it.path().clone()).collect();
    paths.sort();
    paths.dedup();
    paths
}

fn counted(chosen: &[&Dropped]) -> String {
    format!("{} dropped {}", chosen.len(), if chosen.len() == 1 { "change" } else { "changes" })
}
