//! Approving and requesting changes. Both take the rejected hunks out of the work.

use muster_api::{CommentKind, Problem, Verdict};
use muster_domain::actor::PERSON;
use muster_domain::autonomy::Approval;
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Action, Changeset};
use muster_domain::mark::{Decision, Mark};
use muster_domain::review::Review;
use muster_domain::task::{PendingVerdict, RevisionRecord};
use muster_domain::{ObjectId, RevisionNumber, check_inputs, naming, takeout};
use muster_store::{CommentRecord, UndoEffect};

use super::{cleanup, effect};
use crate::base::prompts;
use crate::base::prompts::Rejection;
use crate::checks::inputs;
use crate::ledger::required;
use crate::review::dropped::require_none_dropped;
use crate::review::marks::mark;
use crate::review::view::label;
use crate::review::{comments, conflicts, marks, packages, snapshot};
use crate::task::LockedTask;
use crate::workspace::lockfiles::{self, Regenerated};
use crate::workspace::revisions::TaskSnapshot;
use crate::workspace::{nested, revisions, rewrite};
use crate::{Error, Result};

/// The work as a verdict leaves it.
struct Applied {
    revision: RevisionRecord,
    marks: Vec<Mark>,
    taken_out: u32,
}

/// A verdict that the rules have allowed.
struct VerdictRecord {
    kind: CommentKind,
    message: Option<String>,
    verdict: PendingVerdict,
    event: Happening,
    prompt: Option<String>,
}

pub(crate) async fn request_changes(task: &mut LockedTask<'_>, verdict: Verdict) -> Result<()> {
    let message = naming::optional_text("the message", verdict.message.as_deref())?;
    let seen = snapshot_as_seen(task, Action::RequestChanges, verdict.revision).await?;
    let threads = comments::open_threads(task, &seen.revision.content).await?;
    let rejections = rejections(&seen.review);
    let has_feedback = message.is_some() || !rejections.is_empty() || !threads.is_empty();
    let verdict = task.judge_request_for_changes(has_feedback)?;

    let applied = take_out(task, &seen, Action::RequestChanges).await?;
    // Taking hunks out has moved the code that the threads are on.
    let threads = comments::open_threads(task, &applied.revision.content).await?;
    let prompt = prompts::changes_requested(task.actor().name(), message.as_deref(), &rejections, &threads);

    let event = Happening::ChangesRequested { revision: seen.revision.number, taken_out: applied.taken_out };
    let ruling =
        VerdictRecord { kind: CommentKind::ChangesRequested, message, verdict, event, prompt: Some(prompt) };
    record_verdict(task, &seen, applied, ruling).await
}

pub(crate) async fn approve(task: &mut LockedTask<'_>, verdict: Verdict) -> Result<()> {
    let message = naming::optional_text("the message", verdict.message.as_deref())?;
    let seen = snapshot_as_seen(task, Action::Approve, verdict.revision).await?;
    conflicts::require_resolved(task, &seen.revision.content).await?;
    if verdict.force {
        nested::leave_out(task, nested::nested_repositories(&seen));
    } else {
        seen.require_no_submodule_work()?;
        nested::require_no_folder_left_out(task, &seen)?;
    }
    // An agent's approval is recorded, and waits for the person's.
    if task.actor().is_person() {
        require_none_dropped(&seen.review)?;
    }
    let gate = required::require_passed(task, &seen.revision).await;
    let guard = if task.actor().is_person() {
        required::defer_if_unreadable(task, gate).map(|()| None)?
    } else {
        reason_to_wait(task, &seen).await?.or(gate.err().map(|it| it.to_string()))
    };
    let mut verdict = task.judge_approval(seen.revision.content.clone(), guard)?;
    let last = verdict.is_last_approval();

    let applied = if last {
        take_out(task, &seen, Action::Approve).await?
    } else {
        Applied { revision: seen.revision.clone(), marks: Vec::new(), taken_out: 0 }
    };
    let counts = marks::review_adding(task, &applied.revision.content, &applied.marks).await?.counts();
    if last {
        verdict.approve_what_is_left(applied.revision.content.clone(), counts.total == 0);
    }
    let revision = seen.revision.number;
    let event = Happening::Approved { revision, last, taken_out: applied.taken_out, unread: counts.unread };
    let ruling = VerdictRecord { kind: CommentKind::Approved, message, verdict, event, prompt: None };
    record_verdict(task, &seen, applied, ruling).await?;
    if task.state.is_open() { Ok(()) } else { cleanup::tidy_up(task).await }
}

/// Why an agent's approval has to wait for the person's, if it does.
async fn reason_to_wait(task: &LockedTask<'_>, seen: &TaskSnapshot) -> Result<Option<String>> {
    let content = &seen.revision.content;
    let config = task.config()?;
    let changed_check_input = inputs::find_changed(task, content, &config, check_inputs::changed_for_checks)?;
    let approval = Approval {
        state: &task.state,
        review: &seen.review,
        protection: &config.protection(),
        open_threads: &comments::persons_open_threads(task).await?,
        leaves_nothing: effect::leaves_nothing(task, &seen.review, &content.base, &content.tree)?,
        changed_check_input: changed_check_input.as_ref(),
        unfixed_findings: task.workflows.unfixed_findings(),
    };
    Ok(approval.reason_to_wait())
}

