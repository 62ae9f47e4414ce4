//! Whether work may go on where there is no sandbox.

use muster_api::{Agent, Project};
use muster_domain::config::SandboxConfig;

use crate::exec::host;
use crate::project::config;
use crate::{Engine, Error, Result};

/// Refuses an agent that lacks a required sandbox now, so that it doesn't fail later at its first turn.
pub(crate) async fn require_for(engine: &Engine, project: &Project, agent: &Agent) -> Result<()> {
    require_with(engine, agent, &trusted_settings(engine, project).await).await
}

pub(super) async fn require_with(engine: &Engine, agent: &Agent, settings: &SandboxConfig) -> Result<()> {
    // The demo's agent is Muster's own script.
    let is_expected = settings.enabled && agent.sandbox && !agent.scripted;
    if is_expected { require(engine).await } else { Ok(()) }
}

pub(super) async fn require(engine: &Engine) -> Result<()> {
    match &host::probe(engine).await.sandbox {
        Err(lack) if engine.home.requires_sandbox() => Err(Error::NoSandbox(lack.clone())),
        _ => Ok(()),
    }
}

pub(crate) async fn trusted_settings(engine: &Engine, project: &Project) -> SandboxConfig {
    config::read_trusted(engine, project).await.map(|trusted| trusted.config.sandbox).unwrap_or_default()
}
