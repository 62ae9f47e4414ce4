//! What a relay needs to carry MCP's messages from standard streams to HTTP.

use serde_json::{Value, json};

pub const PARSE_ERROR: i32 = -32700;
pub const INTERNAL_ERROR: i32 = -32603;

/// The headers in which MCP's HTTP transport requires parts of a message to be repeated.
pub fn headers<'a>(message: &'a Value, agreed: Option<&'a str>) -> Vec<(&'static str, &'a str)> {
    let params = &message["params"];
    let agreed = agreed.filter(|_| message["method"] != "initialize");
    let protocol = params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str().or(agreed);
    [
        ("MCP-Protocol-Version", protocol),
        ("Mcp-Method", message["method"].as_str()),
        ("Mcp-Name", params["name"].as_str()),
    ]
    .into_iter()
    .filter_map(|(name, value)| Some((name, value?)))
    .filter(|(_, value)| value.bytes().all(|byte| byte.is_ascii_graphic()))
    .collect()
}

pub fn error_reply(id: &Value, code: i32, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}
