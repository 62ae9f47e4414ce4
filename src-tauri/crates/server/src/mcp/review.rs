//! The tools for reading a diff and reviewing it.

use muster_api::{Decide, DiffFile, DiffQuery, Hunk, Problem, TaskCommand, Verdict};
use muster_domain::lifecycle::Action;
use muster_domain::mark::Decision;
use muster_domain::packages::changes::DependencyChange;
use muster_domain::{HunkId, RevisionNumber};
use muster_engine::Caller;
use muster_engine::review::{decisions, diff};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::pages::{PAGE_BYTES, size};
use super::tool::{Audience, Board, Entry, Id, Outcome, Tool};

/// The fields of a hunk that are hidden from a blind reviewer.
const OTHERS_VIEWS: [&str; 8] = [
    "decision",
    "decidedBy",
    "decidedIn",
    "reason",
    "rejectedLines",
    "rejectedElsewhere",
    "returned",
    "sinceAccepted",
];
/// Room for the digits of `nextOffset`.
const OFFSET_BYTES: usize = 20;
/// The most dropped hunks to list. `counts` shows whether there are more.
const MOST_DROPPED: usize = 50;
/// The most changed packages to list, so that the first page keeps room for hunks.
const MOST_PACKAGES: usize = 30;
const SIDE_CHARS: usize = 16_000;

pub fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<ReadDiff>(),
        Entry::of::<Request>(),
        Entry::of::<Begin>(),
        Entry::of::<DecideHunks>(),
        Entry::of::<Approve>(),
        Entry::of::<RequestChanges>(),
    ]
}

/// Read a task's diff as hunks, with their ids and decisions. While the result has a nextOffset, there are more.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ReadDiff {
    task_id: Id,
    /// Only this file or folder
    path: Option<String>,
    /// Only what has changed since your last verdict
    #[serde(default)]
    since_review: bool,
    /// The nextOffset of the page before
    #[serde(default)]
    offset: usize,
}

impl Tool for ReadDiff {
    const NAME: &str = "task_diff";
    const READ_ONLY: bool = true;

    async fn call(self, board: &Board) -> Outcome {
        let query = DiffQuery {
            since_review: self.since_review,
            path: Vec::from_iter(self.path),
            ..DiffQuery::default()
        };
        let diff = diff::show(&board.engine, &board.caller, &board.address(self.task_id), query).await?;
        let is_isolated = matches!(&board.caller, Caller::Agent(grant) if grant.is_isolated());
        let hunks = diff.files.iter().flat_map(|file| file.hunks.iter().map(move |it| (file, it)));

        let mut page = json!({
            "revision": diff.revision,
            "counts": diff.counts,
            "warnings": diff.warnings,
            "files": [],
            "nextOffset": null,
        });
        if !is_isolated && self.offset == 0 && !diff.dropped.is_empty() {
            let dropped = diff.dropped.iter().take(MOST_DROPPED);
            page["dropped"] =
                dropped.map(|it| json!({ "id": it.id, "path": it.path, "line": it.line })).collect();
        }
        if self.offset == 0 && !diff.dependencies.is_empty() {
            page["dependencies"] = diff.dependencies.iter().take(MOST_PACKAGES).map(package_line).collect();
        }
        // End the page before the result would have to be split, unless a single hunk is too long.
        let mut files = Vec::<(&DiffFile, Vec<Value>)>::new();
        let mut bytes = size(&page) + OFFSET_BYTES;
        for (index, (file, hunk)) in hunks.enumerate().skip(self.offset) {
            let hunk = compact(hunk, is_isolated);
            let is_new_file = files.last().is_none_or(|(last, _)| last.path != file.path);
            let heading = if is_new_file { size(&with_hunks(file, &[])) + ",".len() } else { 0 };
            bytes += heading + size(&hunk) + ",".len();
            if bytes > PAGE_BYTES && index > self.offset {
                page["nextOffset"] = index.into();
                break;
            }
            match files.last_mut() {
                Some((_, hunks)) if !is_new_file => hunks.push(hunk),
                _ => files.push((file, vec![hunk])),
            }
        }
        page["files"] = files.iter().map(|(file, hunks)| with_hunks(file, hunks)).collect();
        Ok(page)
    }
}

fn package_line(change: &DependencyChange) -> String {
    let concern = change.concerns.first().map(|it| format!("; {}", it.message)).unwrap_or_default();
    format!("{} in {}, with {} others{concern}", change.package, change.manifest, change.brings.len())
}

