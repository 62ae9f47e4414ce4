//! Accepting and rejecting hunks. Deciding only records; a verdict applies it.

use std::collections::{BTreeSet, HashMap, HashSet};

use muster_api::{Decide, Decided, HunkGroup, HunkPlace};
use muster_domain::comparison::{LineNumbers, Rejected, RejectedLines};
use muster_domain::history::Happening;
use muster_domain::mark::{Decision, Mark};
use muster_domain::rejected_lines::LineDecisions;
use muster_domain::review::{Review, Reviewed};
use muster_domain::task::RevisionRecord;
use muster_domain::{HunkId, RepoPath, RevisionNumber, naming};
use muster_store::UndoEffect;
use tokio::task::block_in_place;

use super::marks::mark;
use super::{aids, dropped, marks, snapshot};
use crate::task::LockedTask;
use crate::workspace::{branch, revisions, worktrees};
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

pub(super) const SHORTEST_PREFIX: usize = 4;

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn decide(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    decide: Decide,
) -> Result<Decided> {
    let mut task = task::lock(engine, caller, address).await?;
    let unseen = record(&mut task, decide).await?;
    let task = task.unlock();
    // The decision is stored, so failing now would misreport it.
    let warnings =
        aids::warnings(&task).await.unwrap_or_else(|error| vec![format!("Moves were not checked: {error}")]);
    Ok(Decided { counts: task.counts, unseen, warnings })
}

/// Returns the hunks of the group that were left, because the actor has not been shown them.
async fn record(task: &mut LockedTask<'_>, decide: Decide) -> Result<Vec<HunkPlace>> {
    task.state.permits_deciding(task.actor())?;
    if decide.hunks.is_empty() && decide.group.is_none() {
        return Err(Error::invalid("no hunk is named", "Give the ids that the diff shows."));
    }
    let reason = naming::optional_text("the reason", decide.reason.as_deref())?;
    if let Some((revision, review)) = newest_if_sufficient(task, &decide).await? {
        return record_on(task, &revision, &review, decide, reason).await;
    }

    let mut current = snapshot::take(task).await?;
    let (gone, hunks) = dropped::named(&current.review, decide.hunks)?;
    if !gone.is_empty() {
        if decide.lines.is_some() {
            return Err(Error::invalid(
                "lines of a dropped change can't be decided alone",
                "Leave the lines out.",
            ));
        }
        // A wrong id among the others must leave all of them undecided.
        named(&current.review, &hunks)?;
        dropped::decide(task, &current, &gone, decide.decision).await?;
        if hunks.is_empty() && decide.group.is_none() {
            return Ok(Vec::new());
        }
        current = snapshot::take(task).await?;
    }
    record_on(task, &current.revision, &current.review, Decide { hunks, ..decide }, reason).await
}

/// The newest revision and its review, if the decision can be made on them with no snapshot. A mark is on the hunk's
/// content, so it never covers what the worktree may have in that place by now.
async fn newest_if_sufficient(
    task: &LockedTask<'_>,
    decide: &Decide,
) -> Result<Option<(RevisionRecord, Review)>> {
    // A group's answer names the hunks that have arrived since the diff was read.
    if decide.group.is_some() || task.revision.is_none() {
        return Ok(None);
    }
    let revision = task.newest_revision().await?;
    let review = marks::review_of(task, &revision.content).await?;
    let names_only_hunks = named(&review, &decide.hunks).is_ok()
        && dropped::named(&review, decide.hunks.clone()).is_ok_and(|(gone, _)| gone.is_empty());
    // The card follows the worktree without taking revisions, and must not be set back.
    let on_card = task.repo()?.forecaster.work_of(task.number);
    let is_card_ahead = on_card.as_ref() != Some(&revision.content);
    if !names_only_hunks || is_card_ahead {
        return Ok(None);
    }
    let involves_rejection =
        decide.decision == Decision::Rejected || decide.lines.is_some() || task.counts.rejected > 0;
    if involves_rejection && !can_move_branch_from(task, &revision)? {
        return Ok(None);
    }
    Ok(Some((revision, review)))
}

