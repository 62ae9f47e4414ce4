use std::process::Command;

use muster_agent::Session;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::puppet::{Puppet, say, until};

/// Leaves a job behind with no parent, in a process group of its own, holding the agent's output open.
fn stray_job() -> Value {
    json!({ "shell": "bash -c 'set -m; sleep 120 & echo $! > job.pid'" })
}

fn is_running(puppet: &Puppet, pid_file: &str) -> bool {
    let pid: u32 = puppet.read(pid_file).trim().parse().unwrap();
    let state = Command::new("ps").args(["-o", "state=", "-p", &pid.to_string()]).output().unwrap().stdout;
    !matches!(state.first(), None | Some(b'Z'))
}

async fn all_have_ended(puppet: &Puppet) {
    until("all have ended", || !is_running(puppet, "puppet.pid") && !is_running(puppet, "job.pid")).await;
}

#[tokio::test]
async fn the_process_gets_its_folder_and_environment() {
    let mut puppet = Puppet::plain();
    puppet.launch.env = vec![("MUSTER_TASK".to_owned(), "12".to_owned())];
    puppet.play(&json!([{ "shell": "echo $MUSTER_TASK > task" }])).await;
    assert_eq!(puppet.read("task"), "12\n");
}

#[tokio::test]
async fn closing_ends_an_agent_that_will_not_leave_and_its_stray_jobs() {
    let puppet = Puppet::plain();
    let mut running = puppet.open().await;
    running.play(&json!([stray_job(), { "linger": true }])).await;
    assert!(is_running(&puppet, "job.pid"));
    tokio::spawn(running.session.close()).await.unwrap();
    all_have_ended(&puppet).await;
}

#[tokio::test]
async fn closing_waits_for_a_child_that_saves_its_state_after_the_agent_has_left() {
    let puppet = Puppet::plain();
    let saver = "trap 'git --version > state; exit' TERM; touch ready; tail -f /dev/null & wait";
    let mut running = puppet.open().await;
    running.play(&json!([{ "shell": format!("bash -c \"{saver}\" > /dev/null &") }])).await;
    until("the child is ready", || puppet.launch.cwd.join("ready").exists()).await;
    running.session.close().await;
    assert!(puppet.read("state").starts_with("git version"));
}

#[tokio::test]
async fn dropping_a_session_ends_its_processes_and_no_other_sessions() {
    let (dropped, kept) = (Puppet::plain(), Puppet::plain());
    let mut running = kept.open().await;
    running.play(&json!([stray_job()])).await;
    dropped.play(&json!([stray_job(), { "linger": true }])).await;
    all_have_ended(&dropped).await;
    assert!(is_running(&kept, "job.pid"));
    assert_eq!(running.play(&json!([say("alive")])).await.said(), "alive");
}

#[tokio::test]
async fn giving_up_on_an_opening_ends_its_processes() {
    let puppet = Puppet::answering(&json!({ "initialize": [stray_job(), { "linger": true }] }));
    let opening = tokio::spawn(Session::open(puppet.launch.clone(), mpsc::channel(1).0));
    until("the job has started", || !puppet.read("job.pid").is_empty()).await;
    opening.abort();
    all_have_ended(&puppet).await;
}

#[tokio::test]
async fn a_crash_is_noticed_while_a_child_holds_the_pipe_and_keeps_what_was_said() {
    let puppet = Puppet::plain();
    let steps =
        json!([stray_job(), say("So far"), { "complain": "\x1b[31mout of memory\x1b[0m\n" }, { "exit": 3 }]);
    let played = puppet.play(&steps).await;
    assert_eq!(played.said(), "So far");
    assert!(
        played.end.unwrap_err().to_string().ends_with("(exit status: 3). Its last output:\nout of memory")
    );
    all_have_ended(&puppet).await;
}

#[tokio::test]
async fn an_agent_that_floods_standard_error_is_not_blocked() {
    let steps = json!([{ "complain": "noise ".repeat(100_000) }, say("done")]);
    assert_eq!(Puppet::plain().play(&steps).await.said(), "done");
}
