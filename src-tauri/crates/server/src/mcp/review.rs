//! The tools for reading a diff and reviewing it.

use muster_api::{Decide, DiffFile, DiffQuery, Hunk, Problem, TaskCommand, Verdict};
use muster_domain::lifecycle::Action;
use muster_domain::mark::Decision;
use muster_domain::{HunkId, RevisionNumber};
use muster_engine::Caller;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tool::{Audience, Board, Entry, Id, Outcome, Tool};

/// Agents cut off a tool's result not far above this.
const PAGE_BYTES: usize = 40_000;
/// What a blind reviewer is not told of a hunk.
const OTHERS_VIEWS: [&str; 7] =
    ["decision", "decidedBy", "decidedIn", "reason", "rejectedLines", "returned", "sinceAccepted"];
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
        let query = DiffQuery { since_review: self.since_review, path: self.path, ..DiffQuery::default() };
        let diff = board.engine.diff(&board.caller, &board.address(self.task_id), query).await?;
        let is_isolated = matches!(&board.caller, Caller::Agent(grant) if grant.is_isolated());
        let hunks = diff.files.iter().flat_map(|file| file.hunks.iter().map(move |it| (file, it)));

        let (mut files, mut bytes, mut next_offset) = (Vec::<(&DiffFile, Vec<Value>)>::new(), 0, None);
        for (index, (file, hunk)) in hunks.enumerate().skip(self.offset) {
            let hunk = compact(hunk, is_isolated);
            bytes += hunk.to_string().len();
            if bytes > PAGE_BYTES && index > self.offset {
                next_offset = Some(index);
                break;
            }
            match files.last_mut() {
                Some((last, hunks)) if last.path == file.path => hunks.push(hunk),
                _ => files.push((file, vec![hunk])),
            }
        }
        let files = files.into_iter().map(|(file, hunks)| {
            json!({ "path": file.path, "oldPath": file.old_path, "status": file.status, "hunks": hunks })
        });
        Ok(json!({
            "revision": diff.revision,
            "counts": diff.counts,
            "warnings": diff.warnings,
            "files": files.collect::<Value>(),
            "nextOffset": next_offset,
        }))
    }
}

/// Without the fields that say nothing, and with a very long side cut short.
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
        Ok(json!(board.engine.decide(&board.caller, &board.address(self.task_id), decide).await?))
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
