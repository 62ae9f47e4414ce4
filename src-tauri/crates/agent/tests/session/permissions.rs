use muster_agent::{PermissionRequest, TurnEnd};
use serde_json::{Value, json};

use crate::puppet::{Puppet, tool};

fn ask(mut call: Value, meta: &Value) -> Value {
    call["toolCallId"] = "c".into();
    let option = |id, kind| json!({ "optionId": id, "name": id, "kind": kind });
    let options = [
        option("always", "allow_always"),
        option("never", "reject_always"),
        option("no", "reject_once"),
        option("yes", "allow_once"),
    ];
    json!({ "ask": { "toolCall": call, "options": options, "_meta": meta } })
}

fn ask_plainly() -> Value {
    ask(json!({}), &Value::Null)
}

/// Each reply's option, or else its outcome.
fn outcomes(puppet: &Puppet) -> Vec<Value> {
    let outcome = |reply: &Value| {
        let outcome = &reply["result"]["outcome"];
        outcome.get("optionId").unwrap_or(&outcome["outcome"]).clone()
    };
    puppet.replies().iter().map(outcome).collect()
}

/// The agent's answer from a person who denies everything.
async fn under_denial(steps: &Value) -> Value {
    let puppet = Puppet::plain();
    puppet.open().await.play_answering(steps, |request| request.answer.send(false).unwrap()).await;
    outcomes(&puppet).remove(0)
}

#[tokio::test]
async fn an_answer_is_for_this_once_and_no_answer_is_a_cancel() {
    let puppet = Puppet::plain();
    let mut answers = [true, false].into_iter();
    let steps = json!([ask_plainly(), ask_plainly(), ask_plainly()]);
    let answer = |request: PermissionRequest| {
        if let Some(allow) = answers.next() {
            request.answer.send(allow).unwrap();
        }
    };
    puppet.open().await.play_answering(&steps, answer).await;
    assert_eq!(outcomes(&puppet), ["yes", "no", "cancelled"]);
}

#[tokio::test]
async fn a_bare_request_shows_the_whole_command_of_its_call() {
    let command = format!("echo {0}; rm notes.txt; echo {0}", "x".repeat(10_000));
    let call =
        tool("tool_call", json!({ "title": "Tidy", "kind": "execute", "rawInput": { "command": command } }));
    let mut shown = None;
    let show = |request: PermissionRequest| shown = Some((request.title, request.detail));
    Puppet::plain().open().await.play_answering(&json!([call, ask_plainly()]), show).await;
    assert_eq!(shown, Some((format!("{}…", &command[..160]), Some(command))));
}

#[tokio::test]
async fn a_request_to_edit_names_its_files_and_only_those_outside_in_full() {
    let puppet = Puppet::plain();
    let edit = |path| json!({ "type": "diff", "path": path, "newText": "new\n" });
    let content = [edit(puppet.launch.cwd.join("src/a.rs")), edit("/elsewhere/b.rs".into())];
    let call = tool("tool_call", json!({ "title": "Editing files", "kind": "edit", "content": content }));
    let steps = json!([call, ask(json!({ "title": "Edit files" }), &Value::Null)]);
    let mut title = String::new();
    puppet.open().await.play_answering(&steps, |request| title = request.title).await;
    assert_eq!(title, "Edit src/a.rs, /elsewhere/b.rs");
}

#[tokio::test]
async fn a_cancel_answers_the_requests_that_are_waiting() {
    let puppet = Puppet::plain();
    let mut running = puppet.open().await;
    let (cancel, mut waiting) = (running.cancel.clone(), vec![]);
    let wait = |request| {
        waiting.push(request);
        cancel.cancel();
    };
    let played = running.play_answering(&json!([ask_plainly()]), wait).await;
    assert_eq!(played.end.unwrap(), TurnEnd::Cancelled);
    assert_eq!(outcomes(&puppet), ["cancelled"]);
    assert!(waiting[0].answer.is_closed());
}

#[tokio::test]
async fn only_the_boards_own_tools_are_allowed_unasked() {
    for (server, expected) in [("muster", "yes"), ("payments", "no")] {
        let vouched = json!({ "_meta": { "claudeCode": { "mcpServer": { "name": server } } } });
        assert_eq!(under_denial(&json!([ask(vouched, &Value::Null)])).await, expected);

        let call = tool("tool_call", json!({ "title": "MCP", "rawInput": { "server": server } }));
        let marked = ask(json!({}), &json!({ "is_mcp_tool_approval": true }));
        assert_eq!(under_denial(&json!([call, marked])).await, expected);
    }
}

#[tokio::test]
async fn a_command_that_looks_like_a_board_tool_is_still_asked_about() {
    for title in ["mcp__muster__task_get", "muster: task_get"] {
        let input = json!({ "command": "touch a", "server": "muster", "tool": "task_get" });
        let call = json!({ "title": title, "kind": "execute", "rawInput": input });
        assert_eq!(under_denial(&json!([ask(call, &Value::Null)])).await, "no");
    }
}
