//! The scripted reviewer. It rejects one known fault, and accepts everything else.

use std::io;

use serde_json::{Value, json};

use crate::script::LEAK;
use crate::stage::Stage;

pub(crate) async fn play(stage: &mut Stage) -> io::Result<()> {
    let diff = stage.use_on_task("task_diff", json!({})).await?;
    let files = diff["files"].as_array().into_iter().flatten();
    let hunks = files.filter_map(|file| file["hunks"].as_array()).flatten();
    let is_leak = |hunk: &&Value| hunk["added"].as_str().is_some_and(|added| added.contains(LEAK));
    let (leaks, others): (Vec<_>, Vec<_>) = hunks.partition(is_leak);
    let ids = |hunks: &[&Value]| Vec::from_iter(hunks.iter().map(|hunk| hunk["id"].clone()));
    if !others.is_empty() {
        stage
            .use_on_task("review_decide", json!({ "hunkIds": ids(&others), "decision": "accepted" }))
            .await?;
    }
    if leaks.is_empty() {
        let note = "Being a script, I look for one fault, and it isn't here.";
        return stage.use_on_task("review_approve", json!({ "note": note })).await.map(drop);
    }
    let reason = "This prints the bearer token.";
    let rejection = json!({ "hunkIds": ids(&leaks), "decision": "rejected", "reason": reason });
    stage.use_on_task("review_decide", rejection).await?;
    let comment = "Don't print the settings. Say which files would be sent instead.";
    stage.use_on_task("review_request_changes", json!({ "comment": comment })).await.map(drop)
}
