//! The person's own fixes from inside the diff: editing a hunk's lines, and applying a suggestion.

use std::collections::HashSet;

use muster_domain::actor::PERSON;
use muster_domain::anchor::Side;
use muster_domain::change::entry_text;
use muster_domain::history::Happening;
use muster_domain::mark::{Decision, Mark};
use muster_domain::retype::{UnknownEncoding, replace_lines, suggestion_in};
use muster_domain::review::{Review, Reviewed};
use muster_domain::takeout::TreeEdit;
use muster_domain::task::RevisionRecord;
use muster_domain::text::{LineRange, escaped};
use muster_domain::{CommentId, HunkId, RepoPath, naming};
use muster_store::UndoEffect;

use super::places::Locator;
use super::{decisions, marks, snapshot};
use crate::base::prompts;
use crate::task::LockedTask;
use crate::workspace::revisions::TaskSnapshot;
use crate::workspace::rewrite;
use crate::{Error, Result};

struct Fix<'a> {
    path: RepoPath,
    lines: LineRange,
    text: &'a str,
    /// The hunk that the person has had before them, if they edited one.
    hunk: Option<HunkId>,
    /// The comment that suggested it, if one did.
    comment: Option<CommentId>,
}

pub(crate) async fn edit_hunk(task: &mut LockedTask<'_>, hunk: HunkId, text: &str) -> Result<()> {
    naming::optional_text("the text", Some(text))?;
    let now = begin(task).await?;
    let reviewed = decisions::named(&now.review, &[hunk])?[0];
    if !reviewed.is_divisible() {
        return Err(Error::invalid(
            "that hunk has no lines to edit",
            "Open the worktree in your editor instead.",
        ));
    }
    let (path, lines) = (reviewed.file.entries.path.clone(), reviewed.hunk.span.new);
    apply(task, &now, Fix { path, lines, text, hunk: Some(reviewed.hunk.id.clone()), comment: None }).await
}

pub(crate) async fn apply_suggestion(task: &mut LockedTask<'_>, id: CommentId) -> Result<()> {
    let comments = task.engine.store.comments(task.key).await?;
    let find = |wanted| comments.iter().find(|(id, _)| *id == wanted).ok_or(Error::UnknownComment(wanted));
    let comment = &find(id)?.1;
    let anchor = find(comment.reply_to.unwrap_or(id))?.1.anchor.as_ref().filter(|it| it.side == Side::New);
    let (Some(text), Some((anchor, was))) =
        (suggestion_in(&comment.text), anchor.and_then(|it| Some((it, it.lines.as_ref()?))))
    else {
        return Err(Error::invalid(
            format!("comment {id} has no suggestion"),
            "A suggestion is a code block marked `suggestion`, in a thread on lines of the new side.",
        ));
    };

    let now = begin(task).await?;
    let content = &now.revision.content;
    let place = Locator::new(task.repo()?, content).locate(anchor)?;
    let stale = || {
        Error::invalid(
            "those lines have changed since the suggestion was made",
            "Edit the hunk yourself instead.",
        )
    };
    let (path, lines) = place.and_then(|it| Some((it.path, it.lines?))).ok_or_else(stale)?;
    let file = task.git(|git| entry_text(git.entry(&content.tree, &path)?.as_ref(), &git.objects()?))?;
    if file.is_none_or(|file| file.slice(lines) != was.code) {
        return Err(stale());
    }
    apply(task, &now, Fix { path, lines, text: &text, hunk: None, comment: Some(id) }).await
}

async fn begin(task: &mut LockedTask<'_>) -> Result<TaskSnapshot> {
    task.require_person("edit a task's lines")?;
    task.state.require_open()?;
    task.require_idle()?;
    snapshot::take_if_started(task).await?.ok_or(Error::NoDiff)
}

async fn apply(task: &mut LockedTask<'_>, now: &TaskSnapshot, fix: Fix<'_>) -> Result<()> {
    let (tree, path) = (&now.revision.content.tree, &fix.path);
    let entry = task.git(|git| git.entry(tree, path))?.filter(|entry| entry.mode.is_file());
    let file = task.git(|git| entry_text(entry.as_ref(), &git.objects()?))?;
    let (entry, file) = entry.zip(file).ok_or_else(|| Error::UnknownFile(path.clone()))?;
    let bytes = replace_lines(&file, fix.lines, fix.text).map_err(|UnknownEncoding(character)| {
        let problem = format!("{path} is not UTF-8, so Muster doesn't know how to write {character:?} in it");
        Error::invalid(problem, "Open the worktree in your editor instead.")
    })?;
    if bytes == file.bytes() {
        return Err(Error::invalid("the lines already read so", "Change them, or accept the hunk as it is."));
    }

    let tree =
        task.git(|git| git.edit_known_paths(tree, vec![TreeEdit::Write(path.clone(), entry.mode, bytes)]))?;
    let revision = rewrite::to_tree(task, now, tree, &format!("Edit {path}")).await?;
    let content = &revision.content;
    let shown = task.engine.store.shown_hunks(task.key, PERSON).await?.unwrap_or_default();
    let marks = marks_for(&fix, &shown, &now.review, &marks::review_of(task, content).await?, &revision);
    task.note_edit();
    task.note(Happening::LinesEdited { path: path.to_string(), comment: fix.comment });
    snapshot::refresh_derived(task, content, &marks::review_adding(task, content, &marks).await?).await?;
    snapshot::keep_handed_in(task, &now.revision, &revision);

    let mut tx = rewrite::conclude(task, &now.revision, &revision).await?;
    let effect = UndoEffect::Restore { from: now.revision.number, to: revision.number };
    let step = tx.add_step(task.key, PERSON, &format!("editing {path}"), &effect, &marks).await?;
    let news = prompts::lines_edited(path, fix.lines.start + 1, &escaped(file.slice(fix.lines)), fix.text);
    tx.add_prompt(task.key, Some(step), &news).await?;
    task.commit(tx).await
}

/// Accepts the hunks that the fix has made, unless they also hold lines that the person has yet to accept.
fn marks_for(
    fix: &Fix,
    shown: &HashSet<HunkId>,
    before: &Review,
    after: &Review,
    revision: &RevisionRecord,
) -> Vec<Mark> {
    let (replaced, made) = (only_in(before, after), only_in(after, before));
    let is_the_persons = |it: &Reviewed| {
        let is_overwritten = it.file.entries.path == fix.path
            && shown.contains(&it.hunk.id)
            && !it.hunk.span.new.is_empty()
            && fix.lines.contains(it.hunk.span.new);
        fix.hunk.as_ref() == Some(&it.hunk.id)
            || is_overwritten
            || (it.is_read() && it.decision() == Decision::Accepted)
    };
    if !replaced.iter().all(is_the_persons) {
        return Vec::new();
    }
    // Otherwise what the person has written over would count as dropped.
    let withdrawn = replaced.iter().flat_map(|it| before.replaced_acceptances(it).chain([&it.hunk.edit]));
    let withdrawals = withdrawn.map(|edit| marks::mark(PERSON, revision, edit, Decision::Pending));
    let acceptances = made.iter().map(|it| marks::mark(PERSON, revision, &it.hunk.edit, Decision::Accepted));
    withdrawals.chain(acceptances).collect()
}

fn only_in<'r>(review: &'r Review, other: &Review) -> Vec<Reviewed<'r>> {
    let others: HashSet<_> = other.hunks().map(|it| &it.hunk.id).collect();
    review.hunks().filter(|it| !others.contains(&it.hunk.id)).collect()
}
