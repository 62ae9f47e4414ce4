//! What this machine offers to agents and commands, and how much of it each one gets.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use muster_agent::{Host, PRESETS, Preset, Sandbox, Watchdog};
use muster_api::{Agent, Project};
use muster_domain::config::SandboxConfig;
use muster_domain::edit::short_digest;
use muster_git::Worktree;

use crate::projects::expand_home;
use crate::{Engine, Home, Result};

/// It is looked at when something is first run, so an idle engine starts no process.
pub(crate) struct Machine {
    pub watchdog: Arc<Watchdog>,
    found: tokio::sync::Mutex<Option<Arc<Found>>>,
}

pub(crate) struct Found {
    /// With no sandbox.
    pub host: Host,
    pub sandbox: Result<Sandbox, String>,
}

/// A worktree in which something is to run.
pub(crate) struct Cell<'a> {
    pub project: &'a Project,
    pub worktree: &'a Worktree,
    pub is_writable: bool,
    /// Already trusted.
    pub settings: &'a SandboxConfig,
}

impl Machine {
    pub fn new(home: &Home, program: PathBuf) -> Self {
        let estate = short_digest(home.root().as_os_str().as_encoded_bytes());
        Self { watchdog: Watchdog::new(program, estate).into(), found: Default::default() }
    }

    /// For when the person may have installed something.
    pub async fn forget(&self) {
        *self.found.lock().await = None;
    }
}

impl Engine {
    pub(crate) async fn found(&self) -> Arc<Found> {
        let mut slot = self.machine.found.lock().await;
        if let Some(found) = &*slot {
            return found.clone();
        }
        let mut path = muster_agent::search_path().await;
        for preset in PRESETS {
            path.push(":");
            path.push(self.home.installs().join(preset.name).join("node_modules/.bin"));
        }
        let host = Host { path: Some(path), sandbox: None, watchdog: Some(self.machine.watchdog.clone()) };
        slot.insert(Found { sandbox: Sandbox::find(&host).await, host }.into()).clone()
    }

    /// For a command of the project's.
    pub(crate) async fn host_in(
        &self,
        Cell { project, worktree, is_writable, settings }: Cell<'_>,
    ) -> Result<Host> {
        let mut host = self.confined_host(settings.enabled).await;
        let Some(sandbox) = &mut host.sandbox else { return Ok(host) };
        for path in &settings.writable {
            sandbox.let_keep_state_in(&expand_home(path.as_str().into()));
        }
        let (git_dir, pinned) =
            self.repos.open(project)?.git(|git| Ok((git.git_dir().to_owned(), worktree.git_paths()?)))?;
        sandbox.let_read(&project.path);
        sandbox.let_read(&git_dir);
        if !is_writable {
            sandbox.let_read(worktree.path());
            return Ok(host);
        }
        sandbox.let_write(worktree.path());
        for path in pinned {
            // A folder with a rule of its own can't be renamed, and so can't take a pinned path out of the way.
            let within = path.ancestors().skip(1).take_while(|folder| folder.starts_with(worktree.path()));
            within.for_each(|folder| sandbox.let_write(folder));
            sandbox.pin(&path);
        }
        Ok(host)
    }

    /// With no cell, it can write to nothing but its own state.
    pub(crate) async fn host_for(
        &self,
        agent: &Agent,
        cell: Option<Cell<'_>>,
        readable: &[&Path],
    ) -> Result<Host> {
        let mut host = match cell {
            Some(cell) if agent.sandbox => self.host_in(cell).await?,
            _ => self.confined_host(agent.sandbox).await,
        };
        if let Some(sandbox) = &mut host.sandbox {
            Preset::of(&agent.command[0]).inspect(|preset| sandbox.open_state_of(preset));
            agent.writable.iter().for_each(|path| sandbox.let_keep_state_in(path));
            readable.iter().for_each(|path| sandbox.let_read(path));
            sandbox.let_read(&self.home.installs());
            sandbox.let_read(&self.program);
        }
        Ok(host)
    }

    async fn confined_host(&self, is_wanted: bool) -> Host {
        let found = self.found().await;
        let mut sandbox = found.sandbox.as_ref().ok().filter(|_| is_wanted).cloned();
        if let Some(sandbox) = &mut sandbox {
            sandbox.open_caches();
            sandbox.hide(self.home.root());
        }
        Host { sandbox, ..found.host.clone() }
    }
}
