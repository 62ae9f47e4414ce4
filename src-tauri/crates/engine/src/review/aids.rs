//! The aids to reading a task's diff: its groups, its order and its owner's tour.

use std::collections::HashSet;
use std::sync::Arc;

use muster_api::{Aids, AidsQuery, Group};
use muster_domain::RepoPath;
use muster_domain::audit::Rule;
use muster_domain::lifecycle::Changeset;
use muster_domain::mark::Decision;
use muster_domain::review::{Review, Reviewed};
use muster_domain::task::{LinesToRead, RevisionRecord};
use muster_domain::tour::Tour;
use muster_reading::{Analysis, Flags};

use super::decisions::SHORTEST_PREFIX;
use super::{marks, names};
use crate::checks::audit;
use crate::task::{LockedTask, TaskHandle};
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

/// Each takes a search of the whole revision.
const MOST_SEARCHED_GROUPS: usize = 30;

/// It takes no snapshot and no lock.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn show(engine: &Engine, caller: &Caller, address: &TaskAddress, query: AidsQuery) -> Result<Aids> {
    let task = task::load(engine, caller, address).await?;
    let revision = task.stored_revision(query.revision).await?;
    let mut aids = of(&task, &revision, &marks::review_of(&task, &revision.content).await?).await?;
    if query.remaining {
        for group in aids.groups.iter_mut().filter(|it| !it.old_names.is_empty()).take(MOST_SEARCHED_GROUPS) {
            let mut remaining = Vec::new();
            for name in &group.old_names {
                remaining.extend(names::uses_in(&task, &revision.content, name)?.occurrences);
            }
            group.remaining = Some(remaining);
        }
    }
    Ok(aids)
}

/// `None` unless the slow part has been done before.
pub(super) async fn if_known(
    task: &TaskHandle<'_>,
    revision: &RevisionRecord,
    review: &Review,
) -> Result<Option<Aids>> {
    match task.repo()?.known_analysis(&revision.content) {
        Some(_) => of(task, revision, review).await.map(Some),
        None => Ok(None),
    }
}

async fn of(task: &TaskHandle<'_>, revision: &RevisionRecord, review: &Review) -> Result<Aids> {
    let analysis = analyse(task, &revision.content, review).await?;
    let claimed = task.engine.store.tour(task.key).await?;
    let tour = claimed.map(|(author, chapters)| Tour::of(author, chapters, review.files()));
    let mut reading = analysis.reading.clone();
    if let Some(tour) = &tour {
        reading.order = analysis.order_along(tour);
    }
    // While evidence is still coming in, it would shuffle the files.
    if let Some(run) = task
        .checks
        .current_evidence()
        .filter(|run| run.content == revision.content && !run.glance.state.is_active())
    {
        let hunks = task.engine.store.evidence(task.key, run.glance.revision).await?.hunks;
        let with_gaps = HashSet::<_>::from_iter(
            hunks.iter().filter(|hunk| hunk.has_a_gap()).map(|hunk| hunk.path.as_str()),
        );
        reading.order = analysis.reordered(reading.order, |path| !with_gaps.contains(path));
    }
    let (groups, functions) = (analysis.groups.clone(), analysis.functions.clone());
    Ok(Aids { revision: revision.number, groups, reading, functions, tour })
}

/// Works out the card's figure for work that is handed in. The aids are then ready when the person opens it.
pub(crate) async fn measure(task: &mut LockedTask<'_>, content: &Changeset, review: &Review) -> Result<()> {
    if task.state.is_handed_in() && task.workspace.to_read.is_none() {
        let lines = analyse(task, content, review).await?.reading.lines_to_read;
        task.workspace_mut().to_read = Some(LinesToRead { content: content.clone(), lines });
    }
    Ok(())
}

/// The group whose id begins with `id`.
pub(super) async fn group(
    task: &TaskHandle<'_>,
    content: &Changeset,
    review: &Review,
    id: &str,
) -> Result<Group> {
    let analysis = analyse(task, content, review).await?;
    let mut found = analysis.groups.iter().filter(|it| id.len() >= SHORTEST_PREFIX && it.id.starts_with(id));
    match (found.next(), found.next()) {
        (Some(only), None) if only.hunk_ids.is_empty() => Err(Error::invalid(
            "that group explains no hunk wholly",
            "Read the hunks of the move, and decide them by their ids.",
        )),
        (Some(only), None) => Ok(only.clone()),
        (Some(_), Some(_)) => {
            Err(Error::invalid(format!("several groups begin with {id}"), "Give more of the id."))
        }
        (None, _) => Err(Error::invalid(
            format!("the diff has no group {id}"),
            "A group's id changes with its members. `muster diff --aids` lists the groups as they are now.",
        )),
    }
}

/// What a verdict would lose or double, because one end of a move is rejected and the other is not.
pub(super) async fn warnings(task: &TaskHandle<'_>) -> Result<Vec<String>> {
    if task.counts.rejected == 0 || !task.actor().is_person() {
        return Ok(Vec::new());
    }
    let content = task.newest_revision().await?.content;
    let known = task.repo()?.known_analysis(&content);
    if known.as_ref().is_some_and(|known| known.groups.iter().all(|group| group.moves.is_empty())) {
        return Ok(Vec::new());
    }
    let review = marks::review_of(task, &content).await?;
    let analysis = analyse(task, &content, &review).await?;
    Ok(analysis.groups.iter().flat_map(|group| &group.moves).filter_map(|it| it.warning(&review)).collect())
}

async fn analyse(task: &TaskHandle<'_>, content: &Changeset, review: &Review) -> Result<Arc<Analysis>> {
    task.repo()?.analysis(content, flags(task, content, review).await?)
}

pub(crate) async fn flags(task: &TaskHandle<'_>, content: &Changeset, review: &Review) -> Result<Flags> {
    let paths = || review.files().iter().map(|file| &file.entries.path);
    let mut flags = Flags::default();
    flags.generated.extend(task.git(|git| git.marked_generated(paths()))?);
    flags.generated.extend(paths().filter(|path| path.looks_generated()).cloned());

    let protection = task.config().unwrap_or_default().protection();
    for file in review.files() {
        let is_protected =
            protection.covers(&file.entries.path) || protection.covers(file.entries.base_path());
        if is_protected {
            flags.read_first.insert(file.entries.path.clone());
        }
        let to_see = review.hunks_of(file).filter(|it| is_protected || has_history(it));
        flags.never_folded.extend(to_see.map(|it| it.hunk.id.clone()));
    }

    for finding in audit::findings(task, content).await?.iter().filter(|it| it.rule != Rule::Reformatting) {
        let Some(path) = finding.file.as_deref().map(RepoPath::from_display) else { continue };
        if let Some((line, file)) = finding.line.zip(review.files().iter().find(|it| it.entries.path == path))
        {
            let with_line = file.hunks.iter().filter(|hunk| hunk.span.new.lines().contains(&(line - 1)));
            flags.never_folded.extend(with_line.map(|hunk| hunk.id.clone()));
        }
        flags.read_first.insert(path);
    }
    Ok(flags)
}

/// Against the base such a hunk may look mechanical, but it replaces one that was accepted, or someone has objected.
fn has_history(hunk: &Reviewed) -> bool {
    hunk.accepted.is_some()
        || hunk.has_returned()
        || (hunk.decision() == Decision::Rejected && !hunk.is_read())
}
