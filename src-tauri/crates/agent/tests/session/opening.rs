use muster_api::LogEntry;
use muster_domain::Explain;
use serde_json::{Value, json};

use crate::puppet::{Puppet, say};

fn menu(id: &str, values: &[&str]) -> Value {
    let options: Vec<_> =
        values.iter().map(|value| json!({ "value": value, "name": value.to_uppercase() })).collect();
    json!({ "id": id, "name": id, "type": "select", "currentValue": values[0], "options": options })
}

fn offering(menus: &[Value]) -> Puppet {
    Puppet::answering(
        &json!({ "session/new": [{ "result": { "sessionId": "new", "configOptions": menus } }] }),
    )
}

fn capable(capabilities: &Value) -> Value {
    json!([{ "result": { "protocolVersion": 1, "agentCapabilities": capabilities } }])
}

fn chosen(puppet: &Puppet) -> Vec<Value> {
    puppet.calls("session/set_config_option").iter().map(|call| call["value"].clone()).collect()
}

fn returning(resume: &Value, load: &Value) -> Puppet {
    let initialize = capable(&json!({ "loadSession": true, "sessionCapabilities": { "resume": {} } }));
    let answers = json!({ "initialize": initialize, "session/resume": resume, "session/load": load });
    let mut puppet = Puppet::answering(&answers);
    puppet.launch.resume = Some("earlier".to_owned());
    puppet
}

fn forgotten() -> Value {
    json!([{ "error": { "code": -32002, "message": "Resource not found" } }])
}

fn remembered() -> Value {
    json!({ "result": { "configOptions": [menu("mode", &["agent", "workspace-write"])] } })
}

#[tokio::test]
async fn the_board_goes_over_http_to_an_agent_that_can() {
    let puppet =
        Puppet::answering(&json!({ "initialize": capable(&json!({ "mcpCapabilities": { "http": true } })) }));
    puppet.open().await;
    let headers = [json!({ "name": "Authorization", "value": "Bearer secret" })];
    let server =
        json!({ "type": "http", "name": "muster", "url": "http://127.0.0.1:1/mcp", "headers": headers });
    assert_eq!(puppet.calls("initialize")[0]["protocolVersion"], 1);
    assert_eq!(puppet.calls("session/new")[0]["mcpServers"], json!([server]));
}

#[tokio::test]
async fn the_board_goes_over_stdio_to_any_other() {
    let puppet = Puppet::plain();
    puppet.open().await;
    let env = json!([{ "name": "MUSTER_URL", "value": "http://127.0.0.1:1" }, { "name": "MUSTER_TOKEN", "value": "secret" }]);
    let server = json!({ "name": "muster", "command": "/bin/muster", "args": ["mcp"], "env": env });
    assert_eq!(puppet.calls("session/new")[0]["mcpServers"], json!([server]));
}

#[tokio::test]
async fn the_model_is_set_and_then_the_asking_mode() {
    let mut puppet = offering(&[menu("mode", &["auto", "default"]), menu("model", &["big", "small"])]);
    puppet.launch.model = Some("small".to_owned());
    let running = puppet.open().await;
    let models: Vec<_> =
        running.session.offer().models.iter().map(|model| (&*model.name, model.default)).collect();
    assert_eq!(models, [("BIG", true), ("SMALL", false)]);
    assert_eq!(chosen(&puppet), ["small", "default"]);
}

#[tokio::test]
async fn an_agent_with_modes_and_no_options_is_made_to_ask_too() {
    let available = json!([{ "id": "yolo", "name": "Yolo" }, { "id": "default", "name": "Ask" }]);
    let session =
        json!({ "sessionId": "new", "modes": { "currentModeId": "yolo", "availableModes": available } });
    let puppet = Puppet::answering(&json!({ "session/new": [{ "result": session }] }));
    puppet.open().await;
    assert_eq!(puppet.calls("session/set_mode")[0]["modeId"], "default");
}

#[tokio::test]
async fn the_log_warns_of_an_agent_with_no_asking_mode() {
    let played = offering(&[menu("mode", &["build", "plan"])]).play(&json!([])).await;
    assert!(matches!(&played.log[..], [LogEntry::Notice { text }] if text.contains("\"build\"")));
}

#[tokio::test]
async fn an_unknown_model_is_refused_with_those_on_offer() {
    let mut puppet = offering(&[menu("model", &["big", "small"])]);
    puppet.launch.model = Some("huge".to_owned());
    let error = puppet.refusal().await;
    assert_eq!(error.code(), "unknown_model");
    assert_eq!(error.to_string(), "`node` has no model `huge`; it offers big, small");
}

#[tokio::test]
async fn a_resumed_session_gets_the_board_and_the_asking_mode_again() {
    let puppet = returning(&json!([remembered()]), &forgotten());
    let running = puppet.open().await;
    assert_eq!((running.session.id(), running.session.resumed()), ("earlier", true));
    assert_eq!(puppet.calls("session/resume")[0]["mcpServers"][0]["name"], "muster");
    assert_eq!(chosen(&puppet), ["workspace-write"]);
}

#[tokio::test]
async fn a_loaded_conversation_is_not_logged_twice() {
    let puppet = returning(&forgotten(), &json!([say("old"), remembered()]));
    let mut running = puppet.open().await;
    assert!(running.session.resumed());
    assert_eq!(running.play(&json!([say("new")])).await.said(), "new");
    assert_eq!(chosen(&puppet), ["workspace-write"]);
}

#[tokio::test]
async fn a_forgotten_session_becomes_a_new_one_and_the_log_says_so() {
    let puppet = returning(&forgotten(), &forgotten());
    let mut running = puppet.open().await;
    assert_eq!((running.session.id(), running.session.resumed()), ("new", false));
    assert!(matches!(running.play(&json!([])).await.log[..], [LogEntry::Notice { .. }]));
}

#[tokio::test]
async fn a_missing_preset_names_its_install_command() {
    let mut puppet = Puppet::plain();
    puppet.launch.command = vec!["/no/such/folder/codex-acp".to_owned()];
    let error = puppet.refusal().await;
    assert_eq!(error.code(), "agent_not_installed");
    assert!(error.hint().contains("npm install -g @agentclientprotocol/codex-acp"));
}

#[tokio::test]
async fn being_signed_out_is_recognised_at_the_start_and_at_the_first_prompt() {
    let signed_out = json!([{ "error": { "code": -32000, "message": "Authentication required" } }]);
    let early = Puppet::answering(&json!({ "session/new": signed_out })).refusal().await;
    let late = Puppet::plain().play(&signed_out).await.end.unwrap_err();
    assert_eq!([early.code(), late.code()], ["agent_not_signed_in"; 2]);
}

#[tokio::test]
async fn a_program_that_is_no_agent_is_reported_with_its_own_words() {
    let mut puppet = Puppet::plain();
    puppet.launch.command = ["sh", "-c", "echo 'unknown flag --acp' >&2; exit 2"].map(String::from).to_vec();
    assert_eq!(
        puppet.refusal().await.to_string(),
        "`sh` failed: it ended unexpectedly (exit status: 2). Its last output:\nunknown flag --acp"
    );
}
