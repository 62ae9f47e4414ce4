//! An owner's turn: read the task, choose a script, report and complete.

use std::io;

use muster_api::{Comment, CommentKind, TaskDetail};
use muster_domain::lifecycle::ReviewState;
use serde_json::{Value, json};

use crate::script::{Act, Script, script_for};
use crate::stage::Stage;

const UNVERIFIED: &str = "Not verified: this is a scripted demo with no model, and it ran no tests.";

pub(crate) async fn play(stage: &mut Stage) -> io::Result<()> {
    let detail: TaskDetail = serde_json::from_value(stage.use_on_task("task_get", json!({})).await?)?;
    let script = script_for(&detail.task.title);
    let results = detail.comments.iter().filter(|comment| comment.kind == CommentKind::Result).count();

    let result = match script {
        _ if detail.task.review_state == ReviewState::NeedsFix => rework(stage, script, &detail).await?,
        // Run the script only once, or it would bring back what a review has taken out.
        Some(script) if results == 0 => perform(stage, script).await?,
        _ => leave_note(stage, &detail).await?,
    };
    stage.use_on_task("task_add_comment", json!({ "text": format!("{result}\n\n{UNVERIFIED}") })).await?;
    stage.use_on_task("task_complete", json!({})).await?;
    stage.say(&result).await;
    Ok(())
}

pub(crate) async fn perform(stage: &mut Stage, script: &Script) -> io::Result<String> {
    stage.say(script.approach).await;
    let goals: Vec<_> = script.steps.iter().map(|step| step.goal).collect();
    let mut result = vec![script.result.to_owned()];
    for (done, step) in script.steps.iter().enumerate() {
        stage.show_plan(&goals, done);
        for act in step.acts {
            result.extend(act_out(stage, act).await?);
        }
    }
    stage.show_plan(&goals, goals.len());
    if !script.tour.is_empty() && std::env::var("MUSTER_SEAT").is_ok_and(|seat| seat == "owner") {
        give_tour(stage, script).await?;
    }
    Ok(result.join(" "))
}

async fn give_tour(stage: &mut Stage, script: &Script) -> io::Result<()> {
    let diff = stage.use_on_task("task_diff", json!({})).await?;
    let files = diff["files"].as_array().into_iter().flatten();
    let hunks = Vec::from_iter(files.flat_map(|file| file["hunks"].as_array().into_iter().flatten()));
    let mut chapters = Vec::new();
    for (title, reason, text) in script.tour {
        let has_text =
            |hunk: &&&Value| ["removed", "added"].iter().any(|side| hunk[side].to_string().contains(text));
        let ids = Vec::from_iter(hunks.iter().filter(has_text).map(|hunk| &hunk["id"]));
        if !ids.is_empty() {
            chapters.push(json!({ "title": title, "reason": reason, "hunks": ids }));
        }
    }
    if !chapters.is_empty() {
        stage.use_on_task("task_tour", json!({ "chapters": chapters })).await?;
    }
    Ok(())
}

/// Performs one act. Returns a sentence for the result, if the outcome wasn't known in advance.
async fn act_out(stage: &mut Stage, act: &Act) -> io::Result<Option<String>> {
    match act {
        Act::Read(path) => stage.read(path).await,
        Act::Create(path, text) => stage.write(path, text).await?,
        Act::Replace(edit) => {
            if !stage.replace(edit).await? {
                return Ok(Some(format!("I skipped an edit of `{}`, which is not as I expect.", edit.path)));
            }
        }
        Act::Delete(path) => {
            return Ok(Some(if stage.delete(path).await? {
                format!("`{path}` is deleted.")
            } else {
                format!("You denied deleting `{path}`, so it is still there.")
            }));
        }
    }
    Ok(None)
}

async fn rework(stage: &mut Stage, script: Option<&Script>, detail: &TaskDetail) -> io::Result<String> {
    stage.say("Whatever you rejected has been taken out, and I'll leave it out.").await;
    let is_reported = |words| detail.comments.iter().any(|comment| comment.text.contains(words));
    if let Some((edit, words)) = script.map(|script| &script.rework)
        && !is_reported(words)
        && stage.replace(edit).await?
    {
        return Ok(format!("I can't act on your words, but I left out whatever you rejected. {words}"));
    }
    leave_note(stage, detail).await
}

/// Handles a request that has no script: writes it to a notes file, so that there is still a change to review.
async fn leave_note(stage: &mut Stage, detail: &TaskDetail) -> io::Result<String> {
    let is_request =
        |comment: &&Comment| matches!(comment.kind, CommentKind::FollowUp | CommentKind::ChangesRequested);
    let request =
        detail.comments.iter().rfind(is_request).map_or(&detail.task.title, |comment| &comment.text);
    let path = format!("notes/task-{}.md", detail.task.id);
    let notes = stage.text_of(&path).unwrap_or_else(|| "# Left for a real agent\n\n".to_owned());
    // Numbered, so that a note that was rejected never comes back the same.
    let number = detail.comments.iter().filter(is_request).count() + 1;
    stage.write(&path, &format!("{notes}- Request {number}: {}\n", request.replace('\n', "\n  "))).await?;
    Ok(format!(
        "I have no script for this, so I have not done it. I wrote the request down in `{path}`, which you \
         can review like any change. Pick Claude Code or Codex for real work."
    ))
}
