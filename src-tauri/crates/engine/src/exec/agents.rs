//! The agent programs that tasks can use: the presets, the person's own, and the demo's.

use std::path::{Path, PathBuf};

use muster_agent::{Host, PRESETS, Preset, is_placeholder};
use muster_api::{Agent, Project};
use muster_store::CustomAgent;

use super::host;
use super::sandbox::policy;
use crate::{Engine, Error, Result};

pub(crate) const DEMO_AGENT: &str = "demo";

/// The demo's agent is listed only once there is a demo.
#[tracing::instrument(skip_all)]
pub async fn list(engine: &Engine) -> Result<Vec<Agent>> {
    let has_demo = engine.store.projects().await?.iter().any(|project| project.demo);
    let mut agents = known_agents(engine).await?;
    agents.retain(|agent| has_demo || !agent.scripted);
    Ok(agents)
}

/// Names ignore case.
pub(crate) async fn find(engine: &Engine, name: &str) -> Result<Agent> {
    let agents = known_agents(engine).await?;
    let found = agents.into_iter().find(|agent| agent.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| Error::UnknownAgent(name.to_owned()))
}

async fn known_agents(engine: &Engine) -> Result<Vec<Agent>> {
    let added = engine.store.custom_agents().await?;
    let is_replaced = |preset: &Preset| added.iter().any(|it| it.name.eq_ignore_ascii_case(preset.name));
    let host = &host::probe(engine).await.host;
    let presets = PRESETS.iter().filter(|it| !is_replaced(it)).map(|it| Agent {
        folder: Some(engine.home.installs().join(it.name)).filter(|folder| folder.exists()),
        ..describe_preset(it, &program_of(engine, it), host)
    });
    let mut agents: Vec<_> = presets.collect();
    agents.extend(added.into_iter().map(|agent| describe(agent, host)));

    let demo = built_in(DEMO_AGENT, [&*engine.program.to_string_lossy(), "demo-agent"]);
    agents.push(Agent { title: "Demo agent".to_owned(), scripted: true, ..describe(demo, host) });
    Ok(agents)
}

/// Prefers the program that Muster installed to one on the `PATH`, which it may have been installed to replace.
fn program_of(engine: &Engine, preset: &Preset) -> String {
    let own = program_in(&engine.home.installs().join(preset.name), preset);
    if own.exists() && !is_placeholder(&own) {
        own.to_string_lossy().into_owned()
    } else {
        preset.program.to_owned()
    }
}

pub(crate) fn describe_preset(preset: &Preset, program: &str, host: &Host) -> Agent {
    let agent = built_in(preset.name, [program].into_iter().chain(preset.args.iter().copied()));
    Agent {
        title: preset.title.to_owned(),
        preset: true,
        install_command: Some(preset.install_command()),
        sign_in_command: Some(preset.sign_in_command(program)),
        ..describe(agent, host)
    }
}

/// Refuses an agent that could not begin a turn in this project. What a runner has shows only once it is reached.
pub(crate) async fn require_runnable(
    engine: &Engine,
    project: &Project,
    agent: &Agent,
    runner: Option<&str>,
) -> Result<()> {
    if runner.is_some() {
        return Ok(());
    }
    require_installed(agent)?;
    policy::require_for(engine, project, agent).await
}

pub(super) fn require_installed(agent: &Agent) -> Result<()> {
    if agent.installed {
        Ok(())
    } else {
        Err(muster_agent::Error::NotInstalled { program: agent.command[0].clone() }.into())
    }
}

pub(crate) fn built_in<'a>(name: &str, command: impl IntoIterator<Item = &'a str>) -> CustomAgent {
    let command = command.into_iter().map(str::to_owned).collect();
    CustomAgent {
        name: name.to_owned(),
        command,
        sandbox: true,
        writable: Vec::new(),
        readable: Vec::new(),
        env: Vec::new(),
        installed: None,
    }
}

pub(crate) fn describe(
    CustomAgent { name, command, sandbox, writable, readable, env, installed }: CustomAgent,
    host: &Host,
) -> Agent {
    Agent {
        title: installed.as_ref().map_or(&name, |it| &it.title).clone(),
        version: installed.as_ref().map(|it| it.version.clone()),
        folder: installed.as_ref().map(|it| it.folder.clone()),
        variables: installed.map(|it| it.variables).unwrap_or_default(),
        name,
        installed: host.locate(&command[0]).is_some_and(|program| !is_placeholder(&program)),
        command,
        preset: false,
        scripted: false,
        install_command: None,
        sign_in_command: None,
        sandbox,
        writable,
        readable,
        env,
    }
}

/// Where npm puts the program of a preset that it installs in `folder`.
pub(crate) fn program_in(folder: &Path, preset: &Preset) -> PathBuf {
    folder.join("node_modules/.bin").join(preset.program)
}
