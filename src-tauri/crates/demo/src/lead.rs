//! The scripted lead. It has one fixed plan, and sends completed work to the reviewer.

use std::io;

use serde_json::{Value, json};

use crate::sample::{DOCUMENT_MODES, DRY_RUN, QUIET_MODE, SampleTask};
use crate::stage::Stage;

const PLAN: &str = "Being a script, I have one plan whatever the goal: a dry run and a quiet mode, side by side, \
                    and their documentation once both are merged.";

pub(crate) async fn play(stage: &mut Stage, prompt: &str) -> io::Result<()> {
    let board = stage.use_board("lead_briefing", json!({})).await?;
    let rows = |name: &str| board[name].as_array().cloned().unwrap_or_default();
    let is_completed = |task: &&Value| task["status"] == "completed" && task["reviewState"] == "none";
    for task in rows("tasks").iter().filter(|task| !task["owner"].is_null()).filter(is_completed) {
        stage.use_board("review_request", json!({ "taskId": task["id"] })).await?;
    }
    if let Some(goal) = rows("goals").iter().find(|goal| goal["state"] == "planning") {
        return plan(stage, &goal["id"]).await;
    }
    if prompt.contains("Every task of goal") {
        stage.say("Every task of the goal has ended. Nothing is left for the team to do.").await;
    } else {
        stage
            .say("All that is completed is with the reviewer. Being a script, I can't act on messages.")
            .await;
    }
    Ok(())
}

async fn plan(stage: &mut Stage, goal: &Value) -> io::Result<()> {
    stage.read("src/cli.js").await;
    stage.read("src/upload.js").await;
    let mut add = async |SampleTask { title, description }, owner: &str, blockers: &[&Value]| {
        let task = json!({
            "subject": title,
            "description": description,
            "owner": owner,
            "blockedBy": blockers,
            "idempotencyKey": format!("{goal} {title}"),
        });
        stage.use_board("task_create", task).await.map(|task| task["id"].clone())
    };
    let dry = add(DRY_RUN, "dev-1", &[]).await?;
    let quiet = add(QUIET_MODE, "dev-2", &[]).await?;
    let docs = add(DOCUMENT_MODES, "dev-2", &[&dry, &quiet]).await?;
    let text = format!("{PLAN} @dev-1 takes #{dry}; @dev-2 takes #{quiet} and then #{docs}.");
    stage.use_board("message_send", json!({ "to": "user", "text": text })).await.map(drop)
}
