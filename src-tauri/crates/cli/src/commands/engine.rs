//! `muster status` and `muster stop`. Neither starts an engine, and both work across versions.

use muster_api::EngineInfo;
use muster_engine::Home;
use serde_json::json;

use crate::client::{Client, UNREACHABLE};
use crate::launch::{published, stop_engine};
use crate::output::Output;
use crate::page::{Page, good, plain};
use crate::{Result, scope};

pub fn status(output: Output) -> Result {
    let engine = match scope::agent_run()? {
        Some(connection) => match Client::new(connection).status() {
            Err(problem) if problem.code == UNREACHABLE => None,
            answer => Some(answer?),
        },
        None => published(&Home::locate()?)?.map(|(engine, _)| engine),
    };
    show_status(engine.as_ref(), output)
}

pub fn stop(output: Output) -> Result {
    scope::require_person("stop the engine")?;
    let was_running = Home::locate()?.is_locked();
    stop_engine()?;
    match output {
        Output::People if was_running => output.progress(&Page::of([plain("Muster has stopped.")])),
        _ => show_status(None, output),
    }
}

pub fn show_status(engine: Option<&EngineInfo>, output: Output) -> Result {
    let Some(EngineInfo { version, pid, url }) = engine else {
        let status = json!({ "running": false, "pid": null, "url": null, "version": null });
        return output.show(&status, &Page::of([plain("Muster is not running.")]));
    };
    let text = format!(" at {url} (version {version}, process {pid}). `muster open` opens it.");
    output.show(
        &json!({ "running": true, "pid": pid, "url": url, "version": version }),
        &Page::of([plain("Muster is "), good("running"), plain(text)]),
    )
}
