//! Installs a preset with npm into the data folder, which needs no root and changes nothing else on the machine.
//!
//! The package goes into a folder of its own, and replaces the earlier one only once it has answered a handshake.
//! So an install that fails or is cut short leaves what was there.

use std::io;
use std::path::Path;
use std::time::Duration;

use muster_agent::{Job, JobEnd, PRESETS, Preset, Tail};
use muster_api::Agent;
use muster_domain::history::Happening;
use tokio::task::block_in_place;

use super::events;
use crate::exec::agents::{describe_preset, program_in};
use crate::exec::{agents, handshake, host};
use crate::{Caller, Engine, Error, Result};

const INSTALL_LIMIT: Duration = Duration::from_secs(15 * 60);
const QUOTED_BYTES: u64 = 1_500;

/// Installs the version that Muster is tested with, unless the `latest` is asked for.
#[tracing::instrument(skip_all)]
pub async fn preset(engine: &Engine, caller: &Caller, name: &str, latest: bool) -> Result<Agent> {
    caller.require_person("install an agent")?;
    let Some(preset) = PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name)) else {
        return Err(Error::invalid(format!("{name:?} is not a preset"), "`muster agent list` shows them."));
    };
    let _installing = engine.installing.lock().await;
    // The person may have installed npm since the machine was last probed.
    engine.machine.forget().await;
    let folder = engine.home.installs().join(preset.name);
    let staging = folder.with_extension("new");
    remove(&staging).and_then(|()| std::fs::create_dir_all(&staging)).map_err(Error::at(&staging))?;

    let version = if latest { "latest" } else { preset.release.tested };
    if let Err(error) = install_in(engine, &staging, preset, version).await {
        // If this fails as well, the next install removes it.
        let _ = remove(&staging);
        return Err(error);
    }
    replace(&folder, &staging).map_err(Error::at(&folder))?;
    events::announce(engine, None, Happening::AgentsChanged).await?;
    agents::find(engine, preset.name).await
}

async fn install_in(engine: &Engine, folder: &Path, preset: &Preset, version: &str) -> Result<()> {
    let package = format!("{}@{version}", preset.package);
    // Which scripts npm runs depends on its version and its settings, so it runs none, and the one that is
    // needed is run by name. The programs themselves are optional dependencies, one for each platform.
    let flags = ["--prefix=.", "--ignore-scripts", "--include=optional", "--no-audit", "--no-fund"];
    npm(engine, preset, folder, &[&["install", &package][..], &flags].concat()).await?;
    if preset.release.needs_install_script {
        let prefix = format!("--prefix=node_modules/{}", preset.package);
        npm(engine, preset, folder, &["run", "postinstall", "--if-present", &prefix]).await?;
    }

    let program = program_in(folder, preset);
    let agent = describe_preset(preset, &program.to_string_lossy(), &host::probe(engine).await.host);
    let cause = match handshake::try_out(engine, &agent, None, false).await {
        // Some agents open no session until the person has signed in. One that reports this is working.
        Ok(_) | Err(Error::Agent(muster_agent::Error::NotSignedIn { .. })) => return Ok(()),
        Err(Error::Agent(muster_agent::Error::NotInstalled { .. })) => "npm left no program".to_owned(),
        Err(Error::Agent(error)) => error.to_string(),
        Err(other) => return Err(other),
    };
    Err(Error::InstallDoesntRun { package, cause })
}

async fn npm(engine: &Engine, preset: &Preset, folder: &Path, args: &[&str]) -> Result<()> {
    let failed = |cause: &str| Error::CantInstall { package: preset.package, cause: cause.to_owned() };
    let host = host::probe(engine).await.host.clone();
    let job = Job {
        program: host.locate("npm").ok_or_else(|| failed("npm is not installed"))?.into(),
        args: args.iter().map(Into::into).collect(),
        cwd: folder.to_owned(),
        env: Vec::new(),
        host,
        time_limit: Some(INSTALL_LIMIT),
        output_limit: None,
    };
    let mut output = Tail::default();
    match job.run(&engine.stopping, |bytes| output.push(bytes)).await.map_err(Error::at(folder))? {
        JobEnd::Exited { status, .. } if status.success() => Ok(()),
        JobEnd::Cancelled => Err(Error::Stopping),
        JobEnd::TimedOut => Err(failed(&format!("npm took over {} minutes", INSTALL_LIMIT.as_secs() / 60))),
        _ => Err(failed(output.after(output.printed().saturating_sub(QUOTED_BYTES)).text.trim())),
    }
}

/// Removing a package takes a while, so the old one is moved aside first.
fn replace(folder: &Path, staging: &Path) -> io::Result<()> {
    let old = folder.with_extension("old");
    remove(&old)?;
    if folder.exists() {
        std::fs::rename(folder, &old)?;
    }
    std::fs::rename(staging, folder)?;
    remove(&old)
}

fn remove(folder: &Path) -> io::Result<()> {
    if folder.exists() { block_in_place(|| std::fs::remove_dir_all(folder)) } else { Ok(()) }
}
