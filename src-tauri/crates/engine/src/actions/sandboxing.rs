//! Showing what the sandbox gives access to, and setting whether a sandbox is required.

use muster_api::{Agent, Opening, SandboxPolicy, SandboxStatus};
use muster_domain::config::SandboxConfig;
use muster_domain::history::Happening;
use tokio::task::block_in_place;

use super::events;
use crate::exec::sandbox::policy::trusted_settings;
use crate::exec::{agents, host};
use crate::{Caller, Engine, Error, Result};

#[tracing::instrument(skip_all)]
pub async fn status(engine: &Engine, caller: &Caller) -> Result<SandboxStatus> {
    caller.require_person("look at the sandbox")?;
    let mut status = SandboxStatus { required: engine.home.requires_sandbox(), ..SandboxStatus::default() };
    match host::probe(engine).await.sandbox.clone() {
        Ok(mut sandbox) => {
            block_in_place(|| sandbox.show_toolchains());
            status.toolchains = sandbox.toolchains();
            status.withheld = sandbox.withheld_variables();
        }
        Err(lack) => status.problem = Some(Error::NoSandbox(lack).into()),
    }
    for project in engine.store.projects().await? {
        let SandboxConfig { enabled, readable, writable, env } = trusted_settings(engine, &project).await;
        let (readable, writable, env) = (texts(&readable), texts(&writable), texts(&env));
        status.openings.push(Opening { opened_for: project.name, enabled, readable, writable, env });
    }
    for Agent { name, sandbox, readable, writable, env, .. } in agents::list(engine).await? {
        let [readable, writable] =
            [readable, writable].map(|paths| paths.iter().map(|it| it.display().to_string()).collect());
        let opened_for = format!("the agent {name}");
        status.openings.push(Opening { opened_for, enabled: sandbox, readable, writable, env });
    }
    status.openings.retain(Opening::opens_anything);
    Ok(status)
}

#[tracing::instrument(skip_all)]
pub async fn set_policy(engine: &Engine, caller: &Caller, policy: SandboxPolicy) -> Result<SandboxStatus> {
    caller.require_person("say whether the sandbox is required")?;
    engine.home.require_sandbox(policy.required)?;
    events::announce(engine, None, Happening::AgentsChanged).await?;
    status(engine, caller).await
}

fn texts(values: &[impl ToString]) -> Vec<String> {
    values.iter().map(ToString::to_string).collect()
}
