//! The two JSON columns that each hold several parts of a task.

use muster_domain::Timestamp;
use muster_domain::task::{Assignment, BranchHistory, CheckState, MergeState, TaskRecord, WorkflowState};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct AssignmentColumn {
    #[serde(flatten)]
    pub assignment: Assignment,
    pub resume_at: Option<Timestamp>,
    pub limited_turns: u32,
}

impl AssignmentColumn {
    pub fn of(task: &TaskRecord) -> Self {
        Self {
            assignment: task.assignment.clone(),
            resume_at: task.turn.resume_at,
            limited_turns: task.turn.pauses,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct GatesColumn {
    #[serde(flatten)]
    pub checks: CheckState,
    #[serde(flatten)]
    pub merge: MergeState,
    #[serde(flatten)]
    pub workflows: WorkflowState,
    pub history: BranchHistory,
    pub last_id: u32,
}

impl GatesColumn {
    pub fn of(task: &TaskRecord) -> Self {
        Self {
            checks: task.checks.clone(),
            merge: task.merge.clone(),
            workflows: task.workflows.clone(),
            history: task.history.clone(),
            last_id: task.last_id,
        }
    }
}

/// Every field has a default, so a renamed one would be read as blank without a word. These tests would notice.
#[cfg(test)]
mod tests {
    use muster_domain::task::Teamwork;
    use serde::de::DeserializeOwned;
    use serde_json::{Value, json};

    use super::*;
    use crate::Desk;

    const ID: &str = "1111111111111111111111111111111111111111";

    fn assert_kept<T: Serialize + DeserializeOwned>(stored: &Value) {
        let read: T = serde_json::from_str(&stored.to_string()).unwrap();
        assert_eq!(serde_json::to_value(read).unwrap(), *stored);
    }

    fn problem() -> Value {
        json!({ "code": "c", "message": "m", "hint": "h" })
    }

    fn turn_status() -> Value {
        json!({ "state": "queued", "problem": problem(), "resume_at": 5, "pauses": 2 })
    }

    #[test]
    fn an_assignment_is_stored_as_it_always_was() {
        assert_kept::<AssignmentColumn>(&json!({
            "owner": "dev", "agent": "claude", "model": "m", "effort": "high", "permissions": "ask",
            "plan": "proposed", "resume_at": 5, "limited_turns": 2, "manual": true, "former_owner": "ann",
            "conversation": { "agent": "claude", "session": "s" },
        }));
    }

    #[test]
    fn the_gates_are_stored_as_they_always_were() {
        let content = json!({ "base": ID, "tree": ID });
        let merging = json!({ "running": true, "method": "squash", "acceptedOnly": true });
        let inherited = json!([{ "check": "test", "job": 3, "commit": ID, "target_job": 4 }]);
        assert_kept::<GatesColumn>(&json!({
            "setup": { "state": "failed", "problem": problem() },
            "started_behind": { "upstream": "origin/main", "commits": 2, "base": ID },
            "checks": {
                "id": 1, "afresh": true, "for_owner": true, "is_reported": true, "failed_jobs": [3],
                "inherited": inherited,
                "result": {
                    "state": "failed", "revision": 2, "tree": ID, "stale": true, "problem": problem(), "onTarget": true,
                },
            },
            "checks_to_fix": ["test"], "inherited_by_merge": inherited,
            "fix_attempts": 1, "owners_runs": 2, "conflicted": ["a.txt"], "conflicts": [],
            "audit": { "failures": 1, "warnings": 2 },
            "workflow": muster_domain::workflow::RunGlance::starting(muster_domain::RunId(1), "fresh-eyes"),
            "evidence": {
                "id": 3, "content": content, "spent": { "secs": 4, "nanos": 0 }, "is_required": true,
                "glance": {
                    "state": "outOfTime", "revision": 2, "stale": true,
                    "counts": muster_domain::evidence::EvidenceCounts::default(),
                },
            },
            "workflow_risks": { "fresh-eyes": 1 }, "owes_workflows": true,
            "merging": {
                "id": 2, "queued_at": 5, "by": "user", "content": content, "message": "m", "overridden": "why",
                "passed_over": [], "status": merging, "earlier_commits": [ID],
            },
            "last_refusal": problem(), "refused_merge": merging, "obstacles": { "content": content, "all": [] },
            "pull_request": {
                "opened": { "url": "https://example.com/1", "revision": 2, "problem": problem() },
                "remote": "origin", "branch": "b", "commit": ID, "content": content, "replaced": [[ID, content]],
            },
            "landed": [ID],
            "history": {
                "has_rejection": true, "before_rejection": [content, ID], "must_start_over": true,
                "aligned": ["f", ID], "before_updates": [{ "base": ID, "head": ID }],
            },
            "last_id": 2,
        }));
    }

    #[test]
    fn teamwork_and_desks_are_stored_as_they_always_were() {
        assert_kept::<Teamwork>(&json!({
            "starts_itself": true, "is_unannounced": true, "reopens": true, "has_new_owner": true,
            "unanswered": [4],
            "shifts": { "owners": [["dev", 1]], "reviewers": { "rev": 2 } },
            "reviews": [{
                "id": 1, "name": "rev", "standing": turn_status(), "revision": 2, "has_ruled": true,
                "was_reminded": true, "waits_for_answer": true,
            }],
            "was_nudged": true, "lead_wakes": 1, "review_rounds": 2, "automatic_runs": 3, "automatic_updates": 1,
        }));
        assert_kept::<Desk>(&json!({
            "standing": turn_status(), "conversation": { "agent": "claude", "session": "s" }, "turns": 3,
        }));
    }
}
