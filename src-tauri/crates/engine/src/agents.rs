//! The agent programs that tasks can use: the presets, the person's own, and the demo's.

use muster_agent::{Launch, PRESETS, Preset, Session, locate};
use muster_api::{Agent, Model, NewAgent};
use muster_domain::actor::PERSON;
use muster_domain::history::Happening;
use muster_domain::naming;
use muster_store::CustomAgent;
use tokio::sync::mpsc;

use crate::{Caller, Engine, Error, Result};

pub(crate) const DEMO_AGENT: &str = "demo";

impl Engine {
    /// The demo's agent is listed only once there is a demo.
    pub async fn agents(&self) -> Result<Vec<Agent>> {
        let has_demo = self.store.projects().await?.iter().any(|project| project.demo);
        let mut agents = self.known_agents().await?;
        agents.retain(|agent| has_demo || !agent.scripted);
        Ok(agents)
    }

    /// Replaces the agent or preset of the same name.
    pub async fn add_agent(&self, caller: &Caller, new: NewAgent) -> Result<Agent> {
        caller.require_person("add an agent")?;
        let name = naming::name(&new.name)?;
        if name.eq_ignore_ascii_case(DEMO_AGENT) {
            return Err(Error::NameTaken(name));
        }
        if new.command.first().is_none_or(|program| program.trim().is_empty()) {
            return Err(Error::invalid("the command is empty", "Give the program that speaks ACP."));
        }
        let agent = CustomAgent { name, command: new.command, sandbox: !new.no_sandbox };

        let mut tx = self.store.begin().await?;
        tx.put_agent(&agent).await?;
        tx.record(None, None, PERSON, &Happening::AgentsChanged).await?;
        tx.commit().await?;
        Ok(describe(agent.name, agent.command))
    }

    pub async fn remove_agent(&self, caller: &Caller, name: &str) -> Result<()> {
        caller.require_person("remove an agent")?;
        let Agent { name, preset, scripted, .. } = self.agent(name).await?;
        if preset || scripted {
            return Err(Error::invalid(format!("{name} is built in"), "Only added agents can be removed."));
        }
        for project in self.store.projects().await? {
            if let Some(member) = self.store.members(project.id).await?.iter().find(|it| it.agent == name) {
                return Err(Error::InUse { name, user: format!("{} of {}", member.name, project.name) });
            }
        }

        let mut tx = self.store.begin().await?;
        tx.remove_agent(&name).await?;
        tx.record(None, None, PERSON, &Happening::AgentsChanged).await?;
        Ok(tx.commit().await?)
    }

    /// Starts the agent to ask it. No prompt is sent, so nothing is spent.
    pub async fn models(&self, caller: &Caller, agent: &str) -> Result<Vec<Model>> {
        caller.require_person("start an agent")?;
        let command = self.agent(agent).await?.command;
        let cwd = self.home.root().join("empty");
        std::fs::create_dir_all(&cwd).map_err(Error::at(&cwd))?;
        let launch = Launch { command, cwd, env: Vec::new(), board: None, model: None, resume: None };
        let opening = Session::open(launch, mpsc::channel(1).0);
        let Some(session) = self.stopping.run_until_cancelled(opening).await.transpose()? else {
            return Ok(Vec::new());
        };
        let models = session.models().to_vec();
        session.close().await;
        Ok(models)
    }

    /// Names ignore case.
    pub(crate) async fn agent(&self, name: &str) -> Result<Agent> {
        let agents = self.known_agents().await?;
        let found = agents.into_iter().find(|agent| agent.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::UnknownAgent(name.to_owned()))
    }

    async fn known_agents(&self) -> Result<Vec<Agent>> {
        let added = self.store.custom_agents().await?;
        let is_replaced = |preset: &Preset| added.iter().any(|it| it.name.eq_ignore_ascii_case(preset.name));
        let mut agents: Vec<_> = PRESETS.iter().filter(|it| !is_replaced(it)).map(describe_preset).collect();
        agents.extend(added.into_iter().map(|agent| describe(agent.name, agent.command)));

        let command = vec![self.program.to_string_lossy().into_owned(), "demo-agent".to_owned()];
        agents.push(Agent {
            title: "Demo agent".to_owned(),
            scripted: true,
            ..describe(DEMO_AGENT.to_owned(), command)
        });
        Ok(agents)
    }
}

fn describe(name: String, command: Vec<String>) -> Agent {
    Agent {
        title: name.clone(),
        name,
        installed: command.first().and_then(|program| locate(program)).is_some(),
        command,
        preset: false,
        scripted: false,
        install_command: None,
        sign_in_command: None,
    }
}

fn describe_preset(preset: &Preset) -> Agent {
    Agent {
        title: preset.title.to_owned(),
        preset: true,
        install_command: Some(preset.install_command.to_owned()),
        sign_in_command: Some(preset.sign_in_command.to_owned()),
        ..describe(preset.name.to_owned(), vec![preset.program.to_owned()])
    }
}
