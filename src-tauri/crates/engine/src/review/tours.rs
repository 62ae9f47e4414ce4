//! Takes in the owner's tour of its change.

use muster_api::{NewChapter, Tour};
use muster_domain::history::Happening;
use muster_domain::review::Review;
use muster_domain::tour::{ClaimedChapter, MOST_CHAPTERS};
use muster_domain::{HunkId, RepoPath, naming};

use super::{decisions, snapshot};
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

/// It replaces any earlier tour.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn give(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    chapters: Vec<NewChapter>,
) -> Result<Tour> {
    let mut task = task::lock(engine, caller, address).await?;
    if !task.actor().is_owner() {
        return Err(Error::invalid("only the task's owner gives its tour", "Comment on the task instead."));
    }
    task.state.require_open()?;
    if !(1..=MOST_CHAPTERS).contains(&chapters.len()) {
        let problem = format!("a tour has 1 to {MOST_CHAPTERS} chapters");
        return Err(Error::invalid(problem, "Make one for each step of the change."));
    }
    let review = snapshot::take_if_started(&mut task).await?.ok_or(Error::NoDiff)?.review;
    let chapters: Vec<_> = chapters.into_iter().map(|it| checked(it, &review)).collect::<Result<_>>()?;

    let author = task.actor().name().to_owned();
    task.note(Happening::TourGiven { chapters: chapters.len() as u32 });
    let mut tx = engine.store.begin().await?;
    tx.set_tour(task.key, &author, &chapters).await?;
    task.commit(tx).await?;
    Ok(Tour::of(author, chapters, review.files()))
}

fn checked(
    NewChapter { title, reason, hunks, files }: NewChapter,
    review: &Review,
) -> Result<ClaimedChapter> {
    let (title, reason) = (naming::title(&title)?, naming::text("the reason", &reason)?);
    let named = decisions::named(review, &Vec::from_iter(hunks.into_iter().map(HunkId)))?;
    let mut hunks = Vec::from_iter(named.iter().map(|it| it.hunk.id.clone()));
    for path in files.iter().map(|path| RepoPath::from_display(path)) {
        let file =
            review.files().iter().find(|file| file.entries.path == path).ok_or(Error::UnknownFile(path))?;
        hunks.extend(file.hunks.iter().map(|hunk| hunk.id.clone()));
    }
    if hunks.is_empty() {
        return Err(Error::invalid(
            format!("the chapter {title:?} has no hunk"),
            "Give it `hunks` or `files`.",
        ));
    }
    Ok(ClaimedChapter { title, reason, hunks })
}
