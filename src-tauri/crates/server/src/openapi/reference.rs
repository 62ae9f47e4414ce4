//! Keeps `docs/openapi.json` and the reference in `docs/api.md` equal to the routes. `UPDATE_DOCS=1` rewrites them.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::routes::{PROJECT, TASK};

const MARKER: &str = "<!-- The rest is generated from src-tauri/crates/server. Do not edit. -->\n";
const HEADINGS: &str = "| Route | Takes | Gives | What it does |\n|---|---|---|---|\n";

fn doc(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs").join(name)
}

fn assert_current(name: &str, expected: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(doc(name), expected).unwrap();
    }
    assert!(
        std::fs::read_to_string(doc(name)).unwrap() == expected,
        "docs/{name} is stale: run `scripts/generate`"
    );
}

/// What a request's or a response's body is.
fn body(message: &Value) -> Option<String> {
    let (media_type, content) = message["content"].as_object()?.iter().next()?;
    let name = content["schema"]["$ref"].as_str().and_then(|path| path.rsplit('/').next());
    Some(match name {
        Some("Done") => "`{}`".to_owned(),
        Some(name) => format!("`{name}`"),
        None if media_type == "application/json" => "JSON".to_owned(),
        None => "Bytes".to_owned(),
    })
}

fn row(method: &str, path: &str, operation: &Value) -> String {
    let parameters = operation["parameters"].as_array().into_iter().flatten();
    let query = parameters.filter(|parameter| parameter["in"] == "query");
    let query = query.map(|parameter| format!("`?{}`", parameter["name"].as_str().unwrap()));
    let takes = Vec::from_iter(query.chain(body(&operation["requestBody"]))).join(", ");
    let gives = body(&operation["responses"]["200"]).unwrap();
    let route = format!("{} {path}", method.to_uppercase());
    format!("| `{}` | {takes} | {gives} | {} |\n", route.trim_end(), operation["summary"].as_str().unwrap())
}

/// Takes the paths that start with `prefix` out of `paths`, and gives their table.
fn table(paths: &mut Map<String, Value>, prefix: &str) -> String {
    let mut table = HEADINGS.to_owned();
    paths.retain(|path, methods| {
        let Some(rest) = path.strip_prefix(prefix) else { return true };
        table.extend(
            methods.as_object().unwrap().iter().map(|(method, operation)| row(method, rest, operation)),
        );
        false
    });
    table
}

#[test]
fn the_docs_have_todays_routes() {
    let document = json!(super::document());
    assert_current("openapi.json", &format!("{document:#}\n"));

    let mut paths = document["paths"].as_object().unwrap().clone();
    let of_a_task = table(&mut paths, &format!("/api{TASK}"));
    let of_a_project = table(&mut paths, &format!("/api{PROJECT}"));
    let of_the_engine = table(&mut paths, "");
    let page = std::fs::read_to_string(doc("api.md")).unwrap();
    let (introduction, _) = page.split_once(MARKER).unwrap();
    let reference = format!(
        "\n{of_the_engine}\nUnder `/api{PROJECT}`:\n\n{of_a_project}\n\
         Under `/api{TASK}`, where `{{task}}` is the task's number or UUID:\n\n{of_a_task}"
    );
    assert_current("api.md", &format!("{introduction}{MARKER}{reference}"));
}

/// schemars numbers the second of two types with one name, and the two descriptions might number them differently.
#[test]
fn no_two_types_share_a_name() {
    let schemas = super::document().components.unwrap().schemas;
    let numbered = Vec::from_iter(schemas.keys().filter(|name| name.ends_with(char::is_numeric)));
    assert!(numbered.is_empty(), "{numbered:?}");
}