fn with_hunks(file: &DiffFile, hunks: &[Value]) -> Value {
    json!({ "path": file.path, "oldPath": file.old_path, "status": file.status, "hunks": hunks })
}

/// A hunk as JSON, without null fields and with a very long side truncated.
fn compact(hunk: &Hunk, is_isolated: bool) -> Value {
    let mut compact = json!(hunk);
    if let Some(fields) = compact.as_object_mut() {
        fields
            .retain(|name, value| !(value.is_null() || is_isolated && OTHERS_VIEWS.contains(&name.as_str())));
    }
    for (side, text) in [("removed", &hunk.lines.removed), ("added", &hunk.lines.added)] {
        if let Some((cut, _)) = text.char_indices().nth(SIDE_CHARS) {
            compact[side] = text[..cut].into();
            compact["truncated"] = "Read the rest in the task's worktree.".into();
        }
    }
    compact
}

/// Send a completed task to review: to those named, else the board's reviewers, the lead or the person. For a task
/// in review, the lead can call it again to replace the reviewers.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Request {
    task_id: Id,
    reviewer: Option<String>,
    #[serde(default)]
    reviewers: Vec<String>,
}

impl Tool for Request {
    const NAME: &str = "review_request";
    const AUDIENCE: Audience = Audience::Workers;

    async fn call(self, board: &Board) -> Outcome {
        let reviewers = self.reviewer.into_iter().chain(self.reviewers).collect();
        board.act(self.task_id, TaskCommand::RequestReview { reviewers }).await
    }
}

/// Check that a task is in review and that you may review it. Nothing else depends on it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Begin {
    task_id: Id,
}

impl Tool for Begin {
    const NAME: &str = "review_start";
    const READ_ONLY: bool = true;
    const AUDIENCE: Audience = Audience::Reviewers;

    async fn call(self, board: &Board) -> Outcome {
        let task = board.task(self.task_id).await?;
        if !task.actions.contains(&Action::Approve) {
            return Err(Problem::new(
                "not_permitted",
                "the task is not yours to review now",
                "review_request assigns reviewers.",
            ));
        }
        Ok(
            json!({ "ok": true, "id": task.id, "taskId": task.id, "displayId": task.id.to_string(), "column": task.column }),
        )
    }
}

/// Accept or reject hunks of a task that you review. Rejected ones are taken out at the verdict.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DecideHunks {
    task_id: Id,
    /// From task_diff
    hunk_ids: Vec<String>,
    decision: Choice,
    /// The owner is told this
    reason: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Choice {
    #[serde(alias = "accept")]
    Accepted,
    #[serde(alias = "reject")]
    Rejected,
    #[serde(alias = "reset")]
    Pending,
}

impl Tool for DecideHunks {
    const NAME: &str = "review_decide";
    const AUDIENCE: Audience = Audience::Reviewers;

    async fn call(self, board: &Board) -> Outcome {
        let decision = match self.decision {
            Choice::Accepted => Decision::Accepted,
            Choice::Rejected => Decision::Rejected,
            Choice::Pending => Decision::Pending,
        };
        let hunks = self.hunk_ids.into_iter().map(HunkId).collect();
        let decide = Decide {
            decision,
            hunks,
            group: None,
            reason: self.reason,
            lines: None,
            revision: None,
            entirely: false,
        };
        Ok(json!(
            decisions::decide(&board.engine, &board.caller, &board.address(self.task_id), decide).await?
        ))
    }
}

/// Approve a task that you review. Hunks that nobody rejected go in. Only the person merges.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Approve {
    task_id: Id,
    note: Option<String>,
    /// The revision that you read
    revision: Option<u32>,
}

impl Tool for Approve {
    const NAME: &str = "review_approve";
    const AUDIENCE: Audience = Audience::Reviewers;

    async fn call(self, board: &Board) -> Outcome {
        board.act(self.task_id, TaskCommand::Approve(verdict(self.note, self.revision))).await
    }
}

/// Send a task that you review back to its owner, with your comment, rejected hunks and open threads.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RequestChanges {
    task_id: Id,
    comment: Option<String>,
    /// The revision that you read
    revision: Option<u32>,
}

impl Tool for RequestChanges {
    const NAME: &str = "review_request_changes";
    const AUDIENCE: Audience = Audience::Reviewers;

    async fn call(self, board: &Board) -> Outcome {
        board.act(self.task_id, TaskCommand::RequestChanges(verdict(self.comment, self.revision))).await
    }
}

fn verdict(message: Option<String>, revision: Option<u32>) -> Verdict {
    Verdict { message, revision: revision.map(RevisionNumber), force: false }
}
