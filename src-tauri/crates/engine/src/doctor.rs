//! Finds out whether agents are ready, and installs them. No prompt is sent, so nothing is spent.

use std::time::Duration;

use muster_agent::{Job, JobEnd, Launch, PRESETS, Session, Tail};
use muster_api::{Agent, AgentHealth, Doctor, Offer, Problem};
use muster_domain::history::Happening;
use tokio::sync::mpsc;
use tokio::task::{JoinSet, block_in_place};

use crate::agents::require_installed;
use crate::{Caller, Engine, Error, Result};

const INSTALL_LIMIT: Duration = Duration::from_secs(15 * 60);
const QUOTED_BYTES: u64 = 1_500;

impl Engine {
    /// Looks at the machine afresh, and starts each agent that is installed.
    pub async fn doctor(&self, caller: &Caller) -> Result<Doctor> {
        caller.require_person("start an agent")?;
        self.machine.forget().await;
        let mut trials = JoinSet::new();
        for (place, agent) in self.agents().await?.into_iter().enumerate() {
            let engine = self.this.upgrade().ok_or(Error::Stopping)?;
            trials.spawn(async move {
                let problem = engine.try_out(&agent, None, true).await.err().map(Problem::from);
                (place, AgentHealth { agent, problem })
            });
        }
        let mut agents = trials.join_all().await;
        agents.sort_by_key(|(place, _)| *place);
        Ok(Doctor {
            sandbox: self.sandbox_problem().await,
            git: block_in_place(|| muster_git::check_version(self.home.root())).err().map(Problem::from),
            agents: agents.into_iter().map(|(_, health)| health).collect(),
        })
    }

    /// Why there is no sandbox, if there is none.
    pub async fn sandbox_problem(&self) -> Option<Problem> {
        self.found().await.sandbox.as_ref().err().map(|cause| Error::NoSandbox(cause.clone()).into())
    }

    pub async fn offer(&self, caller: &Caller, agent: &str, model: Option<String>) -> Result<Offer> {
        caller.require_person("start an agent")?;
        self.try_out(&self.agent(agent).await?, model, false).await
    }

    /// Into the data folder, which needs no root and changes nothing else on the machine.
    pub async fn install_agent(&self, caller: &Caller, name: &str) -> Result<Agent> {
        caller.require_person("install an agent")?;
        let Some(preset) = PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name)) else {
            return Err(Error::invalid(
                format!("{name:?} is not a preset"),
                "`muster agent list` shows them.",
            ));
        };
        let _installing = self.installing.lock().await;
        let (host, folder) = (self.found().await.host.clone(), self.home.installs().join(preset.name));
        let failed = |cause| Error::CantInstall { package: preset.package, cause };
        let npm = host.locate("npm").ok_or_else(|| failed("npm is not installed".to_owned()))?;
        std::fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
        let args =
            ["install", "--prefix", ".", "--no-audit", "--no-fund", &format!("{}@latest", preset.package)];
        let job = Job {
            program: npm.into(),
            args: args.map(Into::into).into(),
            cwd: folder.clone(),
            env: Vec::new(),
            host,
            time_limit: Some(INSTALL_LIMIT),
            output_limit: None,
            spares_strays: false,
        };
        let mut output = Tail::default();
        match job.run(&self.stopping, |bytes| output.push(bytes)).await.map_err(Error::at(folder))? {
            JobEnd::Exited { status, .. } if status.success() => {}
            _ => {
                return Err(failed(
                    output.after(output.printed().saturating_sub(QUOTED_BYTES)).text.trim().to_owned(),
                ));
            }
        }
        self.announce(None, Happening::AgentsChanged).await?;
        self.agent(preset.name).await
    }

    async fn try_out(&self, agent: &Agent, model: Option<String>, with_sign_in: bool) -> Result<Offer> {
        require_installed(agent)?;
        let cwd = self.home.root().join("empty");
        std::fs::create_dir_all(&cwd).map_err(Error::at(&cwd))?;
        let host = self.host_for(agent, None, &[&cwd]).await?;
        let launch = Launch { command: agent.command.clone(), cwd, host, model, ..Launch::default() };
        let opening = Session::open(launch, mpsc::channel(1).0);
        let mut session = self.stopping.run_until_cancelled(opening).await.ok_or(Error::Stopping)??;
        let signed_in = if with_sign_in { session.require_signed_in().await } else { Ok(()) };
        let offer = session.offer().clone();
        session.close().await;
        Ok(signed_in.map(|()| offer)?)
    }
}