/// Takes a snapshot, and refuses if the work differs from what the giver of the verdict saw.
async fn snapshot_as_seen(
    task: &mut LockedTask<'_>,
    action: Action,
    named: Option<RevisionNumber>,
) -> Result<TaskSnapshot> {
    // Refuse an owner first. If it were told that the agent is busy, it would only stop itself and try again.
    if task.actor().is_owner() {
        task.permit(action)?;
    }
    task.require_idle()?;
    let current = snapshot::take_if_started(task).await?;
    task.permit(action)?;
    let current = current.ok_or(Error::NoDiff)?;
    let shown = revisions::last_shown(task).await?.map(|revision| revision.number);
    let given = task.revision_given_to_actor();
    let seen = given.or(named).or(shown.max(task.state.submitted)).ok_or(Error::Unread)?;
    if task.stored_revision(seen).await?.content != current.revision.content {
        return Err(Error::StaleRevision { seen, now: current.revision.number });
    }
    Ok(current)
}

async fn take_out(task: &mut LockedTask<'_>, seen: &TaskSnapshot, verdict: Action) -> Result<Applied> {
    let mut marks: Vec<_> = takeout::taken_out_marks(&seen.review).collect();
    let taken_out = marks.len() as u32;
    if taken_out == 0 {
        return Ok(Applied { revision: seen.revision.clone(), marks, taken_out });
    }
    let content = &seen.revision.content;
    let tree = task.git(|git| git.edit_tree(&content.tree, takeout::tree_edits(&seen.review)))?;
    let result = task.repo()?.diff(&content.base, &tree)?;
    let relocked = follow_in_lockfiles(task, content, tree, verdict).await?;
    let revision = rewrite::to_tree(task, seen, relocked.tree.clone(), "Take out rejected hunks").await?;
    nested::leave_out(task, nested::rejected_submodules(seen));
    let reshaped = takeout::reshaped_hunks(&seen.review, &result).into_iter();
    marks.extend(reshaped.map(|hunk| mark(PERSON, &revision, &hunk.edit, Decision::Accepted)));
    marks.extend(packages::carried_marks(task, &seen.review, &revision, &relocked, &marks).await?);
    Ok(Applied { revision, marks, taken_out })
}

/// Takes the packages that are no longer in a manifest of `left` out of its lockfile too. An approval needs that to
/// work. After a request for changes the work is read again, so the owner can mend it.
async fn follow_in_lockfiles(
    task: &mut LockedTask<'_>,
    seen: &Changeset,
    left: ObjectId,
    verdict: Action,
) -> Result<Regenerated> {
    match lockfiles::follow_takeout(task, seen, left.clone()).await {
        Ok(result) if verdict == Action::Approve => packages::require_as_reviewed(&result).map(|()| result),
        Err(error) if verdict == Action::Approve => Err(Error::Recorded(Problem {
            code: "lockfile_stale".to_owned(),
            message: format!("the rejected packages could not be taken out of the lockfile: {error}"),
            hint: "Nothing was changed. `muster job list` has the package manager's run. Or request changes, so that the owner does it.".to_owned(),
        })),
        Err(error) => {
            task.notice(format!("The lockfile still has the rejected packages: {error}"));
            Ok(Regenerated::unchanged(left))
        }
        relocked => relocked,
    }
}

async fn record_verdict(
    task: &mut LockedTask<'_>,
    seen: &TaskSnapshot,
    applied: Applied,
    ruling: VerdictRecord,
) -> Result<()> {
    let Applied { revision, marks, .. } = applied;
    let (before, after) = task.apply_verdict(ruling.verdict, &revision, ruling.event);
    let effect = UndoEffect::Verdict {
        from: seen.revision.number,
        to: revision.number,
        before: before.into(),
        after: after.into(),
    };
    let review = marks::review_adding(task, &revision.content, &marks).await?;
    snapshot::refresh_derived(task, &revision.content, &review).await?;

    let policy = task.policy();
    task.act_on_verdict(&revision, &policy, muster_store::now())?;

    let (key, actor) = (task.key, task.actor().name().to_owned());
    let label = if ruling.prompt.is_some() { "requesting changes" } else { "approving" };
    let mut tx = rewrite::conclude(task, &seen.revision, &revision).await?;
    let step = tx.add_step(key, &actor, label, &effect, &marks).await?;
    if let Some(text) = ruling.message {
        let comment = CommentRecord::new(ruling.kind, &actor, text, Some(seen.revision.number));
        task.note(Happening::Commented { comment: tx.add_comment(key, &comment).await? });
    }
    if let Some(prompt) = ruling.prompt {
        tx.add_prompt(key, Some(step), &prompt).await?;
    }
    task.commit(tx).await
}

fn rejections(review: &Review) -> Vec<Rejection<'_>> {
    let rejected = review.hunks().filter(|reviewed| reviewed.decision() == Decision::Rejected);
    rejected.map(|hunk| Rejection { label: label(hunk.file, &hunk.hunk.edit), hunk }).collect()
}
