use muster_agent::{TurnEnd, Update};
use muster_api::{LogEntry, PlanStep, Progress, ToolCall};
use serde_json::{Value, json};

use crate::puppet::{Played, Puppet, say, tool};

/// Cancels the turn as soon as anything is logged.
async fn cancelled(puppet: &Puppet, steps: &Value) -> Played {
    let mut running = puppet.open().await;
    let cancel = running.cancel.clone();
    let watch = |update| {
        cancel.cancel();
        if let Update::Log(entry) = update { Some(entry) } else { None }
    };
    running.play_watching(steps, watch).await
}

#[tokio::test]
async fn all_that_a_turn_says_is_logged_in_order_before_it_returns() {
    let thought =
        json!({ "sessionUpdate": "agent_thought_chunk", "content": { "type": "text", "text": "Hm" } });
    let entries = [json!({ "content": "Test", "priority": "high", "status": "in_progress" })];
    let mut steps = vec![
        json!({ "update": thought }),
        json!({ "update": { "sessionUpdate": "plan", "entries": entries } }),
    ];
    let words: Vec<_> = (0..500).map(|number| format!("{number} ")).collect();
    steps.extend(words.iter().map(|word| say(word)));

    let played = Puppet::plain().play(&steps.into()).await;
    let plan = vec![PlanStep { text: "Test".to_owned(), status: Progress::InProgress }];
    assert_eq!(
        played.log[..2],
        [LogEntry::Thought { text: "Hm".to_owned() }, LogEntry::Plan { steps: plan }]
    );
    assert_eq!(played.said(), words.concat());
    assert_eq!(played.end.unwrap(), TurnEnd::Finished);
}

#[tokio::test]
async fn banners_and_unknown_messages_do_not_break_a_turn() {
    let puppet = Puppet::plain();
    let steps = json!([
        { "print": "Welcome \u{ff}\n\n{\"level\":\"info\"}\n[1]\n" },
        { "update": { "sessionUpdate": "from_the_future" } },
        { "send": { "method": "_vendor/status", "params": {} } },
        { "request": "_vendor/question" },
        say("still here"),
    ]);
    assert_eq!(puppet.play(&steps).await.said(), "still here");
    let codes: Vec<_> = puppet.replies().iter().map(|reply| reply["error"]["code"].clone()).collect();
    assert_eq!(codes, [-32601]);
}

#[tokio::test]
async fn a_command_keeps_its_fields_across_updates_and_fails_by_its_exit_code() {
    let output = |data| json!({ "_meta": { "terminal_output_delta": { "data": data } } });
    let steps = json!([
        tool("tool_call", json!({ "title": "Test", "kind": "execute", "rawInput": {} })),
        tool("tool_call_update", json!({ "rawInput": { "command": "make test" } })),
        tool("tool_call_update", output("one\n")),
        tool("tool_call_update", output("\x1b[31mtwo\x1b[0m\n")),
        tool(
            "tool_call_update",
            json!({ "status": "completed", "_meta": { "terminal_exit": { "exit_code": 2 } } })
        ),
    ]);
    let expected = ToolCall {
        id: "c".to_owned(),
        title: "make test".to_owned(),
        kind: "execute".to_owned(),
        status: Progress::Failed,
        input: Some("make test".to_owned()),
        output: Some("one\ntwo\nExit code 2".to_owned()),
    };
    assert_eq!(Puppet::plain().play(&steps).await.last_call(), &expected);
}

#[tokio::test]
async fn an_edit_shows_its_changed_lines_and_a_huge_output_its_ends() {
    let output = format!("first{}last", "é".repeat(100_000));
    let content = json!([
        { "type": "diff", "path": "/a.txt", "oldText": "1\n2\n3\n", "newText": "1\ntwo\n3\n" },
        { "type": "content", "content": { "type": "text", "text": output } },
    ]);
    let played = Puppet::plain()
        .play(&json!([tool("tool_call", json!({ "title": "Edit", "content": content }))]))
        .await;
    let ToolCall { input, output: Some(output), .. } = played.last_call() else { panic!("no output") };
    assert_eq!(input.as_deref(), Some("/a.txt\n-2\n+two"));
    assert!(output.starts_with("first") && output.ends_with("last") && output.len() < 9_000);
}

#[tokio::test]
async fn a_cancelled_turn_logs_the_agents_last_words_and_closes_its_calls() {
    let steps = json!([
        tool("tool_call", json!({ "title": "Sleep", "status": "in_progress" })),
        { "until": "session/cancel" },
        say("Stopping"),
        { "result": { "stopReason": "cancelled" } },
    ]);
    let played = cancelled(&Puppet::plain(), &steps).await;
    assert_eq!((&*played.said(), played.last_call().status), ("Stopping", Progress::Failed));
    assert_eq!(played.end.unwrap(), TurnEnd::Cancelled);
}

#[tokio::test]
async fn an_agent_that_ignores_a_cancel_cannot_hold_the_turn() {
    let played = cancelled(&Puppet::plain(), &json!([say("Busy"), { "until": "never" }])).await;
    assert_eq!(played.end.unwrap(), TurnEnd::Cancelled);
}

#[tokio::test]
async fn an_agent_that_gives_up_is_not_taken_for_stopped_by_the_person() {
    let played = Puppet::plain().play(&json!([{ "result": { "stopReason": "cancelled" } }])).await;
    assert!(matches!(played.log[..], [LogEntry::Notice { .. }]));
    assert_eq!(played.end.unwrap(), TurnEnd::Finished);
}

#[tokio::test]
async fn an_error_gives_its_real_cause() {
    let error =
        json!({ "code": -32603, "message": "Internal error", "data": { "details": "quota used up" } });
    let played = Puppet::plain().play(&json!([{ "error": error }])).await;
    assert_eq!(played.end.unwrap_err().to_string(), "`node` failed: quota used up");
}