/// A rejected hunk leaves the branch at once. That takes a snapshot if something was committed after `revision`.
fn can_move_branch_from(task: &LockedTask<'_>, revision: &RevisionRecord) -> Result<bool> {
    match (worktrees::recorded(task)?, &task.workspace.branch) {
        (Some(worktree), Some(branch)) if worktree.exists() => {
            task.git(|_| worktree.can_move_branch(branch, &revision.head))
        }
        _ => Ok(false),
    }
}

/// Decides hunks of `revision`, which is the newest. `reason` is the request's, once it has been checked.
async fn record_on(
    task: &mut LockedTask<'_>,
    revision: &RevisionRecord,
    review: &Review,
    decide: Decide,
    reason: Option<String>,
) -> Result<Vec<HunkPlace>> {
    let keeps_reasons = decide.reason.is_none();
    let Decide { decision, hunks, group, lines, revision: counted_in, entirely, .. } = decide;
    let mut chosen = named(review, &hunks)?;
    let mut unseen = Vec::new();
    if let Some(group) = group {
        let shown = task.engine.store.shown_hunks(task.key, task.actor().name()).await?.unwrap_or_default();
        for reviewed in hunks_of_group(task, revision, review, &group, decision).await? {
            if shown.contains(&reviewed.hunk.id) {
                chosen.push(reviewed);
            } else if !chosen.iter().any(|named| named.hunk.id == reviewed.hunk.id) {
                unseen.push(place_of(&reviewed));
            }
        }
    }
    let mut seen = HashSet::new();
    chosen.retain(|reviewed| seen.insert(&reviewed.hunk.id));
    let (decision, lines) = match (lines, &chosen[..]) {
        (None, []) if unseen.is_empty() => return Ok(unseen),
        (None, []) => return Err(Error::Unseen(unseen)),
        (None, _) => (decision, None),
        (Some(lines), [only]) if only.is_divisible() && !entirely => {
            // An edit above the hunk keeps its id but shifts its lines, so use the numbers as they were read.
            let read = review_as_read(task, counted_in).await?;
            let as_read = read.iter().flat_map(Review::hunks).find(|it| it.hunk.id == only.hunk.id);
            narrow(as_read.filter(Reviewed::is_divisible).as_ref().unwrap_or(only), decision, &lines)?
        }
        (Some(_), _) => {
            return Err(Error::invalid(
                "these lines can't be decided alone",
                "Choose lines of one text hunk.",
            ));
        }
    };

    let mut marks = Vec::new();
    for reviewed in &chosen {
        if entirely && task.actor().is_person() {
            let replaced = review.replaced_acceptances(reviewed);
            marks.extend(replaced.map(|edit| mark(task.actor().name(), revision, edit, Decision::Pending)));
        }
        let plain = mark(task.actor().name(), revision, &reviewed.hunk.edit, decision);
        let repeats = |it: &&Mark| keeps_reasons && it.actor == plain.actor && it.decision == decision;
        let reason = reviewed.mark.filter(repeats).map_or(&reason, |earlier| &earlier.reason).clone();
        marks.push(Mark { reason, lines: lines.clone(), ..plain });
    }
    let files: BTreeSet<_> = chosen.iter().map(|reviewed| reviewed.file.entries.path.to_string()).collect();
    let hunks = chosen.len() as u32;
    task.note(Happening::Decided { decision, hunks, files: files.into_iter().collect(), reason });
    let after = marks::review_adding(task, &revision.content, &marks).await?;
    let before = task.state.clone();
    let had_rejections = task.counts.rejected > 0;
    task.follow_decisions(&revision.content, after.counts());
    if had_rejections || task.counts.rejected > 0 {
        branch::align(task, &revision.content, &after).await?;
    }
    let effect = if before == task.state {
        UndoEffect::Decision
    } else {
        UndoEffect::Disapproval { before: before.into() }
    };

    let line_decisions = task.actor().is_person().then(|| LineDecisions::of(&after, &seen));

    let mut tx = task.engine.store.begin().await?;
    let label = step_label(decision, hunks);
    let step = tx.add_step(task.key, task.actor().name(), &label, &effect, &marks).await?;
    if let Some(decisions) = &line_decisions {
        tx.add_line_decisions(task.project.id, task.key, step, decisions).await?;
    }
    task.commit(tx).await?;
    Ok(unseen)
}

