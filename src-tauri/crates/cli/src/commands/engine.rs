//! `muster status` and `muster stop`. Neither starts an engine, and both work across versions.

use muster_api::EngineInfo;
use muster_engine::Home;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::client::{CONNECTION_LOST, Client, UNREACHABLE};
use crate::launch::until_settled;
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
    let home = Home::locate()?;
    if let Some((engine, client)) = published(&home)? {
        match client.post::<IgnoredAny>("/shutdown", &json!({})) {
            // It may be stopping already, or go before it has answered.
            Err(problem) if ![UNREACHABLE, CONNECTION_LOST].contains(&problem.code.as_str()) => {
                return Err(problem);
            }
            _ => {}
        }
        let is_replaced = || home.running().is_some_and(|(other, _)| other.pid != engine.pid);
        until_settled(&home, "stop", || Ok((!home.is_locked() || is_replaced()).then_some(())))?;
    }
    show_status(None, output)
}

/// The engine that holds the lock, waiting for one that is still starting.
fn published(home: &Home) -> Result<Option<(EngineInfo, Client)>> {
    until_settled(home, "start", || {
        let found = home.running().map(|(engine, connection)| (engine, Client::new(connection)));
        Ok((found.is_some() || !home.is_locked()).then_some(found))
    })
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
