//! Keeps the reference in `docs/mcp.md` equal to the tools. `UPDATE_DOCS=1` rewrites it.

use std::path::Path;

use serde_json::Value;

use super::TOOLS;
use super::tool::{Audience, Entry};

const MARKER: &str = "<!-- The rest is generated from src-tauri/crates/server. Do not edit. -->\n";

fn section(Entry { tool, audience, .. }: &Entry) -> String {
    let audience = match audience {
        Audience::Everyone => "",
        Audience::Workers => " Not for a reviewer's run.",
        Audience::Reviewers => " Not for an owner's run.",
        Audience::Leads => " For the lead.",
        Audience::Steps => " For a step of a workflow.",
    };
    let required = tool.input_schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let parameters = tool.input_schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let rows = String::from_iter(parameters.map(|(name, schema)| {
        let choices = schema["enum"].as_array().map(|choices| {
            format!("One of: {}", Vec::from_iter(choices.iter().filter_map(Value::as_str)).join(", "))
        });
        let meaning = Vec::from_iter(
            schema["description"].as_str().map(|text| text.replace('\n', " ")).into_iter().chain(choices),
        );
        let mark = if required.contains(&name.as_str().into()) { "" } else { "?" };
        format!("- `{name}{mark}`{}{}\n", if meaning.is_empty() { "" } else { ": " }, meaning.join(". "))
    }));
    let gap = if rows.is_empty() { "" } else { "\n" };
    format!("\n### {}\n\n{}{audience}\n{gap}{rows}", tool.name, tool.description.as_deref().unwrap())
}

#[test]
fn the_docs_have_todays_tools() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs/mcp.md");
    let actual = std::fs::read_to_string(&path).unwrap();
    let (introduction, _) = actual.split_once(MARKER).unwrap();
    let expected = format!("{introduction}{MARKER}{}", String::from_iter(TOOLS.iter().map(section)));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(&path, expected).unwrap();
    }
    assert!(actual == expected, "docs/mcp.md is stale: run `scripts/generate`");
}