/// The review of `revision`, or else of the last revision shown. `None` if that is the newest.
async fn review_as_read(task: &LockedTask<'_>, revision: Option<RevisionNumber>) -> Result<Option<Review>> {
    let read = match revision {
        Some(number) => Some(task.stored_revision(number).await?),
        None => revisions::last_shown(task).await?,
    };
    match read.filter(|read| Some(read.number) != task.revision) {
        Some(read) => marks::review_of(task, &read.content).await.map(Some),
        None => Ok(None),
    }
}

fn place_of(Reviewed { file, hunk, .. }: &Reviewed) -> HunkPlace {
    HunkPlace { id: hunk.id.clone(), path: file.entries.path.to_string(), line: hunk.span.new.start + 1 }
}

async fn hunks_of_group<'r>(
    task: &LockedTask<'_>,
    revision: &RevisionRecord,
    review: &'r Review,
    group: &HunkGroup,
    decision: Decision,
) -> Result<Vec<Reviewed<'r>>> {
    Ok(match group {
        HunkGroup::File { path } => {
            let path = RepoPath::from_display(path);
            if review.files().iter().all(|file| file.entries.path != path) {
                return Err(Error::UnknownFile(path));
            }
            review.hunks().filter(|reviewed| reviewed.file.entries.path == path).collect()
        }
        HunkGroup::Rest => review
            .hunks()
            .filter(|it| !it.has_returned() && !review.is_decided_by(it, task.actor().name()))
            .collect(),
        HunkGroup::Whitespace => {
            let repo = task.repo()?;
            let proven = block_in_place(|| {
                Vec::from_iter(review.files().iter().map(|file| repo.reader.whitespace_only(file)))
            });
            named(review, &proven.concat())?
        }
        HunkGroup::Proven { id } => aids::group(task, &revision.content, review, id).await?.hunks_to_decide(
            review,
            task.actor().name(),
            decision,
        ),
    })
}

/// The hunks with these ids, or with unambiguous prefixes of them.
pub(super) fn named<'r>(review: &'r Review, ids: &[HunkId]) -> Result<Vec<Reviewed<'r>>> {
    let wanted: HashSet<_> = ids.iter().collect();
    let files = review.files().iter().filter(|file| file.hunks.iter().any(|hunk| wanted.contains(&hunk.id)));
    let by_id: HashMap<_, _> =
        files.flat_map(|file| review.hunks_of(file)).map(|reviewed| (&reviewed.hunk.id, reviewed)).collect();
    let by_prefix = |prefix: &HunkId| {
        let mut found = review.hunks().filter(|it| it.hunk.id.0.starts_with(&prefix.0));
        match (found.next().filter(|_| prefix.0.len() >= SHORTEST_PREFIX), found.next()) {
            (None, _) => Err(Error::UnknownHunk(prefix.clone())),
            (Some(only), None) => Ok(only),
            _ => Err(Error::invalid(format!("several hunks begin with {prefix}"), "Give more of the id.")),
        }
    };
    ids.iter().map(|id| by_id.get(id).map_or_else(|| by_prefix(id), |found| Ok(*found))).collect()
}

/// Deciding some lines decides the hunk's other lines the opposite way.
fn narrow(
    hunk: &Reviewed,
    decision: Decision,
    lines: &LineNumbers,
) -> Result<(Decision, Option<RejectedLines>)> {
    let rejected = match decision {
        _ if *lines == LineNumbers::default() => {
            return Err(Error::invalid("no line is chosen", "Choose at least one changed line."));
        }
        Decision::Accepted => hunk.comparison().accepting(lines)?,
        Decision::Rejected => hunk.comparison().rejecting(lines)?,
        Decision::Pending => {
            return Err(Error::invalid("lines can't be reset alone", "Reset the whole hunk."));
        }
    };
    Ok(match rejected {
        Rejected::Nothing => (Decision::Accepted, None),
        Rejected::Part(lines) => (Decision::Rejected, Some(lines)),
        Rejected::Everything => (Decision::Rejected, None),
    })
}

fn step_label(decision: Decision, hunks: u32) -> String {
    let verb = match decision {
        Decision::Accepted => "accepting",
        Decision::Rejected => "rejecting",
        Decision::Pending => "resetting",
    };
    format!("{verb} {hunks} {}", if hunks == 1 { "hunk" } else { "hunks" })
}
