//! Finds out what this machine offers to agents and commands.

use std::sync::Arc;

use muster_agent::{Environment, Host, PRESETS, Sandbox};
use tokio::task::block_in_place;

use crate::Engine;
use crate::live::machine::Found;

/// The result is cached only if there is a sandbox, since the person may have just fixed a missing one.
pub(crate) async fn probe(engine: &Engine) -> Arc<Found> {
    let mut slot = engine.machine.found.lock().await;
    if let Some(found) = slot.as_ref().filter(|found| found.sandbox.is_ok()) {
        return found.clone();
    }
    let mut environment = block_in_place(Environment::of_login);
    for preset in PRESETS {
        environment
            .append_to_search_path(&engine.home.installs().join(preset.name).join("node_modules/.bin"));
    }
    let host =
        Host { environment, sandbox: None, watchdog: Some(engine.machine.watchdog.clone()), remote: None };
    slot.insert(Found { sandbox: Sandbox::find(&host, engine.home.sandbox_texts()).await, host }.into())
        .clone()
}
