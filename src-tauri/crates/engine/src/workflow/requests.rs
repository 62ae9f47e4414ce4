//! Does one thing that a workflow has asked for, and adds the answer to its journal.

use muster_api::{CommentKind, JobKind, Place};
use muster_domain::actor::SYSTEM;
use muster_domain::change::entry_text;
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Changeset, Status};
use muster_domain::takeout::TreeEdit;
use muster_domain::workflow::{Answer, Checked, Dismissed, Repro, Request, Work};
use muster_domain::{ObjectId, RepoPath, RevisionNumber};
use muster_store::{CommentRecord, RunRecord};
use tokio_util::sync::CancellationToken;

use super::{findings, repro, step};
use crate::checks::scope;
use crate::checks::session::CheckSession;
use crate::exec::jobs;
use crate::ledger::{required, status};
use crate::project::config;
use crate::review::places::Locator;
use crate::review::{aids, snapshot};
use crate::task::{LockedTask, TaskHandle};
use crate::workspace::revisions::TaskSnapshot;
use crate::{Engine, Error, Result, task};

pub(super) async fn carry_out(
    engine: &Engine,
    run: &RunRecord,
    key: &str,
    request: Request,
    stop: &CancellationToken,
) -> Result<()> {
    let task = task::load_own(engine, run.task).await?;
    let answer = match request {
        Request::Agent(step) => return step::run(engine, run, key, step, stop).await,
        Request::HandOff(passed, note) => {
            return hand_off(&mut task::lock_own(engine, run.task).await?, run, key, passed, note).await;
        }
        Request::Survey => {
            let revision = snapshot::take(&mut task::lock_own(engine, run.task).await?).await?.revision;
            Answer::Work(required::survey(&task::load_own(engine, run.task).await?, &revision).await?)
        }
        Request::Restore(tree, paths) => {
            Answer::Work(restore_paths(&mut task::lock_own(engine, run.task).await?, &tree, paths).await?)
        }
        Request::Checks(content) => Answer::Checked(check_for_a_run(&task, &content, stop).await?),
        Request::Repro { on, repro, tests_of } => {
            let tree = task.git(|git| git.tree_without(&on.tree, &tests_of, Repro::could_be_weakened_by))?;
            Answer::Tried(repro::try_out(&task, &Changeset { tree, ..on }, &repro, stop).await?)
        }
        Request::Locate(tree, places) => {
            Answer::Located(places.iter().map(|(path, line)| exists(&task, &tree, path, *line)).collect())
        }
        Request::Place { tree, places, earlier } => {
            let repo = task.repo()?;
            let follow = |spot: Option<_>| Locator::follow_spot(repo.clone(), &spot?, &tree);
            Answer::Placed {
                located: places.iter().map(|(path, line)| exists(&task, &tree, path, *line)).collect(),
                moved: earlier.into_iter().map(follow).collect(),
            }
        }
        Request::Dismissed(mut findings) => {
            let dismissals = status::dismissals_among(&task, run.id(), &findings).await?;
            findings.retain(|finding| dismissals.iter().any(|(_, ids)| ids.contains(&finding.id)));
            Answer::Dismissed(
                findings.into_iter().map(|it| Dismissed { claim: it.claim, id: Some(it.id) }).collect(),
            )
        }
        Request::File(finding) => Answer::Filed(findings::file_as_task(engine, SYSTEM, run, &finding).await?),
    };
    let mut tx = engine.store.begin().await?;
    tx.answer(run.id(), key, &answer).await?;
    Ok(tx.commit().await?)
}

/// Whether `tree` has the file and the line. A path that git rejects counts as missing.
fn exists(task: &TaskHandle<'_>, tree: &ObjectId, path: &RepoPath, line: Option<u32>) -> bool {
    let found = task.git(|git| {
        Ok(match (git.entry(tree, path)?, line) {
            (entry, None) => entry.is_some(),
            (entry, Some(line)) => {
                entry_text(entry.as_ref(), &git.objects()?)?.is_some_and(|text| line <= text.line_count())
            }
        })
    });
    found.unwrap_or(false)
}

async fn check_for_a_run(
    task: &TaskHandle<'_>,
    content: &Changeset,
    stop: &CancellationToken,
) -> Result<Checked> {
    let trusted = match config::trusted(task.engine, &task.project, task.config()?).await {
        Err(Error::Untrusted) => return Ok(Checked::Untrusted),
        Ok(trusted) if scope::skips_all(task, &trusted.config, content)? => {
            return Ok(Checked::NotConfigured);
        }
        trusted => trusted?,
    };
    let mut session = CheckSession::new(task, Place::Checks, content, &trusted, stop);
    let due = session.due_checks().await?;
    match session.run_checks(due).await {
        Err(Error::JobsFailed(jobs)) => Ok(Checked::Failed(jobs::quote(task.engine, &jobs))),
        Err(error) => Err(error),
        Ok(()) => {
            let mut jobs = task.engine.store.jobs(task.key).await?;
            jobs.retain(|job| job.kind == JobKind::Check && job.tree.as_ref() == Some(&content.tree));
            Ok(Checked::Passed(jobs::quote(task.engine, &jobs)))
        }
    }
}

async fn restore_paths(task: &mut LockedTask<'_>, from: &ObjectId, paths: Vec<RepoPath>) -> Result<Work> {
    let now = snapshot::take(task).await?;
    let tree = task.git(|git| {
        let edits = paths.into_iter().map(|path| Ok(TreeEdit::set(path.clone(), git.entry(from, &path)?)));
        git.edit_tree(&now.revision.content.tree, edits.collect::<muster_git::Result<_>>()?)
    })?;
    let revision =
        snapshot::move_work(task, &now, Changeset { tree, ..now.revision.content.clone() }).await?;
    required::survey(task, &revision).await
}

async fn hand_off(
    task: &mut LockedTask<'_>,
    run: &RunRecord,
    key: &str,
    passed: RevisionNumber,
    mut note: String,
) -> Result<()> {
    let TaskSnapshot { revision, review, .. } = snapshot::take(task).await?;
    if revision.content.tree != task.stored_revision(passed).await?.content.tree {
        note = format!(
            "**The files have changed, and no gate has seen revision {}.**\n\n{note}",
            revision.number
        );
    }
    if task.state.status() == Status::InProgress {
        let policy = task.policy();
        task.hand_in(&revision, &policy)?;
        aids::measure(task, &revision.content, &review).await?;
        snapshot::align_branch(task).await?;
    }
    let mut tx = task.engine.store.begin().await?;
    let note = CommentRecord::new(CommentKind::Result, SYSTEM, note, Some(passed));
    let comment = tx.add_comment(task.key, &note).await?;
    task.note(Happening::Commented { comment });
    tx.answer(run.id(), key, &Answer::Done).await?;
    task.commit(tx).await
}
