//! The tools that start a workflow, and that end one of its steps.

use muster_api::NewRun;
use muster_domain::workflow::Report;
use muster_engine::actions::workflow_commands;
use muster_engine::ledger::artifacts;
use muster_engine::workflow::step;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tool::{Audience, Board, Entry, Id, Outcome, Tool};

pub fn tools() -> Vec<Entry> {
    vec![Entry::of::<Start>(), Entry::of::<Read>(), Entry::of::<Submit>()]
}

/// Start a review workflow on a task. It takes many agent runs, so use it where the person has asked for it or the
/// change is risky. It returns at once.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Start {
    task_id: Id,
    /// code-production builds a task through six gates; fresh-eyes and iterative-review review and fix its diff
    workflow: String,
}

impl Tool for Start {
    const NAME: &str = "workflow_run";
    const AUDIENCE: Audience = Audience::Leads;

    async fn call(self, board: &Board) -> Outcome {
        let new = NewRun { workflow: self.workflow, ..NewRun::default() };
        Ok(json!(
            workflow_commands::start(&board.engine, &board.caller, &board.address(self.task_id), new)
                .await?
                .summary
        ))
    }
}

/// Read the report of a workflow's run, as far as it has come.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Read {
    run_id: Id,
}

impl Tool for Read {
    const NAME: &str = "workflow_report";
    const READ_ONLY: bool = true;
    const AUDIENCE: Audience = Audience::Leads;

    async fn call(self, board: &Board) -> Outcome {
        let report =
            artifacts::run_report(&board.engine, &board.caller, board.project, self.run_id.parse("runId")?)
                .await?;
        Ok(json!({ "markdown": report }))
    }
}

/// Hand in your step's result, once. If it is refused, mend what the refusal names and call it again.
#[derive(Deserialize, JsonSchema)]
struct Submit {
    #[serde(flatten)]
    report: Report,
}

impl Tool for Submit {
    const NAME: &str = "report_submit";
    const AUDIENCE: Audience = Audience::Steps;

    async fn call(self, board: &Board) -> Outcome {
        step::submit_report(&board.engine, &board.caller, self.report).await?;
        Ok(json!({ "accepted": true }))
    }
}
